//! What a tool's text can do to a reader.

pub(crate) mod class;
pub(crate) mod visibility;
pub(crate) mod wording;
