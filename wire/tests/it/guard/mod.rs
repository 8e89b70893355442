//! Single stories of the guard. The model in `fuzz/oracles/src/wire/guarded` plays the everyday ones
//! in every run of the tests, so these are those that it meets seldom, or judges less exactly.

mod calls;
mod errors;
mod http;
mod lists;
mod load;
mod passing;
mod transparent;
mod wishes;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use toolsieve_core::export::Provider;
use toolsieve_core::policy::Policy;
use toolsieve_wire::guard::Guard;

use self::Era::{Legacy, Modern};
use crate::support::*;

const CHANGED: &str = "notifications/tools/list_changed";

#[derive(Clone, Copy, PartialEq)]
enum Era {
    Legacy,
    Modern,
}

const ERAS: [Era; 2] = [Legacy, Modern];

/// A host, and the guard that it talks to.
struct Host {
    peer: Peer,
    era: Era,
    capabilities: Value,
    reports: Arc<Mutex<Vec<String>>>,
}

impl Host {
    fn of(guard: Guard, era: Era) -> Host {
        let (peer, (reader, writer)) = peer();
        let reports = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&reports);
        let guard = guard.on_report(move |report| log.lock().unwrap().push(report.to_string()));
        tokio::spawn(guard.serve(reader, writer, std::future::pending()));
        let capabilities = json!({"elicitation": {}, "sampling": {}, "tasks": {}});
        Host { peer, era, capabilities, reports }
    }

    async fn open(&mut self) -> Value {
        if self.era == Modern {
            return self.ask("server/discover", json!({})).await;
        }
        let offer = json!({"protocolVersion": "2025-11-25", "capabilities": self.capabilities});
        let greeting = self.ask("initialize", offer).await;
        self.peer.send(json!({"method": "notifications/initialized"})).await;
        greeting
    }

    /// Sends a request whose id is its method.
    async fn request(&mut self, method: &str, mut params: Value) {
        if self.era == Modern {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
                self.capabilities.clone();
        }
        self.peer.send(json!({"id": method, "method": method, "params": params})).await;
    }

    /// The next response's result, past any announcement that the tools have changed.
    async fn result(&mut self) -> Value {
        loop {
            let message = self.peer.next().await;
            if message["method"] != CHANGED {
                return message.get("result").unwrap_or_else(|| panic!("{message}")).clone();
            }
        }
    }

    async fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params).await;
        self.result().await
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments})).await
    }

    /// What it gets for a call to `a`, which `server` answers with these bytes.
    async fn result_for(&mut self, server: &mut Peer, answer: impl AsRef<[u8]>) -> Value {
        tokio::join!(self.call("a", json!({})), server.answer_raw("tools/call", answer)).0
    }

    async fn names(&mut self) -> Vec<String> {
        let list = self.ask("tools/list", json!({})).await;
        let tools = list["tools"].as_array().unwrap().iter();
        tools.map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    fn reports(&self) -> String {
        self.reports.lock().unwrap().join("\n")
    }
}

fn guard() -> Guard {
    Guard::new(Policy::default())
}

/// A guard in front of one scripted server, `docs`, which has been asked for its `tools`.
async fn front(guard: Guard, host: Era, era: Era, tools: Value) -> (Host, Peer) {
    let (mut server, (reader, writer)) = peer();
    let mut host = Host::of(guard.streams("docs", reader, writer), host);
    let host_era = host.era;
    tokio::join!(host.open(), async {
        if era == Legacy {
            server.greet().await;
        } else {
            if host_era == Legacy {
                server.refuse("initialize", unknown_method()).await;
            }
            server.answer("server/discover", discovery()).await;
        }
        server.answer("tools/list", json!({"tools": tools})).await;
    });
    (host, server)
}

/// The same with the default guard, between a host and a server of the older era.
async fn older(tools: Value) -> (Host, Peer) {
    front(guard(), Legacy, Legacy, tools).await
}

#[track_caller]
fn refusal(result: &Value) -> &str {
    assert_eq!(result["isError"], true, "{result}");
    result["content"][0]["text"].as_str().unwrap()
}
