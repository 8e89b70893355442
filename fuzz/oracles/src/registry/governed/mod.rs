//! Guarantee 8: after any history of refreshes and restarts, a model sees and calls only what
//! policy allows.
//!
//! The same history is played on a registry and on a [simple model](super::model), which knows each
//! tool by construction. After every step they must agree exactly, so hiding too much fails as well.

mod history;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use toolsieve_core::call::{Cause, Check};
use toolsieve_core::registry::{
    Audience, Change, Entry, Lock, Reason, Refusal, Registry, qualified_name,
};
use toolsieve_core::{Code, Verdict};
use toolsieve_generators::Choices;

use self::history::{List, NAMES, SERVERS, Step};
use super::model::{Key, LIFTED, Model, Name, Seen};
use super::rules::Rules;
use crate::story::{Checked, holds, tell, with_story};
use crate::{Tally, Violation, ensure};

/// Plays the history that `choices` stand for. Any bytes are a history.
pub fn check(choices: &[u8], tally: &mut Tally) -> Checked {
    with_story(play(&mut Choices::new(choices), tally, |_| {}))
}

/// Changes the model behind the registry's back, to show that the oracle notices.
type Tamper = fn(&mut Model);

fn play(choices: &mut Choices, tally: &mut Tally, tamper: Tamper) -> Checked {
    let mut world = World::new();
    history::of(choices).iter().try_for_each(|step| {
        tell(format_args!("{step:?}"));
        world.take(step)?;
        tamper(&mut world.model);
        world.compare().and_then(|()| tally.pass())
    })
}

/// A valid policy and a valid lock, as the history for `choices` leaves them. A fuzzer cannot find
/// a definition with the right fingerprint, so it is given files to edit.
pub fn files(choices: &[u8]) -> [String; 2] {
    let mut world = World::new();
    // `check` is what reports a step that goes wrong.
    history::of(&mut Choices::new(choices)).iter().for_each(|step| drop(world.take(step)));
    [world.model.rules.toml(), world.lock.to_json()]
}

/// What a server's next list is compared with.
#[derive(Default)]
struct Known {
    tools: BTreeMap<Name, Seen>,
    strays: BTreeSet<Name>,
}

/// A registry that is kept as the guard keeps one, and its model.
struct World {
    registry: Registry,
    /// The file, which outlives a restart. It is left alone while the host runs without a lock.
    lock: Lock,
    model: Model,
    /// For each server: since its last whole list, and since it was last pinned whole.
    seen: [Known; SERVERS],
    pinned: [Known; SERVERS],
}

impl World {
    fn new() -> World {
        let (registry, lock, seen, pinned) = Default::default();
        let model = Model::new(Rules::default(), false, Box::new(history::intake));
        World { registry, lock, model, seen, pinned }
    }

