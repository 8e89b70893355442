//! One family on two revisions, judged.

use toolsieve_benches::verdict::{Verdict, best_and_noise, margin};

use super::callgrind::{Functions, Sample};

/// The peak of the heap may rise by this share, and by so many bytes however small it is.
const PEAK_THRESHOLD: f64 = 0.01;
const PEAK_ALLOWANCE: f64 = 1024.0;

pub(super) struct Difference {
    pub(super) family: String,
    /// The rise in cost that counts as a regression, as a share.
    pub(super) threshold: f64,
    /// The samples before and after, of which each side has at least one.
    pub(super) sides: [Vec<Sample>; 2],
}

/// The best figure of each side, and their noise together.
pub(super) struct Change {
    pub(super) before: f64,
    pub(super) after: f64,
    noise: f64,
}

impl Change {
    pub(super) fn share(&self) -> f64 {
        self.after / self.before - 1.0
    }

    fn verdict(&self, limit: f64) -> Verdict {
        Verdict::of(self.after, limit, margin(self.noise, 0.0))
    }
}

impl Difference {
    pub(super) fn bytes(&self) -> f64 {
        self.sides[0][0].heap.bytes as f64
    }

    pub(super) fn cost(&self) -> Change {
        self.change(Sample::instructions)
    }

    pub(super) fn peak(&self) -> Change {
        self.change(|sample| sample.heap.peak_bytes as f64)
    }

    pub(super) fn cost_verdict(&self) -> Verdict {
        let cost = self.cost();
        cost.verdict(cost.before * (1.0 + self.threshold))
    }

    pub(super) fn peak_verdict(&self) -> Verdict {
        let peak = self.peak();
        peak.verdict(peak.before * (1.0 + PEAK_THRESHOLD) + PEAK_ALLOWANCE)
    }

    pub(super) fn verdict(&self) -> Verdict {
        self.cost_verdict().max(self.peak_verdict())
    }

    /// Adds to `gains` the instructions that each function gained between the best samples.
    pub(super) fn add_gains(&self, gains: &mut Functions) {
        for (side, sign) in self.sides.iter().zip([-1, 1]) {
            let best = side.iter().min_by_key(|sample| sample.instructions() as u64);
            for (name, count) in best.into_iter().flat_map(|best| &best.functions) {
                *gains.entry(name.clone()).or_default() += sign * count;
            }
        }
    }

    fn change(&self, figure: fn(&Sample) -> f64) -> Change {
        let side = |side: &Vec<Sample>| best_and_noise(side.iter().map(|it| figure(it).max(1.0)));
        let [(before, one), (after, other)] = self.sides.each_ref().map(side);
        Change { before, after, noise: one + other }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use toolsieve_benches::figures::Peak;

    use super::*;

    /// A family with these instructions and peaks, before and after.
    pub(in super::super) fn difference(family: &str, turns: &[[(i64, usize); 2]]) -> Difference {
        let sample = |(cost, peak_bytes)| Sample {
            heap: Peak { family: family.into(), bytes: 100, peak_bytes },
            functions: [(format!("core::<{family}>"), cost)].into(),
        };
        let sides = [0, 1].map(|side| turns.iter().map(|turn| sample(turn[side])).collect());
        Difference { family: family.into(), threshold: 0.005, sides }
    }

    #[test]
    fn a_rise_fails_only_if_it_repeats_and_passes_the_noise() {
        let verdict = |costs: [[i64; 2]; 3]| {
            difference("a", &costs.map(|turn| turn.map(|cost| (cost, 0)))).verdict()
        };
        assert_eq!(verdict([[1_000, 1_010]; 3]), Verdict::Over);
        assert_eq!(verdict([[1_000, 1_010], [1_000, 1_010], [1_000, 1_001]]), Verdict::Within);
        assert_eq!(
            verdict([[1_000, 1_010], [1_008, 1_020], [1_009, 1_030]]),
            Verdict::Inconclusive
        );
    }

    #[test]
    fn a_higher_peak_is_a_regression_unless_it_is_a_few_bytes() {
        let verdict = |before, after| difference("a", &[[(1, before), (1, after)]]).verdict();
        assert_eq!(verdict(1_000_000, 1_020_000), Verdict::Over);
        assert_eq!(verdict(100, 200), Verdict::Within);
    }
}
