use super::*;

fn named(names: &[&str]) -> ToolList {
    let tools: Value = names.iter().map(|name| json!({"name": name, "inputSchema": {}})).collect();
    intake(tools.to_string().as_bytes())
}

fn names(export: &Export) -> Vec<&str> {
    export.tools().iter().map(ExportedTool::name).collect()
}

fn request(exporter: &Exporter, tool: Value) -> Value {
    serde_json::from_str(&export(exporter, &intake(json!([tool]).to_string().as_bytes())).to_json())
        .unwrap()
}

#[test]
fn each_provider_gets_its_own_wrapper() {
    let schema = json!({"type": "object", "properties": {}});
    let closed =
        json!({"type": "object", "properties": {}, "required": [], "additionalProperties": false});
    let tool = json!({"name": "a", "description": "d", "inputSchema": schema});
    let function = |schema, strict| {
        let function =
            json!({"name": "a", "description": "d", "parameters": schema, "strict": strict});
        json!([{"type": "function", "function": function}])
    };
    let expected = [
        json!({"tools": [tool]}),
        function(&schema, false),
        function(&closed, true),
        json!([{"name": "a", "description": "d", "input_schema": schema}]),
        json!([{"functionDeclarations": [{"name": "a", "description": "d"}]}]),
        json!([{"toolSpec": {"name": "a", "description": "d", "inputSchema": {"json": schema}}}]),
        json!([{"type": "function", "name": "a", "description": "d", "parameters": schema, "strict": false}]),
        json!([{"functionDeclarations": [{"name": "a", "description": "d", "parametersJsonSchema": schema}]}]),
        json!([{"name": "a", "description": "d", "strict": true,
            "input_schema": {"type": "object", "properties": {}, "additionalProperties": false}}]),
    ];
    assert_eq!(expected.len(), Provider::ALL.len(), "say what each provider is sent");
    for (&provider, expected) in Provider::ALL.iter().zip(expected) {
        assert_eq!(request(&Exporter::new(provider), tool.clone()), expected);
        assert_eq!(provider.to_string().parse(), Ok(provider));
    }
}

#[test]
fn no_tools_give_gemini_no_empty_declarations() {
    assert_eq!(export(&Exporter::new(Provider::Gemini), &named(&[])).to_json(), "[]");
}

#[test]
fn long_names_are_cut_and_stay_apart_whatever_their_neighbours() {
    let [first, second] = ["1", "2"].map(|end| "x".repeat(100) + end);
    let exporter = Exporter::new(Provider::Anthropic);
    let (both, alone) =
        (export(&exporter, &named(&[&first, &second])), export(&exporter, &named(&[&second])));
    assert!(names(&both).iter().all(|name| name.len() == 64));
    assert_ne!(names(&both)[0], names(&both)[1]);
    assert_eq!(names(&both)[1], names(&alone)[0]);
}

#[test]
fn the_same_wish_twice_gives_two_names_even_for_mcp() {
    let list = named(&["é"]);
    let tool = list.usable().next().unwrap();
    let export = Exporter::new(Provider::Mcp).export([("é", tool); 3]);
    assert_eq!(names(&export)[0], "é");
    assert_eq!(names(&export).into_iter().collect::<std::collections::BTreeSet<_>>().len(), 3);
    assert_eq!(findings(&export.tools()[2]), ["export-renamed /name"]);
}

#[test]
fn a_prefixed_name_for_mcp_still_passes_intake() {
    let list = named(&[&"é".repeat(255)]);
    let tool = list.usable().next().unwrap();
    let wish = toolsieve_core::registry::qualified_name("server", tool.name());
    let export = Exporter::new(Provider::Mcp).export([(wish, tool)]);
    assert_eq!(names(&export)[0].chars().count(), 255);
    assert_eq!(toolsieve_core::intake(export.to_json().as_bytes()).usable().count(), 1);
}

#[test]
fn a_providers_limits_can_be_replaced() {
    let tool = json!({"name": "a", "description": "é".repeat(2_001), "inputSchema": {}});
    let request = request(&Exporter::new(Provider::OpenAi).max_description(2_000), tool);
    assert_eq!(request[0]["function"]["description"], "é".repeat(2_000));
    let list = named(&["a"]);
    let many = vec![("a", list.usable().next().unwrap()); 129];
    let export = Exporter::new(Provider::OpenAi).max_tools(129).export(many);
    assert!(export.tools()[128].as_json().is_some());
}

#[test]
fn a_tool_for_an_app_reaches_its_host_and_no_provider() {
    let tool = |to| json!({"name": "a", "inputSchema": {}, "_meta": {"ui": {"visibility": to}}});
    let anthropic = Exporter::new(Provider::Anthropic);
    assert_eq!(request(&anthropic, tool(json!(["app"]))), json!([]));
    assert_eq!(request(&anthropic, tool(json!(["app", "model"])))[0]["name"], "a");
    assert_eq!(
        request(&anthropic.in_mcp_form(true), tool(json!(["app"])))["tools"][0]["name"],
        "a"
    );
}

#[test]
fn strict_tools_share_what_one_request_to_anthropic_may_have() {
    let strict = |tools: usize, optional: usize| -> Vec<bool> {
        let properties: Value =
            (0..optional).map(|n| (format!("p{n}"), json!({"type": "string"}))).collect();
        let tool = |n| json!({"name": format!("t{n}"), "inputSchema": {"type": "object", "properties": properties}});
        let list = intake((0..tools).map(tool).collect::<Value>().to_string().as_bytes());
        let export = export(&Exporter::new(Provider::AnthropicStrict), &list);
        export
            .tools()
            .iter()
            .map(|tool| tool.as_json().unwrap().ends_with(r#""strict":true}"#))
            .collect()
    };
    assert_eq!(strict(21, 0), [vec![true; 20], vec![false]].concat());
    assert_eq!(strict(3, 12), [true, true, false]);
}

#[test]
fn gemini_gets_no_parameters_for_a_tool_that_names_no_arguments() {
    for (keywords, is_narrowed) in
        [(r#""properties":{}"#, false), (r#""additionalProperties":true"#, true)]
    {
        let export = export(&Exporter::new(Provider::Gemini), &super::list_with(keywords));
        let tool = &export.tools()[0];
        assert_eq!(tool.as_json(), Some(r#"{"name":"a","description":"d"}"#));
        assert_eq!(super::has(tool, "export-narrowed"), is_narrowed);
    }
}
