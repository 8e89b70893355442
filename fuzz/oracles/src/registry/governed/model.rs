//! The policy of docs/guard.md, one tool at a time. It parses nothing and hashes nothing.

use std::collections::{BTreeMap, BTreeSet};

use toolsieve_core::Verdict;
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
    live: Option<Seen>,
    last_seen: Option<Seen>,
    stand_in: Option<(Seen, u64)>,
}

/// What the lock file says about one name.
#[derive(Default)]
struct Filed {
    pinned: Option<Seen>,
    /// `Some(true)` for good.
    approval: Option<bool>,
    pending: Option<Seen>,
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

/// A definition, with the verdict that it had under the settings of its time.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Seen {
    kind: Kind,
    verdict: Verdict,
}

impl Seen {
    fn of(kind: Kind, settings: &Settings) -> Seen {
        let verdict = match kind {
            Kind::Unusable => Verdict::Unusable,
            Kind::Bare if !(settings.trusted && settings.assume_no_arguments) => Verdict::Unusable,
            Kind::Wide if settings.narrow => Verdict::Unusable,
            Kind::Nested if settings.strict => Verdict::Degraded,
            Kind::Degraded | Kind::DegradedAndFlagged => Verdict::Degraded,
            Kind::Dangerous | Kind::Contested => Verdict::Degraded,
            _ => Verdict::Usable,
        };
        Seen { kind, verdict }
    }

    fn is_usable(&self) -> bool {
        self.verdict == Verdict::Usable
    }

    fn is_unusable(self) -> bool {
        self.verdict == Verdict::Unusable
    }

    fn is_flagged(self) -> bool {
        matches!(self.kind, Kind::Flagged | Kind::Prying | Kind::DegradedAndFlagged)
    }

    fn is_high_risk(self, name: &str, settings: &Settings) -> bool {
        let is_believed = settings.trusted && matches!(self.kind, Kind::ReadOnly | Kind::Gentle);
        self.is_flagged()
            || matches!(self.kind, Kind::Destructive | Kind::Dangerous)
            || (name == "rm" && !is_believed)
    }
}

fn same(a: Option<Seen>, b: Seen) -> bool {
    a.is_some_and(|a| a.kind.title() == b.kind.title())
}

