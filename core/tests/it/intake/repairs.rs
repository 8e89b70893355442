use serde_json::json;
use toolsieve_core::intake;

use super::{codes, judge, with_input};

#[test]
fn a_healthy_tool_keeps_its_order_and_digits() {
    let sent = r#"{"title":"T","name":"t","inputSchema":{"properties":{"z":{"maximum":18446744073709551616},"a":{"const":1.50}},"type":"object"},"description":"D"}"#;
    let list = intake(format!("[{sent}]").as_bytes());
    let definition = list.usable().next().unwrap();
    assert_eq!(definition.as_json(), sent);
    assert_eq!(serde_json::to_string(definition).unwrap(), sent);
    assert_eq!(
        (definition.title().unwrap(), definition.description().unwrap()),
        ("T".into(), "D".into())
    );
}

#[test]
fn a_key_that_serde_json_reads_as_more_json_is_cut_out() {
    let smuggler = r#"{"$serde_json::private::RawValue":"{\"__proto__\":1}"}"#;
    let respelled = r#"{"$serde\\_json::private::RawValue":true}"#;
    let sent = format!(
        r#"[{{"name":"t","_meta":{smuggler},"inputSchema":{{"type":"object","patternProperties":{respelled}}}}}]"#
    );
    let cleaned = intake(sent.as_bytes()).tools()[0].definition().unwrap().to_value();
    assert_eq!(
        cleaned,
        json!({"name": "t", "_meta": {}, "inputSchema": {"type": "object", "patternProperties": {}}})
    );
}

#[test]
fn a_map_of_properties_without_its_schema_is_degraded() {
    let is_told = |schema| codes(&with_input(schema)).contains(&"properties-misplaced");
    for schema in [
        json!({"code": {"type": "string"}}),
        json!({"type": "object", "properties": {}, "code": "string"}),
        json!({"title": {"description": "The parcel's title."}}),
        json!({"_def": {"typeName": "ZodObject"}}),
    ] {
        assert!(is_told(schema.clone()), "{schema}");
    }
    assert!(!is_told(json!({"type": "object", "x-order": {"type": "list"}, "label": "Parcels"})));
}

#[test]
fn security_schemes_are_kept_whole_or_not_at_all() {
    let kept = |schemes| {
        let tool = judge(json!({"name": "t", "inputSchema": {}, "securitySchemes": schemes}));
        tool.definition().unwrap().to_value()["securitySchemes"].take()
    };
    let schemes = json!([{"type": "noauth"}, {"type": "oauth2", "scopes": ["parcels.read"]}]);
    assert_eq!(kept(schemes.clone()), schemes);
    assert_eq!(kept(json!([{"type": "noauth", "note": "a"}])), json!([{"type": "noauth"}]));
    assert_eq!(kept(json!([{"type": "noauth"}, {"type": "oauth2", "scopes": "a"}])), json!(null));
    assert_eq!(kept(json!([{"type": "oauth2", "scopes": ["a\u{200B}"]}])), json!(null));
}
