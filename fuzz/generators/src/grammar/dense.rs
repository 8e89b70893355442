//! A few keywords about one type, over so few names and subschemas that those meet and repeat.

use serde_json::{Value, json};

use crate::choices::Choices;
use crate::leaves::{Reach, is_learnt};
use crate::template::{fragment, step};

/// Each type with its keywords. The commonest stand twice.
#[rustfmt::skip]
const THEMES: [(&str, &str); 4] = [
    ("object", "properties properties required required additionalProperties patternProperties propertyNames \
        dependentRequired dependentSchemas unevaluatedProperties minProperties maxProperties"),
    ("array", "items items prefixItems prefixItems contains minContains maxContains unevaluatedItems minItems \
        maxItems uniqueItems"),
    ("string", "pattern pattern minLength maxLength enum const"),
    ("number", "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf enum const"),
];
const IN_PLACE: &str = "allOf anyOf oneOf not if then else $ref $id type";

struct Dense<'a, 'b> {
    choices: &'a mut Choices<'b>,
    /// For properties and definitions alike.
    names: [String; 3],
    parts: Vec<Value>,
}

impl Choices<'_> {
    /// A small `inputSchema` of 2020-12 in which any few keywords meet, above all the
    /// [learnt](crate::learn) ones. It need not be valid: a reference may loop, for one.
    pub fn dense_schema(&mut self) -> Value {
        let outer = std::mem::replace(&mut self.reach, Reach::Valid);
        let name = if self.one_in(2) { self.name() } else { self.stretched("a", 300) };
        let names = match self.one_in(3) {
            true => [self.nearly(&name), name.clone() + "b", name],
            false => ["a", "b", "c"].map(String::from),
        };
        let theme = self.pick(&[0, 0, 0, 1, 1, 2, 3]);
        let mut dense = Dense { choices: self, names, parts: Vec::new() };
        let mut root = json!({"type": "object", "properties": {"a": dense.node(theme, 2)}});
        if root.to_string().contains("$ref") {
            root["$defs"] =
                dense.names.clone().map(|it| (it, dense.part(theme, 0))).into_iter().collect();
        }
        self.reach = outer;
        root
    }
}

impl Dense<'_, '_> {
    fn part(&mut self, theme: usize, room: usize) -> Value {
        let part = match self.choices.below(6) {
            0 | 1 if !self.parts.is_empty() => {
                self.parts[self.choices.below(self.parts.len())].clone()
            }
            0..3 => json!({"type": THEMES[theme].0}),
            _ => self.node(theme, room),
        };
        self.parts.push(part.clone());
        part
    }

    fn node(&mut self, theme: usize, room: usize) -> Value {
        let (kind, own) = THEMES[theme];
        let kind = if kind == "number" && self.choices.one_in(2) { "integer" } else { kind };
        let mut node =
            if self.choices.below(3) <= room { json!({"type": kind}) } else { json!({}) };
        for _ in 0..self.choices.between(1 + room / 2, 1 + room) {
            let is_own = room == 0 || !self.choices.one_in(3);
            let all = Vec::from_iter(if is_own { own } else { IN_PLACE }.split_whitespace());
            let drawn = [(); 3].map(|()| self.choices.pick(&all));
            let keyword = drawn.into_iter().find(|it| is_learnt(it)).unwrap_or(drawn[0]);
            let inner = if is_own { self.choices.pick(&[2, 3, 2, 3, 0, 1]) } else { theme };
            node[keyword] =
                self.value(keyword, kind, inner, room.saturating_sub(1 + usize::from(is_own)));
        }
        node
    }

    fn value(&mut self, keyword: &str, kind: &str, theme: usize, room: usize) -> Value {
        let mut names = self.names.to_vec();
        names.rotate_left(self.choices.below(3));
        names.truncate(self.choices.pick(&[1, 2, 2, 3]));
        let datum = |this: &mut Self| match kind {
            "string" => this.choices.text_of(20).into(),
            _ => this.choices.number().parse().unwrap_or(json!(1)),
        };
        match keyword {
            "type" => json!([kind, self.choices.pick(&["null", "null", "boolean"])]),
            "$id" => format!("urn:part:{}", self.parts.len()).into(),
            "$ref" => fragment(&format!("/$defs{}", step(&names[0]))).into(),
            "required" => names.into(),
            "dependentRequired" => json!({&self.names[2]: names}),
            "properties" | "dependentSchemas" => {
                names.into_iter().map(|it| (it, self.part(theme, room))).collect()
            }
            "patternProperties" => json!({self.pattern(): self.part(theme, room)}),
            "propertyNames" => self.part(2, 0),
            "prefixItems" | "allOf" | "anyOf" | "oneOf" => {
                names.iter().map(|_| self.part(theme, room)).collect()
            }
            "pattern" => self.pattern().into(),
            "enum" => names.iter().map(|_| datum(self)).collect(),
            "uniqueItems" => true.into(),
            _ if THEMES[3].1.split(' ').any(|it| it == keyword) => datum(self),
            _ if keyword.starts_with('m') => self.choices.below(4).into(),
            _ if self.choices.one_in(if keyword.ends_with('s') { 3 } else { 20 }) => false.into(),
            _ => self.part(theme, room),
        }
    }

    fn pattern(&mut self) -> String {
        match self.choices.below(4) {
            0 => self.choices.learnt_word().unwrap_or("^a").into(),
            1 => format!("^{}$", self.choices.pattern()),
            _ => self.choices.pattern(),
        }
    }
}
