use toolsieve_wire::rpc::{one_line, request};

use super::*;

#[tokio::test(start_paused = true)]
async fn a_call_that_does_not_fit_is_answered_by_the_guard_and_its_values_are_not_logged() {
    let (mut host, mut server) = older(json!([tool("a")])).await;
    assert_has(
        refusal(&host.call("a", json!({"text": 31337})).await),
        "/text: must be of type string",
    );
    assert_has(host.reports(), "refused docs/a: the arguments do not fit: misfit");
    refusal(&host.call("a", json!({"31337": 1})).await);
    assert!(!host.reports().contains("31337"));

    let (_, first) =
        tokio::join!(host.call("a", json!({"text": "ok"})), server.answer("tools/call", text("")));
    assert_eq!(first["params"]["arguments"], json!({"text": "ok"}));
}

#[tokio::test(start_paused = true)]
async fn nothing_unchecked_rides_along_with_a_call() {
    let (mut host, mut server) = older(json!([tool("a")])).await;
    host.peer.send(json!({"method": "tools/call", "params": {"name": "hidden"}})).await;
    let params = r#"{"name":"hidden","Arguments":{"x":1},"arguments":{"x":1},"task":{},"name":"a","arguments":{}}"#;
    host.peer.write(one_line(request(b"1", "tools/call", params.as_bytes()))).await;
    assert_has(server.line().await, r#""params":{"name":"a","arguments":{}}}"#);
}

#[tokio::test(start_paused = true)]
async fn a_result_that_breaks_its_schema_keeps_its_text_and_gains_a_warning() {
    let mut promising = tool("a");
    promising["outputSchema"] = json!({"type": "object", "required": ["n"]});
    let (mut host, mut server) = older(json!([promising])).await;
    let mut wrong = text("forty-two");
    wrong["structuredContent"] = json!({});
    for answer in [wrong, text("forty-two")] {
        let result = host.result_for(&mut server, answer.to_string()).await;
        assert_eq!(refusal(&result), "forty-two");
        assert_has(&result["content"].as_array().unwrap().last().unwrap()["text"], "Warning");
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_that_no_host_could_parse_becomes_a_tool_error() {
    let (mut host, mut server) = older(json!([tool("a")])).await;
    for broken in [&b"{\"content\":[],\"x\":NaN}"[..], b"{\"content\":\"\xff\"}", b"[]", b"null"] {
        let result = host.result_for(&mut server, broken).await;
        assert_has(refusal(&result), "withheld");
    }
}

#[tokio::test(start_paused = true)]
async fn media_is_fitted_only_for_a_provider() {
    let media = json!({"content": [
        {"type": "image", "mimeType": "image/jpeg", "data": "iVBORw0KGgoAAAANSUhEUg=="},
        {"type": "image", "mimeType": "image/svg+xml", "data": "PHN2\nZy8+Cg"},
        {"type": "resource", "resource": {"uri": "x:a", "mimeType": "text/csv", "blob": "YSxi"}},
        {"type": "resource", "resource": {"uri": "x:b", "mimeType": "application/zip", "blob": "UEsDBAD/"}},
    ]});
    let fitted = json!({"content": [
        {"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgoAAAANSUhEUg=="},
        {"type": "text", "text": "<svg/>\n"},
        {"type": "text", "text": "a,b"},
        {"type": "text", "text": "[6 bytes of application/zip, which cannot be shown here]"},
    ]});
    for (guard, expected) in [(guard(), &media), (guard().provider(Provider::Anthropic), &fitted)] {
        let (mut host, mut server) = front(guard, Legacy, Legacy, json!([tool("a")])).await;
        let result = host.result_for(&mut server, media.to_string()).await;
        assert_eq!(&result, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_hosts_bad_lines_are_refused_and_the_session_goes_on() {
    let (mut host, _server) = older(json!([tool("a")])).await;
    for (line, code) in [
        ("hello", -32700),
        (r#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#, -32600),
        (r#"{"jsonrpc":"2.0","id":1,"method":"tools/call"}"#, -32602),
        (
            r#"{"jsonrpc":"2.0","id":1,"method":"ping","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"1"}}}"#,
            -32022,
        ),
    ] {
        host.peer.write(format!("{line}\n")).await;
        assert_eq!(host.peer.next().await["error"]["code"], code, "{line}");
    }
    assert_eq!(host.names().await, ["a"]);
}

#[tokio::test(start_paused = true)]
async fn a_yes_does_not_cover_a_tool_that_changed_meanwhile() {
    let mut risky = tool("delete_all");
    let (mut host, mut server) = older(json!([risky])).await;
    host.names().await;
    host.request("tools/call", json!({"name": "delete_all"})).await;
    let question = host.peer.expect("elicitation/create").await;

    risky["description"] = "And the backups.".into();
    server.send(json!({"method": CHANGED})).await;
    server.answer("tools/list", json!({"tools": [risky]})).await;
    host.peer.expect(CHANGED).await;
    host.peer.reply(&question, json!({"action": "accept", "content": {"allow": true}})).await;
    assert_has(refusal(&host.result().await), "changed while");
}
