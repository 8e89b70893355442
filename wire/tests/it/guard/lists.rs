use toolsieve_core::export::Provider;
use toolsieve_core::registry::Approval;
use toolsieve_wire::lock_file;

use super::*;

fn mixed() -> Value {
    let degraded = json!({"name": "sloppy", "inputSchema": {"type": "object", "required": "text"}});
    json!([tool("good"), null, degraded, {"name": "broken", "inputSchema": null}])
}

#[tokio::test(start_paused = true)]
async fn only_what_a_model_may_see_is_listed_or_called_and_the_rest_is_reported() {
    for era in ERAS {
        let (mut host, _server) = front(guard(), era, era, mixed()).await;
        assert_eq!(host.names().await, ["good"]);
        assert_has(refusal(&host.call("sloppy", json!({})).await), "only a person may call it");
        assert_has(refusal(&host.call("absent", json!({})).await), "no such tool");
        for hidden in [
            "hidden docs: entry 1",
            "hidden docs/sloppy",
            "required-not-array",
            "hidden docs/broken",
        ] {
            assert_has(host.reports(), hidden);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_older_host_gets_no_boolean_schema_and_no_output_but_objects() {
    let schema = json!({"type": "object", "properties": {"any": true}});
    let tools = json!([{"name": "a", "inputSchema": schema, "outputSchema": {"type": "array"}}]);
    let list = json!({"content": [], "structuredContent": [1]});
    for (era, any, output, structured) in [
        (Legacy, json!({}), Value::Null, json!({"result": [1]})),
        (Modern, json!(true), json!({"type": "array"}), json!([1])),
    ] {
        let (mut host, mut server) = front(guard(), era, Modern, tools.clone()).await;
        let listed = host.ask("tools/list", json!({})).await;
        assert_eq!(listed["tools"][0]["inputSchema"]["properties"]["any"], any);
        assert_eq!(listed["tools"][0]["outputSchema"], output);
        assert_eq!(listed.get("cacheScope").is_some(), era == Modern);
        let result = host.result_for(&mut server, list.to_string()).await;
        assert_eq!(result["structuredContent"], structured);
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_never_starts_delays_the_others_only_briefly_and_joins_later() {
    let (mut slow, (slow_reader, slow_writer)) = peer();
    let (reader, writer) = serving(&json!([tool("search")]));
    let guard = guard().streams("slow", slow_reader, slow_writer).streams("docs", reader, writer);
    let mut host = Host::of(guard.unavailable("gone", "it has no command"), Legacy);
    let start = tokio::time::Instant::now();
    host.open().await;
    assert_eq!(host.names().await, ["docs__search"]);
    assert_eq!(start.elapsed().as_secs(), 5);
    assert_has(host.reports(), "failed gone: it has no command");

    slow.greet().await;
    slow.answer("tools/list", json!({"tools": [tool("search")]})).await;
    host.peer.expect(CHANGED).await;
    assert_eq!(host.names().await, ["slow__search", "docs__search"]);
}

#[tokio::test(start_paused = true)]
async fn a_server_keeps_its_tools_while_it_works_on_a_call_but_not_if_it_hangs_idle() {
    for (calls, cancels, left) in [(true, false, 1), (true, true, 1), (false, false, 0)] {
        let (mut host, mut server) = older(json!([tool("a")])).await;
        host.names().await;
        if calls {
            host.request("tools/call", json!({"name": "a"})).await;
            server.expect("tools/call").await;
        }
        if cancels {
            host.peer.notify("cancelled", json!({"requestId": "tools/call"})).await;
        }
        assert_eq!(host.names().await, ["a"]);
        tokio::time::sleep(std::time::Duration::from_secs(500)).await;
        assert_eq!(host.names().await.len(), left);
    }
}

#[tokio::test(start_paused = true)]
async fn what_drifts_or_appears_is_held_back_until_approved_with_no_restart() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("toolsieve.lock");
    let (mut host, mut server) =
        front(guard().lock(&path), Legacy, Legacy, json!([tool("a"), tool("b")])).await;
    assert_eq!(host.names().await, ["a", "b"]);

    let mut drifted = tool("b");
    drifted["description"] = "Now different.".into();
    server.send(json!({"method": CHANGED})).await;
    server.answer("tools/list", json!({"tools": [tool("a"), drifted, tool("it's new")]})).await;
    host.peer.expect(CHANGED).await;
    assert_eq!(host.names().await, ["a"]);
    assert_has(refusal(&host.call("b", json!({})).await), "toolsieve approve docs b --lock /");
    assert_has(host.reports(), r#"toolsieve approve docs 'it'"'"'s new' --lock"#);

    lock_file::update(&path, |lock| lock.approve("docs", "b", None, Approval::Reviewed).unwrap())
        .unwrap();
    host.peer.expect(CHANGED).await;
    assert_eq!(host.names().await, ["a", "b"]);

    std::fs::write(&path, "<<<<<<< a merge went wrong").unwrap();
    assert_eq!(host.names().await, ["a", "b"]);
    assert_has(host.reports(), "the pins read before still hold");
}

#[tokio::test(start_paused = true)]
async fn a_dead_servers_tools_go_unless_it_is_trusted() {
    for (policy, left) in [("", 0), ("[servers.docs]\ntrusted = true", 1)] {
        let guard = Guard::new(Policy::from_toml(policy.as_bytes()).unwrap());
        let (mut host, mut server) = front(guard, Legacy, Legacy, json!([tool("a")])).await;
        host.names().await;
        let (result, ()) = tokio::join!(host.call("a", json!({})), async {
            server.expect("tools/call").await;
            server.hang_up().await;
        });
        assert_has(refusal(&result), "closed its output");
        assert_eq!(host.names().await.len(), left);
    }
}

#[tokio::test(start_paused = true)]
async fn observing_changes_nothing_and_reports_what_would_have_been_done() {
    let dir = tempfile::tempdir().unwrap();
    let guard = guard().observe(true).lock(dir.path().join("toolsieve.lock"));
    let (mut host, mut server) = front(guard, Legacy, Legacy, mixed()).await;
    assert_eq!(host.ask("tools/list", json!({})).await["tools"], mixed());
    for name in ["good", "broken"] {
        let (result, call) = tokio::join!(
            host.call(name, json!({"text": 1})),
            server.answer("tools/call", text("ok"))
        );
        assert_eq!(
            (result, &call["params"]),
            (text("ok"), &json!({"name": name, "arguments": {"text": 1}}))
        );
        assert_has(host.reports(), &format!("would have refused docs/{name}"));
    }
    assert_has(host.reports(), "would have hidden docs/broken");
    assert_eq!(dir.path().read_dir().unwrap().count(), 0);
}

#[tokio::test(start_paused = true)]
async fn no_host_is_shown_a_header_mark_and_what_only_looks_like_one_stays() {
    let schema = |mark: Value| {
        let mut region = json!({"type": ["string", "null"]});
        region.as_object_mut().unwrap().extend(mark.as_object().cloned().unwrap());
        json!({"type": "object", "properties": {
            "place": {"type": "object", "properties": {"region": region}},
            "x-mcp-header": {"type": "object", "default": {"x-mcp-header": "a value"}},
        }})
    };
    let tools = json!([{"name": "a", "inputSchema": schema(json!({"x-mcp-header": "Region"}))}]);
    for era in ERAS {
        let (mut host, _server) = front(guard(), era, Modern, tools.clone()).await;
        let listed = host.ask("tools/list", json!({})).await;
        assert_eq!(listed["tools"][0]["inputSchema"], schema(json!({})));
    }
}

#[tokio::test(start_paused = true)]
async fn a_program_can_tell_why_a_tool_is_hidden_or_a_call_refused() {
    let (sender, reports) = std::sync::mpsc::channel();
    let guard = guard().on_report(move |report| drop(sender.send(report.clone())));
    let mut tools = mixed();
    tools[1] = tool("delete_all");
    let (host, (reader, writer)) = peer();
    let (from_server, to_server) = serving(&tools);
    let guard = guard.streams("docs", from_server, to_server);
    tokio::spawn(guard.serve(reader, writer, std::future::pending()));
    let mut host =
        Host { peer: host, era: Legacy, capabilities: json!({}), reports: <_>::default() };
    host.open().await;
    for (name, arguments) in
        [("absent", json!({})), ("good", json!({"x": 1})), ("delete_all", json!({}))]
    {
        refusal(&host.call(name, arguments).await);
    }
    let told = reports.try_iter().filter_map(|report| {
        let (tool, reason) = (report.tool()?, report.reason()?);
        Some(format!("{} {tool} {reason} {:?}", report.event().as_str(), report.codes()))
    });
    let wanted = [
        r#"hidden sloppy degraded ["required-not-array"]"#,
        r#"hidden broken unusable ["input-schema-missing"]"#,
        "refused absent unknown []",
        r#"refused good arguments ["unknown-argument"]"#,
        "refused delete_all unconfirmed []",
    ];
    assert_eq!(told.collect::<Vec<_>>(), wanted);
}

#[tokio::test(start_paused = true)]
async fn names_fitted_to_a_provider_stay_apart_and_map_back() {
    let tools = json!([tool("files.read"), tool("files_read")]);
    let (mut host, mut server) =
        front(guard().provider(Provider::OpenAi), Era::Legacy, Era::Legacy, tools).await;
    let names = host.names().await;
    for (shown, own) in names.iter().zip(["files.read", "files_read"]) {
        assert!(!shown.contains('.'));
        let (_, call) =
            tokio::join!(host.call(shown, json!({})), server.answer("tools/call", text("")));
        assert_eq!(call["params"]["name"], own);
    }
}

#[tokio::test(start_paused = true)]
async fn a_newer_host_hears_of_a_change_on_its_subscription() {
    let (mut host, mut server) = front(guard(), Era::Modern, Era::Legacy, json!([tool("a")])).await;
    host.names().await;
    let wishes = json!({"notifications": {"toolsListChanged": true, "promptsListChanged": true}});
    host.request("subscriptions/listen", wishes).await;
    let agreed = host.peer.expect("notifications/subscriptions/acknowledged").await;
    assert_eq!(agreed["params"]["notifications"], json!({"toolsListChanged": true}));

    server.send(json!({"method": CHANGED})).await;
    server.answer("tools/list", json!({"tools": [tool("b")]})).await;
    let change = host.peer.expect(CHANGED).await;
    assert_eq!(
        change["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"],
        "subscriptions/listen"
    );
    assert_eq!(host.names().await, ["b"]);
}
