//! toolsieve's own client and registry, with the default policy: what a model would get.

use std::time::SystemTime;

use anyhow::{Result, anyhow, bail};
use serde_json::{Value, from_value, json};
use toolsieve_core::policy::Policy;
use toolsieve_core::registry::{Audience, Entry, Registry};
use toolsieve_core::{Intake, Status};
use toolsieve_wire::client::{Client, Options, Server};

async fn attempt(client: &Client, job: &Value) -> Result<String> {
    let list = client.list(&Intake::new()).await;
    if let (Status::Failed, Some(problem)) = (list.status(), list.problem()) {
        bail!("{}", problem.message());
    }
    let (mut registry, now) = (Registry::new(Policy::default()), SystemTime::now());
    registry.refresh("server", list, now);
    let Some(name) = job["call"]["name"].as_str() else {
        let tools: Vec<_> = registry.tools(Audience::Model, now).map(Entry::definition).collect();
        return Ok(format!(r#"{{"tools":{}}}"#, serde_json::to_string(&tools)?));
    };
    let entry =
        registry.tool(Audience::Model, "server", name, now).map_err(|no| anyhow!("{no}"))?;
    let arguments = job["call"]["arguments"].to_string();
    let result = client.call_by_name(name, entry.definition(), arguments.as_bytes()).await?;
    let check = entry.check_result(&result);
    Ok(format!(r#"{{"result":{}}}"#, check.replacement().unwrap_or(str::from_utf8(&result)?)))
}

#[tokio::main]
async fn main() -> Result<()> {
    for line in std::io::stdin().lines() {
        let mut job: Value = line?.parse()?;
        let command: String = from_value(job["command"].take())?;
        let server =
            Server::command("server", command, from_value::<Vec<String>>(job["args"].take())?);
        let client = Client::connect(&server, Options::default()).await?;
        let answer = attempt(&client, &job).await;
        println!(
            "{}",
            answer.unwrap_or_else(|error| json!({"error": error.to_string()}).to_string())
        );
        client.close().await;
    }
    Ok(())
}
