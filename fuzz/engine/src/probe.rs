//! From a failing input to a small one that fails alike.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};

use crate::{Cost, Example, Failure, Form, Mode, Subject};

/// Waiting out a hang uses this many runs of the budget.
const COST_OF_A_HANG: usize = 20;
const MOST_REMEMBERED_BYTES: usize = 4 << 20;
/// A bug that comes every other time gets through so many runs in a row once in 64 times.
const REPEATS: usize = 6;

/// What shrinking one input may spend.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Runs of the subject. One that hangs counts as twenty.
    pub runs: usize,
    /// No run starts after this long, except to confirm the result.
    pub time: Duration,
}

impl Budget {
    /// A budget that the clock has no part in, so that the result is the same on any machine.
    pub const fn runs(runs: usize) -> Self {
        Self { runs, time: Duration::MAX }
    }
}

/// What small inputs gave. Shrinking ends at the same few again and again.
#[derive(Default)]
pub(crate) struct Remembered {
    failures: HashMap<(String, Form, Vec<u8>), Vec<Failure>>,
    bytes: usize,
}

/// One failure while it is shrunk. A [`Shrinker`](crate::Shrinker) puts candidates to it.
pub struct Probe<'a> {
    subject: &'a mut dyn Subject,
    remembered: &'a mut Remembered,
    shrunk: Shrunk,
    budget: Budget,
    started: Instant,
    error: Option<Error>,
}

/// What shrinking has come to.
pub(crate) struct Shrunk {
    /// The original, and then ever simpler inputs.
    steps: Vec<Example>,
    /// The place in `steps` of one that is saved beside the last.
    kept: Option<usize>,
    /// False if the time was up first, so that what the input has is not yet what the bug needs.
    pub(crate) is_finished: bool,
}

impl<'a> Probe<'a> {
    pub(crate) fn shrink(
        subject: &'a mut dyn Subject,
        remembered: &'a mut Remembered,
        example: Example,
        budget: Budget,
    ) -> Result<Shrunk> {
        let shrunk = Shrunk { steps: vec![example], kept: None, is_finished: true };
        let (shrinker, started) = (subject.shrinker(), Instant::now());
        let mut probe = Probe { subject, remembered, shrunk, budget, started, error: None };
        shrinker(&mut probe);
        probe.error.map_or(Ok(probe.shrunk), Err)
    }

    /// The simplest input so far.
    pub fn smallest(&self) -> &Example {
        self.shrunk.steps.last().expect("the original is there")
    }

    /// Whether no further candidate will be run.
    pub fn is_over(&mut self) -> bool {
        self.shrunk.is_finished &= self.started.elapsed() < self.budget.time;
        !self.shrunk.is_finished || self.budget.runs == 0 || self.error.is_some()
    }

    /// Takes the candidate if it has the same symptom at the same place.
    pub fn attempt(&mut self, candidate: &[u8]) -> bool {
        let mut failures = self.peek(candidate).into_iter();
        let alike = failures.find(|failure| failure.is_like(&self.smallest().failure));
        alike.map(|failure| self.take(candidate, failure)).is_some()
    }

    /// How a candidate fails. Once the probe is over, none does.
    pub fn peek(&mut self, candidate: &[u8]) -> Vec<Failure> {
        if self.is_over() {
            return Vec::new();
        }
        let Example { input, failure } = self.smallest();
        let mode = if failure.cost == Cost::Deadline { Mode::ShrinkHang } else { Mode::Shrink };
        let input = input.with(candidate);
        let key = (input.target.clone(), input.form, candidate.to_vec());
        if let Some(failures) = self.remembered.failures.get(&key) {
            return failures.clone();
        }
        let outcome = self.subject.run(&input, mode).map_err(|error| self.error = Some(error));
        let Ok(failures) = outcome.map(|outcome| outcome.failures) else { return Vec::new() };
        let hangs = failures.iter().any(|failure| failure.cost == Cost::Deadline);
        self.budget.runs = self.budget.runs.saturating_sub(if hangs { COST_OF_A_HANG } else { 1 });
        if self.remembered.bytes > MOST_REMEMBERED_BYTES {
            *self.remembered = Remembered::default();
        }
        if !hangs {
            self.remembered.bytes += candidate.len();
            self.remembered.failures.insert(key, failures.clone());
        }
        failures
    }

    /// Takes a candidate whose `failure` the shrinker knows for the same bug, though it is not alike.
    pub fn take(&mut self, candidate: &[u8], failure: Failure) {
        self.shrunk.steps.push(Example { input: self.smallest().input.with(candidate), failure });
    }

    /// Has the smallest input so far saved too, so that its like is known for this bug at once.
    pub fn keep(&mut self) {
        self.shrunk.kept = Some(self.shrunk.steps.len() - 1);
    }
}

impl Shrunk {
    pub(crate) fn original(&self) -> &Example {
        &self.steps[0]
    }

    /// The smallest input, and then one that was kept on the way.
    pub(crate) fn cases(&self) -> Vec<Example> {
        let last = self.steps.len() - 1;
        let kept = self.kept.filter(|&step| step < last && self.is_finished);
        [last].into_iter().chain(kept).map(|step| self.steps[step].clone()).collect()
    }

    /// Backs up to the last step that fails by itself, and says whether there is one. It must fail
    /// every time, or just the first time if it `is_cached`. That is nearly always the last of all, so bisection starts there.
    pub(crate) fn confirm(&mut self, subject: &mut dyn Subject, is_cached: bool) -> Result<bool> {
        let (mut confirmed, mut next, all) = (0, self.steps.len(), self.steps.len());
        let original = self.steps[0].clone();
        while confirmed < self.steps.len() {
            let Example { input, failure } = &self.steps[next - 1];
            let repeats = if failure.cost == Cost::Run { REPEATS } else { 1 };
            subject.restart();
            let mut again = Vec::new();
            for _ in 0..repeats {
                let failures = subject.run(input, Mode::Alone)?.failures;
                again.extend(failures.into_iter().find(|it| it.is_like(failure)));
                if again.is_empty() {
                    break;
                }
            }
            match again.len() {
                0 => self.steps.truncate(next - 1),
                times if times < repeats && !(is_cached && times == 1) => {
                    (self.steps, confirmed) = (Vec::new(), 0)
                }
                _ => (self.steps[next - 1].failure, confirmed) = (again.swap_remove(0), next),
            }
            next = (confirmed + self.steps.len()).div_ceil(2);
        }
        self.kept.take_if(|_| confirmed < all);
        self.steps.extend((confirmed == 0).then_some(original));
        Ok(confirmed > 0)
    }
}
