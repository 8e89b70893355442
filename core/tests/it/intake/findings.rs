use std::collections::HashSet;

use serde_json::{Map, json};
use toolsieve_core::{Code, Intake, Limit, Limits, Risk, Verdict, intake};

use super::{judge, with_input};

#[test]
fn every_code_and_limit_has_a_name_of_its_own() {
    let names: HashSet<_> = Code::ALL.iter().map(|code| code.as_str()).collect();
    assert_eq!(names.len(), Code::ALL.len());
    assert!(Code::ALL.iter().all(|&code| code.as_str().parse() == Ok(code)));
    assert!(Limit::ALL.iter().all(|&limit| Limit::from_name(limit.name()) == Some(limit)));
}

#[test]
fn a_finding_has_a_pointer_a_span_and_words() {
    let sent = r#"[ {"name":"t","inputSchema":{"type":"object","properties":{"a/b~":{"anyOf":[{},{"minimum":"\u0031"}]}}}}]"#;
    let finding = intake(sent.as_bytes()).tools()[0].findings().pop().unwrap();
    assert_eq!(finding.pointer(), "/inputSchema/properties/a~1b~0/anyOf/1/minimum");
    assert_eq!(&sent[finding.span().unwrap()], r#""\u0031""#);
    assert_eq!(finding.message(), "`minimum` cannot be `\"1\"`, and is dropped");
}

#[test]
fn a_flood_of_findings_does_not_hide_the_one_that_decides() {
    let mut schema: Map<_, _> = (0..150).map(|n| (format!("x{n}"), json!(0))).collect();
    schema.insert("type".into(), json!("string"));
    let tool = with_input(schema.into());
    assert_eq!(
        (tool.verdict(), tool.findings().len(), tool.omitted_findings()),
        (Verdict::Unusable, 100, 51)
    );
    assert!(tool.findings().iter().any(|finding| finding.code() == Code::RootNotObject));
}

#[test]
fn a_pointer_through_a_huge_key_stops_above_it() {
    let tool = with_input(json!({"type": "object", "$defs": {"k".repeat(5000): {"type": "nope"}}}));
    assert_eq!(tool.findings()[0].pointer(), "/inputSchema/$defs");
}

#[test]
fn only_a_trusted_server_lowers_risk_with_annotations() {
    for (name, annotations, untrusted, trusted) in [
        ("get_weather", json!({}), Risk::Low, Risk::Low),
        ("getTransfer", json!({}), Risk::Low, Risk::Low),
        ("createIssue", json!({}), Risk::Medium, Risk::Medium),
        ("get_and_delete", json!({}), Risk::High, Risk::High),
        ("delete_file", json!({"readOnlyHint": true}), Risk::High, Risk::Low),
        ("delete_file", json!({"destructiveHint": false}), Risk::High, Risk::Medium),
        ("tidy", json!({"destructiveHint": true}), Risk::High, Risk::High),
        ("tidy", json!({"readOnlyHint": false}), Risk::Medium, Risk::Medium),
    ] {
        let list =
            json!([{"name": name, "inputSchema": {"type": "object"}, "annotations": annotations}]);
        let risk = |trust| Intake::new().trusted(trust).read_value(&list).tools()[0].risk();
        assert_eq!((risk(false), risk(true)), (untrusted, trusted), "{name} {annotations}");
    }
}

#[test]
fn a_name_that_runs_code_is_high_risk() {
    let risk = |name| judge(json!({"name": name, "inputSchema": {"type": "object"}})).risk();
    for name in ["run_code", "puppeteer_evaluate", "runPython", "browser_run_code_unsafe"] {
        assert_eq!(risk(name), Risk::High, "{name}");
    }
    for name in ["search_code", "run_report", "get_run_script"] {
        assert_ne!(risk(name), Risk::High, "{name}");
    }
}

#[test]
fn a_required_name_is_not_called_unknown_among_too_many_properties() {
    let list = br#"[{"name":"t","inputSchema":{"type":"object","properties":{"a":{},"b":{}},"required":["a"]}}]"#;
    let list = Intake::new().limits(Limits::default().with(Limit::Properties, 1)).read(list);
    assert_eq!(list.tools()[0].codes().collect::<Vec<_>>(), [Code::PropertiesTooMany]);
}
