//! Subscriptions and log levels.

use super::*;

const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

#[tokio::test(start_paused = true)]
async fn a_newer_host_gets_log_messages_only_during_a_request_that_names_a_level() {
    let (mut host, mut server) = front(guard(), Modern, Legacy, json!([tool("a")])).await;
    let log = |level| json!({"method": "notifications/message", "params": {"level": level}});
    let fields = json!({"io.modelcontextprotocol/logLevel": "warning"});
    host.request("tools/call", json!({"name": "a", "_meta": fields})).await;
    let set = server.answer("logging/setLevel", json!({})).await;
    assert_eq!(set["params"], json!({"level": "warning"}));
    let call = server.expect("tools/call").await;
    server.send(log("info")).await;
    server.send(log("error")).await;
    server.reply(&call, text("")).await;
    assert_eq!(host.peer.next().await["params"]["level"], "error");
    host.result().await;

    server.send(log("error")).await;
    host.request("tools/call", json!({"name": "a"})).await;
    let call = server.expect("tools/call").await;
    server.send(log("error")).await;
    server.reply(&call, text("")).await;
    host.result().await;
}

#[tokio::test(start_paused = true)]
async fn a_subscription_gets_only_its_own_resources_and_the_last_to_end_unsubscribes() {
    let (mut host, mut server) = front(guard(), Modern, Legacy, json!([])).await;
    let fields = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    for (id, uris) in [(1, json!(["x:/a"])), (2, json!(["x:/a", "x:/ab"]))] {
        let params = json!({"_meta": fields, "notifications": {"resourceSubscriptions": uris}});
        host.peer.send(json!({"id": id, "method": "subscriptions/listen", "params": params})).await;
        let request = server.answer("resources/subscribe", json!({})).await;
        assert_eq!(request["params"]["uri"], uris[id - 1]);
        host.peer.expect("notifications/subscriptions/acknowledged").await;
    }
    for uri in ["x:/other", "x:/ab", "x:/a/part"] {
        server.notify("resources/updated", json!({"uri": uri})).await;
    }
    for (uri, id) in [("x:/ab", 2), ("x:/a/part", 1), ("x:/a/part", 2)] {
        let update: Value = host.peer.next().await["params"].take();
        assert_eq!(update, json!({"uri": uri, "_meta": {SUBSCRIPTION: id}}));
    }
    for (id, uri) in [(2, "x:/ab"), (1, "x:/a")] {
        host.peer.notify("cancelled", json!({"requestId": id})).await;
        assert_eq!(server.answer("resources/unsubscribe", json!({})).await["params"]["uri"], uri);
    }
}
