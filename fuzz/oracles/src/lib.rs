//! Executable guarantees for any MCP tool-list normaliser.

mod counts;
mod meter;
mod panics;
mod violation;

pub use counts::{Counts, Tally};
pub use meter::Meter;
pub use violation::Violation;
