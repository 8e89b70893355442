//! SOURCE: the arguments that say where lists come from, and the one loader behind every command.

mod catalogue;
mod ids;
pub(crate) mod live;
mod save;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use toolsieve_core::policy::Policy;
use toolsieve_core::{Intake, Limit, Profile, Status, Tool, ToolList};

pub(crate) use self::catalogue::Catalogue;
pub(crate) use self::save::Saver;
use crate::exit::Exit;
use crate::live::LiveArgs;
use crate::{args, files};

#[derive(clap::Args)]
#[command(next_help_heading = "Source")]
#[command(group = clap::ArgGroup::new("source").required(true))]
pub(crate) struct SourceArgs {
    /// Files that each hold one server's list; `-` is standard input
    ///
    /// A list is a `tools/list` result, a whole JSON-RPC response, or a bare array of tools. The
    /// server is named by the file's stem.
    #[arg(group = "source")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    live: LiveArgs,

    /// How much of JSON Schema to admit [default: standard]
    #[arg(long, value_parser = args::profile())]
    profile: Option<Profile>,

    /// What each server is trusted with, its profile and its limits [default: trust none]
    #[arg(long, value_name = "toolsieve.toml", value_parser = args::policy())]
    policy: Option<Policy>,
}

/// One server's list, or why there is none.
pub(crate) struct Server {
    /// No other server of this run has it.
    pub(crate) id: String,
    /// The path, URL or command, as reports show it.
    pub(crate) origin: String,
    /// The bytes that intake was given. Spans point into them.
    pub(crate) pages: Vec<Vec<u8>>,
    /// An error if the file could not be read, or the server not reached.
    pub(crate) list: Result<ToolList, String>,
}

impl SourceArgs {
    /// Each server in turn. One that fails is among them, and does not hinder the others.
    pub(crate) fn load(&self) -> Result<impl Iterator<Item = Server> + '_> {
        let from_stdin = self.files.iter().filter(|path| files::is_stdin(path)).count();
        ensure!(from_stdin <= 1, "standard input (`-`) can be read only once");
        let named = ids::for_files(&self.files).into_iter().zip(&self.files);
        let running = live::load(&self.live, &self.policy())?;
        Ok(named.map(|(id, path)| self.read_file(id, path)).chain(running))
    }

    /// The arguments that name running servers.
    pub(crate) fn live(&self) -> &LiveArgs {
        &self.live
    }

    /// The intake that the flags ask for, for the server `id`.
    pub(crate) fn intake_for(&self, id: &str) -> Intake {
        self.policy().server(id).intake()
    }

    /// The policy that the flags ask for.
    pub(crate) fn policy(&self) -> Policy {
        self.profile.into_iter().fold(self.policy.clone().unwrap_or_default(), Policy::with_profile)
    }

    pub(crate) fn reads_stdin(&self) -> bool {
        self.files.iter().any(|path| files::is_stdin(path))
    }

    fn read_file(&self, id: String, path: &Path) -> Server {
        let intake = self.intake_for(&id);
        let (list, pages) = match files::read_up_to(path, intake.limit(Limit::ListBytes)) {
            Ok(bytes) => (Ok(intake.read(&bytes)), vec![bytes]),
            Err(error) => (Err(format!("{error:#}")), Vec::new()),
        };
        let server = Server { id, origin: files::name(path), pages, list };
        tracing::debug!(server = ?server.id, status = %server.status(), tools = server.tools().len(), "read");
        server
    }
}

impl Server {
    pub(crate) fn status(&self) -> Status {
        self.list.as_ref().map_or(Status::Failed, ToolList::status)
    }

    /// Why the status is not `ok`.
    pub(crate) fn error(&self) -> Option<&str> {
        match &self.list {
            Ok(list) => list.problem().map(|problem| problem.message()),
            Err(error) => Some(error),
        }
    }

    pub(crate) fn tools(&self) -> &[Tool] {
        self.list.as_ref().map_or(&[], ToolList::tools)
    }

    /// What the list's status means for the command's, whatever the verdicts on its tools.
    pub(crate) fn exit(&self) -> Exit {
        match self.status() {
            Status::Ok => Exit::Clean,
            Status::Partial => Exit::Found,
            _ => Exit::Failed,
        }
    }

    /// Says on standard error why the status is not `ok`, if it is not.
    pub(crate) fn tell_error(&self) {
        let Some(error) = self.error() else { return };
        // The client's messages name the server already.
        let named = error.contains(&format!("server `{}`", self.id));
        let message = if named { error.to_owned() } else { format!("{}: {error}", self.id) };
        match self.exit() {
            Exit::Failed => crate::output::error(message),
            _ => crate::output::warning(message),
        }
    }
}
