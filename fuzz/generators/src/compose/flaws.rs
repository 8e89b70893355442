//! What goes wrong in a schema: a spelling from elsewhere, or a keyword that has lost its meaning.

use super::{Builder, Kind};
use crate::template::{Members, quote};

/// Spellings whose meaning is beyond doubt.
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
    ("dependencies", r#"{"a":["b"]}"#),
    ("dependencies", r#"{"b":["c"],"a":{"required":["b"]}}"#),
    ("pattern", r#""^a\\_?$""#),
    ("pattern", r#""^[\\w-.]+$""#),
    ("pattern", r#""^[a\\-\\:]{1]?""#),
    ("patternProperties", r#"{"^a\\-?":{"type":"integer"}}"#),
    ("properties", "[]"),
    ("description", "null"),
    ("x-order", "1"),
];

/// Keywords that cannot be kept, for any kind of value.
const BROKEN: &[(&str, &str)] = &[
    ("type", r#""text""#),
    ("type", r#"["string","text"]"#),
    ("enum", "[]"),
    ("enum", r#""a""#),
    ("enum", r#"["a","b\u202e"]"#),
    ("const", r#""\u202e""#),
    ("$ref", r##""#/nowhere""##),
    ("$ref", r#""https://elsewhere.invalid/a""#),
    ("$ref", "5"),
    ("allOf", "[]"),
    ("anyOf", r#"[5,{"type":"null"}]"#),
    ("oneOf", r#"[{"type":"null"},"string"]"#),
    ("not", "5"),
    ("if", r#""a""#),
    ("then", "[1]"),
];

const BROKEN_NUMBERS: &[(&str, &str)] =
    &[("minimum", r#""1""#), ("maximum", "[1]"), ("multipleOf", "0"), ("exclusiveMaximum", "{}")];

const BROKEN_STRINGS: &[(&str, &str)] = &[
    ("pattern", r#""(?P<n>a)""#),
    ("pattern", r#""^(a+)+$""#),
    ("pattern", "1"),
    ("minLength", "-1"),
    ("maxLength", "1.5"),
];

const BROKEN_OBJECTS: &[(&str, &str)] = &[
    ("required", r#""a""#),
    ("required", r#"["a",1]"#),
    ("required", r#"["__proto__","b"]"#),
    ("properties", r#"["a"]"#),
    ("properties", r#"{"a":"string","b":{"type":"integer"}}"#),
    ("properties", r#"{"__proto__":{},"a":{"type":"string"}}"#),
    ("patternProperties", r#"{"^(a+)+$":{"type":"string"},"b":{}}"#),
    ("patternProperties", r#"{"(?i)a":{}}"#),
    ("patternProperties", "1"),
    ("additionalProperties", r#""no""#),
    ("dependentRequired", r#"{"a":"b","b":["c"]}"#),
    ("dependentSchemas", r#"{"a":1}"#),
    ("propertyNames", "1"),
    ("maxProperties", r#""1""#),
];

const BROKEN_ARRAYS: &[(&str, &str)] = &[
    ("items", r#""string""#),
    ("prefixItems", "{}"),
    ("prefixItems", "[1]"),
    ("contains", "1"),
    ("uniqueItems", r#""yes""#),
    ("minItems", r#""1""#),
    ("maxContains", "-1"),
];

impl Builder<'_, '_> {
    pub(super) fn spoil(&mut self, members: &mut Members, kind: Kind) {
        let flaws = match (self.choices.below(10), kind) {
            (0..4, _) => FOREIGN,
            (4, _) => return self.alias(members, kind),
            (5, _) => return self.repeat(members),
            (7.., Kind::Integer | Kind::Number) => BROKEN_NUMBERS,
            (7.., Kind::String) => BROKEN_STRINGS,
            (7.., Kind::Object) => BROKEN_OBJECTS,
            (7.., Kind::Array) => BROKEN_ARRAYS,
            _ => BROKEN,
        };
        let (keyword, value) = self.choices.pick(flaws);
        members.set(keyword, value);
    }

    /// Names the type as a programming language does.
    fn alias(&mut self, members: &mut Members, kind: Kind) {
        let alias = quote(self.choices.pick(match kind {
            Kind::String => &["str", "String", "any"],
            Kind::Integer => &["int", "int32", "int64", "long"],
            Kind::Number => &["float", "double", "float32", "float64", "decimal"],
            Kind::Object => &["dict", "map", "OBJECT"],
            Kind::Array => &["list", "Array"],
            Kind::Boolean => &["bool", "Boolean"],
            Kind::Null => &["None", "NoneType"],
        }));
        let types = self.choices.pick(&["@", "@", "[@,null]", r#"["string",@]"#]);
        members.set("type", types.replace('@', &alias));
    }

    /// Lists a required name twice, the second time at the end of the list.
    fn repeat(&mut self, members: &mut Members) {
        let listed = members.get("required").and_then(|list| list.strip_suffix(']'));
        let listed = listed.unwrap_or(r#"["a""#).to_owned();
        let names: Vec<_> = listed[1..].split(',').collect();
        let again = names[self.choices.below(names.len())];
        members.set("required", format!("{listed},{again}]"));
    }
}
