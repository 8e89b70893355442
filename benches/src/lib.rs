//! Inputs that scale with a size, and the work that is measured on them.
//!
//! A family makes benchmarks, criterion or the short bench has the `stopwatch` sample them, and
//! a `run` holds the samples to the `budgets`. To add a family, add a line in `src/families/`.

#[cfg(feature = "budgets")]
pub mod budgets;
#[cfg(feature = "after-intake")]
pub mod calls;
#[cfg(feature = "families")]
mod families;
#[cfg(feature = "families")]
#[cfg_attr(not(feature = "all-peers"), allow(dead_code, reason = "parts serve other features"))]
mod family;
pub mod figures;
#[cfg(feature = "programs")]
pub mod peers;
pub mod recipe;
#[cfg(feature = "budgets")]
pub mod run;
mod selection;
#[cfg(feature = "programs")]
pub mod stopwatch;
#[cfg(feature = "budgets")]
pub mod table;
pub mod verdict;

#[cfg(feature = "view")]
pub use families::view_of;
#[cfg(feature = "after-intake")]
pub use families::{Drifting, export_to};
pub use selection::{Selection, covers, group};
#[cfg(feature = "families")]
pub use {
    families::{families, typical_list},
    family::{Family, Job, judge},
};

/// The sizes at which each family is measured, each ten times the last.
pub const SIZES: [usize; 4] = [4_096, 40_960, 409_600, 4_096_000];

/// A typical, a huge, a deep and a recursive list: what a run of a few seconds measures.
pub const HEADLINES: [&str; 4] = [
    "typical/generated",
    "huge/properties-at-limit",
    "deep/properties/at-limit",
    "recursive/dense-graph",
];
