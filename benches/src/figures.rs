//! What the measuring programs print for `cargo xtask bench`, one JSON line for each family.

use serde::{Deserialize, Serialize};

/// The time of one job.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Timing {
    /// The size of the input.
    pub bytes: usize,
    /// The least time that a run took, per byte.
    pub ns_per_byte: f64,
    /// How far repeats of the measurement lie from that, as a share of it.
    pub noise: f64,
}

/// The times of one family, all taken in turns with the yardstick.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Timings {
    /// The family's name.
    pub family: String,
    /// Y: rmcp's time on a typical list.
    pub yardstick: Timing,
    /// The family at each of its sizes.
    pub sizes: Vec<Timing>,
    /// Other work on the same input, and the peers that can read it.
    pub beside: std::collections::BTreeMap<String, Timing>,
}

/// The most heap that one job held at once.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Peak {
    /// The family's name.
    pub family: String,
    /// The size of the input, which is not part of the peak.
    pub bytes: usize,
    /// The peak, the job's result included.
    pub peak_bytes: usize,
}

/// A family's name and, at each size, the bytes and the counted steps for each of them.
pub type Work = (String, Vec<(usize, f64)>);

/// The steepest growth from one size to the next, as the cost of ten times the size.
pub fn growth(costs_per_byte: &[(usize, f64)]) -> Option<f64> {
    let growth = |pair: &[(usize, f64)]| {
        let size = pair[1].0 as f64 / pair[0].0 as f64;
        let cost = size * pair[1].1 / pair[0].1;
        // Between sizes that hardly differ, noise would be raised to a high power.
        (size > 4.0).then(|| 10_f64.powf(cost.log(size)))
    };
    costs_per_byte.windows(2).filter_map(growth).reduce(f64::max)
}
