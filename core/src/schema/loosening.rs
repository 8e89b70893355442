//! Keeps a repair from forbidding what was allowed.
//!
//! A dropped constraint makes a schema looser. Under `not`, `if` or `oneOf` a looser part can make
//! the whole stricter, and so can a part that no longer evaluates what `unevaluatedProperties`
//! then refuses. Those keywords go too, wherever the fault reaches them from.

use super::place::{Attachment, PlaceId};
use super::reference::Adjacency;
use super::walk::Walker;
use crate::Code;

impl Walker<'_, '_> {
    pub(super) fn drop_what_faults_made_unsafe(&mut self) {
        if !self.has_loosened {
            return;
        }
        let uses = self
            .references
            .iter()
            .filter_map(|reference| Some((reference.target?.1?, reference.from)));
        let users = Adjacency::new(self.places.len(), uses);
        let is_loosened = |&place: &PlaceId| self.places[place as usize].is_loosened;
        let mut pending: Vec<_> = (0..self.places.len() as PlaceId).filter(is_loosened).collect();
        while let Some(place) = pending.pop() {
            self.drop_unevaluated(place);
            let attachment =
                self.places[place as usize].attachment.filter(|attachment| attachment.applies());
            if let Some(attachment) = attachment {
                self.drop_if_fragile(attachment);
            }
            for &user in users
                .of(place)
                .iter()
                .chain(attachment.as_ref().map(|attachment| &attachment.parent))
            {
                if !std::mem::replace(&mut self.places[user as usize].is_loosened, true) {
                    pending.push(user);
                }
            }
        }
    }

    pub(super) fn drop_if_fragile(&mut self, attachment: Attachment) {
        if attachment.is_fragile && !self.work.draft.is_removed(attachment.holder) {
            self.work.drop_member(Code::KeywordDropped, attachment.holder);
        }
    }

    fn drop_unevaluated(&mut self, place: PlaceId) {
        for keyword in ["unevaluatedProperties", "unevaluatedItems"] {
            if let Some(value) = self.work.draft.kept(self.places[place as usize].node, keyword) {
                self.work.drop_member(Code::KeywordDropped, value);
            }
        }
    }
}
