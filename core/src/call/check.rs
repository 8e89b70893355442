//! What a check answers.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Bound;
use crate::inert;

/// Problems listed for one check. A model needs the first few, not all.
pub(super) const MAX_PROBLEMS: usize = 10;
const MAX_POINTER_BYTES: usize = 1024;

/// Whether a value fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// It fits, or is exempt.
    Accepted,
    /// It does not fit, or checking it would pass a [`Bound`].
    Refused,
    /// There is no telling: a result has no schema, or a number is [inexact](Cause::InexactNumber).
    /// Do not send such a call.
    Unchecked,
}

/// The kind of a [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The text is not JSON, or has a key that parsers read differently.
    InvalidJson,
    /// The value breaks a rule of the schema.
    Misfit,
    /// The schema does not name this argument.
    UnknownArgument,
    /// The tool has no schema that could judge the value.
    NoSchema,
    /// No server lists the tool.
    UnknownTool,
    /// The registry has the tool, or had it, but does not offer it.
    Withheld,
    /// The JSON in a result's text differs from its `structuredContent`.
    TextDisagrees,
    /// The result is larger than the policy's `result_bytes`.
    ResultTooLarge,
    /// The check would pass this bound.
    Bound(Bound),
    /// The answer depends on digits of a number that neither a 64-bit integer nor a double holds.
    InexactNumber,
}

impl Cause {
    /// The stable code, as `toolsieve validate` prints it.
    pub const fn as_str(self) -> &'static str {
        match self {
            Cause::InvalidJson => "invalid-json",
            Cause::Misfit => "misfit",
            Cause::UnknownArgument => "unknown-argument",
            Cause::NoSchema => "no-schema",
            Cause::UnknownTool => "unknown-tool",
            Cause::Withheld => "withheld",
            Cause::TextDisagrees => "text-disagrees",
            Cause::ResultTooLarge => "result-too-large",
            Cause::InexactNumber => "inexact-number",
            Cause::Bound(_) => "past-bound",
        }
    }
}

impl Serialize for Cause {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// One thing that is wrong with a value, or that kept it from being checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pointer: String,
    message: String,
    #[serde(rename = "code")]
    cause: Cause,
}

impl Problem {
    pub(crate) fn new(cause: Cause, pointer: &str, message: impl AsRef<str>) -> Problem {
        let end = match pointer.as_bytes().get(..=MAX_POINTER_BYTES) {
            Some(head) => memchr::memrchr(b'/', head).unwrap_or(0),
            None => pointer.len(),
        };
        let place = if end < pointer.len() { "further inside: " } else { "" };
        let message = format!("{place}{}", inert::terminal(message.as_ref()));
        Problem { pointer: pointer[..end].to_owned(), message, cause }
    }

    /// The same problem, seen from a value that holds the checked one at `parent`.
    pub(super) fn under(self, parent: &str) -> Problem {
        Problem { pointer: format!("{parent}{}", self.pointer), ..self }
    }

    /// A JSON pointer into the arguments or the result. Something absent is reported at its parent.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// What is wrong and what would fit, on one line that is inert in a terminal.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The kind of problem.
    pub fn cause(&self) -> Cause {
        self.cause
    }
}

impl From<Bound> for Problem {
    fn from(bound: Bound) -> Problem {
        Problem::new(Cause::Bound(bound), "", bound.refusal())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.pointer.is_empty() {
            write!(f, "{}: ", inert::terminal(&self.pointer))?;
        }
        f.write_str(&self.message)
    }
}

/// The answer about one call or one result. It displays as words for a model, a problem a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[must_use]
pub struct Check {
    outcome: Outcome,
    problems: Vec<Problem>,
    #[serde(skip)]
    replacement: Option<String>,
}

impl Check {
    pub(super) const ACCEPTED: Check =
        Check { outcome: Outcome::Accepted, problems: Vec::new(), replacement: None };

    pub(crate) fn new(outcome: Outcome, mut problems: Vec<Problem>) -> Check {
        problems.truncate(MAX_PROBLEMS);
        Check { outcome, problems, replacement: None }
    }

    pub(crate) fn refused(problem: impl Into<Problem>) -> Check {
        Check::new(Outcome::Refused, vec![problem.into()])
    }

    /// The answer for a value that `problem` kept from being checked.
    pub(super) fn stopped_by(problem: Problem) -> Check {
        let is_open = problem.cause == Cause::InexactNumber;
        Check::new(if is_open { Outcome::Unchecked } else { Outcome::Refused }, vec![problem])
    }

    pub(super) fn replaced_by(self, replacement: Option<String>) -> Check {
        Check { replacement, ..self }
    }

    /// Whether the value fits.
    #[inline]
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The first ten problems. Never empty unless the outcome is [`Outcome::Accepted`].
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// For a result: the JSON of a `CallToolResult` to pass on instead, or `None` to pass on the
    /// server's bytes as they are. A refused result always has one.
    pub fn replacement(&self) -> Option<&str> {
        self.replacement.as_deref()
    }

    /// For a result: whether it is handled as a misfit. It is if it was refused, or if it is
    /// unchecked for its numbers and does not fit once they are rounded.
    pub fn is_misfit(&self) -> bool {
        self.outcome != Outcome::Accepted && self.replacement.is_some()
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, others)) = self.problems.split_first() else {
            return f.write_str("accepted");
        };
        write!(f, "{first}")?;
        others.iter().try_for_each(|problem| write!(f, "\n{problem}"))
    }
}