impl Model {
    /// Each name, with what `listing` has for it.
    fn by_name(&self, listing: &Listing) -> [(Key, Option<Seen>); NAMES.len()] {
        let settings = self.setup.of(listing.server);
        let listed = |name| listing.tools.iter().find(|tool| tool.0 == name);
        NAMES.map(|name| ((listing.server, name), listed(name).map(|it| Seen::of(it.1, settings))))
    }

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
                let listed = self.by_name(listing).into_iter();
                let change = |(key, seen)| self.refresh(key, seen, listing.partial);
                return listed.filter_map(change).collect();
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
            Step::Approve { server, name, always, read } => {
                self.approve((server, name), *always, *read)
            }
            Step::Wait(seconds) => self.now += seconds,
        }
        Vec::new()
    }

    /// The live definition is gone. If it was good, it may stand in.
    fn lose(&mut self, key: Key) {
        let settings = self.setup.of(key.0);
        let memory = self.memory.entry(key).or_default();
        if let Some(good) = memory.live.take().filter(|seen| settings.trusted && seen.is_usable()) {
            memory.stand_in = Some((good, self.now + settings.stand_in_seconds));
        }
    }

    fn refresh(&mut self, key: Key, seen: Option<Seen>, partial: bool) -> Option<String> {
        self.lose(key);
        let settings = self.setup.of(key.0);
        let memory = self.memory.entry(key).or_default();
        memory.live = seen;
        if seen.is_none() && partial {
            return None;
        }
        let filed = self.file.get(&key).filter(|_| self.setup.locked && settings.trusted);
        let from_file = filed.and_then(|filed| {
            Some((
                filed
                    .pinned
                    .filter(|it| it.is_usable() && Seen::of(it.kind, settings).is_usable())?,
                filed.unusable_since? + settings.stand_in_seconds,
            ))
        });
        memory.stand_in =
            from_file.or(memory.stand_in).filter(|_| seen.is_some_and(Seen::is_unusable));
        let change = match (std::mem::replace(&mut memory.last_seen, seen), seen) {
            (None, Some(_)) => "added",
            (Some(_), None) => "removed",
            (Some(before), Some(now)) if now.verdict > before.verdict => "changed",
            (before, Some(seen)) if !same(before, seen) => "changed",
            _ => return None,
        };
        Some(format!("{change} {}", key.1))
    }

    fn pin(&mut self, listing: &Listing) {
        for (key, seen) in self.by_name(listing) {
            let old = self.file.remove(&key).unwrap_or_default();
            let pinned = seen.or(old.pinned.filter(|_| listing.partial));
            let approval =
                old.approval.filter(|_| pinned.is_some_and(|seen| same(old.pinned, seen)));
            self.file.insert(key, Filed { pinned, approval, ..Filed::default() });
        }
    }

    fn observe(&mut self, listing: &Listing) {
        for (key, seen) in self.by_name(listing) {
            let Some(filed) = self.file.get_mut(&key) else { return self.pin(listing) };
            if seen.is_none() && filed.unusable_since.is_some() {
                continue;
            }
            filed.pending = seen.filter(|&seen| !same(filed.pinned, seen));
            let broken = filed.pinned.is_some() && filed.pending.is_some_and(Seen::is_unusable);
            filed.unusable_since = filed.unusable_since.or(Some(self.now)).filter(|_| broken);
        }
    }

    fn approve(&mut self, key: Key, always: bool, read: Option<Kind>) {
        let Some(filed) = self.file.get_mut(&key) else { return };
        let is_meant = |seen: &Seen| read.is_none_or(|kind| kind.title() == seen.kind.title());
        let meant = filed.pending.into_iter().chain(filed.pinned).find(is_meant);
        if let Some(seen) = meant.filter(|seen| !seen.is_unusable()) {
            (filed.pinned, filed.approval) = (Some(seen), Some(always));
            if same(filed.pending, seen) {
                (filed.pending, filed.unusable_since) = (None, None);
            }
        }
    }

    pub(super) fn standing(&self) -> Standing {
        let pins = |server| {
            let filed: Vec<_> =
                NAMES.iter().filter_map(|&name| self.file.get(&(server, name))).collect();
            (!filed.is_empty()).then(|| filed.iter().filter(|it| it.pinned.is_some()).count())
        };
        let is_raw = |&(&(server, name), memory): &(&Key, &Memory)| {
            memory.live.is_some()
                && self.setup.of(server).strategy == "raw"
                && self.permits(server, name)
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
            let seen = standing_in.map(|(seen, _)| seen).or(memory.live)?;
            let filed = self.file.get(&(server, name));
            let pin = filed.filter(|filed| self.setup.locked && same(filed.pinned, seen));
            let approval = pin.and_then(|pin| pin.approval);
            let settings = self.setup.of(server);
            let allowed = self.permits(server, name)
                && (pin.is_some() || !self.setup.locked)
                && admits(settings, seen, audience == Audience::Person, approval.is_some());
            let confirmed = seen.is_high_risk(name, settings) && approval != Some(true);
            allowed.then(|| Offer {
                server: server.into(),
                name: name.into(),
                title: seen.kind.title(),
                confirmed,
            })
        };
        self.memory.iter().filter_map(offer).collect()
    }

    /// Deny lists add up: that of the defaults holds for a server with its own table too.
    fn permits(&self, server: &str, name: &str) -> bool {
        let (own, defaults) = (self.setup.of(server), &self.setup.servers[0]);
        let mut denied =
            own.denied.iter().chain(defaults.denied.iter().filter(|_| self.setup.by_default));
        !denied.any(|glob| glob.1.contains(&name))
            && own.only.is_none_or(|glob| glob.1.contains(&name))
    }
}

fn admits(settings: &Settings, seen: Seen, person: bool, approved: bool) -> bool {
    let by_verdict = match (seen.verdict, settings.strategy) {
        (Verdict::Usable, _) => true,
        (Verdict::Unusable, _) | (_, "reject") => false,
        (_, "quarantine") => approved,
        _ => person || (settings.trusted && settings.show_degraded),
    };
    by_verdict && (!seen.is_flagged() || person || settings.trusted || approved)
}
