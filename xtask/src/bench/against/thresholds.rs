//! How much a family may rise, learned from how much it moved with earlier commits.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::difference::Difference;
use super::method::Method;
use crate::bench::history::{self, FORMAT};
use crate::bench::run::commit;
use crate::bench::threshold::Threshold;

/// One line of the history of comparisons. It holds changes and not counts, so a new compiler or
/// a new input leaves no mark in it.
#[derive(Deserialize, Serialize)]
struct Comparison {
    format: u64,
    commit: String,
    unit: String,
    /// For each family, the share by which its cost rose or fell.
    changes: BTreeMap<String, f64>,
}

pub(super) struct Thresholds {
    bounds: Threshold,
    past: Vec<Comparison>,
}

impl Thresholds {
    pub(super) fn learn(path: Option<&Path>, method: Method) -> Result<Thresholds> {
        let mut past: Vec<Comparison> = path.map(history::read).transpose()?.unwrap_or_default();
        past.retain(|comparison| comparison.unit == method.unit());
        let bounds = if method == Method::WallTime { Threshold::TIMED } else { Threshold::COUNTED };
        Ok(Thresholds { bounds, past })
    }

    pub(super) fn of(&self, family: &str) -> f64 {
        self.bounds.learn(self.past.iter().filter_map(|past| past.changes.get(family).copied()))
    }
}

pub(super) fn record(path: &Path, method: Method, differences: &[Difference]) -> Result<()> {
    let change =
        |it: &Difference| (it.family().to_owned(), (it.cost().share() * 1e6).round() / 1e6);
    let (unit, changes) = (method.unit().to_owned(), differences.iter().map(change).collect());
    history::append(path, &Comparison { format: FORMAT, commit: commit(), unit, changes })
}

#[cfg(test)]
mod tests {
    use super::super::difference::tests::sample;
    use super::*;
    use crate::support::files;

    #[test]
    fn each_family_learns_from_its_own_comparisons_in_the_same_unit() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("comparisons.jsonl");
        files::write(&path, include_str!("../../../tests/formats/comparisons-1.jsonl")).unwrap();
        let moved =
            |family, cost| Difference::new(0.0, sample(family, 1_000, 0), sample(family, cost, 0));
        for cost in [992, 1_008].repeat(5) {
            record(&path, Method::Instructions, &[moved("calm", 1_000), moved("jumpy", cost)])
                .unwrap();
        }
        let of = |method, family| Thresholds::learn(Some(&path), method).unwrap().of(family);
        let learned = ["calm", "jumpy", "new"].map(|family| of(Method::Instructions, family));
        assert_eq!(learned, [0.002, 0.008, 0.005]);
        assert_eq!(of(Method::Blocks, "jumpy"), 0.005);
    }
}
