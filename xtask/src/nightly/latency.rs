//! The campaign's side of the bench: tonight's figures, set in their history.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use toolsieve_benches::verdict::Verdict;
use toolsieve_campaign::Campaign;
use toolsieve_campaign::fuzzer::Fuzzer;
use toolsieve_engine::Folder;

use super::trend::{Sample, Trend};
use crate::bench::{self, Run, history, hunter};

const RUNS_SHOWN: usize = 90;

/// Times are in Y, the yardstick: rmcp's time per byte for a typical list, in the same run.
#[derive(Serialize, Deserialize)]
pub(super) struct Latency {
    yardstick_ns: f64,
    pub(super) trends: Vec<Trend>,
    hunted: Vec<Hunted>,
    /// The budgets that were passed, in words.
    pub(super) breaches: Vec<String>,
    /// The figures that are over budget by less than the clock can tell.
    #[serde(default)]
    pub(super) inconclusive: Vec<String>,
}

/// One of the hunter's best finds, scaled up.
#[derive(Serialize, Deserialize)]
struct Hunted {
    family: String,
    y: f64,
    budget: f64,
    /// How many times the work ten times the size takes.
    growth: Option<f64>,
}

impl Latency {
    fn new(run: &Run, trends: Vec<Trend>, hunted: Vec<Hunted>) -> Self {
        let (breaches, inconclusive) = (run.lines(Verdict::Over), run.lines(Verdict::Inconclusive));
        Self { yardstick_ns: run.yardstick_ns, trends, hunted, breaches, inconclusive }
    }

    pub(super) fn join(mut self, more: Self) -> Self {
        self.trends.extend(more.trends);
        self.hunted.extend(more.hunted);
        self.breaches.extend(more.breaches);
        self.inconclusive.extend(more.inconclusive);
        self
    }
}

fn history_path(folder: &Folder) -> PathBuf {
    folder.join("history.jsonl")
}

/// Runs a short bench, adds it to the history, and sets each of its families in that.
pub(super) fn bench(campaign: &Campaign, hunter: Option<&Fuzzer>) -> Result<Latency> {
    let (run, path) = (bench::quick(campaign.lists(), hunter)?, history_path(campaign.folder()));
    history::append(&path, &run)?;
    let (runs, baseline) = (history::read::<Run>(&path)?, history::baseline()?);
    let trends = run.rows.iter().map(|row| {
        let mut samples: Vec<_> = runs.iter().filter_map(|run| sample(run, &row.family)).collect();
        samples.drain(..samples.len().saturating_sub(RUNS_SHOWN));
        let baseline = baseline.as_ref().and_then(|run| sample(run, &row.family));
        Trend::new(&row.family, samples, row.budget_y, baseline.map(|sample| sample.y))
    });
    Ok(Latency::new(&run, trends.collect(), Vec::new()))
}

/// Scales up the hunter's best finds. They differ from night to night, so they have no history.
pub(super) fn scale_up(fuzzer: &Fuzzer, folder: &Folder) -> Result<Option<Latency>> {
    let run = hunter::summary(fuzzer, folder)?;
    let hunted = run.rows.iter().map(|row| Hunted {
        family: row.family.clone(),
        y: row.y,
        budget: row.budget_y,
        growth: row.growth,
    });
    Ok((!run.rows.is_empty()).then(|| Latency::new(&run, Vec::new(), hunted.collect())))
}

fn sample(run: &Run, family: &str) -> Option<Sample> {
    let row = run.rows.iter().find(|row| row.family == family)?;
    let machine = format!("{} on {}", run.toolchain, run.cpu);
    Some(Sample { time: run.time, commit: run.commit.clone(), machine, y: row.y, work: row.work })
}

/// Adds the runs that only a shard has.
pub(super) fn merge_history(shard: &Folder, into: &Folder) -> Result<()> {
    let (path, theirs) = (history_path(into), history::read::<Run>(&history_path(shard))?);
    let ours: Vec<Run> = history::read(&path)?;
    let mut missing = theirs.iter().filter(|run| !ours.contains(run));
    missing.try_for_each(|run| history::append(&path, run))
}
