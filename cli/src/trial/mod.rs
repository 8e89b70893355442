//! Putting a client on trial: subjects go to its adapter, outcomes come back, and failures are
//! grouped and shrunk.

mod adapter;
pub(crate) mod baseline;
mod bench;
mod exhibit;
mod failure;
mod outcome;
mod pool;
mod process;
pub(crate) mod report;
pub(crate) mod subject;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::baseline::Baseline;
use self::outcome::Outcome;
use self::pool::Pool;
use self::report::{Report, Run};
use self::subject::Subject;

pub(crate) const DEFAULT_TIMEOUT_SECONDS: u64 = 10;

/// How a trial is held.
pub(crate) struct Trial {
    /// The adapter's command and arguments.
    pub(crate) client: Vec<String>,
    pub(crate) behind_guard: bool,
    pub(crate) timeout: Duration,
    pub(crate) jobs: usize,
    /// How many runs shrinking one failure may take.
    pub(crate) shrink_runs: usize,
    pub(crate) out: PathBuf,
}

impl Trial {
    pub(crate) fn hold(&self, subjects: &[Subject], baseline: &Baseline) -> Result<Report> {
        let mut pool = Pool::new(self)?;
        // An adapter that is simply broken would otherwise fail every run, slowly.
        let control = pool.first().run(&Subject::control().task())?;
        ensure!(
            control.outcome == Outcome::Kept,
            "the client must pass on a healthy list first, but the outcome is `{}`: {}",
            control.outcome,
            control.detail
        );
        let runs = pool.map("Trying", subjects, |bench, subject| {
            Ok(Run::new(subject, bench.run(&subject.task())?, baseline))
        })?;
        let groups = failure::group(subjects, &runs);
        let shrunk = pool.map("Shrinking", &groups, |bench, group| group.shrink(bench, self))?;
        let failures = failure::merge(shrunk).into_iter().map(|group| group.save(self));
        Ok(Report::new(self, runs, failures.collect::<Result<_>>()?))
    }

    /// The command that holds this trial again, on the subjects that `selection` picks.
    fn replay(&self, selection: &[&str]) -> Result<String> {
        let (out, timeout) = (self.out.join("replay"), self.timeout.as_secs().to_string());
        let out = out.to_string_lossy();
        let mut words = [&["toolsieve", "trial"], selection, &["--out", &out]].concat();
        if self.behind_guard {
            words.push("--guard");
        }
        if self.timeout.as_secs() != DEFAULT_TIMEOUT_SECONDS {
            words.extend(["--timeout", &timeout]);
        }
        words.push("--");
        words.extend(self.client.iter().map(String::as_str));
        Ok(shlex::try_join(words)?)
    }
}

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}
