//! One entry of one server's list.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::Value;

use super::names;
use crate::call::{Check, Checker, Outcome};
use crate::policy::ServerPolicy;
use crate::{Definition, Tool, Verdict, inert};

/// What all entries of a server share.
#[derive(Debug)]
pub(super) struct Origin {
    pub(super) id: String,
    pub(super) prefix: String,
    pub(super) policy: Arc<ServerPolicy>,
}

struct Received {
    origin: Arc<Origin>,
    tool: Tool,
    at: SystemTime,
    checker: Checker,
}

/// A tool with its server, and the checks of its calls.
///
/// A clone shares the compiled schemas, and outlives a refresh: keep it to check the result by the
/// definition that the call was made under.
#[derive(Clone)]
pub struct Entry {
    received: Arc<Received>,
    stands_in_until: Option<SystemTime>,
}

/// A tool's text, inert in both HTML and Markdown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Markup {
    /// The server's id.
    pub server: String,
    /// The name as it was sent.
    pub name: Option<String>,
    /// The cleaned title.
    pub title: Option<String>,
    /// The cleaned description.
    pub description: Option<String>,
}

impl Entry {
    pub(super) fn new(origin: &Arc<Origin>, tool: Tool, at: SystemTime) -> Entry {
        let received =
            Received { origin: Arc::clone(origin), tool, at, checker: Checker::default() };
        Entry { received: Arc::new(received), stands_in_until: None }
    }

    pub(super) fn standing_in(&self, until: SystemTime) -> Entry {
        Entry { stands_in_until: Some(until), ..self.clone() }
    }

    #[inline]
    pub(super) fn policy(&self) -> &ServerPolicy {
        &self.received.origin.policy
    }

    /// The id of the server that sent it.
    pub fn server(&self) -> &str {
        &self.received.origin.id
    }

    /// The name as it was sent, if there was one.
    pub fn name(&self) -> Option<&str> {
        self.tool().name()
    }

    /// `server__name`, which no tool of another server can have.
    pub fn qualified_name(&self) -> Option<String> {
        Some(names::qualified_name(self.server(), self.name()?))
    }

    /// What intake made of it: findings, risk and fingerprint.
    #[inline]
    pub fn tool(&self) -> &Tool {
        &self.received.tool
    }

    /// The cleaned definition. Every entry that a registry offers has one.
    pub fn definition(&self) -> Option<&Definition> {
        self.tool().definition()
    }

    /// Intake's verdict.
    pub fn verdict(&self) -> Verdict {
        self.tool().verdict()
    }

    /// When the registry took it in.
    pub fn received(&self) -> SystemTime {
        self.received.at
    }

    /// If this is a last good definition in place of a broken or unreachable one: when it lapses.
    pub fn stands_in_until(&self) -> Option<SystemTime> {
        self.stands_in_until
    }

    /// Its text for a page.
    pub fn markup(&self) -> Markup {
        let inert = |text: String| inert::markup(&text);
        Markup {
            server: inert::markup(self.server()),
            name: self.name().map(inert::markup),
            title: self.definition().and_then(Definition::title).map(inert),
            description: self.definition().and_then(Definition::description).map(inert),
        }
    }

    /// Checks a call's arguments, given as JSON. Send these same bytes, so that digits stay exact.
    pub fn check_call(&self, arguments: &[u8]) -> Check {
        self.traced("call", self.received.checker.call(self.tool(), self.policy(), arguments))
    }

    /// [`check_call`](Self::check_call) for arguments that are parsed already.
    #[inline]
    pub fn check_arguments(&self, arguments: &Value) -> Check {
        self.traced("call", self.received.checker.arguments(self.tool(), self.policy(), arguments))
    }

    /// The steps, of about a nanosecond each, that the [bound](crate::call::Bound) counts for
    /// checking these arguments. `None` if they are past it, or the tool takes no call.
    pub fn steps_to_check(&self, arguments: &Value) -> Option<u64> {
        self.received.checker.steps(self.tool(), self.policy(), arguments)
    }

    /// Some hosts send objects, arrays, booleans and numbers as JSON text, and null for an argument
    /// that is absent. Gives refused `arguments` with those undone, if they then fit.
    pub fn repair_call(&self, arguments: &[u8]) -> Option<String> {
        self.received.checker.repair(self.tool(), self.policy(), arguments)
    }

    /// Checks a `CallToolResult`, given as JSON. Pass on its
    /// [`replacement`](Check::replacement) if there is one, and else these same bytes.
    pub fn check_result(&self, result: &[u8]) -> Check {
        self.traced("result", self.received.checker.result(self.tool(), self.policy(), result))
    }

    #[inline]
    fn traced(&self, what: &str, check: Check) -> Check {
        if check.outcome() == Outcome::Refused {
            self.trace_refusal(what, &check);
        }
        check
    }

    /// Pointers and messages quote the schema and the value, so only codes are logged.
    #[cold]
    fn trace_refusal(&self, what: &str, check: &Check) {
        tracing::debug!(
            server = %inert::terminal(self.server()),
            fingerprint = %self.tool().fingerprint(),
            codes = ?check.problems().iter().map(|problem| problem.cause().as_str()).collect::<Vec<_>>(),
            "{what} refused"
        );
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("server", &self.server())
            .field("name", &crate::inert::Logged(self.name()))
            .field("verdict", &self.verdict())
            .field("stands_in_until", &self.stands_in_until)
            .finish_non_exhaustive()
    }
}
