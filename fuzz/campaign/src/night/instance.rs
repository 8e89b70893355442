//! One target with one working corpus.
//!
//! With `--lists`, a target that reads lists gets a second, private instance. Only that instance sees
//! the lists, so nothing in the first one derives from them.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use toolsieve_engine::{CorpusSize, Folder, files};

use super::Campaign;
use super::lists::Lists;
use crate::fuzzer::{Dirs, Fuzzer, Pruning, RunOptions, Turn, Worker};
use crate::report::TargetReport;

/// The bytes on disk that one instance's working corpus is pruned to.
const WORKING_BUDGET: u64 = 16 << 20;
/// Past so many failures among the seeds, further starts are paid for by turns.
const MOST_STARTS: usize = 8;
const TIME_TO_SET_ASIDE: Duration = Duration::from_secs(60);

pub(super) struct Instance<'a> {
    pub(super) name: String,
    pub(super) fuzzer: &'a Fuzzer,
    lists: Option<&'a Lists>,
    side: Folder,
    dirs: Dirs,
    /// The processes that wait for a turn.
    idle: Mutex<Vec<Worker>>,
    /// Whether a process has put the seeds before every oracle.
    is_seeded: AtomicBool,
    is_closed: AtomicBool,
}

impl<'a> Instance<'a> {
    pub(super) fn new(folder: &Folder, fuzzer: &'a Fuzzer, lists: Option<&'a Lists>) -> Self {
        let target = &fuzzer.target.name;
        let name = if lists.is_some() { format!("{target}+lists") } else { target.clone() };
        let side = folder.side(lists.is_some());
        let seeds = folder.scratch().join("seeds").join(&name);
        let dirs = Dirs { inputs: side.inputs(target), seeds, inbox: side.inbox(target) };
        let (idle, is_seeded, is_closed) = Default::default();
        Self { name, fuzzer, lists, side, dirs, idle, is_seeded, is_closed }
    }

    /// Lays out the seeds, and gives the inputs that failed last time another chance.
    pub(super) fn prepare(&self, seeded: bool) -> Result<()> {
        let target = &self.fuzzer.target;
        for path in files::list(&Self::held(&self.side, &target.name))? {
            files::move_into(&path, &self.dirs.inputs)?;
        }
        match self.lists {
            Some(lists) => lists.stage_seeds(target, &self.dirs.seeds),
            None if seeded => self.fuzzer.copy_seeds(&self.dirs.seeds),
            None => Ok(()),
        }
    }

    /// Inputs of the working corpus that fail at present, set aside until the next campaign.
    pub(super) fn held(folder: &Folder, target: &str) -> PathBuf {
        folder.join("held").join(target)
    }

    /// Its row of the report, before any work.
    pub(super) fn progress(&self) -> Result<TargetReport> {
        let size = CorpusSize::of(&self.dirs.inputs)?;
        Ok(TargetReport::new(&self.name, &self.fuzzer.target.about, size))
    }

    /// Gets a process through the seeds, setting aside those that end it.
    pub(super) fn start(&self, campaign: &Campaign) -> Result<()> {
        let _span = tracing::debug_span!("start", fuzzer = self.name).entered();
        // After an error, which is reported once, the target gets no turns.
        self.is_closed.store(true, Relaxed);
        for _ in 0..MOST_STARTS {
            campaign.catch_up()?;
            let (known, resumes) = (campaign.passed_over(), self.is_seeded.load(Relaxed));
            let worker = Worker::start(self.fuzzer, &self.dirs, &known, resumes)?;
            let has_failed = worker.has_failed();
            if !self.settle(campaign, worker, Turn::default(), &known)? {
                return Ok(());
            }
            if !has_failed {
                self.is_seeded.store(true, Relaxed);
                break;
            }
        }
        self.is_closed.store(false, Relaxed);
        Ok(())
    }

    /// Fuzzes for `cpu` or until an input fails. `None` if no further turn makes sense.
    pub(super) fn take_turn(&self, campaign: &Campaign, cpu: Duration) -> Result<Option<Turn>> {
        let _span = tracing::debug_span!("turn", fuzzer = self.name).entered();
        if self.is_closed.load(Relaxed) {
            return Ok(None);
        }
        let (known, idle) = (campaign.passed_over(), self.idle().pop());
        let start = || Worker::start(self.fuzzer, &self.dirs, &known, self.is_seeded.load(Relaxed));
        let mut worker = idle.map_or_else(start, Ok)?;
        let turn = worker.take_turn(cpu)?;
        Ok(self.settle(campaign, worker, turn, &known)?.then_some(turn))
    }

    pub(super) fn stop(&self) {
        self.idle().clear();
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records what a worker has done, and says whether the target can go on.
    fn settle(
        &self,
        campaign: &Campaign,
        worker: Worker,
        turn: Turn,
        known: &[String],
    ) -> Result<bool> {
        let counts = worker.take_counts()?;
        campaign.report().oracles.merge(&counts);
        campaign.report().target(&self.name).advance(turn, &worker.log);
        let log = &worker.log;
        let (Some(failure), Some(path)) = (log.failure.clone(), log.artifact.clone()) else {
            self.idle().push(worker);
            return Ok(true);
        };
        let cause = failure.cause.clone();
        campaign.meet(self.fuzzer, &path, failure, self.lists.is_some())?;
        campaign.memory.take(path);
        let was_known = campaign.passed_over() == known;
        if !was_known || log.seed_edges.is_some() || self.set_failing_seeds_aside(campaign)? {
            return Ok(true);
        }
        campaign.note(format!("{} cannot run until {cause} is fixed", self.name));
        Ok(false)
    }

    /// A seed that ends the process would end every turn before it began. Says if there was one.
    fn set_failing_seeds_aside(&self, campaign: &Campaign) -> Result<bool> {
        let (deadline, known) = (Instant::now() + TIME_TO_SET_ASIDE, campaign.passed_over());
        let paths = [files::list(&self.dirs.inputs)?, files::list(&self.dirs.seeds)?].concat();
        let mut any = false;
        let set_aside = |path: &Path, failure| {
            any = true;
            campaign.meet(self.fuzzer, path, failure, self.lists.is_some())?;
            if path.starts_with(&self.dirs.inputs) {
                files::move_into(path, &Self::held(&self.side, &self.fuzzer.target.name))?;
            }
            files::remove(path)?;
            let in_time = Instant::now() < deadline;
            Ok(if in_time { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        };
        let options = RunOptions { known: &known, ..RunOptions::default() };
        self.fuzzer.replay_all(&paths, options, set_aside)?;
        Ok(any)
    }

    /// Keeps the inputs that add coverage to the seeds', within the budget.
    pub(super) fn prune(&self, campaign: &Campaign) -> Result<CorpusSize> {
        let _span = tracing::debug_span!("prune", fuzzer = self.name).entered();
        // A private instance's seeds are a sample that differs each night, so they are no given.
        let given =
            if self.lists.is_some() { &[][..] } else { std::slice::from_ref(&self.dirs.seeds) };
        // A panic that is passed over cuts an input's coverage short, and would make it look idle.
        let mut known = campaign.known();
        known.retain(|cause| !cause.starts_with("total/"));
        let (into, known) = (&self.dirs.inputs, &known);
        self.fuzzer.prune(&Pruning { into, offered: &[], given, budget: WORKING_BUDGET, known })
    }
}
