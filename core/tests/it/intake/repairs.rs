use serde_json::json;
use toolsieve_core::{Intake, Profile, intake};

use super::{cleaned_field, cleaned_input, codes, judge, with_input};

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
fn older_and_foreign_spellings_become_2020_12() {
    for (sent, cleaned) in [
        (json!({"type": "int"}), json!({"type": "integer"})),
        (json!({"type": ["Str", "string", null]}), json!({"type": ["string", "null"]})),
        (json!({"type": "any"}), json!({})),
        (json!({"minimum": 0, "exclusiveMinimum": true}), json!({"exclusiveMinimum": 0})),
        (json!({"maximum": 9, "exclusiveMaximum": false}), json!({"maximum": 9})),
        (
            json!({"items": [true], "additionalItems": false}),
            json!({"prefixItems": [true], "items": false}),
        ),
        (json!({"dependencies": {"a": ["b"]}}), json!({"dependentRequired": {"a": ["b"]}})),
        (
            json!({"dependencies": {"a": ["b"], "c": false}}),
            json!({"dependentSchemas": {"a": {"required": ["b"]}, "c": false}}),
        ),
        (
            json!({"type": "string", "enum": ["a"], "nullable": true}),
            json!({"type": ["string", "null"], "enum": ["a", null]}),
        ),
        (json!({"const": 1, "nullable": true}), json!({"anyOf": [{"const": 1}, {"type": "null"}]})),
        (
            json!({"properties": [], "items": [], "title": null, "default": null}),
            json!({"properties": {}, "items": {}, "default": null}),
        ),
        (
            json!({"properties": {"b": {"required": true}}, "required": ["c", "c"]}),
            json!({"properties": {"b": {}}, "required": ["c", "b"]}),
        ),
        (json!({"pattern": r"^[\w-.]\_{x}$"}), json!({"pattern": r"^[\w\-.]_\{x\}$"})),
    ] {
        assert_eq!(cleaned_field(sent), cleaned);
    }
}

#[test]
fn a_repair_never_forbids_what_was_allowed() {
    let fault = json!({"type": "nope"});
    for (sent, cleaned) in [
        (json!({"not": {"items": fault}}), json!({})),
        (json!({"oneOf": [true, 7]}), json!({})),
        (json!({"if": fault, "then": false}), json!({"then": false})),
        (json!({"contains": fault, "maxContains": 1}), json!({"maxContains": 1})),
        (
            json!({"patternProperties": {"(": true}, "additionalProperties": false}),
            json!({"patternProperties": {}}),
        ),
        (
            json!({"allOf": [{"$ref": "#/absent"}], "unevaluatedProperties": false}),
            json!({"allOf": [{}]}),
        ),
        (
            json!({"$defs": {"d": fault}, "not": {"$ref": "#/properties/a/$defs/d"}}),
            json!({"$defs": {"d": {}}}),
        ),
        (json!({"anyOf": [fault]}), json!({"anyOf": [{}]})),
    ] {
        assert_eq!(cleaned_field(sent), cleaned);
    }
}

#[test]
fn proto_is_cut_out_of_properties_required_and_defaults() {
    let sent = json!({"type": "object", "properties": {"__proto__": {}, "a": {"default": {"__proto__": 1}}}, "required": ["__proto__", "a"]});
    assert_eq!(
        cleaned_input(sent),
        json!({"type": "object", "properties": {"a": {}}, "required": ["a"]})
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
fn the_strict_profile_gives_a_closed_flat_object() {
    let list = json!([{"name": "t", "description": "d".repeat(600), "inputSchema": {
        "properties": {
            "a": {"type": ["null", "integer"], "minimum": 1, "default": 2},
            "b": {"type": "array", "items": {}},
            "c": {"type": "string", "maxLength": 99999, "pattern": "^c$"},
            "d": {"type": "string", "pattern": "^d$"},
            "$e": true,
        },
        "required": ["a", "$e"],
    }}]);
    let list = Intake::new().profile(Profile::Strict).allow_pattern("^c$").read_value(&list);
    let expected = json!({"name": "t", "description": "d".repeat(500), "inputSchema": {
        "type": "object",
        "properties": {
            "a": {"type": "integer", "minimum": 1},
            "b": {"type": "string"},
            "c": {"type": "string", "maxLength": 10000, "pattern": "^c$"},
            "d": {"type": "string"},
        },
        "required": ["a"],
        "additionalProperties": false,
    }});
    assert_eq!(list.tools()[0].definition().unwrap().to_value(), expected);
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
