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

/// The counted work of one family, which does not depend on the machine's load.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Work {
    /// The family's name.
    pub family: String,
    /// At each size, the bytes and the steps for each of them.
    pub sizes: Vec<(usize, f64)>,
}

impl Timing {
    /// Two processes can disagree by more than the rounds within either, so that is noise too.
    fn keep_best(&mut self, other: &Timing) {
        let (ours, theirs) = (self.ns_per_byte, other.ns_per_byte);
        self.ns_per_byte = ours.min(theirs);
        self.noise = self.noise.max(other.noise).max(ours.max(theirs) / self.ns_per_byte - 1.0);
    }
}

impl Timings {
    /// Keeps the better of each time, the yardstick's included, from another measurement.
    pub fn keep_best(&mut self, other: &Timings) {
        self.yardstick.keep_best(&other.yardstick);
        let ours = self.sizes.iter_mut().chain(self.beside.values_mut());
        let theirs = other.sizes.iter().chain(other.beside.values());
        ours.zip(theirs).for_each(|(ours, theirs)| ours.keep_best(theirs));
    }

    /// The steepest growth from one size to the next, as the time for ten times the size.
    pub fn growth(&self) -> Option<f64> {
        growth(&Vec::from_iter(self.sizes.iter().map(|size| (size.bytes, size.ns_per_byte))))
    }
}

impl Work {
    /// The steepest growth from one size to the next, as the steps for ten times the size.
    pub fn growth(&self) -> Option<f64> {
        growth(&self.sizes)
    }
}

fn growth(costs_per_byte: &[(usize, f64)]) -> Option<f64> {
    let growth = |pair: &[(usize, f64)]| {
        let size = pair[1].0 as f64 / pair[0].0 as f64;
        let cost = size * pair[1].1 / pair[0].1;
        // Between sizes that hardly differ, noise would be raised to a high power.
        (size > 4.0).then(|| 10_f64.powf(cost.log(size)))
    };
    costs_per_byte.windows(2).filter_map(growth).reduce(f64::max)
}
