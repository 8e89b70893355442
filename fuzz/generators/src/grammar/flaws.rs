//! What goes wrong in a schema: a spelling from elsewhere, or a keyword that has lost its meaning.

use super::{Grammar, Kind, Site};
use crate::leaves::Reach;
use crate::outline::Outline;
use crate::template::{Members, fill, quote, unquote};

/// Spellings of other dialects, whose meaning is beyond doubt.
const FOREIGN: &[(&str, &str)] = &[
    ("nullable", "true"),
    ("nullable", "true"),
    ("nullable", "true"),
    ("nullable", "false"),
    ("required", "true"),
    ("required", "true"),
    ("required", "false"),
    ("exclusiveMinimum", "true"),
    ("exclusiveMaximum", "true"),
    ("exclusiveMaximum", "false"),
    ("dependencies", r#"{"b":["c"],"a":{"required":["b"]}}"#),
];

/// What programming languages call each [`Kind`].
const ALIASES: [&str; 7] = [
    "str text any",
    "int int32 int64 long",
    "float double float32 float64 decimal",
    "dict map",
    "list tuple",
    "bool",
    "None NoneType",
];

impl Grammar<'_, '_> {
    /// Now and then, if the reach goes so far, gives the schema a flaw.
    pub(super) fn spoil(&mut self, members: &mut Members, kind: Kind) {
        if self.reach() < Reach::Flawed || !self.choices.one_in(self.flaw_odds) {
            return;
        }
        match self.choices.below(12) {
            0..4 => {
                // A repair goes wrong where it meets another keyword.
                self.assertions(members, kind);
                let (keyword, value) = self.choices.pick(FOREIGN);
                members.set(keyword, value);
            }
            4 => self.alias(members, kind),
            5 => {
                let address = self.choices.pick(&["#/@", "#@", "@", "https://elsewhere.invalid/@"]);
                members.set("$ref", quote(&fill(address, &self.some_detail())));
            }
            way => {
                if way < 8 && kind == Kind::Object {
                    let site = Site { room: 0, pointer: None, is_inner: true, is_top: false };
                    self.about_members(members, &site);
                }
                let keys: Vec<_> = members.keys().map(str::to_owned).collect();
                let keyword = match keys.get(self.choices.below(keys.len() + 1)) {
                    Some(key) => key.clone(),
                    None => self.choices.keyword().into(),
                };
                let value = self.broken(&keyword, members.get(&keyword).unwrap_or("[]"));
                members.set(&keyword, value);
            }
        }
    }

    /// Names the type as a programming language does, or nearly as JSON Schema does.
    fn alias(&mut self, members: &mut Members, kind: Kind) {
        let aliases: Vec<_> = ALIASES[kind as usize].split(' ').collect();
        let alias = match self.choices.below(4) {
            0 | 1 => self.choices.pick(&aliases).into(),
            2 => self.choices.nearly(kind.name()),
            _ => self.choices.name(),
        };
        let types = self.choices.pick(&["@", "@", "[@,null]", r#"["string",@]"#]);
        members.set("type", fill(types, &quote(&alias)));
    }

    /// `value` with something wrong in it, or something else in its place.
    fn broken(&mut self, keyword: &str, value: &str) -> String {
        if keyword == "pattern" || keyword == "patternProperties" {
            let mut pattern = unquote(value).unwrap_or_else(|| self.choices.pattern());
            let at = self.choices.place_in(&pattern);
            pattern.insert_str(at, &self.choices.scribble(2));
            if keyword == "pattern" {
                return quote(&pattern);
            }
            let mut keys = Members::of(value).with(&pattern, r#"{"type":"integer"}"#);
            self.order(&mut keys);
            return keys.to_json();
        }
        let outline = Outline::of(value.as_bytes());
        let parts: Vec<_> = outline.nodes.iter().filter(|node| node.depth == 2).collect();
        match (self.choices.below(8), parts.get(self.choices.below(parts.len()))) {
            (0 | 1, Some(part)) if value.starts_with('[') => {
                format!("{},{}]", &value[..value.len() - 1], &value[part.value.clone()])
            }
            (0..4, Some(part)) => {
                let (before, after) = (&value[..part.value.start], &value[part.value.end..]);
                [before, &self.choices.data(1), after].concat()
            }
            (4, Some(part)) => value[part.value.clone()].into(),
            (4, None) => format!("[{value}]"),
            (5, _) => quote(value),
            _ => self.choices.data(1),
        }
    }
}
