//! How much a family may rise, learned from how much it moved with earlier commits.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use toolsieve_benches::run::{FORMAT, commit};

use super::difference::Difference;
use crate::bench::history;
use crate::bench::threshold::Threshold;

/// Older files also have lines in other units.
const UNIT: &str = "instructions";

/// One line of the history of comparisons. It holds changes and not counts, so a new compiler or
/// a new input leaves no mark in it.
#[derive(Deserialize, Serialize)]
pub(super) struct Comparison {
    format: u64,
    commit: String,
    unit: String,
    /// For each family, the share by which its cost rose or fell.
    changes: BTreeMap<String, f64>,
}

pub(super) fn learn(past: &[Comparison], family: &str) -> f64 {
    let counted = past.iter().filter(|comparison| comparison.unit == UNIT);
    Threshold::COUNTED.learn(counted.filter_map(|it| it.changes.get(family).copied()))
}

pub(super) fn record(path: &Path, differences: &[Difference]) -> Result<()> {
    let change = |it: &Difference| (it.family.clone(), (it.cost().share() * 1e6).round() / 1e6);
    let (unit, changes) = (UNIT.to_owned(), differences.iter().map(change).collect());
    history::append(path, &Comparison { format: FORMAT, commit: commit(), unit, changes })
}

#[test]
fn each_family_learns_from_its_own_comparisons() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("comparisons.jsonl");
    std::fs::write(&path, include_str!("../../../tests/formats/comparisons-1.jsonl")).unwrap();
    let moved = |name, cost| super::difference::tests::difference(name, &[[(1_000, 0), (cost, 0)]]);
    for cost in [992, 1_008].repeat(5) {
        record(&path, &[moved("calm", 1_000), moved("jumpy", cost)]).unwrap();
    }
    let past = history::read(&path).unwrap();
    assert_eq!(["calm", "jumpy", "new"].map(|family| learn(&past, family)), [0.002, 0.008, 0.005]);
}
