//! The one loop: replay, draw, run, judge, shrink, identify, remember.

mod explain;
mod replay;
mod settle;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use self::explain::{Doubt, MOST_LOOKS, Waiting};
use crate::probe::Remembered;
use crate::{Budget, Cost, Example, Failure, Find, Input, Mode, Outcome, Saved, Status, Subject};

/// Failures are gathered for so many runs first, so that small ones are there to start from.
const GATHERING_RUNS: u64 = 64;
/// An unrepeatable find is fixed after so many times the runs that it used to take.
const QUIET_SPELLS: u64 = 10;

/// What a search may spend.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// When it ends. Replaying takes at most half of this.
    pub time: Duration,
    /// How many subjects are at work.
    pub jobs: usize,
    /// The time that each of them may spend on shrinking.
    pub shrinking: Duration,
    /// For shrinking one input.
    pub each: Budget,
}

impl Limits {
    /// Limits that give shrinking a quarter of the time.
    pub fn of(time: Duration, jobs: usize, each: Budget) -> Self {
        Self { time, jobs, shrinking: time / 4, each }
    }

    /// Limits in which the time has no part, but for each input's.
    pub fn untimed(each: Budget) -> Self {
        Self::of(Duration::MAX, 1, each)
    }
}

/// What a search has done.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// The inputs that were drawn and run.
    pub runs: u64,
    /// Those of them that the subject declined.
    pub refused: u64,
    /// How many had each [label](Outcome::labels).
    pub labels: BTreeMap<String, u64>,
    /// The inputs, drawn or saved, that every oracle judged.
    pub tested: u64,
    /// The saved inputs that were judged.
    pub replayed: u64,
    /// How often each cause came once and not again, where that may be the machine's doing.
    pub set_aside: BTreeMap<String, u64>,
    /// The time of all jobs that went into shrinking.
    pub shrinking: Duration,
    /// The time that went into inputs which cost a process or a deadline.
    losses: Duration,
    /// The runs without a known trigger.
    looks: u64,
}

/// Is told of each change to a find, with all finds and that one, if it is worth announcing.
pub(crate) type Store = Box<dyn Fn(&[Find], Option<&Find>) -> Result<()> + Send + Sync>;

/// The finds of one run, and the work that is left. Jobs share it, each with a subject of its own.
pub struct Search {
    limits: Limits,
    started: Instant,
    /// The time, in seconds since 1970, of all that happens in this run.
    now: u64,
    store: Store,
    state: Mutex<State>,
    remembered: Mutex<Vec<Remembered>>,
}

#[derive(Default)]
struct State {
    finds: Vec<Find>,
    /// What the finds that this run has fixed were before, and since when.
    before_fix: BTreeMap<String, (Status, u64)>,
    /// Further inputs for the find with each id, which this run knows but does not save.
    learnt: Vec<(String, Saved)>,
    waiting: Vec<Waiting>,
    /// What jobs are shrinking. Its like waits, since the find may explain it.
    in_hand: Vec<Failure>,
    /// What could not be shrunk in time.
    left_over: Vec<Example>,
    /// The symptoms that have come and not been repeated. Others like them are shrunk last.
    fickle: BTreeSet<String>,
    /// How often a small input has been taken for a known bug with each symptom.
    explained: BTreeMap<String, u64>,
    tally: Tally,
}

impl Search {
    /// A search that starts with no finds, and saves none.
    pub fn new(limits: Limits) -> Self {
        Self::resume(Vec::new(), 0, limits, Box::new(|_, _| Ok(())))
    }

