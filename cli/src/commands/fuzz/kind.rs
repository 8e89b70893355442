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
    Altered,
    Lost,
}

/// What the subject does with a schema.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Role {
    /// It returns a schema that means the same
    Converter,
    /// It returns a function from a value to a boolean, a Pydantic model or a Zod object
    Validator,
    /// It also takes valid arguments, and returns them as they would reach the server
    Call,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("none is skipped").get_name())
    }
}

impl Kind {
    /// The kind of a cause or of a symptom.
    pub(super) fn of(cause: &str) -> Option<Kind> {
        Kind::from_str(cause.split(['/', ' ']).next()?, false).ok()
    }

    /// Whether meeting it takes seconds, or a new process. No input excuses these.
    pub(super) fn is_costly(self) -> bool {
        matches!(self, Kind::Crashed | Kind::Hung | Kind::Grew)
    }

    /// The worst is zero: a valid tool or call does not work. What only lets more through is less.
    pub(super) fn mildness(self) -> u8 {
        match self {
            Kind::Grew => 1,
            Kind::Loosened => 2,
            Kind::Lost => 3,
            _ => 0,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("none is skipped").get_name())
    }
}