    fn take(&mut self, step: &Step) -> Checked {
        let World { registry, lock, model, seen, pinned } = self;
        let (now, Rules { ids, names, .. }) = (time(model.now), model.rules.clone());
        let intake = |list: &List| registry.policy().server(&ids[list.server]).intake();
        let read = |list: &List| intake(list).read(list.text(&names).as_bytes());
        let are_told = |changes: &[Change], expected: BTreeSet<(Name, String)>| {
            let name = |it: &Change| names.iter().position(|own| own == it.name()).unwrap_or(NAMES);
            let told =
                BTreeSet::from_iter(changes.iter().map(|it| (name(it), it.kind().to_string())));
            ensure!(told == expected && told.len() == changes.len(), "drift", "{changes:?}");
            Ok(())
        };
        match *step {
            Step::Start(ref rules, is_locked) => {
                *registry = Registry::new(rules.policy());
                (model.rules, model.is_locked) = (*rules.clone(), is_locked);
                let file = Lock::from_json(lock.to_json().as_bytes());
                *lock = file.map_err(|error| Violation::new("lock", error))?;
                (*seen, model.listed, model.failed, model.stand_ins) = Default::default();
            }
            Step::Refresh(ref list @ List { server, .. }) => {
                let (id, tools, next) = (&ids[server], read(list), model.read(server, &list.tools));
                // A lock judges its pins again.
                let pins = model.pins.get(&server).into_iter().flatten().map(|(&name, pin)| {
                    let seen = history::intake(&model.rules, (server, name), pin.kind);
                    (name, Seen { verdict: seen.verdict.max(pin.verdict), ..seen })
                });
                pinned[server].tools = pins.collect();
                let unpinned = lock.diff(id, &tools, &intake(list));
                are_told(&unpinned, pinned[server].changes(list, &next))?;
                if model.is_locked {
                    if !lock.has_server(id) {
                        pinned[server].take(list, next.clone());
                    }
                    let (before, changed) = (lock.clone(), lock.observe(id, &tools, now));
                    ensure!(changed == (*lock != before), "lock", "{before:?}: {changed}");
                    registry.set_lock(lock.clone());
                }
                are_told(&registry.refresh(id, tools, now), seen[server].changes(list, &next))?;
                let fresh = registry.tools(Audience::Person, now);
                let mut fresh =
                    fresh.filter(|it| it.server() == id && it.stands_in_until().is_none());
                holds(fresh.all(|it| it.received() == now), "received")?;
                seen[server].take(list, next);
                model.refresh(server, &list.tools, list.is_whole);
            }
            Step::Pin(ref list) => {
                lock.pin(&ids[list.server], &read(list));
                pinned[list.server].take(list, BTreeMap::new());
                model.pin(list.server, &list.tools, list.is_whole);
            }
            Step::Fail(server) => {
                let (id, failed) = (&ids[server], toolsieve_core::intake(b"gone"));
                lock.pin(id, &failed);
                holds(!lock.observe(id, &failed, now), "failure-taken")?;
                holds(registry.refresh(id, failed, now).is_empty(), "failure-taken")?;
                model.fail(server);
            }
            Step::Remove(server) => {
                registry.remove(&ids[server]);
                seen[server] = Known::default();
                _ = (model.listed.remove(&server), model.failed.remove(&server));
                model.stand_ins.retain(|key, _| key.0 != server);
            }
            Step::Forget(server) => {
                lock.forget(&ids[server]);
                pinned[server] = Known::default();
                model.pins.remove(&server);
                model.pending.retain(|key, _| key.0 != server);
            }
            Step::Approve(key @ (server, name), read, approval) => {
                let list = read.map(|kind| format!("[{}]", history::entries(&names[name], kind)));
                let list = list.map(|it| toolsieve_core::intake(it.as_bytes()));
                let fingerprint = list.map(|it| it.tools()[0].fingerprint());
                let outcome = lock.approve(&ids[server], &names[name], fingerprint, approval);
                holds(outcome.is_ok() == model.approve(key, read, approval), "approval")?;
            }
            Step::Wait(seconds) => model.now = model.now.saturating_add_signed(seconds),
        }
        if model.is_locked {
            registry.set_lock(lock.clone());
        }
        Ok(())
    }

    fn compare(&self) -> Checked {
        let World { registry, lock, model, .. } = self;
        let (now, rules) = (time(model.now), &model.rules);
        for (server, id) in rules.ids.iter().enumerate() {
            let (has_failed, list) = (model.failed.contains(&server), model.listed.get(&server));
            holds(registry.failure(id).is_some_and(|it| !it.is_empty()) == has_failed, "failure")?;
            let is_known = has_failed || list.is_some();
            holds(registry.servers().any(|it| it == id) == is_known, "known")?;
            let pins = model.pins.get(&server).map(BTreeMap::len);
            holds(lock.has_server(id).then(|| lock.pinned(id)) == pins, "pins")?;
            for (at, name) in rules.names.iter().enumerate() {
                self.compare_tool((server, at), Audience::Model)?;
                self.compare_tool((server, at), Audience::Person)?;
                let is_listed = list.is_some_and(|it| it.contains_key(&at));
                let against_raw = [
                    ("unknown", !is_listed && !has_failed),
                    ("server-failed", has_failed),
                    ("denied", !rules.permits(server, name)),
                    ("raw-forbidden", rules.get(server, "strategy") != "raw"),
                ];
                let is_right = match registry.raw_tool(id, name) {
                    Ok(_) => against_raw.iter().all(|it| !it.1),
                    Err(refusal) => against_raw.contains(&(refusal.reason().as_str(), true)),
                };
                holds(is_right, "raw")?;
                let is_pending = model.pending.contains_key(&(server, at));
                holds(lock.is_pending(id, name) == is_pending, "pending")?;
            }
        }
        let lapses = model.stand_ins.values().map(|it| time(it.1)).filter(|&it| now < it);
        holds(registry.next_expiry(now) == lapses.min(), "expiry")
    }