    pub(crate) fn resume(finds: Vec<Find>, now: u64, limits: Limits, store: Store) -> Self {
        let state = Mutex::new(State { finds, ..State::default() });
        Self { limits, started: Instant::now(), now, store, state, remembered: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The finds to report, news first: those that are open, and those fixed in this run.
    pub fn finds(&self) -> Vec<Find> {
        let state = self.state();
        let told = state.finds.iter().filter(|find| find.is_open() || find.changed >= self.now);
        let mut finds: Vec<Find> = told.cloned().collect();
        finds.sort_by_key(|find| find.status);
        finds
    }

    /// How many finds are not fixed.
    pub fn open_finds(&self) -> usize {
        self.state().finds.iter().filter(|find| find.is_open()).count()
    }

    /// Its figures so far.
    pub fn tally(&self) -> Tally {
        self.state().tally.clone()
    }

    /// The time since it began.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Whether its time is used up.
    pub fn is_over(&self) -> bool {
        self.elapsed() >= self.limits.time
    }

    /// One job's loop, until the time is up or `draw` has no more.
    pub fn run(
        &self,
        subject: &mut dyn Subject,
        mut draw: impl FnMut() -> Option<Input>,
    ) -> Result<()> {
        let Limits { time, shrinking, .. } = self.limits;
        while !self.is_over() {
            // Shrinking is spread over the run, so that a late find is shrunk too.
            let is_due = self.state().tally.runs >= GATHERING_RUNS || self.elapsed() > time / 20;
            if is_due && self.settle_next(subject, shrinking / 5 + self.elapsed() / 5)? {
                continue;
            }
            let Some(input) = draw() else { break };
            self.try_input(subject, input)?;
        }
        self.catch_up(subject)?;
        self.record_the_rest(subject)
    }

    /// Runs and counts one input, and takes up its failures.
    fn try_input(&self, subject: &mut dyn Subject, input: Input) -> Result<()> {
        // Known crashes and hangs must not use up the run.
        let is_losing = self.state().tally.losses > self.elapsed() * self.jobs() / 5;
        let input = if is_losing { self.spare(subject, input) } else { input };
        let started = Instant::now();
        let outcome = subject.run(&input, Mode::Search)?;
        self.count(&outcome);
        if outcome.failures.iter().any(|failure| failure.cost != Cost::Run) {
            self.state().tally.losses += started.elapsed();
        }
        // Where nearly every input meets a known bug, most runs must still go to new ones.
        let Tally { runs, looks, .. } = self.state().tally;
        let most = if looks > GATHERING_RUNS + runs / 2 { 0 } else { MOST_LOOKS };
        self.look_behind(subject, input, outcome.failures, most)
    }

    /// Counts a run that the front has made itself.
    pub fn count(&self, outcome: &Outcome) {
        let tally = &mut self.state().tally;
        tally.runs += 1;
        tally.refused += u64::from(outcome.refused);
        tally.tested += u64::from(outcome.is_a_test());
        for label in BTreeSet::from_iter(&outcome.labels) {
            *tally.labels.entry(label.clone()).or_default() += 1;
        }
    }

    /// Shrinks and identifies the failures that wait, for as long as shrinking has time left.
    pub fn catch_up(&self, subject: &mut dyn Subject) -> Result<()> {
        while self.settle_next(subject, Duration::MAX)? {}
        Ok(())
    }

    /// Settles the most doubtful failure, unless each job has spent its `allowance`.
    fn settle_next(&self, subject: &mut dyn Subject, allowance: Duration) -> Result<bool> {
        let Limits { time, shrinking, .. } = self.limits;
        let (spent, started) = (self.state().tally.shrinking / self.jobs(), Instant::now());
        // One slow shrink must leave time for the others.
        let time = time
            .saturating_sub(self.elapsed())
            .min(shrinking.saturating_sub(spent))
            .min(shrinking / 2);
        let next = (spent < allowance && !time.is_zero()).then(|| self.next_waiting(subject));
        let Some((waiting, is_explained)) = next.flatten() else { return Ok(false) };
        if is_explained {
            let Example { input, failure } = waiting.example;
            return self.meet(subject, input, vec![failure]).map(|()| true);
        }
        let settled = self.settle_waiting(subject, waiting, time);
        self.state().tally.shrinking += started.elapsed();
        settled.map(|_| true)
    }

    /// With no time left to shrink, a failure that is like no find still makes one.
    pub fn record_the_rest(&self, subject: &mut dyn Subject) -> Result<()> {
        let mut kinds = BTreeSet::new();
        while let Some(waiting) = self.take_unheard_of(&mut kinds) {
            self.settle_waiting(subject, waiting, Duration::ZERO)?;
        }
        Ok(())
    }

    /// The failures that no find is known to explain, and that there was no time for.
    pub fn unexplained(&self) -> Vec<Example> {
        let state = self.state();
        let doubtful = state.waiting.iter().filter(|it| state.doubt(it) >= Doubt::Untriggered);
        let waiting = doubtful.filter(|it| it.find.is_none()).map(|it| &it.example);
        waiting.chain(&state.left_over).cloned().collect()
    }

    /// Ends a run in which each target got through so many inputs. Only those of its own target
    /// can fix an unrepeatable find.
    pub fn conclude(&self, runs_of: impl Fn(&str) -> u64) -> Result<()> {
        let mut state = self.state();
        for find in state.finds.iter_mut().filter(|find| find.is_open()) {
            let runs = runs_of(&find.lead().example.input.target);
            let Some(left) = &mut find.unrepeatable else { continue };
            *left = match find.met {
                0 if !find.is_sought => continue,
                0 => left.saturating_sub(runs),
                times => QUIET_SPELLS * runs.div_ceil(times).max(1),
            };
            if *left == 0 {
                (find.status, find.changed) = (Status::Fixed, self.now);
            }
        }
        (self.store)(&state.finds, None)
    }

    /// Hands the finds as they are now to whatever keeps them.
    #[cfg(feature = "runner")]
    pub(crate) fn save(&self) -> Result<()> {
        (self.store)(&self.state().finds, None)
    }

    fn jobs(&self) -> u32 {
        u32::try_from(self.limits.jobs).unwrap_or(u32::MAX).max(1)
    }
}
