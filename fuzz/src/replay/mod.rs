//! The oracles without a fuzzer: over the cases, seeded inputs and the committed inputs.
//!
//! `cargo xtask mutants` runs the module of the part of core that it has changed. It runs the
//! tests in the order of their names, so the quickest come first.

mod calls;
mod export;
mod intake;
mod outside;
mod records;
mod registry;
mod wire;

use std::cell::RefCell;
use std::fs;
use std::path::Path;

use proptest::prelude::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};
use toolsieve_corpus::Case;
use toolsieve_oracles::{Counts, Violation};

use crate::Run;

type Target = fn(&[u8], &mut Run) -> Result<(), Violation>;

/// Inputs replayed for each target. A debug build needs minutes for all; a campaign replays all.
const INPUTS_REPLAYED: usize = 50;

const SMALL_BYTES: usize = 2_000;

/// Checks a property on seeded values, and returns what the oracles counted.
#[track_caller]
fn for_all<T: std::fmt::Debug>(
    cases: u32,
    values: impl Strategy<Value = T>,
    property: impl Fn(&T, &mut Run) -> Result<(), Violation>,
) -> Counts {
    let rng_seed = RngSeed::Fixed(1);
    let config = Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let run = RefCell::new(Run::default());
    let outcome = TestRunner::new(config).run(&values, |value| {
        property(&value, &mut run.borrow_mut())
            .map_err(|broken| TestCaseError::fail(broken.to_string()))
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    run.into_inner().counts
}

/// An oracle that skips nearly everything is not testing.
#[track_caller]
fn assert_checked(counts: &Counts, oracle: &str, at_least: u64) {
    let enough = counts.iter().any(|(name, tally)| name == oracle && tally.checked() >= at_least);
    assert!(enough, "{oracle} made fewer than {at_least} checks:\n{counts}");
}

/// Puts a target's committed inputs through it.
fn replay(name: &str, target: Target) -> Counts {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/inputs").join(name);
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    // The names are hashes, so the first ones are a fair sample.
    paths.sort();
    let mut run = Run::default();
    for path in paths.iter().take(INPUTS_REPLAYED) {
        let outcome = target(&fs::read(path).unwrap(), &mut run);
        outcome.unwrap_or_else(|broken| panic!("{}: {broken}", path.display()));
    }
    run.counts
}

/// The cases of these groups.
fn cases(groups: &[&str]) -> Vec<Case> {
    let is_chosen =
        |case: &&Case| case.name().split_once('/').is_some_and(|(it, _)| groups.contains(&it));
    toolsieve_corpus::cases().iter().filter(is_chosen).cloned().collect()
}

/// Puts the small ones of these cases through a target whose input is a list.
fn replay_cases(cases: &[Case], target: Target) -> Counts {
    let mut run = Run::default();
    for case in cases {
        for page in case.pages().filter(|page| page.len() <= SMALL_BYTES) {
            target(page, &mut run).unwrap_or_else(|broken| panic!("{}: {broken}", case.name()));
        }
    }
    run.counts
}
