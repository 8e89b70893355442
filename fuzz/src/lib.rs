//! What toolsieve's own fuzz targets do with an input.

pub mod intake;
pub mod outside;
pub mod registry;
#[cfg(test)]
mod replay;
pub mod wire;

pub use toolsieve_harness::{Run, choice, target};

#[global_allocator]
static METER: toolsieve_oracles::Meter = toolsieve_oracles::Meter;
