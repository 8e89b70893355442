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
fn missing_items_become_anything() {
    let openai = with_property(Provider::OpenAi, json!({"type": ["array", "null"]}));
    assert_eq!(property(&openai)["items"], json!({}));
    assert_eq!(findings(&openai), ["export-items-missing /inputSchema/properties/a"]);
    let gemini = property(&with_property(Provider::Gemini, json!({"type": "array"})));
    let types: Vec<_> =
        gemini["items"]["anyOf"].as_array().unwrap().iter().map(|b| &b["type"]).collect();
    assert_eq!(types, ["string", "number", "boolean", "object", "array"]);
}

#[test]
fn a_root_union_becomes_one_object_that_requires_what_all_require() {
    let tool = fitted(
        Provider::Anthropic,
        r#""oneOf":[
            {"properties":{"by":{"const":"id"},"id":{"type":"integer"}},"required":["by","id"]},
            {"properties":{"by":{"const":"name"},"name":{"type":"string"}},"required":["by","name"]}]"#,
    );
    let by = ["id", "name"].map(|value| json!({"type": "string", "enum": [value]}));
    let properties =
        json!({"by": {"anyOf": by}, "id": {"type": "integer"}, "name": {"type": "string"}});
    assert_eq!(
        schema(&tool),
        json!({"type": "object", "properties": properties, "required": ["by"]})
    );
    assert!(has(&tool, "export-flattened"));
}

#[test]
fn all_of_is_merged_to_the_tightest_and_loses_nothing() {
    let both = json!({"allOf": [
        {"type": "number", "minimum": 1, "maximum": 9, "enum": [2, 3, 3.5, 4]},
        {"type": "integer", "minimum": 3, "maximum": 20, "enum": [3.0, 3.5, 4, 5]},
    ]});
    let tool = with_property(Provider::OpenAiStrict, both);
    assert_eq!(
        property(&tool),
        json!({"type": "integer", "enum": [3, 4], "minimum": 3, "maximum": 9})
    );
    assert!(!has(&tool, "export-loosened"));
}

#[test]
fn a_reference_to_a_sibling_is_resolved() {
    let keywords =
        r##""properties":{"a":{"$ref":"#/properties/b~1%20c"},"b/ c":{"type":"string"}}"##;
    assert_eq!(property(&fitted(Provider::OpenAi, keywords)), json!({"type": "string"}));
}

#[test]
fn recursion_stays_a_reference_where_there_are_any_and_is_cut_elsewhere() {
    let strict = schema(&fitted(Provider::OpenAiStrict, TREE));
    assert_eq!(
        strict["$defs"]["node_1"]["properties"]["kids"]["items"],
        json!({"$ref": "#/$defs/node_1"})
    );
    let gemini = fitted(Provider::Gemini, TREE);
    let deepest = property(&gemini).pointer(&"/properties/kids/items".repeat(3)).cloned();
    assert_eq!(deepest, Some(json!({"type": "object"})));
    assert!(has(&gemini, "export-loosened"));
}

#[test]
fn what_gemini_has_no_keyword_for_is_said_in_words_and_reported() {
    let sent =
        json!({"type": ["integer", "null"], "description": "Rows.", "maximum": 50, "default": 10});
    let tool = with_property(Provider::Gemini, sent);
    let description = "Rows.\n(maximum: 50)\n(default: 10)";
    assert_eq!(
        property(&tool),
        json!({"type": "integer", "description": description, "nullable": true})
    );
    assert!(
        findings(&tool).contains(&"export-loosened /inputSchema/properties/a/maximum".to_owned())
    );
}

#[test]
fn a_refused_pattern_or_bound_is_dropped_with_a_finding() {
    let cases = [
        (Provider::OpenAi, "pattern", json!(r"^\p{L}+$"), json!(r"^\\p{2}$")),
        (Provider::Bedrock, "maximum", json!(i64::MAX), json!((1_u64 << 53) - 1)),
    ];
    for (provider, keyword, refused, accepted) in cases {
        let tool = with_property(provider, json!({keyword: refused}));
        assert!(property(&tool).get(keyword).is_none() && has(&tool, "export-loosened"));
        assert_eq!(
            property(&with_property(provider, json!({keyword: accepted})))[keyword],
            accepted
        );
    }
}

#[test]
fn what_strict_mode_cannot_express_goes_out_non_strict() {
    let members: Vec<u32> = (0..1001).collect();
    let deep = (0..10)
        .fold(json!({"type": "string"}), |items, _| json!({"type": "array", "items": items}));
    let cases = [
        json!({}),
        json!({"minimum": 1}),
        json!({"type": "object"}),
        json!({"type": "object", "additionalProperties": {"type": "string"}}),
        json!({"type": ["string", "null"]}),
        json!({"type": "integer", "enum": members}),
        deep,
    ];
    for schema in cases {
        let list = list_with(&format!(r#""properties":{{"a":{schema}}}"#));
        let strict = export(&Exporter::new(Provider::OpenAiStrict), &list);
        assert_eq!(strict.to_json(), export(&Exporter::new(Provider::OpenAi), &list).to_json());
        assert!(has(&strict.tools()[0], "export-not-strict"), "{schema}");
    }
}

#[test]
fn nothing_stands_beside_a_union_for_gemini() {
    let sent = json!({"description": "Either.", "type": ["string", "integer", "null"]});
    let branches = json!([
        {"type": "string", "nullable": true, "description": "Either."},
        {"type": "integer", "description": "Either."},
    ]);
    assert_eq!(property(&with_property(Provider::Gemini, sent)), json!({"anyOf": branches}));
}

#[test]
fn a_branch_that_nothing_fits_is_dropped() {
    let depot = json!({"type": "string", "enum": ["north", "south"]});
    for provider in [Provider::OpenAiStrict, Provider::Gemini, Provider::AnthropicStrict] {
        let tool = with_property(provider, json!({"anyOf": [{"not": {}}, depot]}));
        assert_eq!(property(&tool), depot, "{provider}");
        assert!(!has(&tool, "export-loosened") && !has(&tool, "export-not-strict"), "{provider}");
    }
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
