//! The books that a campaign's jobs share.
//!
//! A campaign handles no signals. A find is on disk before it is announced and the report is
//! rewritten as it grows, so Ctrl-C, a kill and a finished run all leave a whole folder.

use std::fmt::Display;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use indicatif::ProgressBar;

use super::report::Report;
use super::state::{Find, State, Status};
use crate::fuzz::Folder;
use crate::support::step;

pub(super) struct Ledger {
    pub(super) folder: Folder,
    /// Drawn on a terminal while the fuzzers run.
    pub(super) bar: ProgressBar,
    books: Mutex<Books>,
}

pub(super) struct Books {
    pub(super) state: State,
    pub(super) report: Report,
}

impl Ledger {
    pub(super) fn new(folder: Folder, state: State, report: Report) -> Self {
        Self { folder, bar: ProgressBar::hidden(), books: Mutex::new(Books { state, report }) }
    }

    pub(super) fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The causes that fuzzers are to pass over.
    pub(super) fn known(&self) -> Vec<String> {
        self.books().state.open_causes()
    }

    pub(super) fn say(&self, verb: &str, detail: impl Display) {
        self.bar.suspend(|| step(verb, detail));
    }

    pub(super) fn announce(&self, find: &Find) {
        let verb = match find.status {
            Status::Regressed => "Regressed",
            Status::New => "Found",
            Status::Known => "Known",
            Status::Fixed => "Fixed",
        };
        self.say(verb, format_args!("{} in {}", find.cause, find.target));
    }

    /// One part that cannot be done is reported, and does not stop the others.
    pub(super) fn attempt<T>(&self, what: impl Display, result: Result<T>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => format!("{what}: {error:#}"),
        };
        self.say("Failed", toolsieve_core::inert::terminal(&error));
        self.books().report.problems.push(error);
        None
    }

    /// Writes the report, then the state that says it has been written.
    pub(super) fn save(&self) -> Result<()> {
        let Books { state, report } = &mut *self.books();
        report.take_stock(&self.folder)?;
        state.set_night(report.night());
        report.write(state, &self.folder)?;
        state.save(&self.folder)
    }
}
