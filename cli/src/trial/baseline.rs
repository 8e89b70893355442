//! The failures that a project already knows of.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use toolsieve_engine::versioned;

use super::case::{Case, Suite, Task};
use super::outcome::Outcome;
use super::report::Run;
use crate::files;

const FORMAT: u64 = 2;
const FILE_BYTES: usize = 64 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Baseline {
    /// Of the file that was read.
    #[serde(skip_serializing)]
    format: u64,
    /// The cause for each run's name. It opens with the outcome, which is all that format 1 has.
    failures: BTreeMap<String, String>,
}

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Baseline> {
        versioned::parse(files::name(path), files::read_text(path, FILE_BYTES)?.as_bytes(), FORMAT)
    }

    /// The outcome with which this case is known to fail.
    pub(super) fn outcome(&self, case: &Case) -> Option<Outcome> {
        clap::ValueEnum::from_str(self.failures.get(&case.name)?.split('/').next()?, false).ok()
    }

    /// Whether this case is known to fail so.
    pub(super) fn expects(&self, case: &Case, outcome: Outcome, cause: &str) -> bool {
        self.outcome(case) == Some(outcome)
            // Another seed makes other lists, which meet the same bugs.
            || (case.suite == Suite::Generated && self.failures.values().any(|it| it == cause))
            // When format 1 was written, an error was no failure unless a tool was healthy.
            || (self.format == 1
                && outcome == Outcome::Lost
                && matches!(case.task(), Task::List(list) if !list.has_healthy_tool()))
    }

    /// Records these runs, keeps what is known of all others, and writes the file.
    pub(crate) fn update(mut self, runs: &[Run], path: &Path) -> Result<()> {
        for Run { name, cause, is_mended, .. } in runs {
            match cause {
                Some(cause) => self.failures.insert(name.clone(), cause.clone()),
                None if *is_mended => self.failures.remove(name),
                None => None,
            };
        }
        files::write_atomically(path, versioned::to_text(FORMAT, &self)?.as_bytes())
    }
}
