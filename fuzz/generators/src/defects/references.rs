//! References and recursion. No address here names a host that exists.

use crate::choices::Choices;
use crate::template::{fill, nest, series};

/// References that may apply in a row to one value.
const CHAIN: usize = 128;

defects! { References:
    "ref-dangling" Degraded ["ref-dangling"] "A reference to nothing."
        => Field(OneOf(&[
            r##"{"$ref":<here>"#/$defs/Absent"}"##, r##"{"$ref":<here>"#/components/schemas/Absent"}"##, r##"{"$ref":<here>"#absent"}"##,
            r##"{"$ref":<here>"#/properties/%ZZ"}"##, r##"{"$ref":<here>"#/properties/~2"}"##, r##"{"$ref":<here>"#/"}"##,
        ]));
    "ref-to-no-schema" Degraded ["ref-dangling"] .undeclared() "A reference to a string, or to an index that an array does not have."
        => Field(OneOf(&[
            r##"{"type":"array","items":{"$ref":<here>"<self>/type"}}"##, r##"{"allOf":[{}],"items":{"$ref":<here>"<self>/allOf/1"}}"##,
            r##"{"allOf":[{}],"items":{"$ref":<here>"<self>/allOf/00"}}"##, r##"{"allOf":[{}],"items":{"$ref":<here>"<self>/allOf/-"}}"##,
        ]));
    "anchor-twice" Degraded ["ref-dangling"] .undeclared() "A reference to an anchor or identifier that is declared twice."
        => Field(OneOf(&[
            r##"{"$ref":<here>"#twice","$defs":{"a":{"$anchor":"twice"},"b":{"$anchor":"twice","type":"null"}}}"##,
            r#"{"$ref":<here>"urn:schema:twice","$defs":{"a":{"$id":"urn:schema:twice"},"b":{"$id":"urn:schema:twice","type":"null"}}}"#,
        ]));
    "ref-remote" Degraded ["ref-remote"] "A reference that leaves the schema."
        => Field(OneOf(&[
            r#"{"$ref":<here>"https://schemas.invalid/address.json"}"#, r#"{"$ref":<here>"common.json#/$defs/Address"}"#, r#"{"$ref":<here>"urn:schema:absent"}"#,
        ]));
    "ref-not-string" Degraded ["keyword-invalid"] "A `$ref` that is no string."
        => Field(OneOf(&[r#"{"$ref":<here>7}"#, r#"{"$ref":<here>{"type":"string"}}"#]));
    "ref-with-ignored-sibling" Usable ["ref-sibling-ignored"] "An assertion beside `$ref` in draft-07, where it has no effect."
        => Member("inputSchema", OneOf(&[
            r##"{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","properties":{"a":{"$ref":"#/definitions/A","maxLength":<here>3}},"definitions":{"A":{"type":"string"}}}"##,
        ]));
    "ref-loop" Unusable ["ref-loop"] .undeclared() "References that lead straight back to themselves."
        => Field(OneOf(&[
            r##"{"$ref":<here>"<self>"}"##,
            r##"<near>{"$ref":"<self>/$defs/a","$defs":{"a":{"$ref":"<self>/$defs/b"},"b":{"$ref":"<self>/$defs/a"}}}"##,
            r##"{"$anchor":"loop","$ref":<here>"#loop"}"##, r##"{"$id":"urn:schema:loop","$ref":<here>"#"}"##,
            r##"{"$dynamicAnchor":"loop","$dynamicRef":<here>"#loop"}"##,
        ]));
    "ref-loop-in-place" Unusable ["ref-loop"] .undeclared() "A loop through keywords that stay on the same value."
        => Field(Made(|choices| {
            let keywords = 0..=choices.below(3);
            keywords.fold(r##"{"$ref":<here>"<self>"}"##.into(), |inner: String, _| fill(choices.pick(IN_PLACE), &inner))
        }));
    "ref-loop-at-root" Unusable ["ref-loop"] "A root that is its own target, in any dialect."
        => Member("inputSchema", OneOf(&[
            r##"{"$ref":"#/$defs/r","$defs":{"r":{"$ref":<here>"#/$defs/r"}}}"##, r##"{"type":"object","$ref":<here>"#"}"##,
            r##"{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","dependencies":{"a":{"$ref":<here>"#"}}}"##,
            r##"{"$schema":"https://json-schema.org/draft/2019-09/schema","type":"object","$recursiveAnchor":true,"allOf":[{"$recursiveRef":<here>"#"}]}"##,
        ]));
    "ref-broken-in-output" Usable ["output-schema-dropped"] "A dangling, remote or endless reference in `outputSchema`."
        => Member("outputSchema", OneOf(&[
            r##"{"type":"object","properties":{"depot":{"$ref":<here>"#/$defs/Depot"}}}"##,
            r#"{"type":"object","properties":{"depot":{"$ref":<here>"https://schemas.invalid/depot.json"}}}"#,
            r##"{"type":"object","properties":{"depot":{"$ref":<here>"#/properties/depot"}}}"##,
        ]));
    "id-awkward-in-output" Usable [] "An `outputSchema` whose `$id` a validator may already know, or cannot register."
        => Member("outputSchema", OneOf(&[
            r#"{"$id":"http://json-schema.org/draft-07/schema","type":"object"}"#,
            r#"{"type":"object","properties":{"a":{"$id":"urn:schema:same"},"b":{"$id":"urn:schema:same","type":"null"}}}"#,
        ]));
    "ref-into-properties" Usable [] .undeclared() "A reference to a sibling property."
        => Field(OneOf(&[r##"{"properties":{"from":{"type":"string"},"to":{"$ref":"<self>/properties/from"}}}"##]));
    "recursion" Usable [] .undeclared() "Recursion that descends into the value, through each keyword that does."
        => Field(Made(|choices| fill(choices.pick(DESCENDING), r##"{"$ref":"<self>"}"##)));
    "recursion-that-forks" Usable [] .undeclared() "A recursive union whose errors double with each level of a value."
        => Field(OneOf(&[r##"{"anyOf":[{"type":"array","items":{"$ref":"<self>"}},{"type":"array","items":{"$ref":"<self>"},"minItems":1}]}"##]));
    "recursion-through-a-chain" Usable [] "Recursion that takes 10 or 100 references for each level of a value."
        => Member("inputSchema", Made(|choices| chain(choices.pick(&[10, 100]), r##"{"items":{"$ref":"#/$defs/0"}}"##)));
    "ref-chain-at-limit" Usable [] "128 references in a row." => Member("inputSchema", Made(|_| chain(CHAIN, "{}")));
    "ref-chain-past-limit" Unusable ["ref-chain-too-long"] "129 references in a row."
        => Member("inputSchema", Made(|_| chain(CHAIN + 1, "{}")));
    "ref-chain-very-long" Unusable ["ref-chain-too-long"] .huge() "10,000 references in a row."
        => Member("inputSchema", Made(|_| chain(10_000, "{}")));
    "refs-doubling" Usable [] "Definitions that each use the next twice, and stay within the bound on cost."
        => Member("inputSchema", Made(|choices| doubling(&[4, 10, 16], choices)));
    "refs-doubling-past-limit" Unusable ["ref-too-costly"] "Definitions that each use the next twice, 17 to 70 times over."
        => Member("inputSchema", Made(|choices| doubling(&[17, 20, 33, 70], choices)));
    "unevaluated-nested" Usable [] "`unevaluatedProperties` or `unevaluatedItems` around a union, 18 times over."
        => Member("inputSchema", Made(|choices| {
            let level = choices.pick(&[
                r#"{"anyOf":[@],"unevaluatedProperties":false}"#, r#"{"allOf":[@],"unevaluatedProperties":false}"#,
                r#"{"anyOf":[@],"unevaluatedItems":false}"#, r#"{"allOf":[@],"unevaluatedItems":false}"#,
            ]);
            fill(r#"{"type":"object","properties":{"a":@}}"#, &nest(level, 18, "{}"))
        }));
}

const IN_PLACE: &[&str] = &[
    r#"{"allOf":[@]}"#,
    r#"{"anyOf":[{"type":"string"},@]}"#,
    r#"{"oneOf":[@,{"type":"string"}]}"#,
    r#"{"not":@}"#,
    r#"{"if":@,"then":{"type":"string"}}"#,
    r#"{"if":{"type":"string"},"then":@}"#,
    r#"{"if":{"type":"string"},"else":@}"#,
    r#"{"dependentSchemas":{"a":@}}"#,
];

const DESCENDING: &[&str] = &[
    r#"{"properties":{"next":@}}"#,
    r#"{"type":"object","properties":{"next":@},"required":["next"]}"#,
    r#"{"additionalProperties":@}"#,
    r#"{"patternProperties":{"^a":@}}"#,
    r#"{"propertyNames":@}"#,
    r#"{"unevaluatedProperties":@}"#,
    r#"{"items":@}"#,
    r#"{"prefixItems":[@]}"#,
    r#"{"contains":@}"#,
    r#"{"unevaluatedItems":@}"#,
    r#"{"anyOf":[{"type":"null"},{"not":{"items":@}}]}"#,
];

/// A root with one property that refers to the first of `count` definitions, each built on the next.
fn definitions(count: usize, link: &str, last: &str) -> String {
    let target = |n| format!(r##"{{"$ref":"#/$defs/{n}"}}"##);
    let definition = |n| if n + 1 < count { fill(link, &target(n + 1)) } else { last.to_owned() };
    let definitions = series(count, |n| format!(r#""{n}":{}"#, definition(n)));
    format!(
        r#"<near>{{"type":"object","properties":{{"a":{}}},"$defs":{{{definitions}}}}}"#,
        target(0)
    )
}

fn chain(references: usize, last: &str) -> String {
    definitions(references, "@", last)
}

fn doubling(levels: &[usize], choices: &mut Choices<'_>) -> String {
    let link = choices.pick(&[
        r#"{"allOf":[@,@]}"#,
        r#"{"anyOf":[@,@]}"#,
        r#"{"oneOf":[@,@]}"#,
        r#"{"properties":{"left":@,"right":@}}"#,
    ]);
    definitions(choices.pick(levels) + 1, link, r#"{"type":"string"}"#)
}
