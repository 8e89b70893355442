//! Keywords that hold no subschema.

use super::{Builder, Dialect, Fork, Kind, Site, filler_name};
use crate::template::{Members, quote};

const BOUNDS: &[&str] = &["1", "2", "0", "3", "-1", "1.5", "10", "2.0", "1e1", "9007199254740993"];
const COUNTS: &[&str] = &["1", "2", "0", "3"];
const PATTERNS: &[&str] =
    &["^a", "b$", "^[ab]*$", r"^\d+$", "^.$", "a|1", r"^\p{L}+$", "^a+$", "^.{1,2}$"];
const FORMATS: &[&str] = &["date-time", "uri", "uuid", "email", "int32"];

const STRINGS: &[&str] =
    &[r#""a""#, r#""b""#, r#""ab""#, r#""""#, r#""1""#, r#""true""#, r#""null""#, r#""é😀""#];
const INTEGERS: &[&str] = &["1", "2", "0", "-1", "10"];
const NUMBERS: &[&str] = &["1.5", "1", "0.5", "2.0", "-0.5"];
const ARRAYS: &[&str] = &["[1]", "[]", r#"["a",1]"#, "[1,1]", r#"[{"type":"int"}]"#];
/// Data that looks like a schema must be left alone by whatever walks schemas.
const OBJECTS: &[&str] = &[
    r#"{"a":1}"#,
    "{}",
    r#"{"a":"a","b":null}"#,
    r##"{"$ref":"#/$defs/d1"}"##,
    r#"{"type":"object","title":"a"}"#,
    r#"{"nullable":true,"default":null}"#,
    r#"{"properties":{"a":{"required":true}},"definitions":{}}"#,
    r#"{"description":"a","additionalProperties":true}"#,
];

impl Builder<'_, '_> {
    pub(super) fn types(&mut self, members: &mut Members, kind: Kind) {
        let other = match self.choices.below(10) {
            7 => Kind::Null,
            8 => self.choices.pick(Kind::DRAWN),
            9 => return,
            _ => return members.set("type", quote(kind.name())),
        };
        let mut names = vec![quote(kind.name()), quote(other.name())];
        names.dedup();
        names.rotate_left(self.choices.below(2));
        members.set("type", format!("[{}]", names.join(",")));
    }

    pub(super) fn assertions(&mut self, members: &mut Members, site: &Site, kind: Kind) {
        // A branch of an `allOf` that says nothing has nothing to be merged with.
        let least = usize::from(site.keyword() == "allOf");
        for _ in 0..self.choices.pick(&[0, 1, 0, 1, 2]).max(least) {
            self.assertion(members, kind);
        }
        let odds = if matches!(kind, Kind::Object | Kind::Array) { 16 } else { 4 };
        if self.choices.one_in(odds) && site.depth > 0 {
            self.constants(members, site, kind);
        }
    }

    /// One bound, pattern or format, if the kind has any.
    pub(super) fn assertion(&mut self, members: &mut Members, kind: Kind) {
        let keywords: &[&str] = match kind {
            Kind::Integer | Kind::Number => {
                &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]
            }
            Kind::String => &["minLength", "maxLength", "pattern", "format"],
            Kind::Array => &["uniqueItems", "minItems", "maxItems"],
            Kind::Object if self.choices.one_in(3) => &["minProperties", "maxProperties"],
            _ => return,
        };
        let keyword = keywords[self.by_habit(Fork::Assertion, keywords.len())];
        let value = self.operand(keyword, members);
        members.set(keyword, value);
    }

    fn operand(&mut self, keyword: &str, members: &mut Members) -> String {
        match keyword {
            "exclusiveMinimum" | "exclusiveMaximum" if self.dialect == Dialect::Draft4 => {
                let bound = keyword.replace("exclusiveM", "m");
                members.set(&bound, self.choices.pick(BOUNDS));
                self.choices.pick(&["true", "true", "false"]).into()
            }
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
                self.choices.pick(BOUNDS).into()
            }
            "multipleOf" => self.choices.pick(&["2", "3", "0.5", "1"]).into(),
            "pattern" => quote(self.choices.pick(PATTERNS)),
            "format" => quote(self.choices.pick(FORMATS)),
            "uniqueItems" => self.choices.pick(&["true", "true", "true", "false"]).into(),
            _ => self.choices.pick(COUNTS).into(),
        }
    }

    pub(super) fn constants(&mut self, members: &mut Members, site: &Site, kind: Kind) {
        let first = self.constant(kind);
        if self.dialect >= Dialect::Draft6 && self.choices.one_in(3) {
            return members.set("const", first);
        }
        let mut values = vec![first.to_owned()];
        for _ in 0..self.choices.below(3) {
            let is_mixed = !site.is_top && self.choices.one_in(3);
            let kind = if is_mixed { self.choices.pick(Kind::DRAWN) } else { kind };
            let value = self.constant(kind);
            // Older drafts want the members distinct, and 2.0 is 2.
            let is_it =
                |known: &String| known.trim_end_matches(".0") == value.trim_end_matches(".0");
            if !values.iter().any(is_it) {
                values.push(value.to_owned());
            }
        }
        // Values of two types that look alike, as `1` and `"1"` do, are easily confused.
        if !site.is_top && self.choices.one_in(4) && !values.contains(&quote(first)) {
            values.push(quote(first));
        }
        let filler: fn(usize) -> String = match kind {
            Kind::Integer | Kind::Number => |number| (100 + number).to_string(),
            _ => |number| quote(&filler_name(number)),
        };
        members.set("enum", self.list(values, filler));
    }

    fn constant(&mut self, kind: Kind) -> &'static str {
        self.choices.pick(match kind {
            Kind::String => STRINGS,
            Kind::Integer => INTEGERS,
            Kind::Number => NUMBERS,
            Kind::Object => OBJECTS,
            Kind::Array => ARRAYS,
            Kind::Boolean => &["true", "false"],
            Kind::Null => &["null"],
        })
    }

    pub(super) fn annotate(&mut self, members: &mut Members) {
        match self.choices.below(24) {
            20 | 21 => members.set("description", r#""What to look for.""#),
            22 => members.set("default", "null"),
            23 => {
                let kind = self.choices.pick(Kind::DRAWN);
                members.set("default", self.constant(kind));
            }
            _ => {}
        }
    }
}
