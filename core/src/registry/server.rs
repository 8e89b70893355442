//! What the registry holds for one server.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::drift::{self, Change, State};
use super::entry::{Entry, Origin};
use super::{Lock, names};
use crate::policy::ServerPolicy;
use crate::{Fingerprint, Limit, Status, Tool, ToolList, Verdict, inert};

#[derive(Clone, Debug)]
pub(super) struct Server {
    pub(super) origin: Arc<Origin>,
    /// The last list, in its order.
    entries: Vec<Entry>,
    /// Those of its entries that hold a name.
    named: HashMap<String, Entry>,
    /// What earlier lists held and the last, partial, one did not reach.
    unreached: BTreeMap<String, Entry>,
    /// The entries that hold no name, since the last whole list.
    strays: BTreeSet<Fingerprint>,
    /// Last good definitions. A lapsed one stays, so that it is not renewed.
    stand_ins: BTreeMap<String, Entry>,
    failure: Option<String>,
}

impl Server {
    pub(super) fn new(id: &str, policy: Arc<ServerPolicy>) -> Server {
        Server {
            origin: Arc::new(Origin { id: id.to_owned(), prefix: names::prefix(id), policy }),
            entries: Vec::new(),
            named: HashMap::new(),
            unreached: BTreeMap::new(),
            strays: BTreeSet::new(),
            stand_ins: BTreeMap::new(),
            failure: None,
        }
    }

    pub(super) fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(super) fn listed(&self, name: &str) -> Option<&Entry> {
        self.named.get(name)
    }

    fn stand_in(&self, name: &str, now: SystemTime) -> Option<&Entry> {
        self.stand_ins.get(name).filter(|entry| entry.stands_in_until() > Some(now))
    }

    pub(super) fn stand_ins(&self, now: SystemTime) -> impl Iterator<Item = &Entry> {
        self.stand_ins.values().filter(move |entry| entry.stands_in_until() > Some(now))
    }

    pub(super) fn get(&self, name: &str, now: SystemTime) -> Option<&Entry> {
        self.stand_in(name, now).or_else(|| self.listed(name))
    }

    /// Every entry and stand-in. An unusable entry stays on record beside its stand-in.
    pub(super) fn entries(&self, now: SystemTime) -> impl Iterator<Item = &Entry> {
        let listed = self.entries.iter().flat_map(move |entry| {
            let holder = entry.name().filter(|name| {
                self.listed(name).is_some_and(|held| held.tool().index() == entry.tool().index())
            });
            let stand_in = holder.and_then(|name| self.stand_in(name, now));
            let on_record = stand_in.is_none() || entry.verdict() == Verdict::Unusable;
            stand_in.into_iter().chain(on_record.then_some(entry))
        });
        let unlisted =
            |entry: &&Entry| entry.name().is_some_and(|name| self.listed(name).is_none());
        listed.chain(self.stand_ins(now).filter(unlisted))
    }

    pub(super) fn refresh(
        &mut self,
        list: ToolList,
        lock: Option<&Lock>,
        now: SystemTime,
    ) -> Vec<Change> {
        let complete = list.status() == Status::Ok;
        let holders = holders(list.tools());
        let changes = self.changes(&list, &holders);
        if complete {
            self.strays.clear();
        }
        self.strays.extend(drift::strays(list.tools(), &holders).map(Tool::fingerprint));
        let holders: Vec<usize> = holders.into_values().map(Tool::index).collect();
        let entry = |tool| Entry::new(&self.origin, tool, now);
        self.entries = list.into_tools().into_iter().map(entry).collect();
        let named = holders.into_iter().map(|index| &self.entries[index]);
        let before = std::mem::replace(&mut self.named, HashMap::with_capacity(named.len()));
        self.named.extend(named.filter_map(|it| Some((it.name()?.to_owned(), it.clone()))));
        if let Some(period) = self.origin.policy.stand_in() {
            self.keep_last_good(&before, complete, now + period);
            self.restore_pins(lock, period, now);
        }
        if complete {
            self.unreached.clear();
        } else {
            self.unreached.extend(before);
            self.unreached.retain(|name, _| !self.named.contains_key(name));
        }
        self.forget_surplus();
        self.failure = None;
        self.trace(&changes, now);
        changes
    }

