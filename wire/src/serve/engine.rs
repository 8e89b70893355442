//! From a request to what is delivered, whatever the transport.

use std::collections::HashMap;
use std::io;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::fault::{Effect, spoil};
use super::profile::Rule;
use super::protocol::{self, Answer, Delivery, Subscription};
use super::source::{self, Source};
use super::{Drift, Fault, FaultServer, List, Record};
use crate::rpc::{self, Message, code};
use crate::{lock, raw};

pub(super) struct Engine {
    pub(super) server: FaultServer,
    /// Which of the source's lists is served. Each change is news for the client.
    pub(super) position: watch::Sender<usize>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The calls of each tool so far; under `None`, the listing requests.
    counts: HashMap<Option<String>, u64>,
    /// The list whose first page was asked for last, which the cursors belong to.
    listing: Option<Listing>,
}

#[derive(Clone)]
struct Listing {
    given: Arc<List>,
    served: Arc<List>,
}

/// A call or listing request, numbered as it arrived.
struct Turn {
    record: Record,
    rule: Option<Rule>,
}

/// The true answer, and the one to give in its place.
type Answers = (Answer, Option<Answer>);

impl Engine {
    pub(super) fn new(server: FaultServer) -> Arc<Engine> {
        Arc::new(Engine { server, position: watch::Sender::new(0), state: Mutex::default() })
    }

    /// Runs a transport, and meanwhile passes on the news that an upstream's list has changed.
    pub(super) async fn drive<T>(&self, transport: impl Future<Output = T>) -> T {
        let follow = async {
            while let Source::Upstream(upstream) = &self.server.source
                && upstream.changed().await
            {
                self.position.send_modify(|_| {});
            }
            std::future::pending().await
        };
        tokio::select! {
            ending = transport => ending,
            never = follow => never,
        }
    }

    /// Picks the request's fault at once, so that calls are numbered in the order they came.
    pub(super) fn accept(
        self: &Arc<Self>,
        request: Message,
    ) -> impl Future<Output = io::Result<Delivery>> + use<> {
        let engine = Arc::clone(self);
        let admitted = self.server.era.admit(&request);
        let turn = admitted.as_ref().ok().and_then(|_| self.number(&request));
        async move {
            let id = request.id().unwrap_or(b"null");
            let (answer, modern) = match (admitted, turn) {
                (Err(refusal), _) => (Err(refusal), false),
                (Ok(modern), Some(turn)) => return engine.play(&request, id, modern, turn).await,
                (Ok(true), None) if request.method() == "subscriptions/listen" => {
                    return Ok(Delivery::Subscribe(Subscription::new(id, &request)));
                }
                (Ok(modern), None) => (engine.answer_honestly(&request, modern).await, modern),
            };
            Ok(Delivery::Message(protocol::respond(&request, id, &answer, modern)))
        }
    }

    fn number(&self, request: &Message) -> Option<Turn> {
        let tool = match request.method() {
            "tools/list" => None,
            "tools/call" => Some(raw::string(raw::get(request.params(), "name")?)?),
            _ => return None,
        };
        let number =
            *lock(&self.state).counts.entry(tool.clone()).and_modify(|n| *n += 1).or_insert(1);
        let rule = self.server.profile.decide(tool.as_deref(), number).cloned();
        Some(Turn { record: Record::new(request.method(), tool, number), rule })
    }

    async fn answer_honestly(&self, request: &Message, modern: bool) -> Answer {
        let FaultServer { source, era, .. } = &self.server;
        match (request.method(), modern) {
            ("server/discover", true) => Ok(era.discover(&source.capabilities())),
            ("initialize", false) => Ok(protocol::initialize(request, &source.capabilities())),
            ("ping", false) => Ok(b"{}".to_vec()),
            ("tools/call", _) => Err(rpc::failure(code::INVALID_PARAMS, "A call needs a `name`")),
            _ => source.other(request).await,
        }
    }

