//! What the oracles in a fuzzer have checked and skipped, as the harness writes it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use toolsieve_engine::versioned;

const FORMAT: u64 = 1;

/// Each oracle's tally, by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Counts {
    format: u64,
    pub(crate) oracles: BTreeMap<String, Tally>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub(crate) checked: u64,
    /// How often each reason applied.
    pub(crate) skipped: BTreeMap<String, u64>,
}

/// The reasons to skip that leave nothing in doubt.
const HARMLESS: [&str; 2] = ["nothing to judge", "passed before"];

impl Tally {
    /// Whether the oracle has checked nothing, though there was something to check.
    pub(crate) fn is_undecided(&self) -> bool {
        self.checked == 0 && self.skipped.keys().any(|reason| !HARMLESS.contains(&reason.as_str()))
    }
}

impl Default for Counts {
    fn default() -> Self {
        Self { format: FORMAT, oracles: BTreeMap::new() }
    }
}

impl Counts {
    /// A fuzzer that has judged nothing has written no file.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        if path.exists() { versioned::read(path, FORMAT) } else { Ok(Self::default()) }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (name, theirs) in &other.oracles {
            let ours = self.oracles.entry(name.clone()).or_default();
            ours.checked += theirs.checked;
            for (reason, count) in &theirs.skipped {
                *ours.skipped.entry(reason.clone()).or_default() += count;
            }
        }
    }
}

#[test]
fn the_frozen_sample_opens_and_merges() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/counts-1.json");
    let mut counts = Counts::read(&sample).unwrap();
    counts.merge(&counts.clone());
    let skipped = [("marked repair".to_owned(), 6)].into();
    assert_eq!(counts.oracles["faithful"], Tally { checked: 24, skipped });
}
