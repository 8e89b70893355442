//! JSON as intake needs it, which no parser offers: a fault costs one entry rather than the
//! document, numbers keep their digits, every value knows its place, and nothing is copied.
//!
//! [`scan`] lays an entry out as a flat tape. Normalisation only marks edits on that tape, in a
//! [`Draft`], and one writer applies them.

mod ancestry;
mod canonical;
mod draft;
mod from_value;
mod name_set;
pub(crate) mod pointer;
mod scan;
pub mod skim;
mod string;
mod tape;
mod writer;

pub(crate) use ancestry::{Ancestry, Step};
pub(crate) use canonical::canonical;
pub(crate) use draft::{Draft, Edits};
pub(crate) use from_value::write_value;
pub(crate) use name_set::NameSet;
pub(crate) use pointer::push_segment;
pub(crate) use scan::{Bounds, scan};
pub(crate) use string::{hex, push_quoted, quote};
pub(crate) use tape::{Document, Flag, Kind, NodeId, Tape};

/// serde_json reads an object whose key starts so as another value.
pub(crate) const RESERVED_PREFIX: &str = "$serde_json::private::";
