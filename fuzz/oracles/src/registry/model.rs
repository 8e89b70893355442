//! Who gets which tool, by docs/guard.md. Both the registry and the guard are held to it.
//!
//! Servers, names and definitions are numbers here, so it parses nothing and hashes nothing.

use std::collections::{BTreeMap, BTreeSet};

use toolsieve_core::Verdict::{self, Degraded, Unusable, Usable};
use toolsieve_core::registry::{Approval, Audience};

use super::rules::Rules;

pub(crate) type Name = usize;
/// A definition, as its fingerprint tells it from the others.
pub(crate) type Kind = usize;
/// A server, and one of its names.
pub(crate) type Key = (usize, Name);
pub(crate) type Listing = BTreeMap<Name, Kind>;
/// For each server that is pinned, its tools.
pub(crate) type Pins = BTreeMap<usize, BTreeMap<Name, Pin>>;
/// What intake makes of a definition under a policy.
pub(crate) type Intake = Box<dyn Fn(&Rules, Key, Kind) -> Seen>;

/// The reasons that an approval lifts.
pub(crate) const LIFTED: [&str; 4] = ["quarantined", "drifted", "unpinned", "wording"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Seen {
    pub(crate) kind: Kind,
    pub(crate) verdict: Verdict,
    pub(crate) is_flagged: bool,
    pub(crate) is_risky: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pin {
    pub(crate) kind: Kind,
    pub(crate) verdict: Verdict,
    pub(crate) approval: Option<Approval>,
}

pub(crate) struct Model {
    pub(super) rules: Rules,
    pub(super) intake: Intake,
    pub(super) is_locked: bool,
    pub(super) now: u64,
    pub(crate) pins: Pins,
    /// What waits for approval, and since when if it is a pinned tool that has become unusable.
    pub(super) pending: BTreeMap<Key, (Pin, Option<u64>)>,
    /// Each server's last list.
    pub(crate) listed: BTreeMap<usize, BTreeMap<Name, Seen>>,
    pub(crate) failed: BTreeSet<usize>,
    /// Last good definitions, and when each lapses.
    pub(super) stand_ins: BTreeMap<Key, (Seen, u64)>,
}

impl Model {
    pub(crate) fn new(rules: Rules, is_locked: bool, intake: Intake) -> Model {
        let (now, pins, pending, listed, failed, stand_ins) = Default::default();
        Model { rules, intake, is_locked, now, pins, pending, listed, failed, stand_ins }
    }

    pub(super) fn read(&self, server: usize, listing: &Listing) -> BTreeMap<Name, Seen> {
        let see = |(&name, &kind)| (name, (self.intake)(&self.rules, (server, name), kind));
        listing.iter().map(see).collect()
    }

    pub(crate) fn refresh(&mut self, server: usize, listing: &Listing, is_whole: bool) {
        let list = self.read(server, listing);
        if self.is_locked {
            self.observe(server, listing, is_whole);
        }
        self.fail(server);
        self.stand_ins.retain(|(at, name), _| {
            *at != server || list.get(name).map_or(!is_whole, |it| it.verdict == Unusable)
        });
        for (&name, _) in list.iter().filter(|(_, it)| it.verdict == Unusable) {
            let pinned = self.pinned_stand_in((server, name));
            self.stand_ins.extend(pinned.map(|it| ((server, name), it)));
        }
        self.failed.remove(&server);
        self.listed.insert(server, list);
    }

    /// The last list is lost. What was good in it may stand in, unless it has done so already.
    pub(crate) fn fail(&mut self, server: usize) {
        self.failed.insert(server);
        let Some(period) = self.period(server) else { return };
        let last = self.listed.get(&server).into_iter().flatten();
        for (&name, &seen) in last.filter(|(_, it)| it.verdict == Usable) {
            self.stand_ins.entry((server, name)).or_insert((seen, self.now + period));
        }
    }

    fn period(&self, server: usize) -> Option<u64> {
        let seconds = self.rules.get(server, "stand_in_seconds").as_u64();
        seconds.filter(|&it| it > 0 && self.rules.is_on(server, "trusted"))
    }

    fn pinned_stand_in(&self, key: Key) -> Option<(Seen, u64)> {
        let pin = self.pin_of(key).filter(|pin| pin.verdict == Usable)?;
        let seen =
            Some((self.intake)(&self.rules, key, pin.kind)).filter(|it| it.verdict == Usable);
        Some((seen?, self.pending.get(&key)?.1?.min(self.now) + self.period(key.0)?))
    }

    pub(super) fn pin(&mut self, server: usize, listing: &Listing, is_whole: bool) {
        let (list, pins) = (self.read(server, listing), self.pins.entry(server).or_default());
        pins.retain(|name, _| !is_whole || list.contains_key(name));
        for (name, Seen { kind, verdict, .. }) in list {
            let approval = pins.get(&name).filter(|it| it.kind == kind).and_then(|it| it.approval);
            pins.insert(name, Pin { kind, verdict, approval });
        }
        self.pending.retain(|key, _| key.0 != server);
    }

    fn observe(&mut self, server: usize, listing: &Listing, is_whole: bool) {
        if !self.pins.contains_key(&server) {
            return self.pin(server, listing, true);
        }
        for (name, Seen { kind, verdict, .. }) in self.read(server, listing) {
            let (key, pin) = ((server, name), self.pin_of((server, name)));
            let since = self.pending.remove(&key).and_then(|it| it.1).or(Some(self.now));
            if pin.is_none_or(|pin| pin.kind != kind) {
                let since = since.filter(|_| pin.is_some() && verdict == Unusable);
                self.pending.insert(key, (Pin { kind, verdict, approval: None }, since));
            } else if pin.is_some_and(|pin| pin.verdict == Unusable) {
                self.set_pin(key, Pin { kind, verdict, approval: None });
            }
        }
        let is_unreached = |name| !is_whole && self.pins[&server].contains_key(&name);
        self.pending.retain(|&(of, name), it| {
            of != server || listing.contains_key(&name) || it.1.is_some() || is_unreached(name)
        });
    }

    /// Tells whether there is such a definition to approve.
    pub(super) fn approve(&mut self, key: Key, read: Option<Kind>, approval: Approval) -> bool {
        let pinned = self.pins.get(&key.0).and_then(|pins| pins.get(&key.1)).copied();
        let mut known = self.pending.get(&key).map(|it| it.0).into_iter().chain(pinned);
        let meant = known.find(|pin| read.is_none_or(|kind| kind == pin.kind));
        let Some(pin) = meant.filter(|pin| pin.verdict != Unusable) else { return false };
        self.set_pin(key, Pin { approval: Some(approval), ..pin });
        true
    }

    /// A guard looks at the lock file. Of a server whose pins it holds, it takes only what a
    /// person has approved, and the end of an approval.
    pub(crate) fn absorb(&mut self, file: &Pins) {
        for (&server, theirs) in file {
            self.pins.entry(server).or_insert_with(|| theirs.clone());
            for (&name, &pin) in theirs {
                let is_same = self.pin_of((server, name)).is_some_and(|it| it.kind == pin.kind);
                if pin.approval.is_some() || is_same {
                    self.set_pin((server, name), pin);
                }
            }
        }
    }

    fn set_pin(&mut self, key: Key, pin: Pin) {
        self.pins.entry(key.0).or_default().insert(key.1, pin);
        self.pending.retain(|at, it| *at != key || it.0.kind != pin.kind);
    }

    fn pin_of(&self, key: Key) -> Option<Pin> {
        self.pins.get(&key.0)?.get(&key.1).copied().filter(|_| self.is_locked)
    }

    fn approval(&self, key: Key, seen: Seen) -> Option<Approval> {
        self.pin_of(key).filter(|pin| pin.kind == seen.kind)?.approval
    }

    fn stand_in(&self, key: Key) -> Option<Seen> {
        self.stand_ins.get(&key).filter(|it| self.now < it.1).map(|it| it.0)
    }

    /// The definition that counts: the listed one, or the last good one in its place.
    pub(crate) fn definition(&self, key: Key) -> Option<Seen> {
        self.stand_in(key).or_else(|| self.listed.get(&key.0)?.get(&key.1).copied())
    }

    /// Every reason that keeps the tool from `audience`.
    pub(crate) fn reasons(&self, key: Key, audience: Audience) -> Vec<&'static str> {
        let ((server, name), rules, has_failed) = (key, &self.rules, self.failed.contains(&key.0));
        let Some(seen) = self.definition(key) else {
            return vec![if has_failed { "server-failed" } else { "unknown" }];
        };
        let strategy = rules.get(server, "strategy").as_str().filter(|_| seen.verdict == Degraded);
        let (pin, is_approved) = (self.pin_of(key), self.approval(key, seen).is_some());
        let is_wary = |key| audience == Audience::Model && !rules.is_on(server, key);
        let reasons = [
            ("server-failed", has_failed && self.stand_in(key).is_none()),
            ("denied", !rules.permits(server, &rules.names[name])),
            ("unusable", seen.verdict == Unusable),
            ("rejected", strategy == Some("reject")),
            ("degraded", matches!(strategy, Some("degrade" | "raw")) && is_wary("show_degraded")),
            ("quarantined", strategy == Some("quarantine") && !is_approved),
            ("drifted", pin.is_some_and(|pin| pin.kind != seen.kind)),
            ("unpinned", self.is_locked && pin.is_none()),
            ("wording", seen.is_flagged && is_wary("trusted") && !is_approved),
        ];
        reasons.iter().filter(|it| it.1).map(|it| it.0).collect()
    }

    pub(crate) fn needs_confirmation(&self, key @ (server, name): Key) -> bool {
        let lists = |list| self.rules.lists(server, list, &self.rules.names[name]);
        let by_risk = self.rules.get(server, "confirm") == "high-risk" && !lists("never_confirm");
        self.definition(key).is_some_and(|seen| {
            (lists("always_confirm") || by_risk && seen.is_risky)
                && self.approval(key, seen) != Some(Approval::Always)
        })
    }
}
