//! The guard before an HTTP server that fails, in memory.

use std::time::Duration;

use ::http::{HeaderMap, Response};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::sleep;
use toolsieve_wire::client::Server;

use super::*;

#[derive(Default)]
struct Site {
    is_modern: bool,
    session: u32,
    /// Its status for a session that it does not know.
    forgotten: u16,
    /// The status and body for the next requests, last first. `ID` stands for a request's id.
    faults: Vec<(u16, String)>,
    /// The header that its tool asks for.
    mark: Option<&'static str>,
    seen: Vec<String>,
    /// The answer to a call with the text `slow`, and where it is to go.
    held: Option<(Vec<u8>, UnboundedSender<Vec<u8>>)>,
}

impl Site {
    fn answer(&mut self, body: &Value, headers: &HeaderMap) -> (u16, String) {
        let reply = |key: &str, value| json!({"jsonrpc": "2.0", "id": body["id"], key: value});
        let is_known =
            headers.get("mcp-session-id").is_none_or(|it| *it == *self.session.to_string());
        let mut tool = tool("a");
        if let Some(mark) = self.mark {
            tool["inputSchema"]["properties"]["text"]["x-mcp-header"] = mark.into();
        }
        let lacks = |mark| !headers.contains_key(format!("mcp-param-{mark}"));
        let result = match body["method"].as_str().unwrap_or_default() {
            _ if body["id"].is_null() => return (202, String::new()),
            _ if !self.faults.is_empty() => {
                let (status, text) = self.faults.pop().unwrap();
                return (status, text.replace("ID", &body["id"].to_string()));
            }
            _ if !is_known => return (self.forgotten, String::new()),
            "server/discover" if self.is_modern => discovery(),
            "initialize" if !self.is_modern => greeting("2025-11-25"),
            "server/discover" | "initialize" => return (400, String::new()),
            "tools/list" => json!({"tools": [tool]}),
            "tools/call" if self.mark.is_some_and(lacks) => {
                return (400, reply("error", json!({"code": -32020, "message": "No"})).to_string());
            }
            "tools/call" => text("done"),
            _ => json!({}),
        };
        (200, reply("result", result).to_string())
    }
}

async fn before(site: Site, server: Server) -> (Host, Arc<Mutex<Site>>) {
    let site = Arc::new(Mutex::new(site));
    let shared = Arc::clone(&site);
    let server = server.in_memory(Arc::new(move |request| {
        let (mut site, (sender, chunks)) = (shared.lock().unwrap(), unbounded_channel());
        let body: Value = serde_json::from_slice(request.body()).unwrap_or_default();
        site.seen.push(body["method"].as_str().unwrap_or(request.method().as_str()).to_owned());
        let (status, text) = site.answer(&body, request.headers());
        match body["params"]["arguments"]["text"] == "slow" {
            true => site.held = Some((text.into(), sender)),
            false => sender.send(text.into()).unwrap(),
        }
        let response = Response::builder().header("mcp-session-id", site.session);
        // The status 0 stands for a lost connection.
        response.status(status).body(chunks).ok()
    }));
    let mut host = Host::of(guard().server(server), Legacy);
    host.open().await;
    assert_eq!(host.names().await, ["a"]);
    site.lock().unwrap().seen.clear();
    (host, site)
}

fn docs() -> Server {
    Server::url("docs", "http://docs.invalid/mcp")
}

