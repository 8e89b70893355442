use serde_json::{Value, json};
use toolsieve_core::call::{Cause, Outcome};

use super::{accepts, call, entry_under, taking};

fn words(schema: Value, value: Value) -> String {
    let entry = taking(json!({"type": "object", "properties": {"a": schema}}));
    call(&entry, json!({"a": value})).to_string()
}

#[test]
fn a_problem_quotes_only_the_start_of_what_is_large() {
    let small = json!({"a": [1, "b\"", null], "c": {}});
    assert_eq!(words(json!({"const": small}), json!(0)), format!("/a: must be {small}"));
    let long = words(json!({"const": {"a": "é".repeat(900)}}), json!(0));
    assert_eq!(long, format!(r#"/a: must be {{"a":"{}..."}}"#, "é".repeat(80)));

    let members: Vec<_> = (10..40).map(|number| vec![number; 100]).collect();
    let listed = words(json!({"enum": members}), json!(0));
    assert!(listed.starts_with("/a: must be one of [10,10,"), "{listed}");
    assert!(listed.ends_with("14,14... and 25 more") && listed.len() < 1_000, "{listed}");
}

#[test]
fn a_problem_says_where_and_what_would_fit() {
    let circle = json!({"properties": {"kind": {"const": "circle"}}, "required": ["radius"]});
    let square = json!({"properties": {"kind": {"const": "square"}}, "required": ["side"]});
    let rows = [
        (json!({"type": "integer"}), json!("7"), "/a: must be of type integer, not a string"),
        (json!({"enum": ["up", "down"]}), json!("left"), r#"/a: must be one of "up", "down""#),
        (json!({"items": {"maximum": 5}}), json!([1, 9]), "/a/1: must be at most 5"),
        (json!({"pattern": "^x+$"}), json!("y"), "/a: must match the pattern ^x+$"),
        (json!({"uniqueItems": true}), json!([1, 1.0]), "/a: must not hold the same item twice"),
        (
            json!({"properties": {"b": {}}, "additionalProperties": false}),
            json!({"c/d": 1}),
            r#"/a/c~1d: "c/d" is not allowed here; remove it"#,
        ),
        (
            json!({"anyOf": [{"type": "string", "maxLength": 2}, {"type": "null"}]}),
            json!("long"),
            "/a: must have a length of at most 2",
        ),
        (
            json!({"anyOf": [{"type": "string"}, {"type": "null"}]}),
            json!(1),
            "/a: fits none of the 2 alternatives: must be of type string, not a number; \
             or must be of type null, not a number",
        ),
        (
            json!({"oneOf": [circle, square]}),
            json!({"kind": "square"}),
            r#"/a: lacks the required property "side""#,
        ),
    ];
    for (schema, value, expected) in rows {
        assert_eq!(words(schema, value), expected);
    }
}

#[test]
fn an_unknown_argument_is_refused_once_with_the_known_ones() {
    for closing in [json!({}), json!({"additionalProperties": false}), json!({"allOf": [{}]})] {
        let mut schema = json!({"type": "object", "properties": {"query": {}, "limit": {}}});
        schema.as_object_mut().unwrap().extend(closing.as_object().unwrap().clone());
        let check = call(&taking(schema), json!({"qurey": 1}));
        assert_eq!(
            check.to_string(),
            r#"/qurey: "qurey" is not an argument of this tool; it takes "limit", "query""#
        );
        assert_eq!(check.problems()[0].cause(), Cause::UnknownArgument);
    }
}

#[test]
fn a_bare_object_takes_no_arguments() {
    for schema in
        [json!({"type": "object"}), json!({"type": "object", "additionalProperties": false})]
    {
        let entry = taking(schema);
        assert!(accepts(&entry, json!({})));
        assert_eq!(
            call(&entry, json!({"a": 1})).to_string(),
            r#"/a: "a" is not an argument of this tool; it takes none"#
        );
        assert_eq!(
            call(&entry, json!([])).to_string(),
            "the arguments must be an object, not an array"
        );
    }
}

#[test]
fn arguments_are_known_through_required_patterns_unions_and_references() {
    let entry = taking(json!({
        "type": "object",
        "patternProperties": {"^x-": {}},
        "anyOf": [{"required": ["a"]}, {"$ref": "#/$defs/b"}],
        "not": {"required": ["never"], "properties": {"c": {}}},
        "$defs": {"b": {"allOf": [{"properties": {"b": {"properties": {"nested": {}}}}}]}},
    }));
    assert!(accepts(&entry, json!({"a": 1, "b": 2, "x-y": 3})));
    assert!(!accepts(&entry, json!({"nested": 1})));
    assert!(!accepts(&entry, json!({"c": 1})));
    let undescribed = taking(json!({"type": "object", "properties": {"a": {}}, "required": ["b"]}));
    assert!(accepts(&undescribed, json!({"b": 1})));
}

#[test]
fn only_the_root_or_policy_allows_unknown_arguments() {
    let extra = || json!({"extra": "x"});
    assert!(accepts(&taking(json!({"type": "object", "additionalProperties": true})), extra()));
    let strings = taking(json!({"type": "object", "unevaluatedProperties": {"type": "string"}}));
    assert!(accepts(&strings, extra()) && !accepts(&strings, json!({"extra": 1})));
    assert!(!accepts(
        &taking(json!({"type": "object", "anyOf": [{"additionalProperties": true}]})),
        extra()
    ));
    let bare = json!({"name": "t", "inputSchema": {"type": "object"}});
    assert!(accepts(&entry_under("defaults.allow_unknown_arguments = true", &bare), extra()));
}

#[test]
fn nested_values_stay_open_even_when_they_share_the_root_schema() {
    let entry = taking(json!({"type": "object", "properties": {"child": {"$ref": "#"}}}));
    assert!(accepts(&entry, json!({"child": {"extra": 1}})));
    assert!(!accepts(&entry, json!({"extra": 1})));
}

#[test]
fn an_unknown_dialect_or_a_remote_reference_takes_no_call() {
    let remote = json!({"type": "object", "properties": {"a": {"$ref": "https://a.invalid/s"}}});
    let dialect = json!({"type": "object", "$schema": "https://a.invalid/dialect"});
    for (schema, code) in [(remote, "(ref-remote)"), (dialect, "(dialect-unknown)")] {
        let check = call(&taking(schema), json!({}));
        assert_eq!(check.outcome(), Outcome::Refused);
        assert!(check.to_string().ends_with(code), "{check}");
    }
}

#[test]
fn text_that_two_parsers_would_read_differently_is_refused() {
    let entry = taking(json!({"type": "object", "additionalProperties": true}));
    for text in [r#"{"a":{"b":1,"\u0062":2}}"#, r#"{"a":1} {"a":2}"#, r#"{"a":NaN}"#, ""] {
        assert_eq!(entry.check_call(text.as_bytes()).problems()[0].cause(), Cause::InvalidJson);
    }
}

#[test]
fn a_key_that_serde_json_takes_for_an_order_is_refused() {
    let entry = taking(json!({"type": "object", "additionalProperties": {"type": "object"}}));
    let check = entry.check_call(br#"{"a":{"$serde_json::private::RawValue":"1"}}"#);
    assert!(check.to_string().contains("is reserved"), "{check}");
}

#[test]
fn formats_are_not_asserted() {
    assert_eq!(words(json!({"format": "email"}), json!("no address")), "accepted");
}

#[test]
fn stringified_structures_are_decoded_and_all_else_keeps_its_bytes() {
    let entry = taking(json!({"type": "object", "properties": {
        "filter": {"type": "object"}, "all": {"type": "boolean"},
        "text": {"type": "string"}, "id": {"type": "integer"},
    }}));
    let sent =
        br#"{"all":"true","filter":"{\"n\":\n1.10}","id":123456789012345678901234,"text":"[]"}"#;
    assert_eq!(entry.check_call(sent).outcome(), Outcome::Refused);
    assert_eq!(
        entry.repair_call(sent).unwrap(),
        r#"{"all":true,"filter":{"n": 1.10},"id":123456789012345678901234,"text":"[]"}"#
    );
    assert_eq!(entry.repair_call(br#"{"id":"7","text":null}"#).unwrap(), r#"{"id":7}"#);
    assert_eq!(entry.repair_call(br#"{"id":"7.5"}"#), None);
    assert_eq!(entry.repair_call(br#"{"filter":"[]"}"#), None);
}

#[test]
fn problems_are_few_short_and_inert() {
    let entry = taking(json!({"type": "object"}));
    let arguments = (0..50).map(|n| (format!("\u{1b}[2J{n}{}", "k".repeat(5_000)), n)).collect();
    let check = call(&entry, arguments);
    assert_eq!(check.problems().len(), 10);
    assert!(check.to_string().len() < 2_000 && !check.to_string().contains('\u{1b}'));
}
