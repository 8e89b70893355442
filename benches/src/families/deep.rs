//! Nesting through each keyword that nests: just under the limit, at it, and far past it.

use toolsieve_core::Limit;

use super::property;
use crate::Family;

/// The entry, its `inputSchema`, `properties` and the innermost schema.
const FRAME: usize = 4;

const ONE_SCHEMA: [&str; 11] = [
    "items",
    "contains",
    "unevaluatedItems",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "contentSchema",
    "not",
    "if",
    "then",
    "else",
];
const SCHEMA_ARRAYS: [&str; 4] = ["allOf", "anyOf", "oneOf", "prefixItems"];
const SCHEMA_MAPS: [&str; 4] = ["properties", "patternProperties", "dependentSchemas", "$defs"];

pub(super) fn families() -> Vec<Family> {
    let mut families = Vec::new();
    let shapes =
        [(&ONE_SCHEMA[..], "", ""), (&SCHEMA_ARRAYS, "[", "]"), (&SCHEMA_MAPS, r#"{"a":"#, "}")];
    for (keywords, open, close) in shapes {
        for keyword in keywords {
            let steps = (Limit::Depth.default_value() - FRAME) / (1 + close.len());
            for (place, cap) in places(steps) {
                let name = format!("deep/{}/{place}", keyword.trim_start_matches('$'));
                let schema = format!(r#"<*{cap}{{"{keyword}":{open}*>{{}}<*{cap}{close}}}*>"#);
                let family = property(name, &schema);
                let is_exponential = keyword.starts_with("unevaluated");
                families.push(if is_exponential { family.choking_validators() } else { family });
            }
        }
    }
    for (place, cap) in places(Limit::Depth.default_value() - FRAME) {
        let schema = format!(r#"{{"default":<*{cap}[*><*{cap}]*>}}"#);
        families.push(property(format!("deep/default/{place}"), &schema));
    }
    families.extend([
        property("deep/fault-under-every-not", r#"<*58:{"not":*>{"allOf":[<,0,>]}<*58:}*>"#),
        property("deep/wide-at-the-bottom", r#"<*58:{"items":*>{"allOf":[<,{},>]}<*58:}*>"#),
        Family::recipe("deep/beside-tools", r#"{"_meta":<*[*><*]*>,"tools":[]}"#),
        Family::recipe("deep/never-closed", r#"{"tools":[<*[*>"#),
    ]);
    families
}

fn places(steps_to_limit: usize) -> [(&'static str, String); 3] {
    [
        ("under-limit", format!("{}:", steps_to_limit - 1)),
        ("at-limit", format!("{steps_to_limit}:")),
        ("far-past-limit", String::new()),
    ]
}
