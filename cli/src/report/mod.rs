//! The reports of `check`. Each takes the servers one at a time, so memory does not grow with them.

mod diagnostic;
mod human;
mod json;
mod location;
mod sarif;

use std::cell::Cell;
use std::collections::HashMap;
use std::time::UNIX_EPOCH;

use serde::{Serialize, Serializer};
use toolsieve_core::export::Exporter;
use toolsieve_core::policy::Policy;
use toolsieve_core::registry::{Audience, Reason, Registry};
use toolsieve_core::{Code, Finding, Tool, Verdict, call, inert};

pub(crate) use self::human::human;
pub(crate) use self::json::json;
pub(crate) use self::sarif::sarif;
use crate::exit::Exit;
use crate::source::Server;

/// A server, and what the providers would refuse in its list.
pub(crate) struct Checked {
    server: Server,
    /// For each provider that was named, and then for each tool.
    refusals: Vec<Vec<Vec<Finding>>>,
    /// The usable tools that policy keeps from a model, by their index.
    withheld: HashMap<usize, Reason>,
}

impl Checked {
    pub(crate) fn new(server: Server, exporters: &[Exporter], policy: Option<&Policy>) -> Checked {
        let refusals = exporters.iter().map(|it| it.refusals(server.tools())).collect();
        Checked { withheld: withheld(&server, policy), server, refusals }
    }

    /// Why a model would not see this tool although it is usable.
    fn withheld(&self, tool: &Tool) -> Option<Reason> {
        self.withheld.get(&tool.index()).copied()
    }

    pub(crate) fn exit(&self) -> Exit {
        let fails =
            |tool: &Tool| tool.verdict() != Verdict::Usable || self.is_refused(tool) == Some(true);
        self.server.exit().max(Exit::found_if(self.server.tools().iter().any(fails)))
    }

    /// Whether any provider would refuse the tool, if one was named.
    fn is_refused(&self, tool: &Tool) -> Option<bool> {
        self.refusals.iter().map(|refusals| !refusals[tool.index()].is_empty()).max()
    }

    /// Intake's findings, then what limits the checks of calls, then the providers' refusals.
    fn findings(&self, tool: &Tool) -> Vec<Finding> {
        let mut findings = tool.findings();
        findings.extend(call::limitations(tool));
        findings.extend(
            self.refusals.iter().flat_map(|refusals| refusals[tool.index()].iter().cloned()),
        );
        findings
    }
}

/// What the guard would answer, without a lock.
fn withheld(server: &Server, policy: Option<&Policy>) -> HashMap<usize, Reason> {
    // The default policy hides a usable tool only for its wording, and a registry copies the list.
    let is_flagged =
        |tool: &Tool| tool.has(Code::WordingOverride) || tool.has(Code::WordingSecrets);
    let may_hide = policy.is_some() || server.tools().iter().any(is_flagged);
    let (Ok(list), true) = (&server.list, may_hide) else { return HashMap::new() };
    let mut registry = Registry::new(policy.cloned().unwrap_or_default());
    registry.refresh(&server.id, list.clone(), UNIX_EPOCH);
    let withheld = registry.withheld(Audience::Model, UNIX_EPOCH);
    let usable = withheld.filter(|withheld| withheld.entry().verdict() == Verdict::Usable);
    usable.map(|withheld| (withheld.entry().tool().index(), withheld.reason())).collect()
}

/// "tool `search`", or "entry 3" where there is no name to go by.
pub(crate) fn tool_label(tool: &Tool) -> String {
    match tool.name().filter(|name| !name.trim().is_empty()) {
        Some(name) => format!("tool `{}`", inert::cut(name, 64)),
        None => format!("entry {}", tool.index()),
    }
}

/// "1 tool", "2 tools".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Serialises an iterator as an array without collecting it.
struct Streamed<I>(Cell<Option<I>>);

impl<I> Streamed<I> {
    fn new(items: I) -> Streamed<I> {
        Streamed(Cell::new(Some(items)))
    }
}

impl<I: Iterator<Item: Serialize>> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.take().into_iter().flatten())
    }
}
