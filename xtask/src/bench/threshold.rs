//! The smallest change that means something, learned from a history of changes.
//!
//! Most commits do nothing to a family, yet move its figure a little. A change is significant when
//! it is a far outlier among those: three interquartile ranges above the third quartile.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toolsieve_benches::run::{FORMAT, commit};

/// Older files also have comparisons in other units.
const UNIT: &str = "instructions";
/// With fewer changes than this, nothing is learned.
const FEWEST: usize = 10;
/// Older changes than these are forgotten.
const LATEST: usize = 100;

/// Bounds on a threshold, as shares of the figure.
#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    least: f64,
    without_history: f64,
    /// A spell of real changes must not teach the gate to let everything pass.
    most: f64,
}

impl Threshold {
    /// Instructions or steps.
    pub(crate) const COUNTED: Self = Self { least: 0.002, without_history: 0.005, most: 0.02 };
    /// Times from different nights, and perhaps different machines.
    pub(crate) const NIGHTLY: Self = Self { least: 0.05, without_history: 0.15, most: 0.5 };

    /// `changes` are shares, oldest first.
    pub(crate) fn learn(self, changes: impl DoubleEndedIterator<Item = f64>) -> f64 {
        let mut sizes: Vec<_> = changes.rev().take(LATEST).map(f64::abs).collect();
        if sizes.len() < FEWEST {
            return self.without_history;
        }
        sizes.sort_by(f64::total_cmp);
        let [first, third] = [1, 3].map(|quartile| sizes[sizes.len() * quartile / 4]);
        (third + 3.0 * (third - first)).clamp(self.least, self.most)
    }
}

/// One line of the gate's history. It holds changes and not counts, so a new compiler or a new
/// input leaves no mark in it.
#[derive(Deserialize, Serialize)]
pub(super) struct Comparison {
    format: u64,
    commit: String,
    unit: String,
    /// For each family, the share by which its cost rose or fell.
    changes: BTreeMap<String, f64>,
}

impl Comparison {
    pub(super) fn new<'a>(changes: impl IntoIterator<Item = (&'a str, f64)>) -> Comparison {
        let rounded = |(family, share): (&str, f64)| (family.into(), (share * 1e6).round() / 1e6);
        let changes = changes.into_iter().map(rounded).collect();
        Comparison { format: FORMAT, commit: commit(), unit: UNIT.into(), changes }
    }

    /// How much `family` may rise.
    pub(super) fn threshold(past: &[Comparison], family: &str) -> f64 {
        let counted = past.iter().filter(|comparison| comparison.unit == UNIT);
        Threshold::COUNTED.learn(counted.filter_map(|it| it.changes.get(family).copied()))
    }
}

#[test]
fn each_family_learns_from_its_own_comparisons() {
    let saved = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/comparisons-1.jsonl");
    let mut past = super::history::read(saved.as_ref()).unwrap();
    let moved = |share| Comparison::new([("calm", 0.0), ("jumpy", share)]);
    past.extend([-0.008, 0.008].repeat(5).into_iter().map(moved));
    let learned = ["calm", "jumpy", "new"].map(|family| Comparison::threshold(&past, family));
    assert_eq!(learned, [0.002, 0.008, 0.005]);
}

#[test]
fn a_threshold_follows_the_usual_change_and_not_the_rare_one() {
    let learn = |changes: &[f64]| Threshold::COUNTED.learn(changes.iter().copied());
    let usual = [0.001, -0.002].repeat(10);
    assert!((learn(&usual) - 0.005).abs() < 1e-9);
    assert_eq!(learn(&[&usual[..], &[0.3, -0.4]].concat()), learn(&usual));
    assert_eq!(learn(&[0.1; 20]), 0.02);
    assert_eq!(learn(&[&[0.1; 200][..], &[0.0; 100]].concat()), 0.002);
}
