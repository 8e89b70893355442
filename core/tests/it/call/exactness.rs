//! Patterns are ECMAScript's wherever they stand, and numbers are never misjudged.

use std::time::UNIX_EPOCH;

use serde_json::json;
use toolsieve_core::call::Cause;
use toolsieve_core::call::Outcome::{Accepted, Refused, Unchecked};
use toolsieve_core::registry::{Audience, Registry};

use super::{accepts, call, taking};

#[test]
fn a_pattern_means_the_same_for_a_value_and_for_a_key() {
    for (pattern, text, matches) in [
        ("^[^]+$", "a\nb", true),
        ("[]", "a", false),
        (r"\b", "é", false),
        (r"^\B", "é", true),
        (r"^(a)\1\b", "aaé", true),
        (r"^\uD83D\uDE00$", "😀", true),
        (r"^[^\uD800-\uDFFF]$", "a", true),
        (r"^(?:(\w)\1)+$", "aabb", true),
        (r"^(?:\b)+a", "a", true),
        (r"(?<=(?:(?=\S))*)(?:a|b)", "a", true),
        (r"(?<=\b[a-z]+)-", "été-", false),
        (r"(?<=\b[a-z]+)-", "état-", true),
        (r"(\?:\B|^)|a", "b", true),
        // A boundary beside a long count leaves a short key affordable.
        (r"\b[0-9a-f]{1,70}$", "冃¸C笏", false),
        (r"\B[0-9a-f]{1,70}$", "a key that ends in c0ffee", true),
        (r"(?:x|\b[0-9a-f]{1,70})", "a key", true),
        (r"[a-z]+\b.{1,70}$", "a key", true),
    ] {
        let with = |schema| taking(json!({"type": "object", "properties": {"a": schema}}));
        let (of_value, of_key) = (
            with(json!({"pattern": pattern})),
            with(json!({"patternProperties": {pattern: false}})),
        );
        assert_eq!(accepts(&of_value, json!({"a": text})), matches, "{pattern}");
        assert_eq!(accepts(&of_key, json!({"a": {text: 1}})), !matches, "{pattern}");
    }
}

#[test]
fn a_back_reference_that_engines_read_differently_gives_no_answer() {
    for pattern in [r"^(?:(a)|b)+\1$", r"^(b\1){2}$", r"(?<=(a)?)\1b"] {
        for schema in [json!({"pattern": pattern}), json!({"patternProperties": {pattern: true}})] {
            let entry = taking(json!({"type": "object", "properties": {"a": schema}}));
            assert_eq!(call(&entry, json!({})).problems()[0].cause(), Cause::NoSchema, "{pattern}");
            assert_eq!(toolsieve_core::call::limitations(entry.tool()).len(), 1, "{pattern}");
        }
    }
}

#[test]
fn respelled_keys_stay_apart_and_can_be_referred_to() {
    let entry = taking(json!({
        "type": "object",
        "patternProperties": {"^(?:a)": {"minimum": 1}, "^(a)": {"maximum": 2}},
        "properties": {"b": {"$ref": "#/patternProperties/%5E(?:a)"}},
    }));
    let fits = |key: &str| [0, 1, 3].map(|number| accepts(&entry, json!({key: number})));
    assert_eq!((fits("a"), fits("b")), ([false, true, false], [false, true, true]));
}

#[test]
fn names_that_begin_alike_are_told_apart_by_keys_that_look_around() {
    let entry = taking(json!({
        "type": "object",
        "patternProperties": {r"(?<!\.)$": {"type": "integer"}, r"\bb": {"minimum": 1}},
        "unevaluatedProperties": {"type": "null"},
    }));
    let fitting = json!({"": 0, "a": 0, "a.": null, "a.b": 1, "a.b.": "any", "ab": 0, "é.": null});
    assert!(accepts(&entry, fitting.clone()));
    for (name, wrong) in
        [("", json!(null)), ("a", json!(null)), ("a.", json!(0)), ("a.b", json!(0))]
    {
        let mut misfit = fitting.clone();
        misfit[name] = wrong;
        assert_eq!(call(&entry, misfit).problems()[0].pointer(), format!("/{name}"));
    }
}

#[test]
fn a_number_is_unchecked_where_rounding_could_change_the_answer() {
    for (schema, value, outcome) in [
        (r#"{"type":"integer"}"#, "9007199254740992.5", Unchecked),
        (r#"{"type":"integer"}"#, "1e-400", Unchecked),
        (r#"{"type":"integer"}"#, "123456789012345678901234567890", Accepted),
        (r#"{"type":"integer"}"#, "0.10000000000000001", Refused),
        (r#"{"type":"number"}"#, "1e400", Unchecked),
        (r#"{"maximum":1}"#, "0.10000000000000001", Accepted),
        (r#"{"maximum":1}"#, "1.00000000000000001", Unchecked),
        (r#"{"minimum":1.00000000000000001}"#, "1", Unchecked),
        (r#"{"maximum":18446744073709551615}"#, "18446744073709551615", Accepted),
        (r#"{"maximum":18446744073709551616}"#, "18446744073709551617", Unchecked),
        (r#"{"const":18446744073709551617}"#, "18446744073709551617", Accepted),
        (r#"{"enum":[{"a":[1e-400]}]}"#, r#"{"a":[0]}"#, Unchecked),
        (r#"{"multipleOf":2}"#, "18446744073709551617", Unchecked),
        (r#"{"uniqueItems":true}"#, "[18446744073709551616,18446744073709551617]", Unchecked),
        (r#"{"uniqueItems":true}"#, "[18446744073709551617,18446744073709551617]", Refused),
        (
            r#"{"prefixItems":[{"type":"integer"}]}"#,
            r#"[1,"\"1e-400",2.00000000000000001]"#,
            Accepted,
        ),
    ] {
        let root = format!(r#"{{"type":"object","properties":{{"a":{schema}}}}}"#);
        let list = format!(r#"[{{"name":"t","inputSchema":{root},"outputSchema":{root}}}]"#);
        let mut registry = Registry::default();
        registry.refresh("s", toolsieve_core::intake(list.as_bytes()), UNIX_EPOCH);
        let entry = registry.tool(Audience::Model, "s", "t", UNIX_EPOCH).unwrap();
        let call = format!(r#"{{"a":{value}}}"#);
        let result = entry.check_result(format!(r#"{{"structuredContent":{call}}}"#).as_bytes());
        let outcomes = [entry.check_call(call.as_bytes()).outcome(), result.outcome()];
        assert_eq!(outcomes, [outcome; 2], "{value} against {schema}");
    }
}
