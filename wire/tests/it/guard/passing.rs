use super::*;

#[tokio::test(start_paused = true)]
async fn the_host_is_told_why_the_only_server_cannot_be_reached() {
    let mut host = Host::of(guard().unavailable("docs", "TOKEN is not set"), Legacy);
    host.request("initialize", json!({})).await;
    assert_has(&host.peer.next().await["error"]["message"], "TOKEN is not set");
}

#[tokio::test(start_paused = true)]
async fn resources_and_progress_pass_between_any_two_eras() {
    for (host_era, era) in ERAS.into_iter().flat_map(|host| ERAS.map(|server| (host, server))) {
        let (mut host, mut server) = front(guard(), host_era, era, json!([])).await;
        host.request("resources/read", json!({"uri": "x:a", "_meta": {"progressToken": "t"}}))
            .await;
        let request = server.expect("resources/read").await;
        let meta = request["params"]["_meta"].as_object().unwrap();
        assert_eq!(meta.contains_key("io.modelcontextprotocol/protocolVersion"), era == Modern);

        let progress = json!({"progressToken": meta["progressToken"], "progress": 1});
        server.write("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/progress\",\"params\":{\"progress\":NaN}}\n").await;
        server.notify("progress", progress).await;
        server.reply(&request, json!({"contents": [1]})).await;
        assert_eq!(host.peer.next().await["params"], json!({"progressToken": "t", "progress": 1}));
        let result = host.result().await;
        assert_eq!(result["contents"], json!([1]));
        assert_eq!(result["resultType"] == "complete", host_era == Modern);
    }
}

#[tokio::test(start_paused = true)]
async fn an_empty_array_for_an_empty_result_is_mended() {
    let (mut host, mut server) = older(json!([])).await;
    let asking = host.ask("logging/setLevel", json!({"level": "info"}));
    assert_eq!(tokio::join!(asking, server.answer("logging/setLevel", json!([]))).0, json!({}));
}

#[tokio::test(start_paused = true)]
async fn an_older_servers_request_reaches_a_host_of_either_era() {
    for era in ERAS {
        let (mut host, mut server) = front(guard(), era, Legacy, json!([tool("a")])).await;
        host.request("tools/call", json!({"name": "a"})).await;
        let call = server.expect("tools/call").await;
        server
            .send(
                json!({"id": "s", "method": "sampling/createMessage", "params": {"maxTokens": 5}}),
            )
            .await;
        let question = if era == Legacy {
            host.peer.answer("sampling/createMessage", json!({"model": "m"})).await
        } else {
            let round = host.result().await;
            let answers = json!({"toolsieve": {"model": "m"}});
            let retry = json!({"name": "a", "requestState": round["requestState"], "inputResponses": answers});
            host.request("tools/call", retry).await;
            round["inputRequests"]["toolsieve"].clone()
        };
        assert_eq!(question["params"], json!({"maxTokens": 5}));
        assert_eq!(
            server.next().await,
            json!({"jsonrpc": "2.0", "id": "s", "result": {"model": "m"}})
        );
        server.reply(&call, text("done")).await;
        assert_eq!(host.result().await["content"], text("done")["content"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_newer_servers_request_for_input_reaches_a_host_of_either_era() {
    let wanted = json!({"k": {"method": "roots/list"}});
    let round =
        json!({"resultType": "input_required", "inputRequests": wanted, "requestState": "s"});
    let answers = json!({"k": {"roots": []}});
    for era in ERAS {
        let (mut host, mut server) = front(guard(), era, Modern, json!([tool("a")])).await;
        host.request("tools/call", json!({"name": "a"})).await;
        server.answer("tools/call", round.clone()).await;
        if era == Legacy {
            host.peer.answer("roots/list", json!({"roots": []})).await;
        } else {
            assert_eq!(host.result().await, round);
            host.request(
                "tools/call",
                json!({"name": "a", "requestState": "s", "inputResponses": answers}),
            )
            .await;
        }
        let retry = server.answer("tools/call", text("done")).await;
        assert_eq!(
            (&retry["params"]["inputResponses"], &retry["params"]["requestState"]),
            (&answers, &json!("s"))
        );
        assert_eq!(host.result().await["content"], text("done")["content"]);
    }
}
