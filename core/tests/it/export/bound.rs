//! Huge schemas, and small ones that stand for them.

use toolsieve_core::export::RestoreError;
use toolsieve_core::{Intake, Limit, Limits};

use super::*;

const NEXT: &str = r##"{"$ref":"#/$defs/NEXT"}"##;

/// Definitions that each lead to the next.
fn chain(link: &str, length: usize) -> String {
    let link = |number: usize| {
        format!(r#""{number}":{},"#, link.replace("NEXT", &(number + 1).to_string()))
    };
    let links: String = (0..length).map(link).collect();
    format!(
        r##""properties":{{"a":{{"$ref":"#/$defs/0"}},"$":{{"const":1}}}},"$defs":{{{links}"{length}":{{"type":"string"}}}}"##
    )
}

fn on_the_promised_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 * 1024).spawn(work).unwrap().join().unwrap();
}

#[test]
fn doubling_and_long_chains_of_references_export_at_a_bounded_size() {
    on_the_promised_stack(|| {
        let shapes = [
            chain(&format!(r#"{{"type":"object","properties":{{"l":{NEXT},"r":{NEXT}}}}}"#), 15),
            chain(&format!(r#"{{"allOf":[{NEXT},{NEXT}]}}"#), 15),
            chain(&format!(r#"{{"anyOf":[{NEXT},{NEXT}]}}"#), 15),
            chain(&format!(r#"{{"type":"array","items":{NEXT}}}"#), 2_000),
        ];
        for keywords in shapes {
            for &provider in Provider::ALL {
                let size = fitted(provider, &keywords).as_json().unwrap().len();
                assert!(size < 40 * keywords.len(), "{provider}: {size}");
            }
        }
    });
}

#[test]
fn the_deepest_schema_and_the_deepest_call_fit_the_stack() {
    on_the_promised_stack(|| {
        let items = format!("{}{{}}{}", r#"{"items":"#.repeat(115), "}".repeat(115));
        let sent = format!(r#"[{{"name":"a","inputSchema":{{"properties":{{"$":{items}}}}}}}]"#);
        let list =
            Intake::new().limits(Limits::default().with(Limit::Depth, 120)).read(sent.as_bytes());
        for &provider in Provider::ALL {
            assert!(export(&Exporter::new(provider), &list).find("a").is_some());
        }
        let branch = |least| {
            format!(
                r##"{{"type":"array","minItems":{least},"items":{{"$ref":"#/properties/$"}}}}"##
            )
        };
        let union = format!(r#""properties":{{"$":{{"anyOf":[{},{}]}}}}"#, branch(1), branch(2));
        let value = format!("{}0{}", "[".repeat(119), "]".repeat(119));
        let restored = fitted(Provider::Anthropic, &union)
            .restore(&format!(r#"{{"_":{value}}}"#))
            .map(String::from);
        assert_eq!(restored, Ok(format!(r#"{{"$":{value}}}"#)));
    });
}

#[test]
fn a_schema_that_multiplies_out_is_left_out_by_name() {
    let each = |text: &str| {
        (0..900).map(|n| text.replace('#', &n.to_string())).collect::<Vec<_>>().join(",")
    };
    let keywords = format!(
        r#""properties":{{{}}},"anyOf":[{}]"#,
        each(r#""p#":{}"#),
        each(r#"{"required":["p#"]}"#)
    );
    let tool = fitted(Provider::Anthropic, &keywords);
    assert_eq!(
        (tool.as_json(), findings(&tool)),
        (None, vec!["export-too-costly /inputSchema".to_owned()])
    );
}

#[test]
fn a_call_that_tries_every_branch_for_every_item_is_refused() {
    let branches: Vec<Value> = (0..500).map(|number| json!({"const": number})).collect();
    let tool =
        with_property(Provider::Gemini, json!({"type": "array", "items": {"anyOf": branches}}));
    let call = |items| json!({"a": vec!["499"; items]}).to_string();
    assert!(tool.restore(&call(20)).unwrap().ends_with("499,499]}"));
    assert_eq!(tool.restore(&call(5_000)), Err(RestoreError::TooCostly));
}

#[test]
fn past_a_hundred_findings_each_code_is_still_listed() {
    let mut properties: serde_json::Map<_, _> =
        (0..200).map(|n| (format!("p{n}"), json!(true))).collect();
    properties.insert("z".into(), json!({"type": "string", "not": {"const": ""}}));
    let tool = fitted(Provider::Gemini, &format!(r#""properties":{}"#, Value::from(properties)));
    assert!(tool.findings().len() < 110 && has(&tool, "export-loosened"));
}

#[test]
fn a_definition_with_many_uses_is_cut_short_or_reported() {
    let each = |count, text: &str| {
        (0..count).map(|n| text.replace('@', &n.to_string())).collect::<Vec<_>>().join(",")
    };
    let exported = |uses| {
        let (uses, fields) =
            (each(uses, r##""p@":{"$ref":"#/$defs/a"}"##), each(100, r#""f@":{"type":"string"}"#));
        let keywords = format!(
            r#""properties":{{{uses}}},"$defs":{{"a":{{"type":"object","properties":{{{fields}}}}}}}"#
        );
        let tool = fitted(Provider::Gemini, &keywords);
        (
            tool.as_json().unwrap().len() / keywords.len(),
            has(&tool, "export-swollen"),
            has(&tool, "export-loosened"),
        )
    };
    assert_eq!(exported(5), (4, true, false));
    assert_eq!(exported(100), (0, false, true));
}

#[test]
fn strict_modes_totals_are_met_at_their_limits_and_passed_by_one_more() {
    let is_too_large = |schema: Value| {
        let sent = json!([{"name": "a", "inputSchema": schema}]).to_string();
        let refusals =
            Exporter::new(Provider::OpenAiStrict).refusals(intake(sent.as_bytes()).tools());
        refusals[0].iter().any(|refusal| refusal.code().as_str() == "export-too-large")
    };
    let object = |count: usize, each: &Value| {
        let properties = (0..count).map(|number| (number.to_string(), each.clone()));
        json!({"type": "object", "properties": Value::from_iter(properties)})
    };
    // No object may have over 1,000 properties, so ten of them share the 5,000.
    let mut many = object(10, &object(499, &json!({"type": "null"})));
    assert!(!is_too_large(many.clone()));
    many["properties"]["one more"] = json!({"type": "null"});
    assert!(is_too_large(many));

    // The one name and sixty members make 120,000 characters.
    let long = |last: usize| {
        let members =
            (0..60).map(|it| format!("{it:width$}", width = if it == 0 { last } else { 2_000 }));
        object(1, &json!({"type": "string", "enum": Value::from_iter(members)}))
    };
    assert!(!is_too_large(long(1_999)));
    assert!(is_too_large(long(2_000)));
}