#[tokio::test(start_paused = true)]
async fn only_the_request_that_is_refused_fails() {
    let error = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Not now"}}"#;
    for status in [0, 400, 403, 404, 429, 500, 503] {
        for body in ["", error] {
            let (mut host, site) = before(Site::default(), docs()).await;
            let slow = json!({"name": "a", "arguments": {"text": "slow"}});
            host.peer.send(json!({"id": 1, "method": "tools/call", "params": slow})).await;
            sleep(Duration::from_secs(1)).await;
            site.lock().unwrap().faults = vec![(status, body.to_owned()); 3];
            host.request("tools/call", json!({"name": "a"})).await;
            let refused = host.peer.next().await;
            assert!(refused["error"].is_object() || refused["result"]["isError"] == true);
            sleep(Duration::from_secs(10)).await;

            site.lock().unwrap().faults.clear();
            let (answer, sender) = site.lock().unwrap().held.take().unwrap();
            { sender }.send(answer).unwrap();
            assert_eq!(host.peer.next().await["result"], text("done"), "{status}");
            assert_eq!(host.call("a", json!({})).await, text("done"));
            let seen = site.lock().unwrap().seen.join(" ");
            assert!(!seen.contains("DELETE") && !seen.contains("tools/list"), "{status}: {seen}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_list_that_is_lost_or_deferred_is_asked_for_again_and_a_call_is_not() {
    let cut = r#"{"jsonrpc":"2.0","id":ID,"result":{"tools":[{"na"#;
    for (status, body) in [(200, cut), (200, ""), (0, ""), (429, ""), (503, "")] {
        let (mut host, site) = before(Site { is_modern: true, ..Site::default() }, docs()).await;
        site.lock().unwrap().faults = vec![(status, body.to_owned()); 2];
        assert_eq!(host.names().await, ["a"]);
        assert!(!host.reports().contains("failed"), "{}", host.reports());

        site.lock().unwrap().faults = vec![(status, body.to_owned())];
        assert_has(refusal(&host.call("a", json!({})).await), "may or may not have run");
        let seen = site.lock().unwrap().seen.join(" ");
        assert_eq!(seen, "tools/list tools/list tools/list tools/call");
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_whose_headers_are_out_of_date_is_sent_again_after_a_list() {
    let (mut host, site) = before(Site { is_modern: true, ..Site::default() }, docs()).await;
    site.lock().unwrap().mark = Some("Region");
    assert_eq!(host.call("a", json!({"text": "eu"})).await, text("done"));
    assert_eq!(site.lock().unwrap().seen, ["tools/call", "tools/list", "tools/call"]);

    host.request("tools/call", json!({"name": "a"})).await;
    assert_eq!(host.peer.next().await["error"]["code"], -32603);
}

#[tokio::test(start_paused = true)]
async fn what_a_server_says_of_a_failure_reaches_the_model_and_not_the_log() {
    let (mut host, site) = before(Site::default(), docs()).await;
    site.lock().unwrap().faults.push((500, "no patient Jane Roe".to_owned()));
    assert_has(refusal(&host.call("a", json!({})).await), "Error: no patient Jane Roe.");
    assert_has(host.reports(), "failed docs/a: server `docs` answered with HTTP 500");
    assert!(!host.reports().contains("Jane"));
}

#[tokio::test(start_paused = true)]
async fn no_spelling_of_a_credential_reaches_the_host_and_a_harmless_error_passes_whole() {
    let server = Server::url("docs", "http://me:p%40ssw0rd@docs.invalid/?features=database")
        .header("Authorization", "Bearer to/k\u{e9}n+123")
        .header("Proxy-Authorization", "Basic bWU6aHVudGVyLXR3bw==")
        .header("Cookie", "sid=abcdefgh; lang=en")
        .header("X-Tenant", "acme-corp")
        .header("X-Session", "3f9a1c7e5b2d4086");
    let (mut host, site) = before(Site::default(), server).await;
    let spellings = r"to/kén+123 to\/k\u00e9n+123 to%2Fk%C3%A9n%2B123 to&#x2F;k&eacute;n+123 p@ssw0rd
        p%40ssw0rd bWU6cEBzc3cwcmQ= hunter-two abcdefgh 3f9a1c7e5b2d4086 acme-corp database";
    let split = ["abcd\u{200b}efgh", "3f\u{ad}9\u{fe0f}a1c7e5b2d4086", "a\0b\0c\0d\0e\0f\0g\0h"];
    for sent in spellings.split_whitespace().chain(split) {
        let is_harmless = matches!(sent, "acme-corp" | "database");
        let said = Value::from(format!("<{sent}>"));
        let data = json!({"code": 1, "message": "", "data": {said.as_str().unwrap(): 1}});
        let result = json!({"isError": true, "content": [{"type": "text", "text": said}]});
        for fault in [
            (500, format!("<{sent}>")),
            (200, json!({"id": "ID", "error": {"code": 1, "message": said}}).to_string()),
            (200, json!({"id": "ID", "error": data}).to_string()),
            (200, json!({"id": "ID", "result": result}).to_string().replace('/', r"\/")),
        ] {
            site.lock().unwrap().faults.push(fault);
            host.request("tools/call", json!({"name": "a"})).await;
            assert_has(
                host.peer.line().await,
                &format!("<{}>", if is_harmless { sent } else { "[secret]" }),
            );
        }
    }
    let escaped =
        r#"{"id":"ID","result":{"isError":true,"structuredContent":{"e":"\u0061bcdefgh"}}}"#;
    site.lock().unwrap().faults.push((200, escaped.to_owned()));
    let answer = host.call("a", json!({})).await.to_string();
    assert!(answer.contains("[secret]") && !answer.contains("bcdefgh"), "{answer}");
    assert_has(host.reports(), "altered docs/a: an error held a credential");
}
