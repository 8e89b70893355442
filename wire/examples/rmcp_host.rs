//! Intake inside a host that is built on rmcp: one broken tool no longer costs the whole list.
//!
//! rmcp parses `tools/list` into its own types, all or nothing. Sent as a plain request, a list
//! that does not parse comes back as JSON instead, and intake can judge each entry alone.
//!
//! ```text
//! cargo run -p toolsieve-wire --example rmcp_host
//! ```

use std::error::Error;

use rmcp::model::{ClientRequest, CustomRequest, Tool};
use rmcp::{Peer, RoleClient, ServiceExt};
use serde_json::json;
use toolsieve_core::{Intake, ToolList};
use toolsieve_wire::serve::{FaultServer, List};

const TOOLS: &[u8] = br#"[
    {"name": "search", "inputSchema": {"type": "object", "properties": {"query": {"type": "string"}}}},
    {"name": "broken", "inputSchema": null}
]"#;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let (ours, theirs) = tokio::io::duplex(64 << 10);
    let (reader, writer) = tokio::io::split(theirs);
    tokio::spawn(FaultServer::lists(List::new(TOOLS), []).serve(reader, writer));
    let host = ().serve(ours).await?;

    match host.list_all_tools().await {
        Ok(tools) => println!("rmcp alone: {} tools", tools.len()),
        Err(error) => println!("rmcp alone: {error}"),
    }

    let list = list_through_intake(&host).await;
    for tool in list.tools() {
        println!("with intake: {:?} is {}", tool.name(), tool.verdict());
    }
    // A cleaned definition always fits rmcp's own type.
    let tools = list.usable().map(|definition| serde_json::from_str(definition.as_json()));
    let tools: Vec<Tool> = tools.collect::<Result<_, _>>()?;
    println!("for the model: {:?}", tools.iter().map(|tool| &tool.name).collect::<Vec<_>>());
    Ok(())
}

async fn list_through_intake(server: &Peer<RoleClient>) -> ToolList {
    let mut pages = Intake::new().pages();
    let mut params = json!({});
    loop {
        let request = ClientRequest::CustomRequest(CustomRequest::new("tools/list", Some(params)));
        let page = match server.send_request(request).await {
            Ok(result) => json!(result).to_string(),
            Err(error) => return pages.interrupt(&error.to_string()),
        };
        match pages.push(page.as_bytes()) {
            Some(cursor) => params = json!({"cursor": cursor}),
            None => return pages.finish(),
        }
    }
}
