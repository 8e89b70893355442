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
fn more_arguments_are_repaired_than_a_check_lists() {
    let each = |value: serde_json::Value| -> serde_json::Value {
        (0..100).map(|number| (format!("a{number}"), value.clone())).collect()
    };
    let object = json!({"type": "object", "properties": each(json!({"type": "string", "enum": ["a", "b"]}))});
    for schema in [object.clone(), json!({"anyOf": [{"type": "null"}, object]})] {
        let call = each(json!(null)).to_string();
        assert_eq!(taking(schema).repair_call(call.as_bytes()).as_deref(), Some("{}"));
    }
}

#[test]
fn problems_are_few_short_and_inert() {
    let entry = taking(json!({"type": "object"}));
    let arguments = (0..50).map(|n| (format!("\u{1b}[2J{n}{}", "k".repeat(5_000)), n)).collect();
    let check = call(&entry, arguments);
    assert_eq!(check.problems().len(), 10);
    assert!(check.to_string().len() < 2_000 && !check.to_string().contains('\u{1b}'));
}
