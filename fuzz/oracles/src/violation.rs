//! What an oracle reports when a guarantee is broken.

use std::borrow::Cow;
use std::fmt;

/// Details quote hostile input, which can be megabytes long.
const DETAIL_CHARS: usize = 1_500;

/// A broken guarantee. It prints as one line of ASCII: `ORACLE/KIND: detail`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub(crate) oracle: &'static str,
    kind: Cow<'static, str>,
    keyword: Option<String>,
    detail: String,
}

impl Violation {
    /// A violation of this `kind`, which names the failure and holds no text from the input.
    ///
    /// [`Counts::run`](crate::Counts::run) adds the oracle's name.
    pub fn new(kind: impl Into<Cow<'static, str>>, detail: impl fmt::Display) -> Self {
        // Not core's `inert`: a report must stay readable when that is what broke.
        let mut line = String::new();
        for c in detail.to_string().chars().take(DETAIL_CHARS) {
            if matches!(c, ' '..='~') { line.push(c) } else { line.extend(c.escape_default()) }
        }
        Violation { oracle: "", kind: kind.into(), keyword: None, detail: line }
    }

    pub(crate) fn of(self, oracle: &'static str) -> Self {
        Violation { oracle, ..self }
    }

    pub(crate) fn about(self, keyword: String) -> Self {
        Violation { keyword: Some(keyword), ..self }
    }

    /// Says in which of intake's settings it happened.
    pub(crate) fn within(self, setting: impl fmt::Display) -> Self {
        Violation { detail: format!("({setting}) {}", self.detail), ..self }
    }

    /// `ORACLE/KIND`: the same for every input that meets the same bug.
    pub fn cause(&self) -> String {
        format!("{}/{}", self.oracle, self.kind)
    }

    /// For an invalid tool, the keyword or the member that is wrong.
    pub fn keyword(&self) -> Option<&str> {
        self.keyword.as_deref()
    }

    /// What was expected and what happened.
    pub fn detail(&self) -> &str {
        &self.detail
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.cause(), self.detail)
    }
}

impl std::error::Error for Violation {}

/// Returns a [`Violation`] of the given kind, with a formatted detail, unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($holds:expr, $kind:expr, $($detail:tt)+) => {
        if !$holds {
            return Err($crate::Violation::new($kind, format_args!($($detail)+)));
        }
    };
}
