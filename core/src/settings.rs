//! What the caller decides. The reading itself is in [`crate::intake`](mod@crate::intake).

use std::sync::Arc;

use crate::{Limit, Limits, Profile};

/// The settings under which tool lists are read.
///
/// ```
/// use toolsieve_core::{Intake, Limit, Limits, Profile};
///
/// let intake = Intake::new().profile(Profile::Strict).limits(Limits::default().with(Limit::Tools, 50));
/// let list = intake.read_value(&serde_json::json!([{"name": "ping", "inputSchema": {"type": "object"}}]));
/// assert_eq!(list.usable().count(), 1);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Intake {
    pub(crate) profile: Profile,
    pub(crate) limits: Arc<Limits>,
    pub(crate) over_http: bool,
    pub(crate) trusted: bool,
    pub(crate) assume_no_arguments: bool,
    pub(crate) allowed_patterns: Vec<String>,
}

impl Intake {
    /// The `standard` profile with the default limits, for a server that is not trusted.
    pub fn new() -> Self {
        Intake::default()
    }

    /// Sets the profile.
    #[must_use]
    pub fn profile(self, profile: Profile) -> Self {
        Intake { profile, ..self }
    }

    /// Sets the limits.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Intake { limits: Arc::new(limits), ..self }
    }

    /// Says that the list came over Streamable HTTP, where an invalid `x-mcp-header` makes a tool
    /// unusable.
    #[must_use]
    pub fn over_http(self, over_http: bool) -> Self {
        Intake { over_http, ..self }
    }

    /// Lets the server's annotations lower a tool's risk. Otherwise they can only raise it.
    #[must_use]
    pub fn trusted(self, trusted: bool) -> Self {
        Intake { trusted, ..self }
    }

    /// Reads an absent or null `inputSchema` as "takes no arguments".
    #[must_use]
    pub fn assume_no_arguments(self, assume_no_arguments: bool) -> Self {
        Intake { assume_no_arguments, ..self }
    }

    /// Lets the `strict` profile keep this exact pattern, if it is safe and at most 200 characters.
    #[must_use]
    pub fn allow_pattern(mut self, pattern: &str) -> Self {
        self.allowed_patterns.push(pattern.to_owned());
        self
    }

    /// The value of `limit` in these settings.
    pub fn limit(&self, limit: Limit) -> usize {
        self.limits.get(limit)
    }
}
