//! The tools of many servers, and who may see and call them.
//!
//! ```
//! use std::time::SystemTime;
//! use toolsieve_core::call::Outcome;
//! use toolsieve_core::policy::Policy;
//! use toolsieve_core::registry::{Audience, Registry};
//!
//! let policy = Policy::default();
//! let list = policy.server("docs").intake().read(br#"[
//!     {"name": "search", "inputSchema": {"type": "object", "properties": {"query": {"type": "string"}}}},
//!     {"name": "broken"}
//! ]"#);
//! let now = SystemTime::now();
//! let mut registry = Registry::new(policy);
//! registry.refresh("docs", list, now);
//!
//! assert_eq!(registry.tools(Audience::Model, now).count(), 1);
//! let search = registry.tool(Audience::Model, "docs", "search", now).unwrap();
//! let check = search.check_call(br#"{"query": 7}"#);
//! assert_eq!(check.outcome(), Outcome::Refused);
//! assert_eq!(check.to_string(), "/query: must be of type string, not a number");
//! ```

mod access;
mod drift;
mod entry;
mod fields;
mod lock;
mod names;
mod server;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::SystemTime;

pub use access::{Audience, Reason, Refusal, Withheld};
pub use drift::{Change, ChangeKind, Event};
pub use entry::{Entry, Markup};
pub use lock::{Approval, Lock, LockError};
pub use names::qualified_name;
use server::Server;

use crate::policy::{Policy, Strategy};
use crate::{Status, ToolList};

/// The one place from which a client takes tools.
///
/// It has no clock: whatever depends on the time takes `now`. Clones are cheap and independent.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    policy: Policy,
    lock: Option<Arc<Lock>>,
    servers: BTreeMap<String, Arc<Server>>,
}

impl Registry {
    /// A registry without servers and without a lock.
    pub fn new(policy: Policy) -> Registry {
        Registry { policy, ..Registry::default() }
    }

    /// The policy in force.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// From now on withholds every tool that `lock` does not pin, and honours its approvals.
    pub fn set_lock(&mut self, lock: Lock) {
        self.lock = Some(Arc::new(lock));
    }

    /// Takes a server's new list, read by its policy's [`intake`](crate::policy::ServerPolicy::intake),
    /// and reports how it differs from the last one.
    ///
    /// A failed list is a [failure](Self::fail). A partial one reports no tool as removed.
    pub fn refresh(&mut self, server: &str, list: ToolList, now: SystemTime) -> Vec<Change> {
        if list.status() == Status::Failed {
            let cause = list.problem().map_or("", |problem| problem.message());
            self.fail(server, cause, now);
            return Vec::new();
        }
        let lock = self.lock.clone();
        self.server_mut(server).refresh(list, lock.as_deref(), now)
    }

    /// Notes that a server cannot be listed. Its tools are withheld until its next refresh, unless
    /// they may stand in.
    pub fn fail(&mut self, server: &str, cause: &str, now: SystemTime) {
        self.server_mut(server).fail(cause, now);
    }

    /// The ids of the servers that have been refreshed or have failed, in order.
    pub fn servers(&self) -> impl Iterator<Item = &str> {
        self.servers.keys().map(String::as_str)
    }

    /// The cause of a server's failure, until its next refresh.
    pub fn failure(&self, server: &str) -> Option<&str> {
        self.servers.get(server)?.failure()
    }

    /// Forgets a server.
    pub fn remove(&mut self, server: &str) {
        self.servers.remove(server);
    }

    /// The tools that `audience` may see and call: by server id, then in each server's order.
    pub fn tools(&self, audience: Audience, now: SystemTime) -> impl Iterator<Item = &Entry> {
        let judged = self.judged(audience, now);
        judged.filter_map(|(entry, refusal)| refusal.is_none().then_some(entry))
    }

