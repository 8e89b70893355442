//! What a trial found. The fields of [`Report`] are those of the JSON report.

mod table;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;
use toolsieve_core::inert;

use super::Trial;
use super::baseline::Baseline;
use super::outcome::{Judgement, Outcome};
use super::subject::{Subject, Suite};
use crate::files;

const TEMPLATES: [(&str, &str); 2] =
    [("report.html", include_str!("report.html")), ("junit.xml", include_str!("junit.xml"))];

#[derive(Serialize)]
pub(crate) struct Report {
    format: u64,
    client: Vec<String>,
    guard: bool,
    /// How many runs of each suite had each outcome.
    totals: BTreeMap<Suite, BTreeMap<Outcome, usize>>,
    failures: Vec<Failure>,
    pub(crate) runs: Vec<Run>,
}

#[derive(Serialize)]
pub(crate) struct Run {
    pub(super) name: String,
    suite: Suite,
    #[serde(flatten)]
    pub(super) judgement: Judgement,
    /// It failed, and the baseline does not have it failing in this way.
    #[serde(rename = "new")]
    pub(super) is_new: bool,
    /// The baseline has it failing, and it did not.
    #[serde(rename = "mended")]
    is_mended: bool,
}

/// A group of runs that failed for one cause.
#[derive(Serialize)]
pub(super) struct Failure {
    pub(super) outcome: Outcome,
    pub(super) new: bool,
    pub(super) finding: Option<&'static str>,
    pub(super) detail: String,
    pub(super) runs: Vec<String>,
    /// The start of the smallest list that fails, fit to be shown.
    pub(super) list: Option<String>,
    pub(super) file: Option<String>,
    pub(super) replay: String,
}

impl Run {
    pub(super) fn new(subject: &Subject, judgement: Judgement, baseline: &Baseline) -> Run {
        let (failed, known) = (judgement.outcome.is_failure(), baseline.outcome_of(&subject.name));
        Run {
            name: subject.name.clone(),
            suite: subject.suite,
            is_new: failed && known != Some(judgement.outcome),
            is_mended: !failed && known.is_some(),
            judgement,
        }
    }
}

impl Report {
    pub(super) fn new(trial: &Trial, runs: Vec<Run>, failures: Vec<Failure>) -> Report {
        let mut totals = BTreeMap::<_, BTreeMap<_, _>>::new();
        for run in &runs {
            *totals.entry(run.suite).or_default().entry(run.judgement.outcome).or_default() += 1;
        }
        let (client, guard) = (trial.client.clone(), trial.behind_guard);
        Report { format: 1, client, guard, totals, failures, runs }
    }

    pub(crate) fn has_new_failures(&self) -> bool {
        self.runs.iter().any(|run| run.is_new)
    }

    /// Writes `report.json`, `report.html` and `junit.xml`.
    pub(crate) fn save(&self, folder: &Path) -> Result<()> {
        files::write_atomically(&folder.join("report.json"), &serde_json::to_vec_pretty(self)?)?;
        let mut environment = Environment::new();
        // Every value is made inert here, so no template can forget to.
        environment.set_formatter(|out, _, value| {
            // XML has no way to write these two.
            let text = value.to_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
            Ok(out.write_str(&inert::markup(&text))?)
        });
        let outcomes = self.outcomes().map(|(_, name, meaning)| context!(name, meaning));
        let failing = self.outcomes().filter(|(outcome, ..)| outcome.is_failure());
        let context = context! {
            report => Serde(self),
            outcomes => outcomes.collect::<Vec<_>>(),
            failing => failing.map(|(_, name, _)| name).collect::<Vec<_>>(),
            summary => self.summary(),
        };
        for (name, template) in TEMPLATES {
            let text = environment.render_named_str(name, template, context.clone())?;
            files::write_atomically(&folder.join(name), (text + "\n").as_bytes())?;
        }
        Ok(())
    }

    /// The rows of the table of outcomes that some run had.
    fn outcomes(&self) -> impl Iterator<Item = (Outcome, &'static str, &'static str)> {
        let occurs = |outcome| self.totals.values().any(|counts| counts.contains_key(&outcome));
        Outcome::TABLE.into_iter().filter(move |(outcome, ..)| occurs(*outcome))
    }

    fn summary(&self) -> String {
        let count = |test: fn(&Run) -> bool| self.runs.iter().filter(|run| test(run)).count();
        let failed = count(|run| run.judgement.outcome.is_failure());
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
