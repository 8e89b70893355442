//! What the jobs of one campaign share.
//!
//! A campaign handles no signals. A find is on disk before it is announced and the report is
//! rewritten as it grows, so Ctrl-C, a kill and a finished run all leave a whole folder.

use std::fmt::Display;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde_json::{Map, Value};
use toolsieve_engine::report::Page;
use toolsieve_engine::{Folder, Memory, step};

use super::Args;
use crate::fuzzer::{Fuzzer, passing_over};
use crate::project::Project;
use crate::report::{Report, View};

/// A project's own steps in each night, and their part of the report.
pub trait Extension: Sync {
    /// What [`after`](Self::after) will build and do, in a few words, which the user is told at the start.
    fn plan(&self) -> Option<&str> {
        None
    }

    /// Comes before any fuzzing. `--fuzz-only` leaves it out.
    fn before(&self, _campaign: &Campaign) {}

    /// Comes once the finds are shrunk and the inputs pruned. `--fuzz-only` leaves it out.
    fn after(&self, _campaign: &Campaign) {}

    /// Takes over what it left in the shards' folders and reports.
    fn merge(&self, _shards: &[Folder], _into: &Folder) -> Result<()> {
        Ok(())
    }

    /// Adds its tiles and notices to the page, and gives its members of `report.json`. A notice
    /// with a bad tone fails the campaign.
    fn report(&self, _page: &mut Page, _folder: &Folder) -> Result<Map<String, Value>> {
        Ok(Map::new())
    }

    /// Its sections in the form `html`, `md` or `txt`, made inert, as [`Page::render`] does.
    fn sections(&self, _page: &Page, _form: &str) -> Result<String> {
        Ok(String::new())
    }
}

impl Extension for () {}

/// A campaign that is under way.
pub struct Campaign<'a> {
    pub(super) args: &'a Args,
    pub(super) project: &'a Project,
    pub(super) extension: &'a dyn Extension,
    pub(super) fuzzers: &'a [Fuzzer],
    pub(super) memory: Memory,
    pub(super) report: Mutex<Report>,
}

impl Campaign<'_> {
    /// Where it works.
    pub fn folder(&self) -> &Folder {
        self.memory.folder()
    }

    /// The targets that it fuzzes.
    pub fn fuzzers(&self) -> &[Fuzzer] {
        self.fuzzers
    }

    /// The causes of the failures that are known, whatever their inputs need.
    pub fn known(&self) -> Vec<String> {
        self.memory.search.known().into_iter().map(|(cause, _)| cause).collect()
    }

    /// What the fuzzers are to pass over. A known cause without its trigger may be another bug.
    pub(super) fn passed_over(&self) -> Vec<String> {
        self.memory.search.known().into_iter().map(passing_over).collect()
    }

    /// The folder or file that `--lists` names.
    pub fn lists(&self) -> Option<&Path> {
        self.args.lists.as_deref()
    }

    /// Whether this is the machine for what need be done only once a night.
    pub fn is_first_shard(&self) -> bool {
        self.args.shard.is_none_or(|shard| shard.index == 1)
    }

    /// Adds a line to the report that is worth knowing, but no failure.
    pub fn note(&self, note: String) {
        self.report().notes.push(note);
    }

    /// One part that cannot be done is reported, and does not stop the others.
    pub fn attempt<T>(&self, what: impl Display, result: Result<T>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => format!("{what}: {error:#}"),
        };
        step("Failed", &error);
        self.report().problems.push(error);
        None
    }

    pub(super) fn report(&self) -> MutexGuard<'_, Report> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes the report, then the state that says it has been written. Gives the summary, and
    /// whether someone has to act.
    pub(super) fn save(&self) -> Result<(String, bool)> {
        let mut report = self.report();
        report.measure_corpus(self.project, self.folder())?;
        let accept = self.args.accept_command(self.project);
        let mut view = View::new(&report, &self.memory, self.project, &accept)?;
        view.extra = self.extension.report(&mut view.page, self.folder())?;
        let summary =
            view.write(self.folder(), |page, form| self.extension.sections(page, form))?;
        self.memory.save(report.night())?;
        Ok((summary, view.page.has_news()))
    }
}
