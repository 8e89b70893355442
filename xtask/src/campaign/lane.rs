//! One target with one working corpus.
//!
//! With `--lists`, a target that reads lists gets a second, private lane. Only that lane sees
//! the lists, so nothing in the first one derives from them.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::HumanCount;

use super::finds::{self, Sighting};
use super::ledger::Ledger;
use super::lists::Lists;
use super::report::Progress;
use crate::fuzz::{Folder, Fuzzer, Ground, Input, Judging, Log, Pruning, Stock, seeds};
use crate::support::{duration, files};

/// The bytes on disk that one lane's working corpus is pruned to.
const WORKING_BUDGET: u64 = 16 << 20;

pub(super) struct Lane<'a> {
    pub(super) name: String,
    /// Its fraction of this machine's time.
    pub(super) share: f64,
    pub(super) fuzzer: &'a Fuzzer,
    lists: Option<&'a Lists>,
    side: Folder,
    ground: Ground,
}

impl<'a> Lane<'a> {
    pub(super) fn new(
        folder: &Folder,
        fuzzer: &'a Fuzzer,
        lists: Option<&'a Lists>,
        share: f64,
    ) -> Self {
        let target = &fuzzer.target.name;
        let name = if lists.is_some() { format!("{target}+lists") } else { target.clone() };
        let side = folder.side(lists.is_some());
        let seeds = folder.scratch().join("seeds").join(&name);
        let ground = Ground { inputs: side.inputs(target), seeds, inbox: side.inbox(target) };
        Self { name, share, fuzzer, lists, side, ground }
    }

    /// Lays out the seeds, and gives the inputs that failed last time another chance.
    pub(super) fn prepare(&self, seeded: bool) -> Result<()> {
        let target = &self.fuzzer.target;
        for path in files::list(&self.side.held(&target.name))? {
            files::move_into(&path, &self.ground.inputs)?;
        }
        match self.lists {
            Some(lists) => lists.stage_seeds(target, &self.ground.seeds),
            None if seeded => seeds::stage(target, &self.ground.seeds),
            None => Ok(()),
        }
    }

    /// Its working corpus, if those inputs are lists that may be committed.
    pub(super) fn public_lists(&self) -> Option<&Path> {
        let is_fit = self.lists.is_none() && self.fuzzer.target.input == Input::List;
        is_fit.then_some(&self.ground.inputs)
    }

    /// Its row of the report, before any work.
    pub(super) fn progress(&self) -> Result<Progress> {
        let stock = Stock::of(&self.ground.inputs)?;
        Ok(Progress::new(&self.name, &self.fuzzer.target.about, stock))
    }

    /// Fuzzes until the time is up or an input fails, and says whether another turn makes sense.
    pub(super) fn take_turn(&self, ledger: &Ledger, time: Duration) -> Result<bool> {
        let (started, known) = (Instant::now(), ledger.known());
        let (mut seen, mut runs) = (started, 0);
        let watch = |log: &Log| {
            let spent = std::mem::replace(&mut seen, Instant::now()).elapsed();
            let ran = log.runs.saturating_sub(std::mem::replace(&mut runs, log.runs));
            ledger.books().report.target(&self.name).advance(spent, ran, log);
        };
        let (log, counts) = self.fuzzer.fuzz(&self.ground, &known, time, watch)?;
        ledger.books().report.oracles.merge(&counts);

        let (Some(failure), Some(path)) = (log.failure, log.artifact) else {
            let (time, runs) = (duration::show(started.elapsed()), HumanCount(log.runs));
            let (name, edges) = (&self.name, HumanCount(log.edges));
            ledger.say("Fuzzed", format_args!("{name} for {time}: {runs} runs, {edges} edges"));
            return Ok(true);
        };
        let was_known = known.contains(&failure.cause);
        let cause = failure.cause.clone();
        // Another job of this lane may have met the same input, and dealt with it.
        if path.exists() {
            let private = self.lists.is_some();
            finds::record(ledger, Sighting { fuzzer: self.fuzzer, path: &path, failure, private })?;
            files::remove(&path)?;
        }
        if !was_known || log.seed_edges.is_some() || self.set_failing_seeds_aside(ledger, time)? {
            return Ok(true);
        }
        let note = format!("{} cannot run until {cause} is fixed", self.name);
        ledger.books().report.notes.push(note);
        Ok(false)
    }

    /// A seed that ends the process would end every turn before it began. Says if there was one.
    fn set_failing_seeds_aside(&self, ledger: &Ledger, time: Duration) -> Result<bool> {
        let (deadline, known) = (Instant::now() + time, ledger.known());
        let paths = [files::list(&self.ground.inputs)?, files::list(&self.ground.seeds)?].concat();
        let mut any = false;
        let set_aside = |path: &Path, failure| {
            any = true;
            let private = self.lists.is_some();
            finds::record(ledger, Sighting { fuzzer: self.fuzzer, path, failure, private })?;
            if path.starts_with(&self.ground.inputs) {
                files::move_into(path, &self.side.held(&self.fuzzer.target.name))?;
            }
            files::remove(path)?;
            let in_time = Instant::now() < deadline;
            Ok(if in_time { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        };
        self.fuzzer.replay_all(
            &paths,
            Judging { known: &known, ..Judging::default() },
            set_aside,
        )?;
        Ok(any)
    }

    /// Keeps the inputs that add coverage to the seeds', within the budget.
    pub(super) fn prune(&self, ledger: &Ledger) -> Result<Stock> {
        // A private lane's seeds are a sample that differs each night, so they are no given.
        let given =
            if self.lists.is_some() { &[][..] } else { std::slice::from_ref(&self.ground.seeds) };
        // A panic that is passed over cuts an input's coverage short, and would make it look idle.
        let mut known = ledger.known();
        known.retain(|cause| !cause.starts_with("total/"));
        let (into, known) = (&self.ground.inputs, &known);
        self.fuzzer.prune(&Pruning { into, offered: &[], given, budget: WORKING_BUDGET, known })
    }
}
