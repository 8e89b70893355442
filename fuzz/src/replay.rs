//! The oracles without a fuzzer: over the cases, seeded lists and the committed inputs.
//!
//! `cargo xtask mutants` runs these alone, in the order of their names, so the quickest come first.

use std::cell::RefCell;
use std::fs;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};
use toolsieve_generators::Generator;
use toolsieve_oracles::{Counts, Oracle, Violation};

use crate::{Run, intake};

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

fn judge_cases(chosen: fn(&&[u8]) -> bool) -> Counts {
    let mut counts = Counts::default();
    for case in toolsieve_corpus::cases() {
        for page in case.pages().filter(chosen) {
            counts
                .judge(Oracle::ALL, page)
                .unwrap_or_else(|broken| panic!("{}: {broken}", case.name()));
        }
    }
    counts
}

#[test]
fn cases_are_judged_as_recorded() {
    for case in toolsieve_corpus::cases() {
        assert!(case.changes().is_empty(), "{} has changed", case.name());
    }
}

#[test]
fn cases_are_reported_as_recorded() {
    let recorded = include_str!("../../corpus/reports.txt");
    let changes =
        toolsieve_corpus::reports::changes(toolsieve_corpus::cases(), recorded).join("\n");
    assert!(changes.is_empty(), "{changes}\nIf that is right, run `cargo xtask corpus bless`.");
}

#[test]
fn cases_pass_every_oracle() {
    let counts = judge_cases(|page| page.len() <= SMALL_BYTES);
    Oracle::ALL.iter().for_each(|oracle| assert_checked(&counts, oracle.name(), 20));
}

#[test]
fn large_cases_pass_every_oracle() {
    assert_checked(&judge_cases(|page| page.len() > SMALL_BYTES), "clean", 5);
}

#[test]
fn defects_get_their_findings() {
    let mut counts = Counts::default();
    let lists = Generator::new().small();
    for seed in 0..200 {
        counts
            .judge_planted(&lists.generate(seed))
            .unwrap_or_else(|broken| panic!("seed {seed}: {broken}"));
    }
    assert_checked(&counts, "planted", 200);
}

#[test]
fn generated_lists_pass_every_oracle() {
    let counts = for_all(25, Generator::new().small().strategy(), |list, run| {
        run.counts.judge(Oracle::ALL, list.bytes())?;
        run.counts.judge_planted(list)
    });
    assert_checked(&counts, "planted", 40);
}

#[test]
fn generated_patterns_are_refused_if_they_match_in_two_ways() {
    let counts = for_all(2_000, vec(any::<u8>(), 48), |input, run| intake::patterns(input, run));
    assert_checked(&counts, "backtracking", 1_500);
}

#[test]
fn generated_schemas_accept_the_same_values_once_cleaned() {
    let counts = for_all(60, vec(any::<u8>(), 400), |input, run| intake::faithful(input, run));
    assert_checked(&counts, "faithful", 20);
}

#[test]
fn generated_tools_ignore_their_neighbours() {
    let counts = for_all(15, vec(any::<u8>(), 400), |input, run| intake::isolation(input, run));
    assert_checked(&counts, "isolated", 100);
}

#[test]
fn inputs_that_are_committed_pass_their_targets() {
    let targets: [(&str, Target); 5] = [
        ("json", intake::list),
        ("bytes", intake::list),
        ("faithful", intake::faithful),
        ("generated", intake::generated),
        ("isolation", intake::isolation),
    ];
    for (name, target) in targets {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/inputs").join(name);
        let mut paths: Vec<_> =
            fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
        // The names are hashes, so the first ones are a fair sample.
        paths.sort();
        for path in paths.iter().take(INPUTS_REPLAYED) {
            let outcome = target(&fs::read(path).unwrap(), &mut Run::default());
            outcome.unwrap_or_else(|broken| panic!("{}: {broken}", path.display()));
        }
    }
}
