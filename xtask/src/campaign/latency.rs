//! The campaign's side of the bench: tonight's figures, set in their history.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::ledger::Ledger;
use super::report::{Hunted, Latency, Sample, Trend};
use crate::bench::{self, Run, history, hunter};
use crate::fuzz::{Folder, Fuzzer};

const RUNS_SHOWN: usize = 90;

fn history_path(folder: &Folder) -> PathBuf {
    folder.join("history.jsonl")
}

pub(super) fn bench(ledger: &Ledger, lists: Option<&Path>) -> Result<()> {
    record(ledger, &bench::quick(lists)?)
}

/// Scales up the hunter's best finds. They differ from night to night, so they have no history.
pub(super) fn scale_up(ledger: &Ledger, fuzzer: &Fuzzer) -> Result<()> {
    let run = hunter::summary(fuzzer, &ledger.folder)?;
    let hunted = run.rows.iter().map(|row| Hunted {
        family: row.family.clone(),
        y: row.y,
        budget: row.budget_y,
        growth: row.growth,
    });
    if !run.rows.is_empty() {
        report(ledger, &run, Vec::new(), hunted.collect());
    }
    Ok(())
}

/// Adds a run to the history, and each of its families to the report.
fn record(ledger: &Ledger, run: &Run) -> Result<()> {
    let path = history_path(&ledger.folder);
    history::append(&path, run)?;
    let (runs, baseline) = (history::read(&path)?, history::baseline()?);
    let trends = run.rows.iter().map(|row| {
        let mut samples: Vec<_> = runs.iter().filter_map(|run| sample(run, &row.family)).collect();
        samples.drain(..samples.len().saturating_sub(RUNS_SHOWN));
        let baseline = baseline.as_ref().and_then(|run| sample(run, &row.family));
        Trend::new(&row.family, samples, row.budget_y, baseline.map(|sample| sample.y))
    });
    report(ledger, run, trends.collect(), Vec::new());
    Ok(())
}

fn report(ledger: &Ledger, run: &Run, trends: Vec<Trend>, hunted: Vec<Hunted>) {
    let (yardstick_ns, breaches) = (run.yardstick_ns, run.over_budget());
    ledger.books().report.add_latency(Latency { yardstick_ns, trends, hunted, breaches });
}

fn sample(run: &Run, family: &str) -> Option<Sample> {
    let row = run.rows.iter().find(|row| row.family == family)?;
    let machine = format!("{} on {}", run.toolchain, run.cpu);
    Some(Sample { time: run.time, commit: run.commit.clone(), machine, y: row.y })
}

/// Adds the runs that only a shard has.
pub(super) fn merge_history(shard: &Folder, into: &Folder) -> Result<()> {
    let (path, theirs) = (history_path(into), history::read(&history_path(shard))?);
    let ours = history::read(&path)?;
    let mut missing = theirs.iter().filter(|run| !ours.contains(run));
    missing.try_for_each(|run| history::append(&path, run))
}
