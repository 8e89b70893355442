//! Executable guarantees for any MCP tool-list normaliser.
//!
//! An oracle takes bytes and says whether a guarantee held. It knows no fuzz engine, so the same
//! one serves libFuzzer, proptest and a replay of saved cases.
//!
//! To try your own code, make it a [`Normaliser`] and choose its [`Guarantee`]s:
//!
//! ```
//! use serde_json::Value;
//! use toolsieve_oracles::{Guarantee, hunt};
//!
//! fn keep_everything(list: &[u8]) -> Vec<Value> {
//!     let list: Value = serde_json::from_slice(list).unwrap_or_default();
//!     list["tools"].as_array().cloned().unwrap_or_default()
//! }
//!
//! let find = hunt(&keep_everything, &[Guarantee::Valid], 0..1_000).unwrap();
//! assert_eq!(find.violation.cause(), "valid/invalid");
//! ```
//!
//! [`hunt_all`] goes on past the first find. [`Counts::hold`] judges one input, in a fuzz target of
//! your own. [`judge`] and [`Counts::judge`] hold toolsieve's intake to the stricter [`Oracle`]s.

#[cfg(feature = "converter")]
pub mod converter;

// The oracles that suit only toolsieve's own code.
#[cfg(feature = "product")]
#[doc(hidden)]
pub mod calls;
#[cfg(feature = "product")]
#[doc(hidden)]
pub mod export;
#[cfg(feature = "product")]
#[doc(hidden)]
pub mod patterns;
#[cfg(feature = "product")]
#[doc(hidden)]
pub mod registry;
#[cfg(feature = "product")]
#[doc(hidden)]
pub mod wire;

mod counts;
#[cfg(feature = "product")]
mod drawing;
mod intake;
mod meter;
mod normaliser;
mod reference;
#[cfg(feature = "product")]
mod story;
mod values;
mod violation;

pub use counts::{Counts, Tally};
pub use intake::{Oracle, judge};
pub use meter::Meter;
pub use normaliser::{Find, Guarantee, Normaliser, healthy_tools, hunt, hunt_all, keeps_the_point};
pub use toolsieve_judge::invalid::is_valid_tool;
pub use values::VALUES_KEY;
pub use violation::Violation;
