//! From bytes to judged tools: `list` splits a page, `entry` judges one tool, `pages` joins them.

mod definition;
mod entry;
mod envelope;
mod icons;
mod list;
mod not_a_list;
mod pages;
mod risk;
mod strict;
mod tool;
mod tool_list;
mod work;

use std::sync::Arc;

pub use definition::Definition;
pub use pages::Pages;
pub use tool::Tool;
pub use tool_list::ToolList;
pub(crate) use work::{Listening, Work, dangerous_key};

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
    profile: Profile,
    limits: Arc<Limits>,
    over_http: bool,
    trusted: bool,
    assume_no_arguments: bool,
    allowed_patterns: Vec<String>,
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

    /// Reads a `tools/list` result, a whole JSON-RPC response or a bare array, in UTF-8.
    pub fn read(&self, bytes: &[u8]) -> ToolList {
        let mut pages = self.pages();
        pages.push(bytes);
        pages.finish()
    }

    /// Reads a list that has already been parsed. Spans then refer to its compact JSON.
    ///
    /// Prefer [`read`](Self::read) where the bytes are at hand: a parser has already refused the
    /// whole list for one entry's broken JSON, rounded its numbers and hidden its repeated keys.
    pub fn read_value(&self, value: &serde_json::Value) -> ToolList {
        self.read(&crate::json::write_value(value, self.limit(Limit::ListBytes)))
    }

    /// Starts to read a list that comes in pages.
    pub fn pages(&self) -> Pages {
        Pages::new(self.clone())
    }
}
