//! The rules of docs/policy.md, one tool at a time. It parses nothing and hashes nothing.

use std::collections::{BTreeMap, BTreeSet};

use toolsieve_core::registry::Audience;

use super::history::{Kind, Listing, NAMES, SERVERS, Settings, Setup, Step};

/// A tool that an audience can see and call.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Offer {
    pub(super) server: String,
    pub(super) name: String,
    pub(super) title: String,
    pub(super) confirmed: bool,
}

/// What a host can learn beside the offers.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Standing {
    /// Each server that is known, and whether it has failed.
    pub(super) failed: BTreeMap<String, bool>,
    /// How many tools of each server are pinned, if the lock has it.
    pub(super) pins: [Option<usize>; SERVERS.len()],
    pub(super) pending: BTreeSet<Key>,
    /// What a person may call unchecked.
    pub(super) raw: BTreeSet<Key>,
    pub(super) next_expiry: Option<u64>,
}

/// What a running process remembers about one name.
#[derive(Default)]
struct Memory {
    /// In the last list, if the server has not failed since.
    live: Option<Kind>,
    last_seen: Option<Kind>,
    stand_in: Option<(Kind, u64)>,
}

/// What the lock file says about one name.
#[derive(Default)]
struct Filed {
    pinned: Option<Kind>,
    /// `Some(true)` for good.
    approval: Option<bool>,
    pending: Option<Kind>,
    unusable_since: Option<u64>,
}

type Key = (&'static str, &'static str);

#[derive(Default)]
pub(super) struct Model {
    setup: Setup,
    now: u64,
    failed: BTreeMap<String, bool>,
    memory: BTreeMap<Key, Memory>,
    file: BTreeMap<Key, Filed>,
}

fn is_degraded(kind: Kind) -> bool {
    matches!(kind, Kind::Degraded | Kind::Contested)
}

fn is_usable(kind: &Kind) -> bool {
    !is_degraded(*kind) && *kind != Kind::Unusable
}

fn same(a: Option<Kind>, b: Kind) -> bool {
    a.is_some_and(|a| a.title() == b.title())
}

/// Each name, with what `listing` has for it.
fn by_name(listing: &Listing) -> impl Iterator<Item = (Key, Option<Kind>)> {
    let kind = |name| listing.tools.iter().find(|tool| tool.0 == name).map(|tool| tool.1);
    NAMES.into_iter().map(move |name| ((listing.server, name), kind(name)))
}

impl Model {
    /// Returns the changes that the step must report.
    pub(super) fn take(&mut self, step: &Step) -> Vec<String> {
        match step {
            Step::Start(setup) => {
                self.setup = setup.clone();
                self.memory.clear();
                self.failed.clear();
            }
            Step::Refresh(listing) => {
                self.failed.insert(listing.server.into(), false);
                if self.setup.locked {
                    self.observe(listing);
                }
                return by_name(listing)
                    .filter_map(|(key, kind)| self.refresh(key, kind, listing.partial))
                    .collect();
            }
            Step::Fail(server) => {
                self.failed.insert((*server).into(), true);
                NAMES.into_iter().for_each(|name| self.lose((server, name)));
            }
            Step::Remove(server) => {
                self.failed.remove(*server);
                self.memory.retain(|key, _| key.0 != *server);
            }
            Step::Pin(listing) => self.pin(listing),
            Step::Approve { server, name, always } => self.approve((server, name), *always),
            Step::Wait(seconds) => self.now += seconds,
        }
        Vec::new()
    }

    /// The live definition is gone. If it was good, it may stand in.
    fn lose(&mut self, key: Key) {
        let settings = self.setup.of(key.0);
        let memory = self.memory.entry(key).or_default();
        if let Some(good) = memory.live.take().filter(|kind| settings.trusted && is_usable(kind)) {
            memory.stand_in = Some((good, self.now + settings.stand_in_seconds));
        }
    }

    fn refresh(&mut self, key: Key, kind: Option<Kind>, partial: bool) -> Option<String> {
        self.lose(key);
        let settings = self.setup.of(key.0);
        let memory = self.memory.entry(key).or_default();
        memory.live = kind;
        if kind.is_none() && partial {
            return None;
        }
        let filed = self.file.get(&key).filter(|_| self.setup.locked && settings.trusted);
        let from_file = filed.and_then(|filed| {
            Some((
                filed.pinned.filter(is_usable)?,
                filed.unusable_since? + settings.stand_in_seconds,
            ))
        });
        memory.stand_in = from_file.or(memory.stand_in).filter(|_| kind == Some(Kind::Unusable));
        let change = match (std::mem::replace(&mut memory.last_seen, kind), kind) {
            (None, Some(_)) => "added",
            (Some(_), None) => "removed",
            (Some(Kind::Plain), Some(Kind::Contested)) => "changed",
            (before, Some(kind)) if !same(before, kind) => "changed",
            _ => return None,
        };
        Some(format!("{change} {}", key.1))
    }

