//! One bench family over time: its sudden steps, and its slow creep.

use serde::{Deserialize, Serialize};
use toolsieve_campaign::Chart;

/// A change this large, seen in two runs in a row, is a step.
const STEP: f64 = 0.15;
/// Drifting this far above the baseline is creep.
const CREEP: f64 = 0.10;
/// The level that a step leaves is the median of this many runs.
const LEVEL_RUNS: usize = 5;
/// Creep is judged on the median of this many runs, so that one noisy run shows none.
const CREEP_RUNS: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Sample {
    pub(super) time: u64,
    pub(super) commit: String,
    /// The toolchain and the CPU.
    pub(super) machine: String,
    pub(super) y: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Trend {
    family: String,
    pub(super) samples: Vec<Sample>,
    pub(super) budget: f64,
    pub(super) baseline: Option<f64>,
    pub(super) steps: Vec<Step>,
    /// The latest runs against the baseline: 0.1 is a tenth slower.
    drift: Option<f64>,
    creeps: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Step {
    /// The first sample at the new level.
    pub(super) at: usize,
    change: f64,
    /// Whether the toolchain or the CPU changed at the same time.
    new_machine: bool,
}

impl Trend {
    pub(super) fn new(
        family: &str,
        samples: Vec<Sample>,
        budget: f64,
        baseline: Option<f64>,
    ) -> Self {
        let latest = median(&samples[samples.len().saturating_sub(CREEP_RUNS)..]);
        let drift = baseline.zip(latest).map(|(baseline, latest)| latest / baseline - 1.0);
        let creeps = samples.len() >= CREEP_RUNS && drift.is_some_and(|drift| drift > CREEP);
        let (family, steps) = (family.to_owned(), steps(&samples));
        Self { family, samples, budget, baseline, steps, drift, creeps }
    }

    pub(super) fn chart(&self) -> Chart {
        Chart::with_rules(self.samples.iter().map(|sample| sample.y), self.baseline, self.budget)
    }
}

fn steps(samples: &[Sample]) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for at in 2..samples.len().saturating_sub(1) {
        let since = steps.last().map_or(0, |step| step.at).max(at.saturating_sub(LEVEL_RUNS));
        let Some(level) = median(&samples[since..at]).filter(|_| at - since >= 2) else { continue };
        let [first, second] = [at, at + 1].map(|index| samples[index].y / level - 1.0);
        if first.min(second) > STEP || first.max(second) < -STEP {
            let new_machine = samples[at].machine != samples[at - 1].machine;
            steps.push(Step { at, change: first.midpoint(second), new_machine });
        }
    }
    steps
}

fn median(samples: &[Sample]) -> Option<f64> {
    let mut values: Vec<f64> = samples.iter().map(|sample| sample.y).collect();
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trend(values: &[f64]) -> Trend {
        let sample = |&y| Sample { time: 0, commit: String::new(), machine: String::new(), y };
        Trend::new("typical", values.iter().map(sample).collect(), 8.0, Some(1.0))
    }

    #[test]
    fn a_lasting_jump_is_one_step_either_way() {
        let steps = trend(&[1.0, 1.0, 1.0, 1.5, 1.5, 1.5, 1.5, 0.75, 0.75]).steps;
        let steps: Vec<_> = steps.iter().map(|step| (step.at, step.change)).collect();
        assert_eq!(steps, [(3, 0.5), (7, -0.5)]);
    }

    #[test]
    fn a_noisy_run_is_neither_step_nor_creep() {
        let trend = trend(&[1.0, 1.04, 1.6, 0.97, 1.02, 1.0, 1.7]);
        assert!(trend.steps.is_empty() && !trend.creeps);
    }

    #[test]
    fn a_percent_a_night_is_creep_but_no_step() {
        let values: Vec<f64> = (0..20).map(|night| 1.01_f64.powi(night)).collect();
        let trend = trend(&values);
        assert!(trend.steps.is_empty() && trend.creeps);
    }
}
