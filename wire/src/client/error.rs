//! Why a server gave no answer.

use std::time::Duration;

use http::StatusCode;

use crate::raw;
use crate::rpc::Message;

/// A failure to get an answer. Its text is inert in a terminal and holds no token.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{words}{clues}", self.summary())]
pub struct Error {
    pub(super) server: String,
    pub(super) cause: String,
    /// What the server said of the cause, after a colon.
    pub(crate) words: String,
    /// What else the server wrote, such as the tail of its standard error.
    pub(super) clues: String,
}

impl Error {
    /// What happened, in our words alone and without the server's name.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// The server and the cause. It quotes nothing, so it holds nobody's data and may be kept.
    pub(crate) fn summary(&self) -> String {
        format!("server `{}` {}", self.server, self.cause)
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
    #[error("refused `{method}` with error {code}")]
    Refused { method: String, code: i64, message: String },
    #[error("speaks no revision of MCP that toolsieve does; it offers {0}")]
    NoRevision(String),
    #[error("answered with HTTP {status}{}", advice(*status))]
    Status { status: StatusCode, body: String },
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

fn advice(status: StatusCode) -> &'static str {
    let advice = "; is this the URL of its Streamable HTTP endpoint? \
                  The older HTTP+SSE transport is not spoken";
    if matches!(status.as_u16(), 404 | 405) { advice } else { "" }
}

/// Whether the server, or what stands before it, cannot take a request now but may soon.
pub(super) fn is_busy(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 429 | 502..=504)
}

impl Cause {
    /// What the server said of it.
    pub(super) fn words(&self) -> &str {
        match self {
            Cause::Refused { message: words, .. } | Cause::Status { body: words, .. } => words,
            _ => "",
        }
    }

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
