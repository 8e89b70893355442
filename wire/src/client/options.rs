//! Deadlines, limits and what the client offers a server.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use crate::Revision;
use crate::rpc::Message;

type Handling = Pin<Box<dyn Future<Output = ()> + Send>>;
type MessageHandler = Arc<dyn Fn(Message) -> Handling + Send + Sync>;
type Room = Arc<dyn Fn() -> Handling + Send + Sync>;
type LineHandler = Arc<dyn Fn(&str) + Send + Sync>;

/// How a [`Client`](super::Client) behaves.
#[derive(Clone)]
pub struct Options {
    pub(crate) deadline: Duration,
    pub(crate) call_deadline: Duration,
    pub(crate) message_bytes: usize,
    pub(super) prefer: Revision,
    pub(super) capabilities: Vec<u8>,
    pub(super) follow_changes: bool,
    pub(super) on_message: Option<MessageHandler>,
    pub(super) on_stderr: Option<LineHandler>,
    pub(super) room: Option<Room>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            deadline: Duration::from_secs(30),
            call_deadline: Duration::from_secs(600),
            message_bytes: 32 << 20,
            prefer: Revision::LATEST,
            capabilities: b"{}".to_vec(),
            follow_changes: false,
            on_message: None,
            on_stderr: None,
            room: None,
        }
    }
}

impl Options {
    /// The time allowed for connecting, and again for all the pages of a list. Default: 30 s.
    #[must_use]
    pub fn deadline(self, deadline: Duration) -> Self {
        Options { deadline, ..self }
    }

    /// The time allowed for a call or any other request. Default: 10 minutes.
    #[must_use]
    pub fn call_deadline(self, call_deadline: Duration) -> Self {
        Options { call_deadline, ..self }
    }

    /// The most bytes that are held of one message. Default: 32 MiB.
    #[must_use]
    pub fn message_bytes(self, message_bytes: usize) -> Self {
        Options { message_bytes, ..self }
    }

    /// Raises the limit on a message until any list and result that `policy` allows fits in one.
    #[must_use]
    pub fn with_room_for(self, policy: &toolsieve_core::policy::ServerPolicy) -> Self {
        let list_bytes = policy.intake().limit(toolsieve_core::Limit::ListBytes);
        let needed = list_bytes.max(policy.result_bytes()).saturating_mul(2);
        Options { message_bytes: self.message_bytes.max(needed), ..self }
    }

    /// The revision that is tried first. Default: the latest.
    #[must_use]
    pub fn prefer(self, prefer: Revision) -> Self {
        Options { prefer, ..self }
    }

    /// The client's capabilities, as a JSON object. Default: none.
    #[must_use]
    pub fn capabilities(self, json: impl Into<Vec<u8>>) -> Self {
        Options { capabilities: json.into(), ..self }
    }

    /// Asks the server to announce changes, for [`Client::changed`](super::Client::changed).
    #[must_use]
    pub fn follow_changes(self) -> Self {
        Options { follow_changes: true, ..self }
    }

    /// Receives the server's notifications and requests, in order with its responses.
    ///
    /// Nothing more is read from the server until the handler's future is done. Answer a request
    /// with [`Client::send`](super::Client::send). Pings are answered without it; with no handler,
    /// other requests are refused.
    #[must_use]
    pub fn on_message<F>(self, handler: impl Fn(Message) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let boxed: MessageHandler = Arc::new(move |message| Box::pin(handler(message)));
        Options { on_message: Some(boxed), ..self }
    }

    /// Takes in each line from the server only once the future that `room` gives is done.
    pub(crate) fn paced_by<F>(self, room: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        Options { room: Some(Arc::new(move || Box::pin(room()))), ..self }
    }

    /// Receives the lines of a command's standard error: cleaned, cut, and thinned in a flood.
    #[must_use]
    pub fn on_stderr(self, handler: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Options { on_stderr: Some(Arc::new(handler)), ..self }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("deadline", &self.deadline)
            .field("call_deadline", &self.call_deadline)
            .field("message_bytes", &self.message_bytes)
            .field("prefer", &self.prefer)
            .finish_non_exhaustive()
    }
}
