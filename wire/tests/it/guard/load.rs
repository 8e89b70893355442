use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::*;

fn call(id: usize) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "read"}})
}

#[tokio::test(start_paused = true)]
async fn a_host_that_stops_reading_holds_the_server_back_and_loses_nothing() {
    const CALLS: usize = 60;
    let (mut host, mut server) = older(json!([tool("read")])).await;
    let mut requests = Vec::new();
    for id in 0..CALLS {
        host.peer.send(call(id)).await;
        requests.push(server.expect("tools/call").await);
    }
    let result = text(&"x".repeat(1 << 20)).to_string();
    let (written, mut count) = tokio::sync::watch::channel(0);
    tokio::spawn(async move {
        for request in requests {
            server.write(format!("{{\"id\":{},\"result\":{result}}}\n", request["id"])).await;
            written.send_modify(|count| *count += 1);
        }
        std::future::pending::<()>().await;
    });
    // Each of the two pipes holds four results itself.
    let flooded = timeout(Duration::from_secs(10), count.wait_for(|count| *count > 20)).await;
    assert!(flooded.is_err());
    for _ in 0..CALLS {
        assert!(host.peer.line().await.len() > 1 << 20);
    }
}

#[tokio::test(start_paused = true)]
async fn waiting_requests_have_a_bound_that_spares_small_ones_and_cancelling_frees_them() {
    let (mut host, mut server) = older(json!([tool("read")])).await;
    let params = format!(r#"{{"uri":"{}"}}"#, "x".repeat(12 << 20));
    let read = |id| {
        format!(
            "{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"resources/read\",\"params\":{params}}}\n"
        )
    };
    for id in 0..5 {
        host.peer.write(read(id)).await;
    }
    let refused = host.peer.next().await;
    assert_eq!(refused["id"], 4);
    assert_has(&refused["error"]["message"], "no room");
    assert_eq!(host.names().await, ["read"]);

    sleep(Duration::from_secs(1)).await;
    for id in 0..4 {
        host.peer.notify("cancelled", json!({"requestId": id})).await;
    }
    sleep(Duration::from_secs(1)).await;
    host.peer.write(read(5)).await;
    // Only the first had begun to be written. The others are gone from the queue.
    assert!(server.line().await.len() > 12 << 20);
    for _ in 0..4 {
        server.expect("notifications/cancelled").await;
    }
    assert!(server.line().await.len() > 12 << 20);
}

#[tokio::test(start_paused = true)]
async fn a_batch_gets_one_array_once_its_last_request_is_answered_or_cancelled() {
    let (mut host, mut server) = older(json!([tool("read")])).await;
    host.peer.write(format!("{}\n", json!([call(1), call(2), 7]))).await;
    server.answer("tools/call", text("first")).await;
    server.expect("tools/call").await;
    sleep(Duration::from_secs(1)).await;
    // Either call may have reached the server first. Cancelling the one that is answered does nothing.
    for id in [1, 2] {
        host.peer.notify("cancelled", json!({"requestId": id})).await;
    }
    let answers = host.peer.next().await;
    assert_eq!(answers[0]["error"]["code"], -32700);
    assert_eq!((&answers[1]["result"], &answers[2]), (&text("first"), &Value::Null));
}

#[tokio::test(start_paused = true)]
async fn a_batch_past_the_limit_is_refused_whole_in_either_direction() {
    let (mut host, mut server) = older(json!([tool("read")])).await;
    let batch: Value = (0..1_500).map(call).collect();
    host.peer.write(format!("{batch}\n")).await;
    assert_has(&host.peer.next().await["error"]["message"], "None of this one was run");

    host.peer.send(call(2_000)).await;
    server.expect("tools/call").await;
    server.write(format!("{batch}\n")).await;
    assert_has(refusal(&host.result().await), "a batch of more than 1024 messages");
}

#[tokio::test(start_paused = true)]
async fn servers_share_a_providers_cap_in_their_order_and_keep_their_names_apart() {
    let tools: Value = (0..100).map(|n| tool(&format!("t{n}"))).collect();
    let guard = ["a.b", "a_b"].into_iter().fold(guard().provider(Provider::OpenAi), |guard, id| {
        let (reader, writer) = serving(&tools);
        guard.streams(id, reader, writer)
    });
    let mut host = Host::of(guard, Legacy);
    host.open().await;
    sleep(Duration::from_secs(1)).await;
    let names = host.names().await;
    assert_eq!((names.len(), &*names[127]), (128, "a_b__t27"));
    assert!(names[0].starts_with("a-b--"), "{}", names[0]);
    assert_has(host.reports(), "hidden a_b/t28: the provider refuses a request with more than 128");
    assert!(host.call("a_b__t27", json!({})).await.get("isError").is_none());
    assert_has(refusal(&host.call("a_b__t28", json!({})).await), "no tool is listed");
}
