//! Which tools a guard offers, by docs/guard.md. It shares no code with the registry.

use std::collections::BTreeMap;

use toolsieve_core::registry::Approval;
use toolsieve_core::{Code, Risk, Verdict};

use super::setup::Setup;
use super::tools::{Kind, Listing, NAME_CHARS, Name};

/// For each server that is pinned, its tools.
pub(super) type Pins = BTreeMap<usize, BTreeMap<Name, Pin>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pin {
    pub(super) kind: Kind,
    pub(super) approval: Option<Approval>,
}

/// A tool that the host may call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Offer {
    pub(super) server: usize,
    pub(super) name: Name,
    pub(super) kind: Kind,
}

/// What one guard has been told.
pub(super) struct Model {
    pub(super) servers: Vec<Known>,
    /// `None` without a lock.
    pub(super) pins: Option<Pins>,
}

#[derive(Default)]
pub(super) struct Known {
    /// The last list that came, if one has.
    pub(super) listed: Option<Listing>,
    pub(super) failed: bool,
    stand_ins: Listing,
}

fn first_sight(listing: &Listing) -> BTreeMap<Name, Pin> {
    listing.iter().map(|(&name, &kind)| (name, Pin { kind, approval: None })).collect()
}

impl Model {
    pub(super) fn new(setup: &Setup) -> Model {
        let servers = setup.servers.iter().map(|_| Known::default()).collect();
        Model { servers, pins: setup.flags.locked.then(Pins::new) }
    }

    /// The guard looks at the lock file. Of a server whose pins it holds, it takes only what a
    /// person has approved, and the end of an approval.
    pub(super) fn take_pins(&mut self, file: &Pins) {
        let Some(pins) = &mut self.pins else { return };
        for (server, theirs) in file {
            let ours = pins.entry(*server).or_insert_with(|| theirs.clone());
            for (name, pin) in theirs {
                if pin.approval.is_some() || ours.get(name).is_some_and(|it| it.kind == pin.kind) {
                    ours.insert(*name, *pin);
                }
            }
        }
    }

    pub(super) fn take_list(&mut self, setup: &Setup, server: usize, listing: &Listing) {
        if let Some(pins) = &mut self.pins {
            pins.entry(server).or_insert_with(|| first_sight(listing));
        }
        let broken = listing
            .iter()
            .filter(|(name, kind)| setup.pool.tool(**name, **kind).verdict() == Verdict::Unusable);
        let last_good = |(&name, _)| {
            let pinned = self.pin(server, name).map(|pin| pin.kind);
            let candidates = [pinned, self.definition(server, name)];
            Some((
                name,
                candidates
                    .into_iter()
                    .flatten()
                    .find(|kind| setup.pool.tool(name, *kind).is_usable())?,
            ))
        };
        let stand_ins = broken.filter(|_| setup.servers[server].stands_in).filter_map(last_good);
        let stand_ins = stand_ins.collect();
        self.servers[server] = Known { listed: Some(listing.clone()), failed: false, stand_ins };
    }

    pub(super) fn fail(&mut self, setup: &Setup, server: usize) {
        let Known { listed, failed, stand_ins } = &mut self.servers[server];
        *failed = true;
        if setup.servers[server].stands_in {
            stand_ins.extend(
                listed.iter().flatten().filter(|it| setup.pool.tool(*it.0, *it.1).is_usable()),
            );
        }
    }

    /// Every server with each name in its last list.
    pub(super) fn tools(&self) -> impl Iterator<Item = (usize, Name)> {
        self.servers.iter().enumerate().flat_map(|(server, known)| {
            known.listed.iter().flatten().map(move |(&name, _)| (server, name))
        })
    }

    /// The definition that counts: the listed one, or the last good one in its place.
    pub(super) fn definition(&self, server: usize, name: Name) -> Option<Kind> {
        let known = &self.servers[server];
        known.stand_ins.get(&name).or(known.listed.as_ref()?.get(&name)).copied()
    }

    /// The tool if the model may have it, and otherwise every reason that is true.
    pub(super) fn judge(
        &self,
        setup: &Setup,
        server: usize,
        name: Name,
    ) -> Result<Offer, Vec<&'static str>> {
        let (known, policy) = (&self.servers[server], &setup.servers[server]);
        let Some(kind) = self.definition(server, name) else {
            return Err(vec![if known.failed { "server-failed" } else { "unknown" }]);
        };
        let (offer, tool) = (Offer { server, name, kind }, setup.pool.tool(name, kind));
        let (pin, degraded) = (self.pin(server, name), tool.verdict() == Verdict::Degraded);
        let flagged =
            [Code::WordingOverride, Code::WordingSecrets].map(|it| tool.entries[0].tool().has(it));
        let needs_task = tool.sent["execution"]["taskSupport"] == "required";
        let is_long = setup.listed_name(server, name).chars().count() > NAME_CHARS;
        let approved = pin.is_some_and(|pin| pin.kind == kind && pin.approval.is_some());
        let for_people = matches!(policy.strategy, "degrade" | "raw") && !policy.shows_degraded;
        let reasons = [
            ("server-failed", known.failed && !known.stand_ins.contains_key(&name)),
            ("denied", setup.denies(server, name)),
            ("unusable", tool.verdict() == Verdict::Unusable),
            ("rejected", degraded && policy.strategy == "reject"),
            ("degraded", degraded && for_people),
            ("quarantined", degraded && policy.strategy == "quarantine" && !approved),
            ("drifted", pin.is_some_and(|pin| pin.kind != kind)),
            ("unpinned", self.pins.is_some() && pin.is_none()),
            ("wording", flagged.contains(&true) && !policy.trusted && !approved),
            (
                "unfit",
                is_long
                    || needs_task
                    || setup.export(offer).is_some_and(|it| it.as_json().is_none()),
            ),
        ];
        let reasons: Vec<_> = reasons.iter().filter(|it| it.1).map(|it| it.0).collect();
        if reasons.is_empty() { Ok(offer) } else { Err(reasons) }
    }

    /// The host's list, in its order.
    pub(super) fn view(&self, setup: &Setup) -> Vec<Offer> {
        let as_sent = |(server, name): (usize, Name)| {
            let known = Some(&self.servers[server]).filter(|known| !known.failed)?;
            Some(Offer { server, name, kind: known.listed.as_ref()?[&name] })
        };
        if setup.flags.observe {
            return self.tools().filter_map(as_sent).collect();
        }
        self.tools().filter_map(|(server, name)| self.judge(setup, server, name).ok()).collect()
    }

    pub(super) fn needs_confirmation(&self, setup: &Setup, offer: Offer) -> bool {
        let Offer { server, name, kind } = offer;
        let entry = &setup.tool(offer).entries[usize::from(setup.servers[server].trusted)];
        setup.confirms(server, name, entry.tool().risk() == Risk::High)
            && self.pin(server, name) != Some(Pin { kind, approval: Some(Approval::Always) })
    }

    fn pin(&self, server: usize, name: Name) -> Option<Pin> {
        self.pins.as_ref()?.get(&server)?.get(&name).copied()
    }
}
