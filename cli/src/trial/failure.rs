//! Failures are grouped by cause, and one list of each group is shrunk.

use std::collections::BTreeMap;

use anyhow::Result;
use toolsieve_core::{Code, inert};

use super::Trial;
use super::bench::Bench;
use super::exhibit::Exhibit;
use super::outcome::{Judgement, Outcome};
use super::report::{Failure, Run};
use super::subject::{Subject, Task};
use crate::files;

/// Waiting out a hang uses this much of the budget for shrinking.
const COST_OF_A_HANG: usize = 20;
/// For each run in the budget, this many candidates may be weighed by intake alone.
const CANDIDATES_PER_RUN: usize = 20;
/// The most of a list that a report shows, in characters.
const SHOWN_CHARS: usize = 600;

/// Runs that failed for one cause, and the smallest list that shows it.
#[derive(Clone)]
pub(super) struct Group {
    judgement: Judgement,
    /// None where a fault is the cause.
    exhibit: Option<Exhibit>,
    /// The first is the one that the exhibit comes from.
    runs: Vec<String>,
    is_new: bool,
}

pub(super) fn group(subjects: &[Subject], runs: &[Run]) -> Vec<Group> {
    let failed = subjects.iter().zip(runs).filter(|(_, run)| run.judgement.outcome.is_failure());
    merge(failed.map(|(subject, run)| Group {
        judgement: run.judgement.clone(),
        exhibit: match subject.task() {
            Task::List(exhibit) => Some(exhibit),
            Task::Paging(..) | Task::Call(_) => None,
        },
        runs: vec![subject.name.clone()],
        is_new: run.is_new,
    }))
}

/// Joins groups of the same cause. New failures are kept apart from known ones, and come first.
pub(super) fn merge(groups: impl IntoIterator<Item = Group>) -> Vec<Group> {
    let mut by_cause = BTreeMap::<_, Group>::new();
    for mut group in groups {
        let Judgement { outcome, code, .. } = group.judgement;
        let fault = group.exhibit.is_none().then(|| group.runs[0].clone());
        let cause =
            (!group.is_new, outcome, fault, code.map(Code::as_str), group.judgement.symptom());
        if let Some(mut other) = by_cause.remove(&cause) {
            if other.size() <= group.size() {
                std::mem::swap(&mut group, &mut other);
            }
            group.runs.append(&mut other.runs);
        }
        by_cause.insert(cause, group);
    }
    by_cause.into_values().collect()
}

impl Group {
    fn size(&self) -> usize {
        self.exhibit.as_ref().map_or(0, |exhibit| exhibit.bytes.len())
    }

    /// The group with a smaller list, if there is one that fails alike in a new process.
    pub(super) fn shrink(&self, bench: &mut Bench, trial: &Trial) -> Result<Group> {
        let Some(original) = self.exhibit.as_ref().filter(|_| self.is_new) else {
            return Ok(self.clone());
        };
        let smallest = self.smallest(original, bench, trial.shrink_runs)?;
        if smallest.bytes != original.bytes {
            bench.adapter.retire();
            let judgement = bench.list(&smallest, None)?;
            if self.fails_alike(&judgement) {
                return Ok(Group { judgement, exhibit: Some(smallest), ..self.clone() });
            }
        }
        Ok(self.clone())
    }

    fn smallest(
        &self,
        original: &Exhibit,
        bench: &mut Bench,
        mut budget: usize,
    ) -> Result<Exhibit> {
        let mut trouble = None;
        let candidates = budget.saturating_mul(CANDIDATES_PER_RUN);
        let bytes = toolsieve_generators::shrink(&original.bytes, candidates, |candidate| {
            if budget == 0 || trouble.is_some() {
                return false;
            }
            let candidate = Exhibit::new(candidate.to_vec());
            if !candidate.may_stand_for(original, &self.judgement) {
                return false;
            }
            let Ok(judgement) = bench.list(&candidate, None).map_err(|error| trouble = Some(error))
            else {
                return false;
            };
            let cost = if judgement.outcome == Outcome::Hung { COST_OF_A_HANG } else { 1 };
            budget = budget.saturating_sub(cost);
            self.fails_alike(&judgement)
        });
        trouble.map_or_else(|| Ok(Exhibit::new(bytes)), Err)
    }

    fn fails_alike(&self, other: &Judgement) -> bool {
        other.outcome == self.judgement.outcome && other.symptom() == self.judgement.symptom()
    }

    /// Writes the group's list, and describes the failure for the reports.
    pub(super) fn save(self, trial: &Trial) -> Result<Failure> {
        let Judgement { outcome, detail, code, .. } = self.judgement;
        let (file, replay) = match &self.exhibit {
            None => (None, trial.replay(&["--case", &self.runs[0]])?),
            Some(exhibit) => {
                let folder = trial.out.join("lists");
                super::create_folder(&folder)?;
                let path = folder.join(format!("{outcome}-{}.json", file_stem(&self.runs[0])));
                files::write_atomically(&path, &exhibit.bytes)?;
                let path = path.display().to_string();
                (Some(path.clone()), trial.replay(&["--list", &path])?)
            }
        };
        Ok(Failure {
            outcome,
            new: self.is_new,
            finding: code.map(|code| code.as_str()),
            detail,
            runs: self.runs,
            list: self.exhibit.map(|exhibit| excerpt(&exhibit.bytes)),
            file,
            replay,
        })
    }
}

/// The end of a run's name, in characters that every file system and shell takes.
fn file_stem(name: &str) -> String {
    let name = name.strip_suffix(".json").unwrap_or(name);
    let plain: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    plain[plain.len().saturating_sub(120)..].to_owned()
}

fn excerpt(list: &[u8]) -> String {
    let text = String::from_utf8_lossy(list.trim_ascii());
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}... ({} bytes)", inert::terminal(&text[..end]), list.len()),
        None => inert::terminal(&text).into_owned(),
    }
}
