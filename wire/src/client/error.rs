//! Why a server gave no answer.

use std::time::Duration;

use crate::raw;
use crate::rpc::Message;

/// A failure to get an answer. Its text is inert in a terminal and holds no token.
#[derive(Clone, Debug, thiserror::Error)]
#[error("server `{server}` {cause}{clues}")]
pub struct Error {
    pub(super) server: String,
    pub(super) cause: String,
    /// What else the server wrote, such as the tail of its standard error.
    pub(super) clues: String,
    pub(super) timed_out: bool,
}

impl Error {
    /// What happened, without the server's name or the tail of its standard error.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// Whether a deadline passed.
    pub fn is_timeout(&self) -> bool {
        self.timed_out
    }
}

/// What happened, in words that follow the server's name. Not yet cleaned.
#[derive(Clone, Debug, thiserror::Error)]
#[cfg_attr(not(feature = "http"), allow(dead_code))]
pub(super) enum Cause {
    #[error("could not be started: {0}")]
    NotStarted(String),
    #[error("could not be reached: {0}")]
    Unreachable(String),
    #[error("{0}")]
    Gone(String),
    #[error("did not {0} within {1:?}")]
    Deadline(String, Duration),
    #[error("sent a message of more than {0} bytes")]
    TooLarge(usize),
    #[error("sent a batch of more than {0} messages")]
    Batch(usize),
    #[error("sent a message that is cut off")]
    CutOff,
    #[error("ended its reply without answering the request")]
    NoAnswer,
    #[error("answered `{0}` with neither a result nor an error")]
    Empty(String),
    #[error("refused `{method}` with error {code}: {message}")]
    Refused { method: String, code: i64, message: String },
    #[error("speaks no revision of MCP that toolsieve does; it offers {0}")]
    NoRevision(String),
    #[error("answered with HTTP {0}")]
    Status(String),
    #[error(
        "wants authorisation (HTTP {0}). toolsieve does not sign in with OAuth: get a token and \
         pass it with --header 'Authorization: Bearer ${{TOKEN}}', or under \"headers\" in the \
         configuration file"
    )]
    WantsToken(u16),
    #[error(
        "did not accept the headers given as authorisation (HTTP {0}). toolsieve does not sign in \
         with OAuth or renew a token: pass a fresh one with --header or under \"headers\""
    )]
    RejectsToken(u16),
    #[error("redirects to {0}, which is not followed; if you trust that address, give its URL")]
    Redirect(String),
    #[error("no longer knows the session")]
    SessionExpired,
    #[error("sent more than {0} pages of tools")]
    Pages(usize),
    #[error("asks for input from the user, which this client cannot give")]
    WantsInput,
}

impl Cause {
    /// Why `response` has no result.
    pub(super) fn refusal(method: &str, response: &Message) -> Cause {
        let Some(error) = response.error() else { return Cause::Empty(method.to_owned()) };
        let message = raw::get(error, "message").and_then(raw::string);
        Cause::Refused {
            method: method.to_owned(),
            code: response.error_code().unwrap_or_default(),
            message: message.unwrap_or_else(|| String::from_utf8_lossy(error).into_owned()),
        }
    }
}
