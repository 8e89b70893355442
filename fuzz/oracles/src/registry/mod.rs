//! Oracles for the registry, its policy and its files.

pub mod drift;
mod fields;
pub mod governed;
pub(crate) mod model;
pub mod proportion;
pub(crate) mod rules;
pub mod stored;
