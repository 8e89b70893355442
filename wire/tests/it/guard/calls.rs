use serde_json::{Value, json};
use toolsieve_core::export::Provider;
use toolsieve_wire::rpc::{one_line, request};

use super::{Era, front, guard, older, refusal};
use crate::support::{assert_has, text, tool};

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
async fn digits_and_escapes_pass_unchanged_both_ways() {
    let schema = json!({"type": "object", "properties": {"n": {"type": "number"}}});
    let (mut host, mut server) = older(json!([{"name": "a", "inputSchema": schema}])).await;
    let arguments = r#"{"n": 9007199254740993.10}"#;
    let params = format!(r#"{{"name":"a","arguments":{arguments}}}"#);
    host.peer.write(one_line(request(b"1", "tools/call", params.as_bytes()))).await;
    let call = server.line().await;
    assert_has(&call, arguments);

    let id = &serde_json::from_str::<Value>(&call).unwrap()["id"];
    let result =
        r#"{ "content": [], "structuredContent": {"z": 18446744073709551617, "a": "\u00e9\/"} }"#;
    server.write(format!("{{\"id\":{id},\"result\":{result}}}\n")).await;
    assert_eq!(
        host.peer.line().await,
        format!("{{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{result}}}\n")
    );
}

#[tokio::test(start_paused = true)]
async fn arguments_that_came_as_json_text_are_decoded() {
    let schema = json!({"type": "object", "properties": {"tags": {"type": "array"}}});
    let (mut host, mut server) = older(json!([{"name": "a", "inputSchema": schema}])).await;
    let (_, call) =
        tokio::join!(host.call("a", json!({"tags": "[1]"})), server.answer("tools/call", text("")));
    assert_eq!(call["params"]["arguments"], json!({"tags": [1]}));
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
        let (mut host, mut server) =
            front(guard, Era::Legacy, Era::Legacy, json!([tool("a")])).await;
        let result = host.result_for(&mut server, media.to_string()).await;
        assert_eq!(&result, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_hosts_cancellation_reaches_the_server_and_no_answer_follows() {
    let (mut host, mut server) = older(json!([tool("a")])).await;
    host.request("tools/call", json!({"name": "a"})).await;
    let call = server.expect("tools/call").await;
    host.peer.notify("cancelled", json!({"requestId": "tools/call"})).await;
    assert_eq!(server.expect("notifications/cancelled").await["params"]["requestId"], call["id"]);
    server.reply(&call, text("late")).await;
    assert_eq!(host.ask("ping", json!({})).await, json!({}));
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
