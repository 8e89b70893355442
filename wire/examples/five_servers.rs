//! Five servers in one registry. The fifth lists a tool with 20,000 properties and then hangs on
//! every call; the other four stay listed and callable.
//!
//! ```text
//! cargo run -p toolsieve-wire --example five_servers
//! ```

use std::collections::HashMap;
use std::error::Error;
use std::time::{Duration, SystemTime};

use serde_json::{Map, Value, json};
use toolsieve_core::call::Outcome;
use toolsieve_core::policy::Policy;
use toolsieve_core::registry::{Audience, Registry};
use toolsieve_wire::client::{self, Client, Options};
use toolsieve_wire::serve::{Fault, FaultProfile, FaultServer, List, Target};

const ARGUMENTS: &[u8] = br#"{"account_id": "ACC-4471"}"#;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut servers =
        Vec::from(["north", "south", "east", "west"].map(|id| (id, FaultServer::ledger())));
    servers.push(("fifth", troublemaker()?));

    // All are asked at the same time, so the slowest sets the pace and not the sum.
    let policy = Policy::default();
    let mut asking = tokio::task::JoinSet::new();
    for (id, server) in servers {
        let intake = policy.server(id).intake();
        asking.spawn(async move {
            let client = connect(id, server).await?;
            Ok::<_, client::Error>((id, client.list(&intake).await, client))
        });
    }
    let (mut registry, mut clients, now) =
        (Registry::new(policy), HashMap::new(), SystemTime::now());
    for outcome in asking.join_all().await {
        match outcome {
            Ok((id, list, client)) => {
                registry.refresh(id, list, now);
                clients.insert(id, client);
            }
            Err(error) => println!("{error}"),
        }
    }

    registry.withheld(Audience::Model, now).for_each(|withheld| println!("{withheld}"));
    for entry in registry.tools(Audience::Model, now) {
        let Some(tool) = entry.definition() else { continue };
        if entry.check_call(ARGUMENTS).outcome() == Outcome::Accepted {
            match clients[entry.server()].call(tool, ARGUMENTS).await {
                Ok(result) => {
                    println!("{}: result {}", entry.server(), entry.check_result(&result))
                }
                Err(error) => println!("{error}"),
            }
        }
    }
    Ok(())
}

/// A real program would use `Client::connect` with a `Server::command` or a `Server::url`.
async fn connect(id: &str, server: FaultServer) -> Result<Client, client::Error> {
    let (ours, theirs) = tokio::io::duplex(64 << 10);
    let ((reader, writer), (their_reader, their_writer)) =
        (tokio::io::split(ours), tokio::io::split(theirs));
    tokio::spawn(server.serve(their_reader, their_writer));
    Client::over(id, reader, writer, Options::default().call_deadline(Duration::from_secs(1))).await
}

fn troublemaker() -> Result<FaultServer, Box<dyn Error>> {
    let properties: Map<String, Value> =
        (0..20_000).map(|n| (format!("p{n}"), json!({}))).collect();
    let tools = json!([
        {"name": "huge", "inputSchema": {"type": "object", "properties": properties}},
        {"name": "lookup", "inputSchema": {"type": "object", "properties": {"account_id": {}}}},
    ]);
    let hanging = FaultProfile::default().always(Fault::Hang, Target::Call)?;
    Ok(FaultServer::lists(List::new(tools.to_string().as_bytes()), []).profile(hanging))
}
