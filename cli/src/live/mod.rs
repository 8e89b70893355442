//! The SOURCEs that are running servers: a command, a URL, or a host's configuration file.

mod config;
mod env_file;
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

    /// The server's name in reports, policy and locks [default: from its file, URL or command]
    #[arg(long, conflicts_with = "config")]
    name: Option<String>,

    /// Seconds that a server gets to start, and again to list its tools [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    /// A server on stdio: its command and arguments
    #[arg(last = true, value_name = "COMMAND", group = "source")]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
pub(crate) struct CallArgs {
    /// Seconds that a server gets to answer a call [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    call_timeout: Option<Duration>,
}

impl CallArgs {
    pub(crate) fn apply(&self, options: Options) -> Options {
        self.call_timeout.into_iter().fold(options, Options::call_deadline)
    }
}

/// A server that a SOURCE names, or why its entry cannot be used.
pub(crate) struct Named {
    pub(crate) id: String,
    pub(crate) server: Result<Server, String>,
}

impl LiveArgs {
    /// The servers named, in order; none if the SOURCE is files.
    pub(crate) fn servers(&self) -> Result<Vec<Named>> {
        Ok(self.servers_and_roster()?.0)
    }

    /// The same, and for a whole configuration the id of every server in it, skipped or not.
    pub(crate) fn servers_and_roster(&self) -> Result<(Vec<Named>, Option<Vec<String>>)> {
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
            (None, None) => return Ok((Vec::new(), None)),
        };
        let server = self.name.iter().fold(server, Server::named);
        Ok((vec![Named { id: server.id().to_owned(), server: Ok(server) }], None))
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.name.as_deref()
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

/// As [`seconds_or_none`], for a deadline, which nothing could meet at 0.
pub(crate) fn seconds(text: &str) -> Result<Duration> {
    let time = seconds_or_none(text)?;
    ensure!(!time.is_zero(), "a deadline must be longer than 0");
    Ok(time)
}

/// Reads `30`, `2.5`, `30s`, `500ms` or `2m`.
pub(crate) fn seconds_or_none(text: &str) -> Result<Duration> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("", 1.0)];
    let read =
        |(unit, scale): (&str, f64)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * scale);
    match units.into_iter().find_map(read) {
        Some(seconds) if (0.0..=YEAR).contains(&seconds) => Ok(Duration::from_secs_f64(seconds)),
        _ => bail!("expected a time such as 30, 2.5, 500ms or 2m, of at most a year"),
    }
}
