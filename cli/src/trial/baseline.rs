//! The failures that a project already knows of.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::outcome::Outcome;
use super::report::Run;
use crate::files;

const FORMAT: u64 = 1;
const FILE_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Baseline {
    format: u64,
    /// By the name of the run.
    failures: BTreeMap<String, Outcome>,
}

impl Default for Baseline {
    fn default() -> Baseline {
        Baseline { format: FORMAT, failures: BTreeMap::new() }
    }
}

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Baseline> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u64,
        }

        let text = files::read_text(path, FILE_BYTES)?;
        let name = files::name(path);
        let not_one = || format!("{name} is not a trial's baseline");
        let Versioned { format } = serde_json::from_str(&text).with_context(not_one)?;
        ensure!(
            format == FORMAT,
            "{name} has format {format}, and this version reads format {FORMAT}"
        );
        serde_json::from_str(&text).with_context(not_one)
    }

    pub(super) fn outcome_of(&self, run: &str) -> Option<Outcome> {
        self.failures.get(run).copied()
    }

    /// Records these runs, keeps what is known of all others, and writes the file.
    pub(crate) fn update(mut self, runs: &[Run], path: &Path) -> Result<()> {
        for Run { name, judgement, .. } in runs {
            if judgement.outcome.is_failure() {
                self.failures.insert(name.clone(), judgement.outcome);
            } else {
                self.failures.remove(name);
            }
        }
        files::write_atomically(path, (serde_json::to_string_pretty(&self)? + "\n").as_bytes())
    }
}
