//! Brings each message from a server to whoever waits for it.

use std::collections::HashMap;
use std::sync::Mutex;

use tokio::sync::{Notify, oneshot, watch};
use toolsieve_core::inert;

use super::clues::{self, Clues};
use super::error::{Cause, Error};
use super::options::Options;
use super::secrets::Secrets;
use crate::offload::by_size;
use crate::rpc::{self, Kind, Line, Message, Parcel, code};
use crate::{lock, raw};

const CAUSE_CHARS: usize = 400;

pub(super) struct Router {
    pub(super) server: String,
    pub(super) options: Options,
    pub(super) secrets: Secrets,
    pub(super) clues: Mutex<Clues>,
    /// The server's tools have changed.
    pub(super) changed: Notify,
    /// The server has begun to announce changes.
    pub(super) listening: Notify,
    closed: watch::Sender<Option<Cause>>,
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
struct Waiting {
    last_id: u64,
    by_id: HashMap<u64, Waiter>,
}

struct Waiter {
    method: String,
    reply: oneshot::Sender<Result<Message, Cause>>,
}

pub(super) type Reply = oneshot::Receiver<Result<Message, Cause>>;

impl Router {
    pub(super) fn new(server: &str, options: Options, secrets: Secrets) -> Router {
        Router {
            server: inert::terminal(server).into_owned(),
            options,
            secrets,
            clues: Mutex::default(),
            changed: Notify::new(),
            listening: Notify::new(),
            closed: watch::Sender::new(None),
            waiting: Mutex::default(),
        }
    }

    /// Gives a request its id, and the place where its response will arrive.
    pub(super) fn expect(&self, method: &str) -> Result<(u64, Reply), Cause> {
        let mut waiting = lock(&self.waiting);
        if let Some(cause) = &*self.closed.borrow() {
            return Err(cause.clone());
        }
        let (reply, receiver) = oneshot::channel();
        waiting.last_id += 1;
        let id = waiting.last_id;
        waiting.by_id.insert(id, Waiter { method: method.to_owned(), reply });
        Ok((id, receiver))
    }

    /// Stops waiting for `id`, and tells whether it was still unanswered.
    pub(super) fn forget(&self, id: u64) -> bool {
        lock(&self.waiting).by_id.remove(&id).is_some()
    }

    /// Routes a line, and gives the responses that are owed to the server for it.
    ///
    /// `context` is the request in whose reply it came, where the transport can tell.
    pub(super) async fn deliver(&self, line: Line, context: Option<u64>) -> Vec<Vec<u8>> {
        if let Some(room) = &self.options.room {
            room().await;
        }
        let messages = match by_size(line.bytes.len(), || Parcel::parse(line.bytes)).await {
            Parcel::One(parsed) => vec![parsed],
            Parcel::Batch(messages) => messages,
            Parcel::TooMany => {
                self.fail(context, &Cause::Batch(rpc::BATCH_MESSAGES));
                Vec::new()
            }
        };
        let mut owed = Vec::new();
        for parsed in messages {
            match parsed {
                Ok(response) if response.kind() == Kind::Response => self.settle(response, context),
                Ok(message) if message.is_whole() => owed.extend(self.handle(message).await),
                _ if line.overlong => self.fail(context, &self.too_large()),
                Ok(cut) => lock(&self.clues).noise(cut.bytes()),
                Err(noise) => lock(&self.clues).noise(&noise),
            }
        }
        owed
    }

    fn settle(&self, response: Message, context: Option<u64>) {
        let waiting = lock(&self.waiting);
        let id = match response.id() {
            Some(id) => own_id(id).filter(|id| (1..=waiting.last_id).contains(id)),
            None => context.or_else(|| waiting.owner_of(&response)),
        };
        drop(waiting);
        match id {
            Some(id) => self.answer(id, response),
            None if response.id().is_none() && !response.is_whole() => {
                self.fail(None, &self.why_broken(&response));
            }
            None => lock(&self.clues).stray(response.id().unwrap_or(response.bytes())),
        }
    }