    pub(super) fn fail(&mut self, cause: &str, now: SystemTime) {
        self.failure = Some(inert::terminal(cause).into_owned());
        if let Some(period) = self.origin.policy.stand_in() {
            add_stand_ins(&mut self.stand_ins, &self.named, now + period);
        }
        tracing::info!(server = %inert::terminal(&self.origin.id), "listing failed");
        self.trace_stand_ins(now);
    }

    fn changes(&self, list: &ToolList, holders: &Holders<'_>) -> Vec<Change> {
        let before = self.named.iter().chain(&self.unreached);
        let before = before.map(|(name, entry)| (name.as_str(), State::of(entry.tool())));
        drift::between(before, &self.strays, list, holders)
    }

    fn keep_last_good(
        &mut self,
        before: &HashMap<String, Entry>,
        complete: bool,
        until: SystemTime,
    ) {
        add_stand_ins(&mut self.stand_ins, before, until);
        self.stand_ins.retain(|name, _| match self.named.get(name) {
            Some(entry) => entry.verdict() == Verdict::Unusable,
            None => !complete,
        });
    }

    /// The lock knows since when a pinned tool has been unusable, whichever process saw it first.
    fn restore_pins(&mut self, lock: Option<&Lock>, period: Duration, now: SystemTime) {
        let Some(lock) = lock else { return };
        let intake = self.origin.policy.intake();
        for (name, _) in self.named.iter().filter(|(_, entry)| entry.verdict() == Verdict::Unusable)
        {
            if let Some((tool, broken_since)) = lock.last_good(&self.origin.id, name, &intake) {
                // A clock that was set back must not prolong it.
                let until = broken_since.min(now) + period;
                self.stand_ins
                    .insert(name.clone(), Entry::new(&self.origin, tool, now).standing_in(until));
            }
        }
    }

    /// Partial lists with ever new names must not fill the memory.
    fn forget_surplus(&mut self) {
        let most = self.origin.policy.intake().limit(Limit::Tools);
        while self.strays.len() > most {
            self.strays.pop_last();
        }
        while self.unreached.len() > most {
            self.unreached.pop_last().and_then(|(name, _)| self.stand_ins.remove(&name));
        }
    }

    fn trace(&self, changes: &[Change], now: SystemTime) {
        let server = inert::terminal(&self.origin.id);
        tracing::info!(%server, entries = self.entries.len(), changes = changes.len(), "listed");
        for entry in self.entries.iter().filter(|entry| entry.verdict() != Verdict::Usable) {
            tracing::debug!(
                %server,
                index = entry.tool().index(),
                fingerprint = %entry.tool().fingerprint(),
                codes = ?entry.tool().codes().map(|code| code.as_str()).collect::<Vec<_>>(),
                "tool is {}", entry.verdict()
            );
        }
        for change in changes {
            tracing::debug!(
                %server,
                before = change.before().map(tracing::field::display),
                after = change.after().map(tracing::field::display),
                codes = ?change.events().iter().map(drift::Event::code).collect::<Vec<_>>(),
                "tool {}", change.kind()
            );
        }
        self.trace_stand_ins(now);
    }

    fn trace_stand_ins(&self, now: SystemTime) {
        for entry in self.stand_ins(now) {
            let left = entry.stands_in_until().and_then(|until| until.duration_since(now).ok());
            tracing::warn!(
                server = %inert::terminal(&self.origin.id),
                fingerprint = %entry.tool().fingerprint(),
                seconds_left = left.unwrap_or_default().as_secs(),
                "the last good definition stands in"
            );
        }
    }
}

fn add_stand_ins(
    stand_ins: &mut BTreeMap<String, Entry>,
    named: &HashMap<String, Entry>,
    until: SystemTime,
) {
    for (name, entry) in named.iter().filter(|(_, entry)| entry.verdict() == Verdict::Usable) {
        stand_ins.entry(name.clone()).or_insert_with(|| entry.standing_in(until));
    }
}

pub(super) type Holders<'t> = BTreeMap<&'t str, &'t Tool>;

/// For each name, the tool that holds it: the first with a definition, or else the first.
pub(super) fn holders(tools: &[Tool]) -> Holders<'_> {
    let mut named: Vec<_> = tools.iter().filter_map(|tool| Some((tool.name()?, tool))).collect();
    named.sort_by_key(|&(name, tool)| (name, tool.definition().is_none()));
    named.dedup_by_key(|&mut (name, _)| name);
    named.into_iter().collect()
}
