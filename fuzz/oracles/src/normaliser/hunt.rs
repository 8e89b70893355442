//! Fuzzing a normaliser in this process, with generated lists.

use std::collections::HashSet;
use std::fmt;

use toolsieve_core::intake;
use toolsieve_engine::{Budget, Example, Failure, Subject, excerpt, shrink};
use toolsieve_generators::Generator;

use super::{Guarantee, Normaliser, as_result, keeps_the_point};
use crate::{Counts, Violation};

const BUDGET: Budget = Budget::runs(20_000);

/// A list on which a normaliser breaks a guarantee. It prints as two lines: what goes wrong, and
/// the list.
#[derive(Clone)]
#[non_exhaustive]
pub struct Find {
    /// The generator's seed for the list before it was shrunk.
    pub seed: u64,
    /// The shrunk list.
    pub list: Vec<u8>,
    /// What goes wrong on the shrunk list.
    pub violation: Violation,
}

impl fmt::Display for Find {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seed {}: {}\n{}", self.seed, self.violation, excerpt(&self.list))
    }
}

/// A failed assertion shows the list as text, not as numbers.
impl fmt::Debug for Find {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Find({self})")
    }
}

impl std::error::Error for Find {}

/// Fuzzes a normaliser with one generated list for each seed, and shrinks the first that breaks it.
///
/// A panic is a find like any other. A stack overflow ends the process, and on Unix the input is
/// printed first.
pub fn hunt(
    normaliser: &impl Normaliser,
    guarantees: &[Guarantee],
    seeds: impl IntoIterator<Item = u64>,
) -> Option<Find> {
    hunt_all(normaliser, guarantees, seeds).next()
}

/// Like [`hunt`], but goes on: it gives one find for each cause, as it comes upon them.
pub fn hunt_all<'a>(
    normaliser: &'a impl Normaliser,
    guarantees: &'a [Guarantee],
    seeds: impl IntoIterator<Item = u64>,
) -> impl Iterator<Item = Find> {
    let subject = Held { normaliser, guarantees };
    let (generator, mut seen) = (Generator::new().small(), HashSet::new());
    let examples = seeds.into_iter().flat_map(move |seed| {
        let list = generator.generate(seed).bytes().to_vec();
        let failures = subject.violations(&list).into_iter().map(|it| failure(&it));
        let news: Vec<_> = failures.filter(|failure| seen.insert(failure.cause.clone())).collect();
        news.into_iter().map(move |failure| (seed, Example { input: list.clone(), failure }))
    });
    examples.filter_map(move |(seed, example)| subject.find(seed, example))
}

/// A normaliser that is held to guarantees.
#[derive(Clone, Copy)]
struct Held<'a> {
    normaliser: &'a dyn Normaliser,
    guarantees: &'a [Guarantee],
}

impl Held<'_> {
    fn violations(&self, list: &[u8]) -> Vec<Violation> {
        Counts::default().violations(self.normaliser, self.guarantees, list)
    }

    fn find(mut self, seed: u64, example: Example) -> Option<Find> {
        let Example { input, failure: found } = shrink(&mut self, example, BUDGET).ok()?;
        // If it can be, the list is shown as the normaliser was given it.
        [as_result(&intake(&input)), input].into_iter().find_map(|list| {
            let mut violations = self.violations(&list).into_iter();
            let violation = violations.find(|violation| failure(violation).cause == found.cause)?;
            Some(Find { seed, list, violation })
        })
    }
}

fn failure(violation: &Violation) -> Failure {
    let keyword = violation.keyword().map(|keyword| format!("/{keyword}"));
    Failure::new(violation.cause() + &keyword.unwrap_or_default(), violation.detail())
}

impl Subject for Held<'_> {
    fn run(&mut self, list: &[u8]) -> anyhow::Result<Vec<Failure>> {
        Ok(self.violations(list).iter().map(failure).collect())
    }

    fn admits(&mut self, original: &Example, candidate: &[u8]) -> bool {
        let is_about_danger =
            original.failure.cause.starts_with(Guarantee::PassesNothingDangerous.name());
        !is_about_danger || keeps_the_point(&original.input, candidate)
    }
}
