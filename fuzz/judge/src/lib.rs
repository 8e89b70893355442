//! Finds the value that tells two JSON Schemas apart. Start at [`compare`].
//!
//! It shares no code with toolsieve's core, so the oracles take their second opinions from it. Only
//! `compare` and what it returns are promised; any release may change the rest.
//!
//! A schema is read into a `graph` of rules. `validate` says whether a value fits, `solve` builds a
//! value to order, `aim` and `draw` say which values to order, and `confirm` asks a second validator.

#![allow(missing_docs, reason = "most of it has no users outside this workspace")]

pub mod invalid;
pub mod json;
pub mod number;
pub mod panics;
pub mod schema;
pub mod text;
pub mod value;

mod aim;
mod compare;
mod confirm;
mod draw;
mod explain;
mod graph;
mod judge;
mod pattern;
mod solve;
mod validate;

pub use aim::Differences;
pub use compare::{Comparison, Side, Witness, compare};
pub use confirm::FORMATS;
pub use explain::Miss;
pub use graph::{Dialect, is_constraint};
pub use judge::{Schema, Unread};

/// The oracles recurse, some with large frames. An overflow here would look like one in intake.
pub fn with_ample_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(6 << 20, 32 << 20, work)
}

/// For each level of a recursion that references can make as deep as they like.
fn deeper<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, work)
}

/// Schemas up to this size are put to the oracles inside a fuzzer, which must keep its pace.
pub const LARGEST_TOOL_BYTES: usize = 32 * 1024;

/// The reason to skip an input that gives an oracle nothing to look at, such as a schema that comes
/// out as it went in.
pub const NOTHING_TO_JUDGE: &str = "nothing to judge";

/// The reason to skip what is no new input. Reports leave it out of an oracle's share.
pub const PASSED_BEFORE: &str = "passed before";

#[cfg(doctest)]
#[doc = include_str!("../../../docs/compare.md")]
struct Manual;
