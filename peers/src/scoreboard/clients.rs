//! The clients on the scoreboard, at their pinned versions.

use std::ffi::OsString;

use anyhow::Result;
use serde::Serialize;

use crate::install::{self, PYTHON, TYPESCRIPT_CLIENT, TYPESCRIPT_SDK};
use crate::support::{files, root};

#[derive(Clone, Serialize)]
pub(super) struct Client {
    /// Its heading in the tables, and its folder of reports.
    pub(super) name: &'static str,
    about: String,
    /// Whether it lists tools, and so can be tried on lists.
    pub(super) lists: bool,
    /// A script in `adapters/`, or a program of this package.
    #[serde(skip)]
    adapter: &'static str,
    #[serde(skip)]
    flag: Option<&'static str>,
}

pub(super) fn all() -> Result<Vec<Client>> {
    let client = |name, adapter, about: &str| Client {
        name,
        about: about.to_owned(),
        lists: true,
        adapter,
        flag: None,
    };
    let sdk = "typescript-sdk.mjs";
    let legacy = format!("`{PYTHON}` with `mode=\"legacy\"`: 2025-11-25");
    Ok(vec![
        client("raw", "raw.mjs", "JSON-RPC and `JSON.parse`, with no checks"),
        client("ts-sdk", sdk, &format!("`{TYPESCRIPT_SDK}`")),
        Client {
            lists: false,
            flag: Some("--no-list"),
            ..client("ts-no-list", sdk, "The same, calling without listing first")
        },
        client("ts-client", "typescript-client.mjs", &format!("`{TYPESCRIPT_CLIENT}`")),
        Client { flag: Some("--legacy"), ..client("py-2025", "python.py", &legacy) },
        client(
            "py-2026",
            "python.py",
            "The same by default: 2026-07-28, where the server offers it",
        ),
        client("rmcp", "adapter-rmcp", &format!("`rmcp` {}", rmcp_version()?)),
        client(
            "toolsieve",
            "adapter-toolsieve",
            "Our client and registry, with the default policy",
        ),
    ])
}

impl Client {
    /// Installs or builds the client, and gives its adapter's command.
    pub(super) fn prepare(&self) -> Result<Vec<OsString>> {
        let mut command = match self.adapter.starts_with("adapter-") {
            true => vec![install::binary("toolsieve-peers", self.adapter)?.into()],
            false => install::official_client(self.adapter)?,
        };
        command.extend(self.flag.map(OsString::from));
        Ok(command)
    }
}

fn rmcp_version() -> Result<String> {
    let manifest: toml::Table = toml::from_slice(&files::read(&root().join("Cargo.toml"))?)?;
    let pin = manifest["workspace"]["dependencies"]["rmcp"]["version"].as_str();
    Ok(pin.unwrap_or_default().trim_start_matches('=').to_owned())
}
