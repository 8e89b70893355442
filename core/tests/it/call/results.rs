use serde_json::{Value, json};
use toolsieve_core::call::{Cause, Check, Outcome};
use toolsieve_core::registry::Entry;

use super::{entry_under, taking};

fn returning(policy: &str, schema: Value) -> Entry {
    entry_under(
        policy,
        &json!({"name": "t", "inputSchema": {"type": "object"}, "outputSchema": schema}),
    )
}

fn counting(policy: &str) -> Entry {
    returning(policy, json!({"properties": {"count": {"type": "integer"}}, "required": ["count"]}))
}

fn check(entry: &Entry, result: Value) -> Check {
    entry.check_result(result.to_string().as_bytes())
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn replacement(check: &Check) -> Value {
    serde_json::from_str(check.replacement().unwrap()).unwrap()
}

#[test]
fn a_result_that_fits_passes_unchanged_whatever_its_text_holds() {
    let result = br#"{"content":[{"type":"text","text":"a\r\n\u001b\u202e\ud800"}],"structuredContent":{"count":1,"more":2}}"#;
    let check = counting("").check_result(result);
    assert_eq!(
        (check.outcome(), check.problems(), check.replacement()),
        (Outcome::Accepted, &[][..], None)
    );
}

#[test]
fn a_misfit_passes_its_content_on_with_a_warning() {
    let result = br#"{"_meta":{"n":12345678901234567890123},"content":[{"text":"seven","type":"text"}],"structuredContent":{"count":"7"}}"#;
    let check = counting("").check_result(result);
    assert_eq!(check.outcome(), Outcome::Refused);
    assert!(check.replacement().unwrap().contains("12345678901234567890123"));
    let warning = "Warning: this result could not be confirmed to fit the tool's output schema.\n\
                   /structuredContent/count: must be of type integer, not a string";
    let passed = replacement(&check);
    assert_eq!(passed["content"], json!([text("seven"), text(r#"{"count":"7"}"#), text(warning)]));
    assert!(passed.get("structuredContent").is_none() && passed.get("isError").is_none());
}

#[test]
fn a_misfits_structure_is_passed_on_as_text_once() {
    for content in [json!([]), json!([text(r#"{"n":1}"#)])] {
        let check =
            check(&counting(""), json!({"content": content, "structuredContent": {"n": 1}}));
        let passed = replacement(&check);
        assert_eq!(passed["content"][0], text(r#"{"n":1}"#));
        assert_eq!(passed["content"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn policy_can_refuse_a_misfit() {
    let check =
        check(&counting("defaults.on_misfit = 'refuse'"), json!({"content": [text("secret")]}));
    assert_eq!(replacement(&check)["isError"], true);
    assert!(check.replacement().unwrap().contains("has no `structuredContent`"));
    assert!(!check.replacement().unwrap().contains("secret"));
}

#[test]
fn null_is_structured_content() {
    let entry = returning("", json!({"type": "null"}));
    assert_eq!(
        check(&entry, json!({"content": [], "structuredContent": null})).outcome(),
        Outcome::Accepted
    );
}

#[test]
fn errors_and_requests_for_input_are_exempt() {
    for result in
        [json!({"isError": true, "content": [text("no")]}), json!({"resultType": "input_required"})]
    {
        let check = check(&counting(""), result);
        assert_eq!((check.outcome(), check.replacement()), (Outcome::Accepted, None));
    }
    assert_eq!(check(&counting(""), json!({"isError": "true"})).outcome(), Outcome::Refused);
}

#[test]
fn a_long_error_keeps_both_ends_and_says_what_is_missing() {
    let long = text(&"x".repeat(5_000));
    let content = json!([text("a\u{e0041}\u{1b}b"), long, long, long, long, text("The cause")]);
    let passed = replacement(&check(&counting(""), json!({"isError": true, "content": content})));
    let texts: Vec<_> =
        passed["content"].as_array().unwrap().iter().map(|b| b["text"].as_str().unwrap()).collect();
    assert_eq!((texts.len(), texts[0], texts[4]), (5, "ab", "The cause"));
    assert!(texts[2].ends_with("x\n[toolsieve left out 12111 characters here]\n"));
    assert_eq!(texts.concat().matches('x').count(), 20_000 - 12_111);
    assert_eq!(passed["isError"], true);
}

#[test]
fn only_media_passes_an_errors_bound_and_what_does_not_is_marked() {
    let data = "QUFB".repeat(10_000);
    let rows = [
        (json!({"type": "audio", "mimeType": "audio/wav", "data": data}), true),
        (json!({"type": "resource", "resource": {"uri": "x:a", "blob": data}}), true),
        (json!({"type": "text", "text": "a", "data": data}), false),
        (json!({"type": "image", "mimeType": "image/png", "data": "", "blob": data}), false),
        (json!({"type": "resource", "resource": {"uri": "x:a", "text": "a", "blob": data}}), false),
        (json!({"type": "text", "text": "a", "te\u{200b}xt": "b"}), false),
        (json!({"text": "a"}), false),
    ];
    for (block, passes) in rows {
        let check = check(&counting(""), json!({"isError": true, "content": [block]}));
        let is_marked = |passed: &str| passed.len() < 500 && passed.contains("toolsieve left out");
        assert_eq!(check.replacement().map(is_marked), (!passes).then_some(true), "{block:.80}");
    }
}

#[test]
fn a_result_over_the_limit_is_refused_and_never_cut() {
    let entry = counting("defaults.limits.result_bytes = 100");
    let check = check(
        &entry,
        json!({"content": [text(&"y".repeat(100))], "structuredContent": {"count": 1}}),
    );
    assert_eq!(check.problems()[0].cause(), Cause::ResultTooLarge);
    assert!(!check.replacement().unwrap().contains("yyy"));
}

#[test]
fn what_is_no_result_is_refused() {
    for result in ["[]", "null", r#"{"isError":true,"isError":false}"#, "{"] {
        assert_eq!(replacement(&counting("").check_result(result.as_bytes()))["isError"], true);
    }
}

#[test]
fn without_a_whole_output_schema_a_result_is_unchecked_and_says_why() {
    let result = || json!({"content": [], "structuredContent": {}});
    let rows = [
        (taking(json!({"type": "object"})), "no usable `outputSchema`"),
        (returning("", json!({"$ref": "https://a.invalid/s"})), "(output-schema-dropped)"),
        (returning("", json!({"pattern": "^(a+)+$"})), "(pattern-backtracking)"),
    ];
    for (entry, why) in rows {
        let check = check(&entry, result());
        assert_eq!((check.outcome(), check.replacement()), (Outcome::Unchecked, None));
        assert!(check.to_string().contains(why), "{check}");
    }
}

#[test]
fn json_text_that_disagrees_is_reported_and_passes() {
    let entry = returning("", json!(true));
    let with = |said: &str, structured: Value| {
        check(&entry, json!({"content": [text(said)], "structuredContent": structured}))
    };
    let check = with(r#"{"count": 2}"#, json!({"count": 1}));
    assert_eq!((check.outcome(), check.replacement()), (Outcome::Accepted, None));
    assert_eq!(
        check.to_string(),
        "/content/0/text: the JSON in this text differs from `structuredContent`"
    );
    let agreeing = [
        (r#"{ "count": 1.0 }"#, json!({"count": 1})),
        ("[one] result", json!({"count": 1})),
        ("[1]", json!({"result": [1]})),
        (r#"{"n":1}"#, json!({"result": [{"n": 1}, {"n": 2}]})),
        ("{}", json!({"content": "{}"})),
    ];
    for (said, structured) in agreeing {
        assert_eq!(with(said, structured).problems(), [], "{said}");
    }
}

#[test]
fn an_error_is_cleaned_and_bounded_wherever_its_text_stands() {
    let long = "x".repeat(9_000);
    let result = format!(
        r#"{{"isError":true,"structuredContent":{{"a\u202e":["b\u200b",1.0]}},"_meta":{{"log":"{long}"}},"content":[
            {{"type":"text","text":"hidden","text":"c\u001b"}},
            {{"type":"resource","resource":{{"uri":"x:a","text":"d\u200b"}}}},
            {{"type":"image","mimeType":"image/png","data":"{long}"}}]}}"#
    );
    let check = counting("").check_result(result.as_bytes());
    let resource = json!({"type": "resource", "resource": {"uri": "x:a", "text": "d"}});
    let image = json!({"type": "image", "mimeType": "image/png", "data": long});
    let note = text("[toolsieve left out a part of this error that is too large or malformed]");
    let content = [text("c"), resource, image, note];
    let expected =
        json!({"isError": true, "structuredContent": {"a": ["b", 1.0]}, "content": content});
    assert_eq!(replacement(&check), expected);
    assert!(!check.replacement().unwrap().contains("hidden"));
}

#[test]
fn a_number_that_cannot_be_checked_lets_no_misfit_through() {
    let schema = json!({"properties": {"n": {"multipleOf": 2}}, "additionalProperties": false});
    let (warning, refusing) =
        (returning("", schema.clone()), returning("defaults.on_misfit = 'refuse'", schema));
    for (members, is_misfit) in [
        (r#""n":18446744073709551617"#, false),
        (r#""n":18446744073709551617,"other":1"#, true),
        (r#""n":[-1e400,"1e400",1e400]"#, false),
        (r#""other":1e400"#, true),
    ] {
        let result = format!(r#"{{"structuredContent":{{{members}}}}}"#);
        for check in [&warning, &refusing].map(|it| it.check_result(result.as_bytes())) {
            let passes_structure = check.replacement().is_none();
            assert_eq!((check.outcome(), check.is_misfit()), (Outcome::Unchecked, is_misfit));
            assert!(passes_structure || replacement(&check).get("structuredContent").is_none());
        }
    }
}
