//! Which tools a guard offers: those of the [registry's model](crate::registry::model) that it can list.

use super::*;

/// A tool that the host may call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Offer {
    pub(super) server: usize,
    pub(super) name: Name,
    pub(super) kind: Kind,
}

impl Offer {
    pub(super) fn key(self) -> Key {
        (self.server, self.name)
    }
}

impl Session {
    /// Every tool of each server's last list.
    pub(super) fn as_sent(&self) -> impl Iterator<Item = Offer> {
        self.model.listed.iter().flat_map(|(&server, list)| {
            list.iter().map(move |(&name, seen)| Offer { server, name, kind: seen.kind })
        })
    }

    pub(super) fn definition(&self, (server, name): Key) -> Option<Offer> {
        Some(Offer { server, name, kind: self.model.definition((server, name))?.kind })
    }

    /// The tool if the model may have it, and otherwise every reason that is true.
    pub(super) fn judge(&self, key @ (server, name): Key) -> Result<Offer, Vec<&'static str>> {
        let (setup, mut reasons) = (&self.setup, self.model.reasons(key, Audience::Model));
        let Some(offer) = self.definition(key) else { return Err(reasons) };
        let is_unfit = setup.listed_name(server, name).chars().count() > NAME_CHARS
            || setup.tool(offer).sent["execution"]["taskSupport"] == "required"
            || setup.export(offer).is_some_and(|it| it.as_json().is_none());
        let is_denied = setup.rules.lists(server, "deny", &setup.respelled(name));
        reasons.extend(is_unfit.then_some("unfit"));
        reasons.extend(is_denied.then_some("denied"));
        if reasons.is_empty() { Ok(offer) } else { Err(reasons) }
    }

    /// The host's list, in its order.
    pub(super) fn view(&self) -> Vec<Offer> {
        let shown = |it: Offer| match self.setup.flags.observe {
            true => Some(it).filter(|_| !self.model.failed.contains(&it.server)),
            false => self.judge(it.key()).ok(),
        };
        self.as_sent().filter_map(shown).collect()
    }
}