    async fn play(
        &self,
        request: &Message,
        id: &[u8],
        modern: bool,
        Turn { mut record, rule }: Turn,
    ) -> io::Result<Delivery> {
        let fault = rule.as_ref().map(|rule| rule.fault);
        if let Some(delay) = rule.and_then(|rule| rule.delay()) {
            tokio::time::sleep(delay).await;
        }
        let (truth, spoilt) = match &record.tool {
            Some(tool) => self.call(request, tool, fault).await,
            None => self.list(request, fault).await,
        };
        let respond = |id: &[u8], answer| protocol::respond(request, id, answer, modern);
        let delivery = match fault.map(Fault::effect) {
            Some(Effect::Deliver(deliver)) => deliver(id, &|id| respond(id, &truth)),
            _ => Delivery::Message(respond(id, spoilt.as_ref().unwrap_or(&truth))),
        };
        let worth_recording = record.tool.is_some() || fault.is_some();
        if let Some(journal) = self.server.journal.as_ref().filter(|_| worth_recording) {
            if record.tool.is_some() {
                record.arguments =
                    serde_json::from_slice(source::arguments(request)).unwrap_or_default();
            }
            record.fault = fault.map(|fault| fault.name().to_owned());
            record.truth = String::from_utf8_lossy(&respond(id, &truth)).into_owned();
            record.sent = delivery.answer().map(|sent| String::from_utf8_lossy(sent).into_owned());
            record.append_to(journal)?;
        }
        Ok(delivery)
    }

    async fn call(&self, request: &Message, tool: &str, fault: Option<Fault>) -> Answers {
        let position = *self.position.borrow();
        let truth = self.server.source.call(position, tool, request).await;
        self.drift_after(Drift::AfterCall);
        let (Ok(result), Some(fault)) = (&truth, fault) else { return (truth, None) };
        let Effect::Spoil(edit) = fault.effect() else { return (truth, None) };
        let listing = self.listing(false).await;
        let call = spoil::Call {
            arguments: source::arguments(request),
            tool: listing.given.tool(tool),
            neighbour: self.server.source.neighbour(request),
        };
        let spoilt = spoil::result(edit, result, &call);
        if spoilt.is_none() {
            tracing::warn!("`{fault}` found nothing to spoil in the result of {tool:?}");
        }
        (truth, spoilt.map(Ok))
    }

    async fn list(&self, request: &Message, fault: Option<Fault>) -> Answers {
        let cursor = raw::get(request.params(), "cursor").filter(|cursor| *cursor != b"null");
        let list = self.listing(cursor.is_none()).await.served;
        let Some((truth, sent)) = list.page(cursor, None).zip(list.page(cursor, fault)) else {
            return (Err(rpc::failure(code::INVALID_PARAMS, "Invalid cursor")), None);
        };
        if sent.is_last {
            self.drift_after(Drift::AfterListing);
        }
        (truth.into_answer(), Some(sent.into_answer()))
    }

    /// The listing under way, or a new one.
    async fn listing(&self, anew: bool) -> Listing {
        if let Some(listing) = lock(&self.state).listing.clone().filter(|_| !anew) {
            return listing;
        }
        let position = *self.position.borrow();
        let given = self.server.source.list(position).await;
        let mut served = List::clone(&given);
        if self.server.hides_output_schemas {
            served = served.without_output_schemas();
        }
        // A paging fault needs pages.
        let smallest = self.server.profile.spoils_paging().then_some(NonZeroUsize::MIN);
        if let Some(size) = self.server.page_size.or(smallest) {
            served = served.in_pages_of(size);
        }
        lock(&self.state).listing.insert(Listing { given, served: Arc::new(served) }).clone()
    }

    fn drift_after(&self, event: Drift) {
        self.position.send_if_modified(|position| {
            let drifts = self.server.drift == event && self.server.source.drifts_from(*position);
            *position += usize::from(drifts);
            drifts
        });
    }
}
