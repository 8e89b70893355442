//! What a trial found. The fields of [`Report`] are those of the JSON report.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use toolsieve_engine::{Example, Input, duration, files, interrupt};

use super::Trial;
use super::baseline::Baseline;
use super::case::{Case, Suite, Task};
use super::find::Find;
use super::outcome::{Judgement, Outcome};

#[derive(Serialize)]
pub(crate) struct Report {
    format: u64,
    version: &'static str,
    pub(super) client: Vec<String>,
    pub(super) guard: bool,
    pub(super) seed: u64,
    pub(super) started: u64,
    pub(super) seconds: u64,
    /// False if the trial was interrupted.
    pub(crate) finished: bool,
    /// How many runs of each suite had each outcome.
    pub(super) totals: BTreeMap<Suite, BTreeMap<Outcome, usize>>,
    pub(super) failures: Vec<Find>,
    pub(crate) runs: Vec<Run>,
}

#[derive(Serialize)]
pub(crate) struct Run {
    pub(super) name: String,
    pub(super) suite: Suite,
    #[serde(flatten)]
    pub(super) judgement: Judgement,
    /// None unless it failed.
    pub(super) cause: Option<String>,
    /// It failed, and the baseline does not have it failing in this way.
    #[serde(rename = "new")]
    pub(super) is_new: bool,
    /// The baseline has it failing in a way that was looked for, and it did not.
    #[serde(rename = "mended")]
    pub(super) is_mended: bool,
    /// What it was sent, if it failed on a list of one page.
    #[serde(skip)]
    pub(super) list: Option<Vec<u8>>,
}

impl Run {
    pub(super) fn new(trial: &Trial, case: &Case, judgement: Judgement, known: &Baseline) -> Run {
        let outcome = judgement.outcome;
        let cause = trial.fails(&judgement).then(|| match case.name.strip_prefix("fault/") {
            Some(fault) if case.suite != Suite::Files => format!("{outcome}/{fault}"),
            _ => judgement.failure().cause,
        });
        Run {
            name: case.name.clone(),
            suite: case.suite,
            is_new: cause.as_ref().is_some_and(|cause| !known.expects(case, outcome, cause)),
            is_mended: cause.is_none()
                && known
                    .outcome(case)
                    .is_some_and(|was| was != outcome && trial.fail_on.contains(&was)),
            list: match cause.as_ref().map(|_| case.task()) {
                Some(Task::List(list)) => Some(list.bytes),
                _ => None,
            },
            cause,
            judgement,
        }
    }

    /// How it failed. What the baseline expects is kept apart from what is new.
    pub(super) fn example(&self) -> Option<Example> {
        let mut failure = self.judgement.failure();
        failure.place = [self.cause.as_deref()?, if self.is_new { "" } else { " known" }].concat();
        Some(Example { input: Input::new("", self.list.clone().unwrap_or_default()), failure })
    }
}

impl Report {
    pub(super) fn new(trial: &Trial, started: u64, runs: Vec<Run>, failures: Vec<Find>) -> Report {
        let mut totals = BTreeMap::<_, BTreeMap<_, _>>::new();
        for Run { suite, judgement, .. } in &runs {
            *totals.entry(*suite).or_default().entry(judgement.outcome).or_default() += 1;
        }
        Report {
            format: 1,
            version: env!("CARGO_PKG_VERSION"),
            client: trial.client.clone(),
            guard: trial.guard,
            seed: trial.seed,
            started,
            seconds: duration::now().saturating_sub(started),
            finished: !interrupt::is_requested(),
            totals,
            failures,
            runs,
        }
    }

    pub(crate) fn has_new_failures(&self) -> bool {
        self.runs.iter().any(|run| run.is_new)
    }

    /// Writes `report.json`, `report.html` and `junit.xml`.
    pub(crate) fn save(&self, folder: &Path) -> Result<()> {
        files::write(&folder.join("report.json"), serde_json::to_vec_pretty(self)?)?;
        self.page().save(folder)
    }

    /// For a terminal, without what the baseline expects.
    pub(crate) fn print(&self, out: &mut impl Write) -> Result<()> {
        let mut page = self.page();
        page.finds.retain(|find| find.status.is_news());
        writeln!(out, "{}", page.text()?.trim_start())?;
        self.overview().try_for_each(|table| writeln!(out, "{table}"))?;
        writeln!(out, "{}", self.summary())?;
        Ok(out.flush()?)
    }

    fn summary(&self) -> String {
        let count = |test: fn(&Run) -> bool| self.runs.iter().filter(|run| test(run)).count();
        let failed = count(|run| run.cause.is_some());
        let (new, mended) = (count(|run| run.is_new), count(|run| run.is_mended));
        let mut summary = format!("{failed} of {} runs failed", self.runs.len());
        if new < failed {
            summary += &format!(", {} of them as the baseline expects", failed - new);
        }
        if mended > 0 {
            summary += &format!("; {mended} in the baseline no longer fail");
        }
        summary + "."
    }
}
