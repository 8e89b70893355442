//! From a failing input to a small one that fails alike.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::{Example, Failure, Interrupted, Subject};

/// Waiting out a hang uses this many runs of the budget.
const COST_OF_A_HANG: usize = 20;
/// For each run in the budget, this many candidates may be put to [`Subject::admits`].
const CANDIDATES_PER_RUN: usize = 20;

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

/// The smallest input that the budget reaches, which has the same symptom after a restart.
///
/// An interrupt ends the search, and gives the smallest input so far.
pub fn shrink(subject: &mut impl Subject, example: Example, budget: Budget) -> Result<Example> {
    let mut shrinker = Shrinker::new(subject, example, budget);
    match shrinker.search().and_then(|()| shrinker.confirm()) {
        Err(error) if !error.is::<Interrupted>() => Err(error),
        _ => Ok(shrinker.smallest().clone()),
    }
}

pub(crate) struct Shrinker<'a, S> {
    subject: &'a mut S,
    original: Example,
    /// Ever simpler inputs with the symptom of the original.
    steps: Vec<Example>,
    budget: Budget,
    started: Instant,
}

impl<'a, S: Subject> Shrinker<'a, S> {
    pub(crate) fn new(subject: &'a mut S, original: Example, budget: Budget) -> Self {
        Self { subject, original, steps: Vec::new(), budget, started: Instant::now() }
    }

    pub(crate) fn smallest(&self) -> &Example {
        self.steps.last().unwrap_or(&self.original)
    }

    /// Takes the subject's simpler inputs and cuts the JSON, in turns, until neither helps.
    pub(crate) fn search(&mut self) -> Result<()> {
        self.simplify()?;
        loop {
            self.cut()?;
            if !self.simplify()? {
                return Ok(());
            }
        }
    }

    /// Says whether it got anywhere.
    fn simplify(&mut self) -> Result<bool> {
        let before = self.steps.len();
        'further: while !self.is_spent() {
            let from = self.smallest().input.clone();
            for candidate in self.subject.simpler(&from) {
                if candidate != from && !self.is_spent() && self.step(&candidate)? {
                    continue 'further;
                }
            }
            break;
        }
        Ok(self.steps.len() > before)
    }

    fn cut(&mut self) -> Result<()> {
        let (from, mut outcome) = (self.smallest().input.clone(), Ok(()));
        if self.subject.shrinks_as_json(&from) {
            let candidates = self.budget.runs.saturating_mul(CANDIDATES_PER_RUN);
            toolsieve_generators::shrink(&from, candidates, |candidate| {
                (outcome.is_ok() && !self.is_spent())
                    && self.subject.admits(&self.original, candidate)
                    && self.step(candidate).map_err(|error| outcome = Err(error)) == Ok(true)
            });
        }
        outcome
    }

    fn is_spent(&self) -> bool {
        self.budget.runs == 0 || self.started.elapsed() > self.budget.time
    }

    /// Takes the candidate if it fails alike.
    fn step(&mut self, candidate: &[u8]) -> Result<bool> {
        let failures = match self.original.failure.is_hang {
            true => self.subject.run_briefly(candidate)?,
            false => self.subject.run(candidate)?,
        };
        let cost = if failures.iter().any(|it| it.is_hang) { COST_OF_A_HANG } else { 1 };
        self.budget.runs = self.budget.runs.saturating_sub(cost);
        let Some(failure) = self.alike(failures) else { return Ok(false) };
        self.steps.push(Example { input: candidate.to_vec(), failure });
        Ok(true)
    }

    fn alike(&self, failures: Vec<Failure>) -> Option<Failure> {
        failures.into_iter().find(|failure| failure.symptom == self.original.failure.symptom)
    }

    /// Backs up to the last step that fails by itself and with the full deadline. That is nearly
    /// always the last of all, so bisection starts there.
    pub(crate) fn confirm(&mut self) -> Result<()> {
        let mut confirmed = 0;
        let mut next = self.steps.len();
        while confirmed < self.steps.len() {
            self.subject.restart();
            let failures = self.subject.run(&self.steps[next - 1].input)?;
            match self.alike(failures) {
                Some(failure) => (self.steps[next - 1].failure, confirmed) = (failure, next),
                None => self.steps.truncate(next - 1),
            }
            next = (confirmed + self.steps.len()).div_ceil(2);
        }
        Ok(())
    }
}
