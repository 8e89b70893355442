//! What the measuring programs print for `cargo xtask bench`, one JSON line for each family.

use serde::{Deserialize, Serialize};

/// The time of one job.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Timing {
    /// The size of the input.
    pub bytes: usize,
    /// The least time that a run took, per byte.
    pub ns_per_byte: f64,
}

/// The times of one family, all taken in turns with the yardstick.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Timings {
    /// The family's name.
    pub family: String,
    /// Y: rmcp's time per byte on a typical list.
    pub yardstick_ns: f64,
    /// The family at each of its sizes.
    pub sizes: Vec<Timing>,
    /// Other work on the same input, and the peers that can read it, in nanoseconds per byte.
    pub beside: std::collections::BTreeMap<String, f64>,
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

impl Timings {
    /// Keeps the better of each time, the yardstick's included, from another measurement.
    pub fn keep_best(&mut self, other: &Timings) {
        self.yardstick_ns = self.yardstick_ns.min(other.yardstick_ns);
        let ours = self.sizes.iter_mut().map(|size| &mut size.ns_per_byte);
        let theirs = other.sizes.iter().map(|size| &size.ns_per_byte);
        let theirs = theirs.chain(other.beside.values());
        for (ours, theirs) in ours.chain(self.beside.values_mut()).zip(theirs) {
            *ours = ours.min(*theirs);
        }
    }

    /// The steepest growth from one size to the next, as the time for ten times the size.
    pub fn growth(&self) -> Option<f64> {
        let growth = |pair: &[Timing]| {
            let size = pair[1].bytes as f64 / pair[0].bytes as f64;
            let time = size * pair[1].ns_per_byte / pair[0].ns_per_byte;
            // Between sizes that hardly differ, noise would be raised to a high power.
            (size > 4.0).then(|| 10_f64.powf(time.log(size)))
        };
        self.sizes.windows(2).filter_map(growth).reduce(f64::max)
    }
}
