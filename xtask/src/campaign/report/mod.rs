//! What a campaign tells: `report.json`, and from it `report.md`, `report.html` and the summary.

mod chart;
mod filters;
mod progress;
mod render;
mod trend;

use std::path::Path;
use std::process::Stdio;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use toolsieve_oracles::Counts;

pub(super) use self::progress::Progress;
pub(super) use self::trend::{Sample, Trend};
use super::Args;
use super::lists::Verdicts;
use super::shard::Shard;
use super::state::{Night, State, read_versioned};
use crate::fuzz::{Folder, Stock, Target, rustc};
use crate::support::process;

const FILE: &str = "report.json";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Report {
    pub(super) started: u64,
    /// False while the campaign runs, and for good if it was interrupted.
    pub(super) finished: bool,
    commit: Option<String>,
    toolchain: String,
    sanitizer: String,
    seconds: u64,
    jobs: usize,
    shards: Vec<Shard>,
    pub(super) replay: Option<Replay>,
    pub(super) lists: Option<Verdicts>,
    pub(super) targets: Vec<Progress>,
    pub(super) oracles: Counts,
    corpus_before: Stock,
    corpus: Stock,
    pub(super) proposals: Vec<String>,
    pub(super) latency: Option<Latency>,
    /// Worth knowing, but no failure.
    pub(super) notes: Vec<String>,
    /// What could not be done.
    pub(super) problems: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Replay {
    pub(super) cases: usize,
    /// What `corpus check` said, if it failed.
    pub(super) changes: Vec<String>,
}

/// Times are in Y, the yardstick: rmcp's time per byte for a typical list, in the same run.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Latency {
    pub(super) yardstick_ns: f64,
    pub(super) trends: Vec<Trend>,
    pub(super) hunted: Vec<Hunted>,
    /// The budgets that were passed, in words.
    pub(super) breaches: Vec<String>,
}

/// One of the hunter's best finds, scaled up.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Hunted {
    pub(super) family: String,
    pub(super) y: f64,
    pub(super) budget: f64,
    /// How many times longer ten times the size takes.
    pub(super) growth: Option<f64>,
}

impl Report {
    pub(super) fn begin(args: &Args, state: &State, folder: &Folder) -> Result<Self> {
        let mut git = process::command("git");
        let commit =
            process::read(git.args(["describe", "--always", "--dirty"]).stderr(Stdio::null()));
        // A night is known by its start, so no two may share one.
        let after_last = state.nights.last().map_or(0, |night| night.started + 1);
        Ok(Self {
            started: super::now().max(after_last),
            commit: commit.ok().map(|commit| commit.trim().to_owned()),
            toolchain: format!("rustc {}", rustc("release")?),
            sanitizer: args.build.sanitizer()?.to_owned(),
            seconds: args.time.as_secs(),
            jobs: args.jobs(),
            shards: args.shard.into_iter().collect(),
            corpus_before: working_corpus(folder)?,
            ..Self::default()
        })
    }

    pub(super) fn is_in(dir: &Path) -> bool {
        dir.join(FILE).exists()
    }

    pub(super) fn read(folder: &Folder) -> Result<Self> {
        let path = folder.join(FILE);
        ensure!(path.exists(), "{} is missing: is this a campaign's folder?", path.display());
        read_versioned(&path)
    }

    pub(super) fn of_shards<'a>(shards: impl Iterator<Item = &'a Self>) -> Self {
        let mut whole =
            shards.cloned().map(Self::into_shard).reduce(Self::join).unwrap_or_default();
        whole.shards.sort();
        whole.targets.sort_by(|a, b| a.name.cmp(&b.name));
        let count = whole.shards.first().map_or(0, |shard| shard.count);
        for shard in (1..=count).map(|index| Shard { index, count }) {
            if !whole.shards.contains(&shard) {
                whole.problems.push(format!("shard {shard} is missing"));
            }
        }
        whole
    }

    fn into_shard(mut self) -> Self {
        if !std::mem::take(&mut self.finished) {
            let shard = self.shards.first().unwrap_or(&Shard::WHOLE);
            self.problems.push(format!("shard {shard} did not finish"));
        }
        self
    }

    fn join(mut self, other: Self) -> Self {
        if self.commit != other.commit {
            self.notes.push("the shards ran on different commits".into());
        }
        if !self.sanitizer.contains(&other.sanitizer) {
            self.sanitizer = format!("{}, {}", self.sanitizer, other.sanitizer);
        }
        self.started = self.started.min(other.started);
        self.seconds = self.seconds.max(other.seconds);
        self.jobs += other.jobs;
        self.shards.extend(other.shards);
        self.replay = self.replay.or(other.replay);
        self.lists = self.lists.or(other.lists);
        other.latency.into_iter().for_each(|latency| self.add_latency(latency));
        self.oracles.merge(&other.oracles);
        self.proposals.extend(other.proposals);
        self.notes.extend(other.notes);
        self.problems.extend(other.problems);
        for theirs in other.targets {
            match self.targets.iter_mut().find(|ours| ours.name == theirs.name) {
                Some(ours) => ours.join(theirs),
                None => self.targets.push(theirs),
            }
        }
        self
    }

    pub(super) fn add_latency(&mut self, more: Latency) {
        let Some(latency) = &mut self.latency else { return self.latency = Some(more) };
        latency.trends.extend(more.trends);
        latency.hunted.extend(more.hunted);
        latency.breaches.extend(more.breaches);
    }

    pub(super) fn target(&mut self, name: &str) -> &mut Progress {
        let target = self.targets.iter_mut().find(|target| target.name == name);
        target.expect("a lane has its row before it runs")
    }

    pub(super) fn take_stock(&mut self, folder: &Folder) -> Result<()> {
        self.corpus = working_corpus(folder)?;
        Ok(())
    }

    pub(super) fn night(&self) -> Night {
        Night {
            started: self.started,
            finished: self.finished,
            runs: self.targets.iter().map(|target| target.runs).sum(),
            edges: self.targets.iter().map(|target| target.edges).sum(),
            corpus: self.corpus,
        }
    }

    /// Whether someone has to act.
    pub(super) fn has_news(&self, state: &State) -> bool {
        state.finds.iter().any(|find| find.status.is_news())
            || self.replay.as_ref().is_some_and(|replay| !replay.changes.is_empty())
            || self.latency.as_ref().is_some_and(|latency| !latency.breaches.is_empty())
    }
}

fn working_corpus(folder: &Folder) -> Result<Stock> {
    let mut total = Stock::default();
    for target in Target::all()? {
        let Stock { inputs, bytes } = Stock::of(&folder.inputs(&target.name))?;
        total = Stock { inputs: total.inputs + inputs, bytes: total.bytes + bytes };
    }
    Ok(total)
}
