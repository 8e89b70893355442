//! The exit statuses that every command shares.

use std::process::ExitCode;

/// How a command ended. Worse is greater, so `max` combines several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    /// All is well.
    #[default]
    Clean = 0,
    /// The job was done, and found something.
    Found = 1,
    /// The job could not be done, or not all of it.
    Failed = 2,
}

impl Exit {
    pub(crate) fn found_if(found: bool) -> Exit {
        if found { Exit::Found } else { Exit::Clean }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> ExitCode {
        ExitCode::from(exit as u8)
    }
}