    /// Ends the wait for `id`. A late answer to a request that was cancelled finds nobody.
    pub(super) fn answer(&self, id: u64, response: Message) {
        if let Some(waiter) = lock(&self.waiting).by_id.remove(&id) {
            let _ = waiter.reply.send(Ok(response));
        }
    }

    async fn handle(&self, message: Message) -> Option<Vec<u8>> {
        match message.method() {
            "ping" => return Some(rpc::result(message.id()?, b"{}")),
            rpc::TOOLS_CHANGED => self.changed.notify_one(),
            rpc::ACKNOWLEDGED => self.listening.notify_one(),
            rpc::CANCELLED => self.end_subscription(message.params()),
            _ => {}
        }
        let Some(handler) = &self.options.on_message else {
            return Some(rpc::error(message.id()?, code::METHOD_NOT_FOUND, "Method not found"));
        };
        handler(message).await;
        None
    }

    /// On stdio a server ends a subscription by cancelling the request for it.
    fn end_subscription(&self, cancellation: &[u8]) {
        let is_subscription = |id: &u64| {
            lock(&self.waiting).by_id.get(id).is_some_and(|it| it.method == "subscriptions/listen")
        };
        if let Some(id) =
            raw::get(cancellation, "requestId").and_then(own_id).filter(is_subscription)
        {
            self.fail(Some(id), &Cause::NoAnswer);
        }
    }

    /// Fails one request, or all of them when it cannot be known whose answer was lost.
    fn fail(&self, only: Option<u64>, cause: &Cause) {
        let mut waiting = lock(&self.waiting);
        let failed = waiting.by_id.extract_if(|id, _| only.is_none_or(|only| only == *id));
        for (_, waiter) in failed {
            let _ = waiter.reply.send(Err(cause.clone()));
        }
    }

    /// Fails every request, now and from now on. The first cause stands.
    pub(super) fn close(&self, cause: Cause) {
        if self.closed.borrow().is_none() {
            self.closed.send_replace(Some(cause.clone()));
            self.fail(None, &cause);
        }
    }

    pub(super) async fn closed(&self) -> Cause {
        let mut state = self.closed.subscribe();
        let cause = state.wait_for(Option::is_some).await.ok().and_then(|cause| cause.clone());
        cause.unwrap_or(Cause::NoAnswer)
    }

    pub(super) fn why_broken(&self, message: &Message) -> Cause {
        let overlong = message.bytes().len() > self.options.message_bytes;
        if overlong { self.too_large() } else { Cause::CutOff }
    }

    fn too_large(&self) -> Cause {
        Cause::TooLarge(self.options.message_bytes)
    }

    pub(super) fn error(&self, cause: Cause) -> Error {
        let head = |text: &str| clues::head(text, CAUSE_CHARS, &self.secrets);
        let words = head(cause.words());
        Error {
            server: self.server.clone(),
            cause: head(&cause.to_string()),
            words: if words.is_empty() { words } else { format!(": {words}") },
            clues: lock(&self.clues).describe(&self.secrets),
        }
    }
}

impl Waiting {
    /// Whose response one without an id must be.
    fn owner_of(&self, response: &Message) -> Option<u64> {
        let is_list = || response.result().and_then(|result| raw::get(result, "tools")).is_some();
        if response.is_whole() {
            // Careless servers answer notifications too, so only the opening request is safe.
            self.only(|method| method == "server/discover")
        } else if is_list() {
            self.only(|method| method == "tools/list")
        } else {
            self.only(|method| method != "subscriptions/listen")
        }
    }

    fn only(&self, fits: impl Fn(&str) -> bool) -> Option<u64> {
        let mut fitting = self.by_id.iter().filter(|(_, waiter)| fits(&waiter.method));
        fitting.next().filter(|_| fitting.next().is_none()).map(|(id, _)| *id)
    }
}

/// One of our numeric ids, which some servers send back as `"7"` or `7.0`.
pub(crate) fn own_id(id: &[u8]) -> Option<u64> {
    let text = str::from_utf8(id).ok()?.trim_matches('"');
    text.strip_suffix(".0").unwrap_or(text).parse().ok()
}