    /// What is listed must be just what can be called, by either kind of name.
    fn compare_tool(&self, key: Key, audience: Audience) -> Checked {
        let World { registry, model, .. } = self;
        let (id, name, now) = (&model.rules.ids[key.0], &model.rules.names[key.1], time(model.now));
        let is_it = |it: &Entry| it.server() == id && it.name().is_none_or(|it| it == name);
        let found = registry.tool(audience, id, name, now);
        let listed = registry.tools(audience, now).filter(|it| is_it(it));
        let full_name = qualified_name(id, name);
        let qualified = registry.find(audience, &full_name, now);
        let tool = |entry: &Entry| std::ptr::from_ref(entry.tool());
        let (own, reasons) = (found.as_ref().ok().map(|it| tool(it)), model.reasons(key, audience));
        holds(listed.map(tool).eq(own) && qualified.ok().map(tool) == own, "calls-differ")?;
        let refusal = match found {
            Err(refusal) => refusal,
            Ok(entry) => {
                ensure!(reasons.is_empty(), "offers-more", "{entry:?} despite {reasons:?}");
                let kind = entry.definition().and_then(|it| it.title()?.parse().ok());
                holds(kind == model.definition(key).map(|it| it.kind), "offers-another")?;
                holds(entry.qualified_name() == Some(full_name), "misnamed")?;
                let is_right = registry.needs_confirmation(entry) == model.needs_confirmation(key);
                return holds(is_right, "confirmation");
            }
        };
        let (reason, text) = (refusal.reason(), refusal.to_string());
        ensure!(!reasons.is_empty(), "offers-less", "{audience:?} gets {refusal:?}");
        let is_true = reasons.contains(&reason.as_str())
            && reason.approval_helps() == reasons.iter().all(|it| LIFTED.contains(it));
        ensure!(is_true, "untrue-reason", "{refusal:?} for {reasons:?}");
        let mut records = registry.withheld(audience, now).filter(|it| is_it(it.entry()));
        let is_noted =
            refusal.entry().is_none() || records.any(|it| it.to_string().ends_with(&text));
        holds(is_noted && is_safe_to_show(&refusal), "refusal")
    }
}

impl Known {
    /// What leads from here to `list`, whose tools are `next`.
    fn changes(&self, list: &List, next: &BTreeMap<Name, Seen>) -> BTreeSet<(Name, String)> {
        let change = |name| {
            let has_stray = list.strays().contains(&name) && !self.strays.contains(&name);
            let differs =
                |old: &Seen, new: &Seen| old.kind != new.kind || old.verdict < new.verdict;
            let kind = match (self.tools.get(&name), next.get(&name)) {
                (None, new) if new.is_some() || has_stray => "added",
                (Some(_), None) if list.is_whole => "removed",
                (Some(old), Some(new)) if differs(old, new) || has_stray => "changed",
                _ => return None,
            };
            Some((name, kind.to_owned()))
        };
        (0..=NAMES).filter_map(change).collect()
    }

    fn take(&mut self, list: &List, tools: BTreeMap<Name, Seen>) {
        if list.is_whole {
            *self = Known::default();
        }
        self.tools.extend(tools);
        self.strays.extend(list.strays());
    }
}

fn time(seconds: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(seconds)
}

/// It names the reason and the findings that decide it, and has none of the server's text.
fn is_safe_to_show(refusal: &Refusal) -> bool {
    let (text, reason) = (refusal.to_string(), refusal.reason());
    let decides = |code: &Code| match reason.as_str() {
        "unusable" => code.verdict() == Verdict::Unusable,
        "rejected" | "degraded" | "quarantined" => code.verdict() == Verdict::Degraded,
        other => other == "wording" && matches!(code, Code::WordingOverride | Code::WordingSecrets),
    };
    let codes = refusal.entry().into_iter().flat_map(|entry| entry.tool().codes());
    let codes = Vec::from_iter(codes.filter(decides).map(Code::as_str)).join(", ");
    let cause = if reason == Reason::Unknown { Cause::UnknownTool } else { Cause::Withheld };
    text == format!("{reason} ({codes})").trim_end_matches(" ()")
        && text.contains("approval") == reason.approval_helps()
        && matches!(Check::from(refusal.clone()).problems(), [it] if (it.cause(), it.message()) == (cause, &text))
}

#[test]
fn a_registry_that_differs_from_the_model_trips_it() {
    let wrong: [(Tamper, &str); 4] = [
        (|model| model.pins.clear(), "/pins"),
        (|model| _ = model.rules.defaults.remove("deny"), "/offers-less"),
        (|model| _ = model.rules.defaults.insert("trusted".into(), false.into()), "/offers-more"),
        (|model| model.stand_ins.values_mut().for_each(|it| it.1 += 1), "/expiry"),
    ];
    for (tamper, cause) in wrong {
        let outcome = |seed| play(&mut Choices::from_seed(seed), &mut Tally::default(), tamper);
        assert!((0..400).any(|seed| outcome(seed).is_err_and(|it| it.cause() == cause)), "{cause}");
    }
}
