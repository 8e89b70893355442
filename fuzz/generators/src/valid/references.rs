//! Definitions with a hole for a schema, and the ways to refer to them.
//!
//! `#DEFINITION` stands for the pointer to the definition, and `NAME` for a word of its own.

use super::style::*;
use super::wrappers::{Sense, Wrapper, wrappers};

pub(super) struct Reference {
    /// The schema that stands where the reference is used.
    pub(super) usage: &'static str,
    pub(super) definitions: &'static [Wrapper],
}

pub(super) const REFERENCES: &[Reference] = &[
    Reference {
        usage: r##"{"$ref":"#DEFINITION"}"##,
        definitions: wrappers! {
            DIALECTS | LIBRARIES => "@" value "@";
            DIALECTS | LIBRARIES => r##"{"type":"object","properties":{"value":@,"children":{"type":"array","items":{"$ref":"#DEFINITION"}}}}"##
                value r#"{"children":[{"children":[{"value":@}]}]}"# misses r#"{"children":[1]}"#;
            SINCE_2019 => r##"{"$ref":"#DEFINITION/$defs/base","unevaluatedProperties":false,"$defs":{"base":{"properties":{"v":@}}}}"##
                value r#"{"v":@}"# misses r#"{"w":1}"#;
            // Two definitions that refer to each other.
            DIALECTS => r##"{"properties":{"v":@,"odd":{"type":"object","properties":{"even":{"$ref":"#DEFINITION"}}},"also":{"$ref":"#DEFINITION/properties/odd"}}}"##
                value r#"{"also":{"even":{"v":@}}}"# misses r#"{"also":1}"#;
        },
    },
    // Beside `$ref`, an assertion counts from 2019-09 on, and not before.
    Reference {
        usage: r##"{"$ref":"#DEFINITION","maxItems":0}"##,
        definitions: wrappers! { UNTIL_7 => r#"{"items":@}"# value "[@]"; },
    },
    Reference {
        usage: r##"{"minItems":1,"$ref":"#DEFINITION"}"##,
        definitions: wrappers! { SINCE_2019 => r#"{"items":@}"# value "[@]" misses "[]"; },
    },
    // Into places that move when a schema is converted to 2020-12.
    Reference {
        usage: r##"{"$ref":"#DEFINITION/items/1"}"##,
        definitions: wrappers! { UNTIL_2019 => r#"{"items":[{},@]}"# value "@"; },
    },
    Reference {
        usage: r##"{"$ref":"#DEFINITION/additionalItems"}"##,
        definitions: wrappers! {
            UNTIL_2019 => r#"{"items":[{}],"additionalItems":@}"# value "@";
            UNTIL_2019 => r#"{"additionalItems":@}"# value "@";
        },
    },
    Reference {
        usage: r##"{"$ref":"#DEFINITION/dependencies/a"}"##,
        definitions: wrappers! { UNTIL_7 => r#"{"dependencies":{"a":@,"b":["a"]}}"# value "@"; },
    },
    // Into a place that no dialect knows.
    Reference {
        usage: r##"{"$ref":"#DEFINITION/components/schemas/Item"}"##,
        definitions: wrappers! { DIALECTS | OPENAPI => r#"{"components":{"schemas":{"Item":@}}}"# value "@"; },
    },
    // By anchor.
    Reference {
        usage: r##"{"$ref":"#NAME"}"##,
        definitions: wrappers! {
            DRAFT_4 => r##"{"id":"#NAME","allOf":[@]}"## value "@";
            DRAFT_6 | DRAFT_7 => r##"{"$id":"#NAME","allOf":[@]}"## value "@";
            SINCE_2019 => r#"{"$anchor":"NAME","allOf":[@]}"# value "@";
            DRAFT_2020 => r#"{"$dynamicAnchor":"NAME","allOf":[@]}"# value "@";
        },
    },
    Reference {
        usage: r##"{"$dynamicRef":"#NAME"}"##,
        definitions: wrappers! {
            DRAFT_2020 => r#"{"$anchor":"NAME","allOf":[@]}"# value "@";
            DRAFT_2020 => r#"{"$dynamicAnchor":"NAME","allOf":[@]}"# value "@";
        },
    },
    // By an embedded identifier, which gives `#` a new meaning inside.
    Reference {
        usage: r#"{"$ref":"urn:schema:NAME"}"#,
        definitions: wrappers! { SINCE_6 => r#"{"$id":"urn:schema:NAME","allOf":[@]}"# value "@"; },
    },
    Reference {
        usage: r#"{"$ref":"https://schemas.invalid/NAME/main"}"#,
        definitions: wrappers! {
            DRAFT_4 => r##"{"id":"https://schemas.invalid/NAME/main","items":{"$ref":"#/definitions/item"},"definitions":{"item":@}}"## value "[@]";
            SINCE_6 => r#"{"$id":"https://schemas.invalid/NAME/main","items":{"$ref":"../NAME/part"},"properties":{"p":{"$id":"part","allOf":[@]}}}"# value "[@]";
            // The outer resource takes the place of the inner one's extension point.
            DRAFT_2020 => r##"{"$id":"https://schemas.invalid/NAME/main","$ref":"list","$defs":{"item":{"$dynamicAnchor":"NAME","allOf":[@]},"list":{"$id":"list","items":{"$dynamicRef":"#NAME"},"$defs":{"any":{"$dynamicAnchor":"NAME"}}}}}"##
                value "[@]";
            DRAFT_2019 => r##"{"$id":"https://schemas.invalid/NAME/main","$recursiveAnchor":true,"$ref":"tree","properties":{"v":@},"$defs":{"tree":{"$id":"tree","$recursiveAnchor":true,"properties":{"child":{"$recursiveRef":"#"}}}}}"##
                value r#"{"child":{"v":@}}"#;
            DRAFT_2019 => r##"{"$id":"https://schemas.invalid/NAME/main","properties":{"v":@,"child":{"$recursiveRef":"#"}}}"##
                value r#"{"child":{"v":@}}"#;
        },
    },
];

/// Beginnings of a definition's key. The later ones must be escaped in a reference.
pub(super) const KEYS: &[&str] =
    &["Item", "Address", "Page[Item]", "a/b", "a~1b", "50% off", "Größe"];
