use super::*;

const TREE: &str = r##""properties":{"a":{"$ref":"#/$defs/node"}},"required":["a"],"$defs":{"node":
    {"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#/$defs/node"}}}}}"##;

#[test]
fn a_schema_that_the_provider_takes_goes_out_as_it_is() {
    let keywords = format!(r#"{TREE},"if":{{"required":["b"]}},"then":{{"maxProperties":2.0}}"#);
    for provider in [Provider::Mcp, Provider::OpenAi, Provider::Anthropic, Provider::Bedrock] {
        let tool = fitted(provider, &keywords);
        assert_eq!(tool.as_json(), list_with(&keywords).usable().next().map(|tool| tool.as_json()));
        assert_eq!(tool.findings(), []);
    }
}

#[test]
fn a_rebuilt_schema_keeps_its_order_and_its_digits() {
    let keywords = r#""properties":{"z":{"type":"number","minimum":0.10000000000000000001},"a":{"const":1.50}}"#;
    let tool = fitted(Provider::OpenAiStrict, keywords);
    let json = tool.as_json().unwrap();
    assert!(
        json.contains(r#"{"z":{"type":["number","null"],"minimum":0.10000000000000000001},"a":"#),
        "{json}"
    );
    assert!(json.contains(r#""enum":[1.50]"#), "{json}");
}

#[test]
fn a_reference_to_a_sibling_is_resolved() {
    let keywords =
        r##""properties":{"a":{"$ref":"#/properties/b~1%20c"},"b/ c":{"type":"string"}}"##;
    assert_eq!(property(&fitted(Provider::OpenAi, keywords)), json!({"type": "string"}));
}

#[test]
fn a_pattern_is_respelled_or_left_out_for_openai() {
    let exported =
        |pattern| with_property(Provider::OpenAi, json!({"type": "string", "pattern": pattern}));
    let bracket = exported(r"^[a[\]]+$");
    assert_eq!(property(&bracket)["pattern"], r"^[a\[\]]+$");
    assert!(has(&bracket, "export-keyword") && !has(&bracket, "export-loosened"));
    let look = exported("^(?!-).+$");
    assert!(property(&look).get("pattern").is_none() && has(&look, "export-loosened"));
    assert_eq!(findings(&exported(r"^\(?![(?=]$")), [""; 0]);
}

#[test]
fn a_quote_in_a_strict_enum_is_respelled_and_maps_back() {
    let tool = with_property(Provider::OpenAiStrict, json!({"enum": ["5\"", "5%22", "a\nb"]}));
    assert_eq!(property(&tool)["enum"], json!(["5%22_", "5%22", "a%0Ab"]));
    assert_eq!(tool.restore(r#"{"a":"5%22_"}"#).unwrap(), r#"{"a":"5\""}"#);
    assert_eq!(tool.restore(r#"{"a":"5%22"}"#).unwrap(), r#"{"a":"5%22"}"#);
}

#[test]
fn anthropics_strict_mode_keeps_optional_properties_and_gives_way_to_recursion() {
    let tool =
        fitted(Provider::AnthropicStrict, r#""properties":{"a":{"type":"integer","minimum":1}}"#);
    let a = json!({"type": "integer", "description": "(minimum: 1)"});
    assert_eq!(
        schema(&tool),
        json!({"type": "object", "properties": {"a": a}, "additionalProperties": false})
    );
    let tree = fitted(Provider::AnthropicStrict, r##""properties":{"a":{"$ref":"#"}}"##);
    assert!(has(&tree, "export-not-strict"));
    assert_eq!(property(&tree), json!({"$ref": "#"}));
}

#[test]
fn claudes_strict_mode_gets_one_type_beside_each_enum() {
    let tool = with_property(Provider::AnthropicStrict, json!({"enum": ["c", null, 1.5]}));
    let mut branches = property(&tool)["anyOf"].as_array().unwrap().clone();
    branches.sort_by_key(|branch| branch["type"].to_string());
    let branch = |name, member: Value| json!({"type": name, "enum": [member]});
    assert_eq!(
        branches,
        [branch("null", json!(null)), branch("number", json!(1.5)), branch("string", json!("c"))]
    );
}

#[test]
fn members_that_are_one_double_stay_two() {
    let members = "[9007199254740992.5,9007199254740992.25]";
    let tool =
        fitted(Provider::OpenAiStrict, &format!(r#""properties":{{"a":{{"enum":{members}}}}}"#));
    assert!(tool.as_json().unwrap().contains(&format!(r#""type":"number","enum":{members}"#)));
}

#[test]
fn of_two_bounds_that_are_one_double_the_tighter_is_kept() {
    let pairs =
        [("1", "1.00000000000000000001"), ("-1.00000000000000000001", "-1"), ("0", "1e-400")];
    for (low, high) in pairs {
        for (one, other) in [(low, high), (high, low)] {
            let property = |bound| format!(r#""properties":{{"a":{{"minimum":{bound}}}}}"#);
            let keywords = format!(r#"{},"allOf":[{{{}}}]"#, property(one), property(other));
            let tool = fitted(Provider::OpenAi, &keywords);
            let is_kept = tool.as_json().unwrap().contains(&format!(r#""minimum":{high}}}"#));
            assert!(is_kept && !has(&tool, "export-loosened"), "{:?}", tool.as_json());
        }
    }
}