    fn pin(&mut self, listing: &Listing) {
        for (key, kind) in by_name(listing) {
            let old = self.file.remove(&key).unwrap_or_default();
            let pinned = kind.or(old.pinned.filter(|_| listing.partial));
            let approval =
                old.approval.filter(|_| pinned.is_some_and(|kind| same(old.pinned, kind)));
            self.file.insert(key, Filed { pinned, approval, ..Filed::default() });
        }
    }

    fn observe(&mut self, listing: &Listing) {
        for (key, kind) in by_name(listing) {
            let Some(filed) = self.file.get_mut(&key) else { return self.pin(listing) };
            if kind.is_none() && filed.unusable_since.is_some() {
                continue;
            }
            filed.pending = kind.filter(|&kind| !same(filed.pinned, kind));
            let broken = filed.pinned.is_some() && filed.pending == Some(Kind::Unusable);
            filed.unusable_since = filed.unusable_since.or(Some(self.now)).filter(|_| broken);
        }
    }

    fn approve(&mut self, key: Key, always: bool) {
        let Some(filed) = self.file.get_mut(&key) else { return };
        if let Some(kind) = filed.pending.or(filed.pinned).filter(|&kind| kind != Kind::Unusable) {
            *filed = Filed { pinned: Some(kind), approval: Some(always), ..Filed::default() };
        }
    }

    pub(super) fn standing(&self) -> Standing {
        let pins = |server| {
            let filed: Vec<_> =
                NAMES.iter().filter_map(|&name| self.file.get(&(server, name))).collect();
            (!filed.is_empty()).then(|| filed.iter().filter(|it| it.pinned.is_some()).count())
        };
        let is_raw = |&(&(server, name), memory): &(&Key, &Memory)| {
            let settings = self.setup.of(server);
            memory.live.is_some() && settings.strategy == "raw" && permits(settings, name)
        };
        let deadlines = self.memory.values().filter_map(|memory| Some(memory.stand_in?.1));
        Standing {
            failed: self.failed.clone(),
            pins: SERVERS.map(pins),
            pending: self
                .file
                .iter()
                .filter(|(_, it)| it.pending.is_some())
                .map(|(key, _)| *key)
                .collect(),
            raw: self.memory.iter().filter(is_raw).map(|(key, _)| *key).collect(),
            next_expiry: deadlines.filter(|&until| self.now < until).min(),
        }
    }

    pub(super) fn offers(&self, audience: Audience) -> BTreeSet<Offer> {
        let offer = |(&(server, name), memory): (&Key, &Memory)| {
            let standing_in = memory.stand_in.filter(|&(_, until)| self.now < until);
            let kind = standing_in.map(|(kind, _)| kind).or(memory.live)?;
            let filed = self.file.get(&(server, name));
            let pin = filed.filter(|filed| self.setup.locked && same(filed.pinned, kind));
            let approval = pin.and_then(|pin| pin.approval);
            let settings = self.setup.of(server);
            let allowed = permits(settings, name)
                && (pin.is_some() || !self.setup.locked)
                && admits(settings, kind, audience == Audience::Person, approval.is_some());
            let confirmed =
                matches!(kind, Kind::Destructive | Kind::Flagged) && approval != Some(true);
            allowed.then(|| Offer {
                server: server.into(),
                name: name.into(),
                title: kind.title(),
                confirmed,
            })
        };
        self.memory.iter().filter_map(offer).collect()
    }
}

fn permits(settings: &Settings, name: &str) -> bool {
    settings.denied != Some(name) && settings.only.is_none_or(|only| only == name)
}

fn admits(settings: &Settings, kind: Kind, person: bool, approved: bool) -> bool {
    match (kind, settings.strategy) {
        (Kind::Plain | Kind::Reworded | Kind::Destructive, _) => true,
        (Kind::Flagged, _) => person || settings.trusted || approved,
        (Kind::Unusable, _) | (_, "reject") => false,
        (_, "quarantine") => approved,
        _ => person || (settings.trusted && settings.show_degraded),
    }
}
