//! The client as the official conformance suite drives it; see `cargo xtask peers conformance`.
//!
//! The suite gives the URL as the last argument and the scenario in the environment. This file
//! plays the application: it picks the calls, and fills in forms as a user would.

use std::env;
use std::error::Error;

use serde_json::{Map, Value, json};
use tokio::sync::mpsc;
use toolsieve_core::policy::Policy;
use toolsieve_core::{Intake, ToolList};
use toolsieve_wire::client::{Client, Options, Server};
use toolsieve_wire::guard::Guard;
use toolsieve_wire::{Revision, rpc};

type Outcome<T> = Result<T, Box<dyn Error>>;

#[tokio::main]
async fn main() -> Outcome<()> {
    let server = Server::url("suite", env::args().next_back().ok_or("no URL was given")?);
    let scenario = env::var("MCP_CONFORMANCE_SCENARIO")?;
    let (requests, asked) = mpsc::unbounded_channel();
    let options = Options::default()
        .capabilities(r#"{"elicitation":{},"roots":{},"sampling":{}}"#)
        .follow_changes()
        .on_message(move |message| {
            let _ = requests.send(message);
            std::future::ready(())
        });
    let client = match scenario.as_str() {
        // It is the guard that carries a server's requests for input to a user.
        "sep-2322-client-request-state" => through_guard(server, options).await?,
        _ => Client::connect(&server, options).await?,
    };
    tokio::spawn(fill_in_forms(client.clone(), asked));

    let list = client.list(&Intake::new()).await;
    let mut calls = tokio::task::JoinSet::new();
    for (name, arguments) in calls_for(&scenario, &list)? {
        let tool =
            list.usable().find(|tool| tool.name() == name).ok_or("the tool is not usable")?;
        let (client, tool) = (client.clone(), tool.clone());
        calls.spawn(async move { client.call(&tool, arguments.to_string().as_bytes()).await });
    }
    for result in calls.join_all().await {
        result?;
    }
    if scenario == "http-standard-headers" {
        use_first(&client, "resources/list", "/resources/0/uri", "resources/read", "uri").await?;
        use_first(&client, "prompts/list", "/prompts/0/name", "prompts/get", "name").await?;
    }
    client.close().await;
    Ok(())
}

fn calls_for(scenario: &str, list: &ToolList) -> Outcome<Vec<(String, Value)>> {
    Ok(match scenario {
        "tools_call" => vec![("add_numbers".into(), json!({"a": 5, "b": 3}))],
        "json-schema-ref-no-deref" => Vec::new(),
        "json-schema-2020-12-preservation" => {
            // The entry as the client received it. Intake's cleaned form has no `$schema`.
            let [focal, echo] = list.tools() else { return Err("expected two tools".into()) };
            let sent: Value = serde_json::from_slice(focal.raw())?;
            vec![(echo.name().unwrap_or_default().into(), json!({"schema": sent["inputSchema"]}))]
        }
        "http-custom-headers" => {
            let context: Value = serde_json::from_str(&env::var("MCP_CONFORMANCE_CONTEXT")?)?;
            let calls = context["toolCalls"].as_array().into_iter().flatten();
            let name = |call: &Value| call["name"].as_str().unwrap_or_default().to_owned();
            calls.map(|call| (name(call), call["arguments"].clone())).collect()
        }
        _ => list.usable().map(|tool| (tool.name().to_owned(), json!({}))).collect(),
    })
}

async fn through_guard(server: Server, options: Options) -> Outcome<Client> {
    let (ours, theirs) = tokio::io::duplex(64 << 10);
    let ((reader, writer), (their_reader, their_writer)) =
        (tokio::io::split(ours), tokio::io::split(theirs));
    let guard =
        Guard::new(Policy::default()).server(server).on_report(|report| eprintln!("{report}"));
    tokio::spawn(guard.serve(their_reader, their_writer, std::future::pending()));
    Ok(Client::over("guard", reader, writer, options.prefer(Revision::LATEST_LEGACY)).await?)
}

/// Accepts every form as it is presented, with its defaults.
async fn fill_in_forms(client: Client, mut asked: mpsc::UnboundedReceiver<rpc::Message>) {
    while let Some(request) = asked.recv().await {
        let Some(id) = request.id() else { continue };
        let params: Value = serde_json::from_slice(request.params()).unwrap_or_default();
        let fields = params["requestedSchema"]["properties"].as_object().into_iter().flatten();
        let content: Map<_, _> = fields
            .filter_map(|(name, field)| Some((name.clone(), field.get("default")?.clone())))
            .collect();
        let answer = json!({"action": "accept", "content": content}).to_string();
        let _ = client.send(rpc::result(id, answer.as_bytes())).await;
    }
}

async fn use_first(
    client: &Client,
    list: &str,
    pointer: &str,
    method: &str,
    key: &str,
) -> Outcome<()> {
    let listed = client.request(list, b"{}").await?;
    let listed: Value = serde_json::from_slice(listed.result().ok_or("the list was refused")?)?;
    client.request(method, json!({key: listed.pointer(pointer)}).to_string().as_bytes()).await?;
    Ok(())
}
