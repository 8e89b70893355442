//! What the loader gives for each server.

use toolsieve_core::{Status, Tool, ToolList};

use crate::exit::Exit;
use crate::output;

/// One server's list, or why there is none.
pub(crate) struct Server {
    /// No other server of this run has it.
    pub(crate) id: String,
    /// The path, URL or command, as reports show it.
    pub(crate) origin: String,
    /// Whether the origin is the path of a file that holds the list.
    pub(crate) is_file: bool,
    /// The bytes that intake was given. Spans point into them.
    pub(crate) pages: Vec<Vec<u8>>,
    /// An error if the file could not be read, or the server not reached.
    pub(crate) list: Result<ToolList, String>,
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

    /// The code of the finding behind [`error`](Self::error), if intake got to see a list.
    pub(crate) fn error_code(&self) -> Option<&'static str> {
        Some(self.list.as_ref().ok()?.problem()?.code().as_str())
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
            Exit::Failed => output::error(message),
            _ => output::warning(message),
        }
    }
}
