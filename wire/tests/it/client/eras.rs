use serde_json::json;
use toolsieve_wire::Revision;
use toolsieve_wire::client::{Client, Error, Options};

use crate::support::{Peer, assert_has, discovery, greeting, peer, unknown_method};

async fn connect(options: Options, script: impl AsyncFnOnce(&mut Peer)) -> Result<Revision, Error> {
    let (mut server, (reader, writer)) = peer();
    let (client, ()) =
        tokio::join!(Client::over("docs", reader, writer, options), script(&mut server));
    Ok(client?.revision())
}

#[tokio::test(start_paused = true)]
async fn a_stateless_server_gets_the_version_with_every_request_and_no_handshake() {
    let (mut server, (reader, writer)) = peer();
    let connecting = Client::over("docs", reader, writer, Options::default());
    let (client, _) = tokio::join!(connecting, server.answer("server/discover", discovery()));
    let client = client.unwrap();
    let asking = client.request("resources/list", br#"{"_meta":{"progressToken":4}}"#);
    let (_, request) = tokio::join!(asking, server.answer("resources/list", json!({})));
    let meta = &request["params"]["_meta"];
    assert_eq!(meta["io.modelcontextprotocol/protocolVersion"], "2026-07-28");
    assert_eq!(meta["io.modelcontextprotocol/clientCapabilities"], json!({}));
    assert_eq!(meta["progressToken"], 4);
}

#[tokio::test(start_paused = true)]
async fn any_other_error_leads_to_initialize_and_each_older_revision_is_accepted() {
    for (code, version) in
        [(-32601, "2025-11-25"), (-32602, "2025-06-18"), (-32000, "2025-03-26"), (1, "2024-11-05")]
    {
        let revision = connect(Options::default(), async |server| {
            server.refuse("server/discover", json!({"code": code, "message": "no"})).await;
            server.answer("initialize", greeting(version)).await;
            server.expect("notifications/initialized").await;
        });
        assert_eq!(revision.await.unwrap().as_str(), version);
    }
}

#[tokio::test(start_paused = true)]
async fn silence_leads_to_initialize_and_the_probe_is_not_cancelled() {
    let revision = connect(Options::default(), async |server| {
        server.expect("server/discover").await;
        server.answer("initialize", greeting("2025-06-18")).await;
    });
    assert_eq!(revision.await.unwrap(), Revision::V2025_06_18);
}

#[tokio::test(start_paused = true)]
async fn a_stateless_server_that_is_slow_to_start_is_asked_again() {
    let revision = connect(Options::default(), async |server| {
        server.expect("server/discover").await;
        server.refuse("initialize", unknown_method()).await;
        server.answer("server/discover", discovery()).await;
    });
    assert_eq!(revision.await.unwrap(), Revision::V2026_07_28);
}

#[tokio::test(start_paused = true)]
async fn a_server_with_no_revision_in_common_is_not_sent_initialize() {
    let error = json!({"code": -32022, "message": "no", "data": {"supported": ["2031-01-01"]}});
    let revision =
        connect(Options::default(), async |server| server.refuse("server/discover", error).await);
    assert_has(revision.await.unwrap_err(), r#"it offers ["2031-01-01"]"#);
}

#[tokio::test(start_paused = true)]
async fn a_server_that_never_answers_meets_the_deadline() {
    let error =
        connect(Options::default(), async |server| server.write("Starting \x1b[2J\n").await)
            .await
            .unwrap_err();
    assert_has(&error, "server `docs` did not answer its first request within 30s");
    assert_has(&error, "not JSON-RPC: 1 (the first: Starting ");
    assert!(!error.to_string().contains('\x1b'));
}
