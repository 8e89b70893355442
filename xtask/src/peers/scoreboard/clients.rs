//! The clients on the scoreboard, at their pinned versions.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::peers::install;
use crate::support::{files, root};

const TYPESCRIPT_SDK: &str = "@modelcontextprotocol/sdk@1.32.3";
const TYPESCRIPT_CLIENT: &str = "@modelcontextprotocol/client@2.6.0";
const PYTHON: &str = "mcp==2.4.1";

#[derive(Clone, Serialize)]
pub(super) struct Client {
    /// Its heading in the tables, and its folder of reports.
    pub(super) name: &'static str,
    about: String,
    /// Whether it lists tools, and so can be tried on lists.
    pub(super) lists: bool,
    #[serde(skip)]
    pub(super) command: Vec<String>,
}

/// Installs or builds every client and its adapter.
pub(super) fn prepare() -> Result<Vec<Client>> {
    let adapters = root().join("adapters");
    let modules = install::npm("node", &[TYPESCRIPT_SDK, TYPESCRIPT_CLIENT])?;
    // Node looks for packages beside the script.
    let node = |script: &str| -> Result<Vec<String>> {
        files::write(&modules.join(script), files::read(&adapters.join(script))?)?;
        Ok(vec!["node".to_owned(), text(&modules.join(script))])
    };
    let python = install::pip("python", &[PYTHON])?.join("python");
    let python = vec![text(&python), text(&adapters.join("python.py"))];
    let rust = |name| install::binary("toolsieve-adapters", name).map(|path| vec![text(&path)]);
    let flagged = |command: &[String], flag: &str| [command, &[flag.to_owned()]].concat();
    let client = |name, about, command| Client { name, about, lists: true, command };
    let sdk = node("typescript-sdk.mjs")?;
    Ok(vec![
        client("raw", "JSON-RPC and `JSON.parse`, with no checks".to_owned(), node("raw.mjs")?),
        client("ts-sdk", format!("`{TYPESCRIPT_SDK}`"), sdk.clone()),
        Client {
            lists: false,
            ..client(
                "ts-no-list",
                "The same, calling without listing first".to_owned(),
                flagged(&sdk, "--no-list"),
            )
        },
        client("ts-client", format!("`{TYPESCRIPT_CLIENT}`"), node("typescript-client.mjs")?),
        client(
            "py-2025",
            format!("`{PYTHON}` with `mode=\"legacy\"`: 2025-11-25"),
            flagged(&python, "--legacy"),
        ),
        client(
            "py-2026",
            "The same by default: 2026-07-28, where the server offers it".to_owned(),
            python,
        ),
        client("rmcp", format!("`rmcp` {}", rmcp_version()?), rust("adapter-rmcp")?),
        client(
            "toolsieve",
            "Our client and registry, with the default policy".to_owned(),
            rust("adapter-toolsieve")?,
        ),
    ])
}

fn rmcp_version() -> Result<String> {
    let manifest: toml::Table = toml::from_slice(&files::read(&root().join("Cargo.toml"))?)?;
    let pin = manifest["workspace"]["dependencies"]["rmcp"]["version"].as_str();
    Ok(pin.unwrap_or_default().trim_start_matches('=').to_owned())
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
