use serde_json::json;
use toolsieve_wire::client::Options;

use crate::support::{assert_has, connected, text};

#[tokio::test(start_paused = true)]
async fn a_result_arrives_byte_for_byte_past_banners_and_logs() {
    let (client, mut server) = connected(Options::default()).await;
    let result = r#"{ "structuredContent" : [18446744073709551617, 1.50, "\u00e9"] }"#;
    server.write("ready\r\n{\"level\":30,\"id\":3,\"msg\":\"up\"}\n\n").await;
    let (got, _) = tokio::join!(
        client.call_by_name("a", None, b"{\n}"),
        server.answer_raw("tools/call", result)
    );
    assert_eq!(got.unwrap(), result.as_bytes());
}

#[tokio::test(start_paused = true)]
async fn answers_find_their_requests_in_any_order_and_in_a_batch() {
    let (client, mut server) = connected(Options::default()).await;
    let (a, b, ()) = tokio::join!(client.request("a", b"{}"), client.request("b", b"{}"), async {
        let answers = [server.next().await, server.next().await]
            .map(|it| json!({"id": it["id"], "result": it["method"]}));
        server.write(format!("[{},{}]\n", answers[1], answers[0])).await;
    });
    assert_eq!([a.unwrap().result().unwrap(), b.unwrap().result().unwrap()], [b"\"a\"", b"\"b\""]);
}

#[tokio::test(start_paused = true)]
async fn a_call_past_its_deadline_is_cancelled_and_its_late_answer_harms_nothing() {
    let (client, mut server) = connected(Options::default()).await;
    assert_has(client.call_by_name("a", None, b"{}").await.unwrap_err(), "within 600s");
    let call = server.answer("tools/call", text("late")).await;
    assert_eq!(server.expect("notifications/cancelled").await["params"]["requestId"], call["id"]);
    let (pong, _) = tokio::join!(client.request("ping", b"{}"), server.answer("ping", json!([])));
    assert_eq!(pong.unwrap().result().unwrap(), b"[]");
}

#[tokio::test(start_paused = true)]
async fn an_oversized_result_fails_its_call_and_not_the_connection() {
    let (client, mut server) = connected(Options::default().message_bytes(1_000)).await;
    let large = text(&"x".repeat(2_000)).to_string();
    let (got, _) =
        tokio::join!(client.call_by_name("a", None, b"{}"), server.answer_raw("tools/call", large));
    assert_has(got.unwrap_err(), "more than 1000 bytes");
    let (got, _) =
        tokio::join!(client.call_by_name("a", None, b"{}"), server.answer("tools/call", text("")));
    got.unwrap();
}

#[tokio::test(start_paused = true)]
async fn pings_are_answered_and_other_requests_refused() {
    let (_client, mut server) = connected(Options::default()).await;
    server.send(json!({"id": "p", "method": "ping"})).await;
    assert_eq!(server.next().await, json!({"jsonrpc": "2.0", "id": "p", "result": {}}));
    server.send(json!({"id": 2, "method": "roots/list"})).await;
    assert_eq!(server.next().await["error"]["code"], -32601);
}

#[tokio::test(start_paused = true)]
async fn a_call_is_repeated_with_the_state_that_the_server_hands_back() {
    let (client, mut server) = connected(Options::default()).await;
    let (got, again) = tokio::join!(client.call_by_name("a", None, b"{}"), async {
        server
            .answer("tools/call", json!({"resultType": "input_required", "requestState": "s"}))
            .await;
        server.answer("tools/call", text("done")).await
    });
    assert_eq!(again["params"]["requestState"], "s");
    assert_eq!(got.unwrap(), text("done").to_string().as_bytes());
}
