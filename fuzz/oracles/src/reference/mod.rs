//! Second opinions that share no code with core.

pub(crate) mod invalid;
pub(crate) mod json;
pub(crate) mod judge;
pub(crate) mod measure;
pub(crate) mod probes;
pub(crate) mod repairs;
pub(crate) mod samples;
pub(crate) mod schema;
pub(crate) mod spellings;
pub(crate) mod text;
pub(crate) mod validator;

/// The references recurse, some with large frames. An overflow here would look like one in intake.
pub(crate) fn with_ample_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(6 << 20, 32 << 20, work)
}
