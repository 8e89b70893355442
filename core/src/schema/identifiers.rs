//! Records what a schema calls itself and what it refers to. Identifiers are never passed on:
//! references become plain pointers, so no consumer has to resolve an address or cache by one.

use super::place::{Identifier, Reference, ReferenceKind};
use super::walk::{Current, Walker};
use crate::Code;
use crate::json::{Kind, NodeId, pointer};
use crate::model::{Dialect, Keyword};

impl Walker<'_, '_> {
    /// `$schema` counts at the root of a resource only.
    pub(super) fn declare_dialect(&mut self, current: &mut Current, value: NodeId) {
        let draft = &self.work.draft;
        let dialect = draft.as_text(value).and_then(Dialect::from_uri);
        let id = current.members.get(if dialect == Some(Dialect::Draft4) {
            Keyword::LegacyId
        } else {
            Keyword::Id
        });
        let opens_resource = id
            .and_then(|id| draft.as_text(id))
            .is_some_and(|id| !id.is_empty() && !id.starts_with('#'));
        if draft.kind(value) == Kind::Null || !(current.node == self.root || opens_resource) {
            return;
        }
        match dialect {
            Some(dialect) => current.site.dialect = dialect,
            None => self.work.note(Code::DialectUnknown, value),
        }
    }

    pub(super) fn identifier(&mut self, current: &Current, keyword: Keyword, value: NodeId) {
        self.work.draft.remove(value);
        let mut declare = |identifier| self.identifiers.push((current.place, identifier));
        match (keyword, self.work.draft.as_text(value), self.work.draft.kind(value)) {
            (Keyword::RecursiveAnchor, _, Kind::True) => declare(Identifier::DynamicAnchor("")),
            (Keyword::RecursiveAnchor, _, Kind::False) => {}
            (Keyword::Anchor, Some(name), _) if !name.is_empty() => {
                declare(Identifier::Anchor(name))
            }
            (Keyword::DynamicAnchor, Some(name), _) if !name.is_empty() => {
                declare(Identifier::DynamicAnchor(name))
            }
            (Keyword::Id | Keyword::LegacyId, Some(id), _) => {
                // Up to draft-07 an anchor is the fragment of an id.
                let (address, anchor) = pointer::split_fragment(id);
                if !address.is_empty() {
                    declare(Identifier::Resource(address));
                }
                if !anchor.is_empty() {
                    declare(Identifier::Anchor(anchor));
                }
            }
            _ => self.work.note(Code::MemberInvalid, value),
        }
    }

    pub(super) fn reference(&mut self, current: &Current, keyword: Keyword, value: NodeId) {
        let kind = match (keyword, self.work.draft.as_text(value)) {
            (Keyword::Ref, Some(_)) => ReferenceKind::Static,
            (Keyword::DynamicRef, Some(_)) => ReferenceKind::Dynamic,
            (Keyword::RecursiveRef, Some("#")) if !current.members.has(Keyword::DynamicRef) => {
                self.note_legacy(current, Dialect::Draft2019, value);
                ReferenceKind::Recursive
            }
            _ => return self.drop_constraint(current, Code::KeywordInvalid, value),
        };
        self.references.push(Reference { from: current.place, value, kind, target: None });
    }
}
