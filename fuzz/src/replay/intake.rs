use toolsieve_generators::Generator;
use toolsieve_oracles::{Counts, Oracle};

use super::{SMALL_BYTES, assert_checked, replay, seeded};
use crate::{drawn, lists};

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
    let counts = seeded(40, 400, drawn::generated);
    assert_checked(&counts, "planted", 40);
    assert_checked(&counts, "isolated", 100);
}

#[test]
fn generated_patterns_are_judged_as_real_engines_would() {
    let counts = seeded(300, 600, drawn::patterns);
    for (oracle, least) in [
        ("backtracking", 225),
        ("syntax", 900),
        ("steps", 30),
        ("everyday", 120),
        ("matching", 2_000),
    ] {
        assert_checked(&counts, oracle, least);
    }
}

#[test]
fn generated_schemas_accept_the_same_values_once_cleaned_and_exported() {
    let counts = seeded(60, 400, drawn::faithful);
    assert_checked(&counts, "faithful", 20);
    assert_checked(&counts, "round-trip", 80);
}

#[test]
fn inputs_that_are_committed_pass_their_targets() {
    assert_checked(&replay("json", lists::raw), "clean", 10);
    assert_checked(&replay("bytes", lists::raw), "scanning", 10);
    assert_checked(&replay("faithful", drawn::faithful), "clean", 10);
    assert_checked(&replay("generated", drawn::generated), "accounted", 10);
    assert_checked(&replay("patterns", drawn::patterns), "backtracking", 10);
}
