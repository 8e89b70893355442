//! When a figure fails a run.

/// Processors do not agree on the ratio of two programs' times. No single run can measure that, so
/// it is allowed for beside the run's own noise.
pub const BETWEEN_PROCESSORS: f64 = 0.25;
/// A small input is read so often that the processor learns its branches, and a large one fits no
/// cache. To the clock both look like growth: linear families have shown up to 18 for 10.
pub const BETWEEN_SIZES: f64 = 1.0;
/// A campaign runs on any machine, beside any other work, and its status must still be believed.
pub const IN_A_CAMPAIGN: f64 = 3.0;
/// The noise is the distance of a usual round from the best one. Some rounds lie further off.
const NOISES: f64 = 2.0;

/// How a figure stands to its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// At the limit or below it.
    Within,
    /// Over the limit, but by no more than the measurement can be wrong.
    Inconclusive,
    /// Over the limit for certain. Only this fails a run.
    Over,
}

impl Verdict {
    /// `margin` is the share of the limit by which the figure may be wrong.
    pub fn of(figure: f64, limit: f64, margin: f64) -> Verdict {
        if figure <= limit {
            Verdict::Within
        } else if figure <= limit * (1.0 + margin) {
            Verdict::Inconclusive
        } else {
            Verdict::Over
        }
    }

    /// How a table marks the figure.
    pub fn mark(self) -> &'static str {
        match self {
            Verdict::Within => "",
            Verdict::Inconclusive => "inconclusive",
            Verdict::Over => "OVER",
        }
    }
}

/// The margin of a figure, from its measured noise and from what no run can measure.
pub fn margin(noise: f64, unmeasured: f64) -> f64 {
    NOISES * noise + unmeasured
}

/// The least of some measurements, and the noise: the share by which their median lies above it.
///
/// # Panics
///
/// If there are none.
pub fn best_and_noise(rounds: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let mut rounds = Vec::from_iter(rounds);
    rounds.sort_by(f64::total_cmp);
    let (best, median) = (rounds[0], rounds[rounds.len() / 2]);
    (best, if best > 0.0 { median / best - 1.0 } else { 0.0 })
}
