//! The one loop under every way of fuzzing: replay, draw, run, judge, shrink, identify, remember.
//!
//! - A **subject** is the code under test together with the oracles that judge it. It may be a
//!   function in this process, a libFuzzer binary or a long-lived adapter process.
//! - A **find** is one bug. Its saved inputs are its identity.
//! - A **cause** is a label for people.
//!
//! A front supplies a [`Subject`] and the inputs, and a [`Search`] does the rest.
//!
//! ```
//! use toolsieve_engine::{Budget, Failure, Input, Limits, Mode, Outcome, Search, Shrinker, Subject};
//!
//! struct FearsNull;
//!
//! impl Subject for FearsNull {
//!     fn run(&mut self, input: &Input, _: Mode) -> anyhow::Result<Outcome> {
//!         let fails = input.bytes.ends_with(b"null");
//!         Ok(Outcome::of(fails.then(|| Failure::new("raised/null", "it met a null"))))
//!     }
//!
//!     fn shrinker(&self) -> Shrinker {
//!         Box::new(|probe| while probe.attempt(&probe.smallest().input.bytes[1..].to_vec()) {})
//!     }
//! }
//!
//! let mut inputs = ["1, 2", "1, 2, null", "3, null"].into_iter().map(|it| Input::new("", it));
//! let search = Search::new(Limits::untimed(Budget::runs(100)));
//! search.run(&mut FearsNull, || inputs.next())?;
//! let [find] = &search.finds()[..] else { panic!("one bug is one find") };
//! assert_eq!(find.lead().example.input.bytes, b"null");
//! # anyhow::Ok(())
//! ```
//!
//! The feature `runner` adds all that touches the machine: `Adapter`, `Memory`, `Progress`,
//! `jobs`, `interrupt` and `report`.

mod failure;
mod find;
pub mod manifest;
mod probe;
pub mod sealed;
mod search;
mod subject;

pub use failure::{Cost, Failure, Interrupted, Outcome, excerpt};
pub use find::{Find, Role, Saved, Status, hash, id_of};
pub use probe::{Budget, Probe};
pub use search::{Limits, Search, Tally};
pub use subject::{Example, Form, Identity, Input, Mode, Shrinker, Subject};

#[cfg(feature = "runner")]
mod adapter;
#[cfg(feature = "runner")]
pub mod duration;
#[cfg(feature = "runner")]
pub mod files;
#[cfg(feature = "runner")]
pub mod interrupt;
#[cfg(feature = "runner")]
pub mod jobs;
#[cfg(feature = "runner")]
pub mod lists;
#[cfg(feature = "runner")]
mod memory;
#[cfg(feature = "runner")]
mod own;
#[cfg(feature = "runner")]
pub mod process;
#[cfg(feature = "runner")]
mod progress;
#[cfg(feature = "runner")]
pub mod report;
#[cfg(feature = "runner")]
pub mod versioned;

#[cfg(feature = "runner")]
pub use {
    adapter::{Adapter, Reply},
    memory::{CorpusSize, Folder, Memory, Night, State},
    own::{OwnFolder, Purpose},
    progress::{Progress, step},
};
