//! The SOURCEs that are running servers: a command, a URL, or a host's configuration file.

mod config;
mod names;
mod runtime;
mod variables;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use toolsieve_wire::client::{Options, Server};

pub(crate) use self::runtime::{interrupted, run, run_until_done};
use self::variables::Variables;

#[derive(clap::Args)]
pub(crate) struct LiveArgs {
    /// A server on Streamable HTTP
    #[arg(long, group = "source")]
    url: Option<String>,

    /// A header for --url; may be repeated. `${NAME}` is read from the environment
    #[arg(long = "header", short = 'H', value_name = "NAME: VALUE", requires = "url")]
    headers: Vec<String>,

    /// A host's configuration file, with `mcpServers` or `servers`
    #[arg(long, value_name = "FILE", group = "source")]
    config: Option<PathBuf>,

    /// Use only this server of --config; may be repeated
    #[arg(long = "server", value_name = "NAME", requires = "config")]
    only: Vec<String>,

    /// The server's name in reports, policy and locks [default: from its URL or command]
    #[arg(long, conflicts_with = "config")]
    name: Option<String>,

    /// Seconds that a server gets to start, and again to list its tools [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    /// A server on stdio: its command and arguments
    #[arg(last = true, value_name = "COMMAND", group = "source")]
    command: Vec<OsString>,
}

/// A server that a SOURCE names, or why its entry cannot be used.
pub(crate) struct Named {
    pub(crate) id: String,
    pub(crate) server: Result<Server, String>,
}

impl LiveArgs {
    /// The servers named, in order; none if the SOURCE is files.
    pub(crate) fn servers(&self) -> Result<Vec<Named>> {
        // clap waives `requires` when another SOURCE rules out what is required.
        ensure!(self.headers.is_empty() || self.url.is_some(), "--header is for --url");
        ensure!(self.only.is_empty() || self.config.is_some(), "--server is for --config");
        if let Some(path) = &self.config {
            return config::read(path, &self.only);
        }
        let server = match (&self.url, self.command.split_first()) {
            (Some(url), _) => self.at_url(url)?,
            (None, Some((program, args))) => {
                Server::command(names::of_command(program, args), program, args)
            }
            (None, None) => {
                ensure!(self.name.is_none(), "--name is for --url or `-- COMMAND`");
                return Ok(Vec::new());
            }
        };
        let server = self.name.iter().fold(server, Server::named);
        Ok(vec![Named { id: server.id().to_owned(), server: Ok(server) }])
    }

    /// As [`servers`](Self::servers), for a command that has no use for a file.
    pub(crate) fn running_servers(&self) -> Result<Vec<Named>> {
        let servers = self.servers()?;
        ensure!(
            !servers.is_empty(),
            "a list in a file cannot be called; name a server with `-- COMMAND`, --url or --config"
        );
        Ok(servers)
    }

    pub(crate) fn timeout(&self) -> Option<Duration> {
        self.timeout
    }

    pub(crate) fn options(&self) -> Options {
        self.timeout.into_iter().fold(Options::default(), Options::deadline)
    }

    fn at_url(&self, url: &str) -> Result<Server> {
        let mut variables = Variables::default();
        let mut server = Server::url("", variables.expand(url)?);
        let id = names::of_origin(&server.origin());
        server = server.named(id.context("--url must start with http:// or https://")?);
        for header in &self.headers {
            // The header is not quoted back: it may be nothing but the token.
            let (name, value) =
                header.split_once(':').context("write --header as 'Name: value'")?;
            server = server.header(name, variables.expand(value)?);
        }
        Ok(variables.conceal(server))
    }
}

/// Reads `30`, `2.5`, `30s`, `500ms` or `2m`.
pub(crate) fn seconds(text: &str) -> Result<Duration> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("", 1.0)];
    let read =
        |(unit, scale): (&str, f64)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * scale);
    match units.into_iter().find_map(read) {
        Some(seconds) if seconds > 0.0 && seconds <= YEAR => Ok(Duration::from_secs_f64(seconds)),
        _ => bail!("expected a time such as 30, 2.5, 500ms or 2m"),
    }
}
