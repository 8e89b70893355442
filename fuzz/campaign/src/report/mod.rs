//! What a campaign tells: `report.json`, and from it `report.md`, `report.html` and the summary.

mod chart;
mod shard;
mod target;
mod view;

use std::path::Path;
use std::process::Stdio;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use toolsieve_engine::{CorpusSize, Folder, Memory, Night, process, versioned};

pub use self::chart::Chart;
pub(crate) use self::shard::Shard;
pub(crate) use self::target::TargetReport;
pub(crate) use self::view::View;
use crate::fuzzer::{Counts, rustc};
use crate::project::Project;

const FORMAT: u64 = 1;
const FILE: &str = "report.json";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Report {
    pub(crate) started: u64,
    /// False while the campaign runs, and for good if it was interrupted.
    pub(crate) finished: bool,
    commit: Option<String>,
    toolchain: String,
    sanitizer: String,
    pub(crate) seconds: u64,
    pub(crate) jobs: usize,
    pub(crate) shards: Vec<Shard>,
    pub(crate) lists: Option<Verdicts>,
    pub(crate) targets: Vec<TargetReport>,
    pub(crate) oracles: Counts,
    corpus_before: CorpusSize,
    corpus: CorpusSize,
    /// Worth knowing, but no failure.
    pub(crate) notes: Vec<String>,
    /// What could not be done.
    pub(crate) problems: Vec<String>,
}

/// What intake makes of the tools in `--lists`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Verdicts {
    pub(crate) lists: u64,
    pub(crate) usable: u64,
    pub(crate) degraded: u64,
    pub(crate) unusable: u64,
}

impl Report {
    pub(crate) fn begin(project: &Project, memory: &Memory, sanitizer: &str) -> Result<Self> {
        let mut git = process::command_in(&project.root, "git");
        let commit =
            process::read(git.args(["describe", "--always", "--dirty"]).stderr(Stdio::null()));
        Ok(Self {
            started: memory.started(),
            commit: commit.ok().map(|commit| commit.trim().to_owned()),
            toolchain: format!("rustc {}", rustc("release")?),
            sanitizer: sanitizer.to_owned(),
            corpus_before: working_corpus(project, memory.folder())?,
            ..Self::default()
        })
    }

    pub(crate) fn is_in(dir: &Path) -> bool {
        dir.join(FILE).exists()
    }

    pub(crate) fn read(folder: &Folder) -> Result<Self> {
        let path = folder.join(FILE);
        ensure!(path.exists(), "{} is missing: is this a campaign's folder?", path.display());
        versioned::read(&path, FORMAT)
    }

    pub(crate) fn of_shards(shards: Vec<Self>) -> Self {
        let mut whole =
            shards.into_iter().map(Self::into_shard).reduce(Self::join).unwrap_or_default();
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
        self.lists = self.lists.or(other.lists);
        self.oracles.merge(&other.oracles);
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

    pub(crate) fn target(&mut self, name: &str) -> &mut TargetReport {
        let target = self.targets.iter_mut().find(|target| target.name == name);
        target.expect("an instance has its row before it runs")
    }

    pub(crate) fn measure_corpus(&mut self, project: &Project, folder: &Folder) -> Result<()> {
        self.corpus = working_corpus(project, folder)?;
        Ok(())
    }

    /// Whether no oracle got to the end of any input.
    pub(crate) fn is_untested(&self) -> bool {
        self.finished && self.oracles.oracles.values().all(|tally| tally.checked == 0)
    }

    pub(crate) fn night(&self) -> Night {
        Night {
            started: self.started,
            finished: self.finished,
            runs: self.targets.iter().map(|target| target.runs).sum(),
            edges: self.targets.iter().map(|target| target.edges).sum(),
            corpus: self.corpus,
        }
    }
}

fn working_corpus(project: &Project, folder: &Folder) -> Result<CorpusSize> {
    let mut total = CorpusSize::default();
    for target in project.targets(&[])? {
        let CorpusSize { inputs, bytes } = CorpusSize::of(&folder.inputs(&target.name))?;
        total = CorpusSize { inputs: total.inputs + inputs, bytes: total.bytes + bytes };
    }
    Ok(total)
}
