//! What the official clients need, without them. `cargo xtask transparent` asks the real ones.

use super::*;

/// The `outputSchema` that a host is shown for a tool that returns `v`.
async fn shown(v: Value, definitions: Value) -> Value {
    let mut tool = tool("a");
    tool["outputSchema"] = json!({"type": "object", "properties": {"v": v}, "$defs": definitions});
    let (mut host, _server) = front(guard(), Modern, Modern, json!([tool])).await;
    host.ask("tools/list", json!({})).await["tools"][0]["outputSchema"]["properties"]["v"].take()
}

/// What a host gets for a result of a tool that promises the integer `n`, or promises nothing.
async fn passed(promises: bool, result: &str) -> Value {
    let mut tool = tool("a");
    if promises {
        tool["outputSchema"] = json!({"type": "object", "properties": {"n": {"type": "integer"}}});
    }
    let (mut host, mut server) = older(json!([tool])).await;
    let passed = host.result_for(&mut server, result).await;
    assert_has(host.reports(), "altered docs/a");
    passed
}

#[tokio::test(start_paused = true)]
async fn a_host_is_shown_the_part_of_an_output_schema_that_all_validators_read_alike() {
    let plain = json!({"type": "array", "items": {"enum": ["a", 1]}, "maxItems": 2, "title": "T"});
    let rows = [
        (plain.clone(), plain),
        (json!({"type": "array", "prefixItems": [{}], "items": false}), json!({"type": "array"})),
        (
            json!({"type": "string", "pattern": "^\\p{L}+$", "format": "uri"}),
            json!({"type": "string"}),
        ),
        (
            json!({"properties": {"constructor": {"type": "string"}}, "additionalProperties": false}),
            json!({"properties": {}}),
        ),
        (json!({"oneOf": [{"pattern": "a"}, {"pattern": "b"}]}), json!({"anyOf": [{}, {}]})),
        (json!({"$ref": "#/$defs/list"}), json!({"type": "array", "items": {}})),
    ];
    for (sent, expected) in rows {
        let definitions = json!({"list": {"type": "array", "items": {"$ref": "#/$defs/list"}}});
        assert_eq!(shown(sent, definitions).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_that_a_client_would_throw_away_is_mended() {
    let mut error = text("a");
    error["isError"] = true.into();
    let rows = [
        (r#"{"content":[{"type":"text","text":"a"}],"_meta":5,"isError":null}"#, text("a")),
        (r#"{"content":[{"type":"text","text":"a\u200b"}],"isError":"true"}"#, error),
        (r#"{"content":[{"type":"text","text":"a","annotations":7}]}"#, text("a")),
        (r#"{"content":[{"type":"text"}]}"#, text(r#"{"type":"text"}"#)),
        (r#"{"content":"a"}"#, text("a")),
        (
            r#"{"content":[{"type":"text","text":"\\ud83d \ud83d\ude80\ud83d"}]}"#,
            text("\\ud83d \u{1f680}\u{fffd}"),
        ),
    ];
    for (sent, expected) in rows {
        assert_eq!(passed(false, sent).await, expected, "{sent}");
    }
    let deep =
        format!(r#"{{"content":[],"_meta":{{"a":{}{}}}}}"#, "[".repeat(300), "]".repeat(300));
    assert_has(refusal(&passed(false, &deep).await), "levels deep");
    let error =
        passed(true, r#"{"content":[],"isError":true,"structuredContent":{"n":"no"}}"#).await;
    assert_eq!((refusal(&error), error.get("structuredContent")), (r#"{"n":"no"}"#, None));
}

#[tokio::test(start_paused = true)]
async fn arguments_that_a_host_adds_are_refused_with_the_key_that_drops_them() {
    let arguments = json!({"text": "t", "toolCallId": "c1"});
    let (mut host, _server) = older(json!([tool("a")])).await;
    refusal(&host.call("a", arguments.clone()).await);
    assert_has(host.reports(), "`drop_arguments`");

    let guard =
        Guard::new(Policy::from_toml(b"[defaults]\ndrop_arguments = ['toolCallId']").unwrap());
    let (mut host, mut server) = front(guard, Legacy, Legacy, json!([tool("a")])).await;
    let (_, sent) = tokio::join!(host.call("a", arguments), server.answer("tools/call", text("")));
    assert_eq!(sent["params"]["arguments"], json!({"text": "t"}));
}

#[tokio::test(start_paused = true)]
async fn a_newer_host_with_roots_falls_back_and_an_older_server_gets_them_before_any_call() {
    let (mut server, (reader, writer)) = peer();
    let mut host = Host::of(guard().streams("files", reader, writer), Modern);
    host.capabilities = json!({"roots": {}});
    host.request("server/discover", json!({})).await;
    server.greet().await;
    server.send(json!({"id": "r", "method": "roots/list"})).await;
    server.answer("tools/list", json!({"tools": []})).await;
    assert_eq!(host.peer.next().await["error"]["code"], -32601);

    host.era = Legacy;
    host.open().await;
    let roots = json!({"roots": [{"uri": "file:///notes"}]});
    host.peer.answer("roots/list", roots.clone()).await;
    assert_eq!(server.next().await["result"], roots);
}

#[tokio::test(start_paused = true)]
async fn a_page_to_visit_is_asked_for_in_the_hosts_own_way() {
    let page = json!({"mode": "url", "message": "Sign in", "url": "https://example.com"});
    let (mut host, mut server) = front(guard(), Legacy, Modern, json!([tool("a")])).await;
    host.request("tools/call", json!({"name": "a"})).await;
    let requests = json!({"k": {"method": "elicitation/create", "params": page}});
    server
        .answer("tools/call", json!({"resultType": "input_required", "inputRequests": requests}))
        .await;
    let older = host.peer.expect("elicitation/create").await["params"].take();
    assert!(older["elicitationId"].is_string());

    let (mut host, mut server) = front(guard(), Modern, Legacy, json!([tool("a")])).await;
    host.capabilities = json!({"elicitation": {"url": {}}});
    host.request("tools/call", json!({"name": "a"})).await;
    let error = json!({"code": -32042, "message": "Sign in", "data": {"elicitations": [older]}});
    server.refuse("tools/call", error).await;
    let asked = host.result().await;
    assert_eq!(asked["inputRequests"]["toolsieve"]["params"], page);
    let answers = json!({"toolsieve": {"action": "accept"}});
    let again =
        json!({"name": "a", "requestState": asked["requestState"], "inputResponses": answers});
    let (result, _) =
        tokio::join!(host.ask("tools/call", again), server.answer("tools/call", text("in")));
    assert_eq!(result["content"], text("in")["content"]);
}

#[tokio::test(start_paused = true)]
async fn among_several_servers_an_apps_page_comes_from_the_one_that_names_it() {
    let app = |name, uri| {
        let mut tool = tool(name);
        tool["_meta"] = json!({"ui": {"resourceUri": uri}});
        tool
    };
    let ((mut first, a), (mut second, b)) = (peer(), peer());
    let mut host = Host::of(guard().streams("a", a.0, a.1).streams("b", b.0, b.1), Legacy);
    host.capabilities = json!({"extensions": {"io.modelcontextprotocol/ui": {}}});
    assert_eq!(host.open().await["capabilities"]["resources"], json!({}));
    first.greet().await;
    first.answer("tools/list", json!({"tools": [app("x", "ui://both")]})).await;
    second.greet().await;
    second
        .answer("tools/list", json!({"tools": [app("x", "ui://both"), app("y", "ui://map")]}))
        .await;
    host.names().await;

    let read = host.ask("resources/read", json!({"uri": "ui://map"}));
    let (page, _) = tokio::join!(read, second.answer("resources/read", json!({"contents": []})));
    assert_eq!(page, json!({"contents": []}));
    host.request("resources/read", json!({"uri": "ui://both"})).await;
    assert!(host.peer.next().await["error"].is_object());
}

#[tokio::test(start_paused = true)]
async fn a_subscription_that_the_server_cancels_or_fails_is_renewed() {
    let (mut host, mut server) = front(guard(), Legacy, Modern, json!([])).await;
    host.ask("resources/subscribe", json!({"uri": "x:a"})).await;
    let first = server.expect("subscriptions/listen").await;
    server.notify("cancelled", json!({"requestId": first["id"]})).await;
    server.refuse("subscriptions/listen", json!({"code": -32603, "message": "Busy"})).await;
    assert_eq!(server.expect("subscriptions/listen").await["params"], first["params"]);
}
