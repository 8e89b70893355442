//! The ways in which a converter can fail.

use std::fmt;

use clap::ValueEnum;

/// The first step of a cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum Kind {
    Raised,
    Crashed,
    Hung,
    Grew,
    Invalid,
    Narrowed,
    Loosened,
    RefusedByProvider,
}

impl Kind {
    pub(super) fn all() -> impl Iterator<Item = Kind> {
        Kind::value_variants().iter().copied()
    }

    /// The kind of a cause or of a symptom.
    pub(super) fn of(cause: &str) -> Option<Kind> {
        Kind::from_str(cause.split(['/', ' ']).next()?, false).ok()
    }

    /// Whether meeting it takes seconds, or a new process. No input excuses these.
    pub(super) fn is_costly(self) -> bool {
        matches!(self, Kind::Crashed | Kind::Hung | Kind::Grew)
    }

    pub(super) fn is_of_meaning(self) -> bool {
        matches!(self, Kind::Narrowed | Kind::Loosened)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("none is skipped").get_name())
    }
}
