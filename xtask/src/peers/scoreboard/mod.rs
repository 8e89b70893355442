//! Puts each client on trial.

use anyhow::Result;

use super::install;
use crate::support::Outcome;

pub(super) fn run() -> Result<Outcome> {
    install::npm(
        "node",
        &["@modelcontextprotocol/sdk@1.32.3", "@modelcontextprotocol/client@2.6.0"],
    )?;
    install::pip("python", &["mcp==2.4.1"])?;
    anyhow::bail!("the clients are installed, but the scoreboard needs `toolsieve trial`")
}
