//! Who may see and call a tool: the one place that decides.

use std::fmt;

use super::server::Server;
use super::{Entry, Lock};
use crate::call::{Cause, Check, Problem, quote};
use crate::policy::Strategy;
use crate::{Code, Verdict, inert};

/// Whom tools are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// A language model, which reads descriptions and calls on its own.
    Model,
    /// A person, who fills in a form or types a command.
    Person,
}

/// Why a tool is withheld.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// No server lists it.
    Unknown,
    /// Its server could not be listed.
    ServerFailed,
    /// The allow or deny list keeps it out.
    Denied,
    /// Its verdict is `unusable`.
    Unusable,
    /// It is degraded, and the strategy is `reject`.
    Rejected,
    /// It is degraded, and so for people only.
    Degraded,
    /// It is degraded, the strategy is `quarantine`, and it is not approved.
    Quarantined,
    /// The lock pins another definition.
    Drifted,
    /// The lock does not know it.
    Unpinned,
    /// Its wording is flagged, its server is not trusted, and it is not approved.
    Wording,
    /// An unchecked call needs the strategy `raw`.
    RawForbidden,
}

impl Reason {
    const fn row(self) -> (&'static str, &'static str) {
        match self {
            Reason::Unknown => ("unknown", "there is no such tool"),
            Reason::ServerFailed => ("server-failed", "the tool's server could not be listed"),
            Reason::Denied => ("denied", "policy does not allow the tool"),
            Reason::Unusable => ("unusable", "the tool's definition is unusable"),
            Reason::Rejected => ("rejected", "the tool is degraded, and policy rejects such tools"),
            Reason::Degraded => ("degraded", "the tool is degraded, so only a person may call it"),
            Reason::Quarantined => {
                ("quarantined", "the tool is degraded, and waits for a person's approval")
            }
            Reason::Drifted => (
                "drifted",
                "the tool has changed since it was pinned, and waits for a person's approval",
            ),
            Reason::Unpinned => {
                ("unpinned", "the tool is not pinned, and waits for a person's approval")
            }
            Reason::Wording => {
                ("wording", "the tool's wording is flagged, and waits for a person's approval")
            }
            Reason::RawForbidden => (
                "raw-forbidden",
                "an unchecked call needs `strategy = \"raw\"` in the server's policy",
            ),
        }
    }

    /// The stable code.
    pub const fn as_str(self) -> &'static str {
        self.row().0
    }

    /// Whether the tool would be offered once a person has approved it.
    pub const fn approval_helps(self) -> bool {
        matches!(self, Reason::Quarantined | Reason::Drifted | Reason::Unpinned | Reason::Wording)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row().1)
    }
}

/// Why `entry` is kept from `audience`, if it is. Reasons that no approval lifts come first.
pub(super) fn reason(audience: Audience, entry: &Entry, lock: Option<&Lock>) -> Option<Reason> {
    let (policy, tool) = (entry.policy(), entry.tool());
    let model = audience == Audience::Model;
    if entry.name().is_some_and(|name| !policy.permits(entry.server(), name)) {
        return Some(Reason::Denied);
    }
    let quarantined = match (tool.verdict(), policy.strategy) {
        (Verdict::Usable, _) => false,
        (Verdict::Degraded, Strategy::Quarantine) => true,
        (Verdict::Degraded, Strategy::Reject) => return Some(Reason::Rejected),
        (Verdict::Degraded, _) if model && !policy.shows_degraded() => {
            return Some(Reason::Degraded);
        }
        (Verdict::Degraded, _) => false,
        (Verdict::Unusable, _) => return Some(Reason::Unusable),
    };
    if let Some(lock) = lock {
        match lock.pinned_fingerprint(entry) {
            None => return Some(Reason::Unpinned),
            Some(pinned) if pinned != tool.fingerprint() => return Some(Reason::Drifted),
            Some(_) if lock.approval(entry).is_some() => return None,
            Some(_) => {}
        }
    }
    if quarantined {
        return Some(Reason::Quarantined);
    }
    let flagged = tool.has(Code::WordingOverride) || tool.has(Code::WordingSecrets);
    (model && flagged && !policy.is_trusted()).then_some(Reason::Wording)
}

/// The record of an entry that is kept from an audience. It displays as one line for a person.
#[derive(Clone, Copy, Debug)]
pub struct Withheld<'r> {
    entry: &'r Entry,
    reason: Reason,
}

impl<'r> Withheld<'r> {
    pub(super) fn new(entry: &'r Entry, reason: Reason) -> Self {
        Withheld { entry, reason }
    }

    /// The entry: its server, its name as sent, its findings and when it was received.
    pub fn entry(&self) -> &'r Entry {
        self.entry
    }

    /// Why it is withheld.
    pub fn reason(&self) -> Reason {
        self.reason
    }
}

impl fmt::Display for Withheld<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = self.entry;
        let name = entry.name().map_or_else(|| format!("entry {}", entry.tool().index()), quote);
        let server = inert::terminal(entry.server());
        write!(f, "{server}: {name} is withheld: {}", Refusal::new(entry, self.reason))
    }
}

/// Why a registry gives no tool. It displays without any of the server's text, so a model may
/// read it.
#[derive(Clone, Debug)]
pub struct Refusal {
    reason: Reason,
    entry: Option<Entry>,
}

impl Refusal {
    /// There is no such tool.
    pub const UNKNOWN: Refusal = Refusal { reason: Reason::Unknown, entry: None };

    pub(super) fn new(entry: &Entry, reason: Reason) -> Refusal {
        Refusal { reason, entry: Some(entry.clone()) }
    }

    pub(super) fn absent(server: &Server) -> Refusal {
        let reason = if server.has_failed() { Reason::ServerFailed } else { Reason::Unknown };
        Refusal { reason, entry: None }
    }

    /// The reason.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// The entry that is withheld, if the server lists one by that name.
    pub fn entry(&self) -> Option<&Entry> {
        self.entry.as_ref()
    }

    /// The findings' codes that led to it.
    fn codes(&self) -> Vec<&'static str> {
        let decisive = |code: &Code| match self.reason {
            Reason::Unusable => code.verdict() == Verdict::Unusable,
            Reason::Rejected | Reason::Degraded | Reason::Quarantined => {
                code.verdict() == Verdict::Degraded
            }
            Reason::Wording => matches!(code, Code::WordingOverride | Code::WordingSecrets),
            _ => false,
        };
        let codes = self.entry.iter().flat_map(|entry| entry.tool().codes());
        codes.filter(decisive).map(Code::as_str).collect()
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.codes().as_slice() {
            [] => write!(f, "{}", self.reason),
            codes => write!(f, "{} ({})", self.reason, codes.join(", ")),
        }
    }
}

impl std::error::Error for Refusal {}

impl From<Refusal> for Check {
    fn from(refusal: Refusal) -> Check {
        let cause =
            if refusal.reason == Reason::Unknown { Cause::UnknownTool } else { Cause::Withheld };
        Check::refused(Problem::new(cause, "", refusal.to_string()))
    }
}