    /// The record of every entry that is kept from `audience`.
    pub fn withheld(
        &self,
        audience: Audience,
        now: SystemTime,
    ) -> impl Iterator<Item = Withheld<'_>> {
        self.judged(audience, now).filter_map(|(entry, reason)| Some(Withheld::new(entry, reason?)))
    }

    /// The tool `name` of `server`, if it is among the [`tools`](Self::tools) of `audience`.
    ///
    /// # Errors
    ///
    /// Otherwise, with the reason.
    pub fn tool(
        &self,
        audience: Audience,
        server: &str,
        name: &str,
        now: SystemTime,
    ) -> Result<&Entry, Refusal> {
        let server = self.servers.get(server).ok_or(Refusal::UNKNOWN)?;
        let entry = server.get(name, now).ok_or_else(|| Refusal::absent(server))?;
        match self.reason(audience, server, entry) {
            None => Ok(entry),
            Some(reason) => Err(Refusal::new(entry, reason)),
        }
    }

    /// [`tool`](Self::tool), by an entry's [`qualified_name`](Entry::qualified_name).
    ///
    /// # Errors
    ///
    /// If `audience` has no such tool, with the reason.
    pub fn find(
        &self,
        audience: Audience,
        qualified_name: &str,
        now: SystemTime,
    ) -> Result<&Entry, Refusal> {
        let (prefix, name) = qualified_name.split_once(names::SEPARATOR).ok_or(Refusal::UNKNOWN)?;
        let mut servers = self.servers.iter();
        let (id, _) =
            servers.find(|(_, server)| server.origin.prefix == prefix).ok_or(Refusal::UNKNOWN)?;
        self.tool(audience, id, name, now)
    }

    /// A tool of any verdict, for a person at the keyboard to call unchecked. Never for a model.
    ///
    /// # Errors
    ///
    /// Unless the server's strategy is `raw`, it lists the tool, and the lists permit it.
    pub fn raw_tool(&self, server: &str, name: &str) -> Result<&Entry, Refusal> {
        let server = self.servers.get(server).ok_or(Refusal::UNKNOWN)?;
        let entry = server.listed(name).ok_or_else(|| Refusal::absent(server))?;
        let policy = &server.origin.policy;
        let reasons = [
            (!policy.permits(&server.origin.id, name), Reason::Denied),
            (policy.strategy != Strategy::Raw, Reason::RawForbidden),
            (server.has_failed(), Reason::ServerFailed),
        ];
        match reasons.into_iter().find(|&(applies, _)| applies) {
            None => Ok(entry),
            Some((_, reason)) => Err(Refusal::new(entry, reason)),
        }
    }

    /// Whether a person must confirm each call: policy says so, by default for a high risk, and the
    /// lock does not approve this very definition for good.
    pub fn needs_confirmation(&self, entry: &Entry) -> bool {
        entry.policy().confirms(
            entry.server(),
            entry.name().unwrap_or_default(),
            entry.tool().risk(),
        ) && self.lock.as_ref().and_then(|lock| lock.approval(entry)) != Some(Approval::Always)
    }

    /// When the next stand-in lapses, which changes the [`tools`](Self::tools) without a refresh.
    pub fn next_expiry(&self, now: SystemTime) -> Option<SystemTime> {
        let stand_ins = self.servers.values().flat_map(|server| server.stand_ins(now));
        stand_ins.filter_map(Entry::stands_in_until).min()
    }

    fn judged(
        &self,
        audience: Audience,
        now: SystemTime,
    ) -> impl Iterator<Item = (&Entry, Option<Reason>)> {
        self.servers.values().flat_map(move |server| {
            server.entries(now).map(move |entry| (entry, self.reason(audience, server, entry)))
        })
    }

    fn reason(&self, audience: Audience, server: &Server, entry: &Entry) -> Option<Reason> {
        if server.has_failed() && entry.stands_in_until().is_none() {
            return Some(Reason::ServerFailed);
        }
        access::reason(audience, entry, self.lock.as_deref())
    }

    fn server_mut(&mut self, id: &str) -> &mut Server {
        let new = || Arc::new(Server::new(id, Arc::clone(self.policy.shared(id))));
        Arc::make_mut(self.servers.entry(id.to_owned()).or_insert_with(new))
    }
}
