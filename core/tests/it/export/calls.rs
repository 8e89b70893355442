use toolsieve_core::export::RestoreError;

use super::*;

#[test]
fn a_call_that_needs_no_mapping_is_not_even_read() {
    let tool = with_property(Provider::Gemini, json!({"type": "string"}));
    assert!(matches!(tool.restore("{ anything"), Ok(std::borrow::Cow::Borrowed("{ anything"))));
}

#[test]
fn keys_come_back_at_every_depth_and_free_values_stay_as_they_are() {
    let keywords =
        r#""properties":{"$top":{"type":"array","items":{"properties":{"a b":{}}}},"_top":{}}"#;
    let tool = fitted(Provider::Anthropic, keywords);
    let shown =
        schema(&tool)["properties"].as_object().unwrap().keys().next_back().unwrap().clone();
    let call =
        format!(r#"{{"{shown}":[{{"a_b":1.10}}],"_top":{{"a_b":12345678901234567890123}}}}"#);
    assert_eq!(
        tool.restore(&call).unwrap(),
        r#"{"$top":[{"a b":1.10}],"_top":{"a_b":12345678901234567890123}}"#
    );
}

#[test]
fn no_key_is_respelled_as_the_one_that_changes_a_prototype() {
    let tool = fitted(Provider::Anthropic, r#""properties":{"$$proto$$":{}}"#);
    assert_eq!(schema(&tool)["properties"], json!({"___proto__": {}}));
}

#[test]
fn members_shown_as_text_come_back_as_the_servers_values() {
    let tool =
        fitted(Provider::Gemini, r#""properties":{"a":{"enum":["1",1,2.50,"",true,null,[0]]}}"#);
    let shown = ["1", "1_", "2.50", "\"\"", "true", "[0]"];
    assert_eq!(property(&tool), json!({"type": "string", "enum": shown, "nullable": true}));
    for (shown, value) in shown.into_iter().zip([r#""1""#, "1", "2.50", r#""""#, "true", "[0]"]) {
        assert_eq!(
            tool.restore(&json!({"a": shown}).to_string()).unwrap(),
            format!(r#"{{"a":{value}}}"#)
        );
    }
}

#[test]
fn a_tuple_that_is_shown_as_a_list_comes_back_by_position() {
    let tuple = json!({"type": "array", "prefixItems": [{"enum": [1, 2]}, {"type": "string"}]});
    let tool = with_property(Provider::Gemini, tuple);
    assert_eq!(tool.restore(r#"{"a":["1","1","2"]}"#).unwrap(), r#"{"a":[1,"1","2"]}"#);
    assert!(!has(&tool, "export-ambiguous"));
}

#[test]
fn a_call_that_cannot_be_mapped_is_refused_with_the_cause() {
    let tool = fitted(Provider::Anthropic, r#""properties":{"$top":{}}"#);
    let twice = tool.restore(r#"{"_top":1,"$top":2}"#).unwrap_err();
    assert_eq!(twice.to_string(), "the argument `$top` is given twice, under two names");
    for unreadable in ["{", "{} {}", r#"{"a":1,"a":2}"#, &"[".repeat(100_000)] {
        assert!(matches!(tool.restore(unreadable), Err(RestoreError::Unreadable(_))));
    }
}

#[test]
fn a_call_that_goes_past_the_cut_in_a_recursion_comes_back() {
    let keywords = r##""required":["c"],"properties":{"c":{"anyOf":[
        {"properties":{"d":{"const":-2}},"required":["d"]},
        {"$ref":"#","properties":{"d":{"const":2}},"required":["d"]}]}}"##;
    let tool = fitted(Provider::Gemini, keywords);
    // Past the cut, the model is not told to send its numbers as text.
    let call = |shown: Value| {
        let hidden = (0..3).fold(json!({"d": -2}), |inner, _| json!({"c": inner, "d": 2}));
        json!({"c": (0..3).fold(hidden, |inner, _| json!({"c": inner, "d": shown}))}).to_string()
    };
    assert_eq!(tool.restore(&call("2".into())).unwrap(), call(2.into()));
}

fn restored(provider: Provider, keywords: &str, call: Value) -> Value {
    fitted(provider, keywords).restore(&call.to_string()).unwrap().parse().unwrap()
}

#[test]
fn a_strict_call_comes_back_by_the_branch_whose_fields_it_has() {
    let keywords = r#""required":["a"],"properties":{"a":{"anyOf":[
        {"type":"object","properties":{"due":{"type":"string"},"tag":{"type":"string"}}},
        {"type":"object","properties":{"due":{"type":["string","null"]}},"required":["due"]}]}}"#;
    let back = |a| restored(Provider::OpenAiStrict, keywords, json!({"a": a}))["a"].take();
    assert_eq!(back(json!({"due": null})), json!({"due": null}));
    assert_eq!(back(json!({"due": null, "tag": null})), json!({}));
}

#[test]
fn a_merged_root_comes_back_by_the_branch_that_its_tag_names() {
    let keywords = r#""anyOf":[
        {"required":["op"],"properties":{"op":{"const":"pick"},"v":{"enum":[1]},"n-1":{"type":"number"},
            "d":{"type":"object","properties":{"due":{"type":"string"}}}}},
        {"required":["op"],"properties":{"op":{"const":"raw"},"v":{"type":"string"},
            "d":{"type":"object","properties":{"due":{"type":["string","null"]}},"required":["due"]}}}]"#;
    let gemini = |call| restored(Provider::Gemini, keywords, call);
    assert_eq!(gemini(json!({"op": "pick", "v": "1"})), json!({"op": "pick", "v": 1}));
    assert_eq!(
        gemini(json!({"op": "raw", "v": "1", "n_1": 2})),
        json!({"op": "raw", "v": "1", "n-1": 2})
    );
    let call = json!({"op": "raw", "v": null, "n-1": null, "d": {"due": null}});
    assert_eq!(
        restored(Provider::OpenAiStrict, keywords, call),
        json!({"op": "raw", "d": {"due": null}})
    );
}

#[test]
fn the_null_of_a_property_whose_default_is_null_is_left_out() {
    let keywords = r#""maxProperties":1,"properties":{
        "a":{"type":["string","null"],"default":null},"b":{"type":"string"}}"#;
    let call = json!({"a": null, "b": "x"});
    assert_eq!(restored(Provider::OpenAiStrict, keywords, call), json!({"b": "x"}));
}

#[test]
fn an_argument_that_came_as_json_text_is_mapped_inside_its_text() {
    let keywords = r#""properties":{"$a":{"type":"object","properties":{"$top":{}}},"b":{"properties":{"$top":{}}}}"#;
    let call = json!({"_a": r#"{"_top": 1}"#, "b": r#"{"_top": 1}"#});
    assert_eq!(
        restored(Provider::Anthropic, keywords, call),
        json!({"$a": r#"{"$top":1}"#, "b": r#"{"_top": 1}"#})
    );
}

#[test]
fn a_text_that_spells_an_allowed_value_is_that_value() {
    let tool =
        with_property(Provider::Gemini, json!({"anyOf": [{"type": "string"}, {"const": false}]}));
    assert_eq!(tool.restore(r#"{"a":"false"}"#).unwrap(), r#"{"a":false}"#);
}

#[test]
fn a_part_that_needs_no_mapping_costs_nothing() {
    let branches = Vec::from_iter((0..250).map(|n| json!({"const": format!("c{n}")})));
    let list = json!({"type": "array", "items": {"anyOf": branches}});
    let keywords = format!(r#""properties":{}"#, json!({"a-b": list}));
    let items = vec!["c249"; 5_000];
    assert_eq!(restored(Provider::Gemini, &keywords, json!({"a_b": items})), json!({"a-b": items}));
}

#[test]
fn a_null_that_may_be_asked_for_keeps_a_tool_out_of_strict_mode() {
    let a = r#""properties":{"a":{"type":["string","null"],"default":null},"b":{"type":"string"}}"#;
    for asks in [r#""dependentRequired":{"b":["a"]}"#, r#""anyOf":[{},{"required":["a"]}]"#] {
        let call = json!({"a": null, "b": "x"});
        assert_eq!(restored(Provider::OpenAiStrict, &format!("{a},{asks}"), call.clone()), call);
    }
}

#[test]
fn of_two_branches_with_bounds_the_one_with_fewer_doubts_wins() {
    let keywords = r#""anyOf":[
        {"properties":{"n":{"type":"integer","maximum":9},"v":{"type":"string","minLength":3}}},
        {"properties":{"n":{"type":"integer","minimum":10},"v":{"enum":[1,2]}}}]"#;
    let call = json!({"n": 10, "v": "1"});
    assert_eq!(restored(Provider::Gemini, keywords, call), json!({"n": 10, "v": 1}));
}

#[test]
fn a_text_that_its_branch_takes_stays_as_it_is() {
    let keywords = r#""anyOf":[
        {"required":["op"],"properties":{"op":{"const":"a"}},"additionalProperties":{"type":"string"}},
        {"required":["op"],"properties":{"op":{"const":"b"},"v":{"type":"object","properties":{"$t":{}}}}}]"#;
    let call = json!({"op": "a", "v": r#"{"_t": 1}"#});
    assert_eq!(restored(Provider::Anthropic, keywords, call.clone()), call);
}
