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
