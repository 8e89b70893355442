//! toolsieve's own export to a provider, for `toolsieve fuzz --tool -- adapter-export PROVIDER`.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use toolsieve_core::export::{Exporter, Provider};

fn main() -> Result<()> {
    let provider: Provider = std::env::args().nth(1).context("name a provider")?.parse()?;
    let exporter = Exporter::new(provider);
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let list = toolsieve_core::intake(json!([request["tool"]]).to_string().as_bytes());
        let export = exporter.export(list.usable().map(|tool| (tool.name(), tool)));
        let Some((tool, json)) = export.tools().first().and_then(|it| Some((it, it.as_json()?)))
        else {
            println!(r#"{{"refused":"a finding says why the tool is left out"}}"#);
            continue;
        };
        // toolsieve ignores this member. The scoreboard reads in it whether a change was owned up to.
        let exported = tool.findings().iter().map(|finding| finding.code());
        let codes = list.tools()[0].codes().chain(exported).map(|code| code.as_str());
        println!(r#"{{"tool":{json},"findings":{}}}"#, Value::from_iter(codes));
    }
    Ok(())
}
