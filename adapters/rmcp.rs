//! The Rust SDK, `rmcp`, with its default settings.

use std::process::Stdio;

use anyhow::{Context, Result};
use rmcp::ServiceExt;
use serde_json::{Value, from_value, json};
use tokio::process::Command;

async fn attempt(mut job: Value) -> Result<Value> {
    let mut command = Command::new(from_value::<String>(job["command"].take())?);
    command.args(from_value::<Vec<String>>(job["args"].take())?);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let client =
        ().serve(server.stdout.take().zip(server.stdin.take()).context("no pipes")?).await?;
    let tools = client.list_all_tools().await?;
    Ok(match from_value(job["call"].take())? {
        Some(call) => json!({"result": client.call_tool(call).await?}),
        None => json!({"tools": tools}),
    })
}

#[tokio::main]
async fn main() -> Result<()> {
    for line in std::io::stdin().lines() {
        let answer = attempt(line?.parse()?).await;
        println!("{}", answer.unwrap_or_else(|error| json!({"error": error.to_string()})));
    }
    Ok(())
}
