//! `properties` and `required`.

use super::walk::{Current, Walker};
use crate::json::{Kind, NameSet, NodeId};
use crate::model::{Class, Keyword};
use crate::run::Run;
use crate::work::dangerous_key;
use crate::{Code, Limit};

/// Whether every consumer takes `name` as a property's name.
pub(crate) fn is_usual_property_name(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && Run::Name.covers(name.as_bytes())
        && !matches!(name.as_bytes(), [b'.' | b'-', ..])
        && !matches!(name, "__proto__" | "constructor" | "prototype")
}

impl<'a> Walker<'_, 'a> {
    pub(super) fn properties(&mut self, current: &mut Current, map: NodeId) {
        if !self.is_map(current, map, Code::PropertiesNotObject) {
            if self.work.draft.is_removed(map) {
                self.drop_remainder(current, Keyword::AdditionalProperties);
            }
            return;
        }
        if self.work.draft.has_more_than(map, self.work.limit(Limit::Properties)) {
            self.work.note(Code::PropertiesTooMany, map - 1);
            return current.members.forget(Keyword::Properties);
        }
        let site = current.inside(Keyword::Properties, map);
        let mut entries = self.work.draft.children(map);
        while let Some(value) = entries.next(&self.work.draft) {
            if self.work.spoils_constraint(value - 1) {
                self.cut_out(current, value);
                continue;
            }
            if !is_usual_property_name(self.work.draft.key_of(value)) {
                self.work.note(Code::PropertyNameUnusual, value - 1);
            }
            self.schema(value, site);
        }
        if !current.members.has(Keyword::Required)
            && self.flagged_required.len() > current.outer_flags
        {
            self.require_flagged(current, None, &NameSet::default());
        }
    }

    pub(super) fn required(&mut self, current: &Current, value: NodeId) {
        let kind = self.work.draft.kind(value);
        if self.is_plainly_required(current, value) {
            return;
        }
        let mut names = self.room_for_names(value);
        if kind == Kind::Array {
            self.name_list(current, value, &mut names);
            self.note_undescribed(current, value, &names);
        } else if kind.is_boolean() {
            self.work.drop_value(Code::RequiredBoolean, value);
        } else {
            self.drop_constraint(current, Code::RequiredNotArray, value);
        }
        self.require_flagged(current, (kind == Kind::Array).then_some(value), &names);
        let is_property = current
            .site
            .attachment
            .is_some_and(|attachment| attachment.keyword == Keyword::Properties);
        if kind == Kind::True && is_property {
            self.flagged_required.push(current.node - 1);
        }
    }

    /// Generators list some of the properties in their order, so none is repeated or unknown.
    fn is_plainly_required(&self, current: &Current, list: NodeId) -> bool {
        let (draft, Some(map)) = (&self.work.draft, current.members.get(Keyword::Properties))
        else {
            return false;
        };
        let mut keys = draft.iter(map).map(|value| draft.bytes(value - 1));
        let comes_later =
            |item| draft.kind(item) == Kind::String && keys.any(|key| key == draft.bytes(item));
        (draft.kind(map), draft.kind(list)) == (Kind::Object, Kind::Array)
            && !self.work.has_unseen()
            && self.flagged_required.len() == current.outer_flags
            && draft.iter(list).all(comes_later)
    }

    pub(super) fn room_for_names(&self, list: NodeId) -> NameSet<'a> {
        let draft = &self.work.draft;
        NameSet::expecting(
            draft.iter(list).filter(|&item| draft.kind(item) == Kind::String).count(),
        )
    }

    /// Cleans an array of property names, and collects those that stay.
    pub(super) fn name_list(&mut self, current: &Current, list: NodeId, names: &mut NameSet<'a>) {
        let mut items = self.work.draft.children(list);
        while let Some(item) = items.next(&self.work.draft) {
            let Some(name) = self.work.draft.as_text(item) else {
                self.drop_constraint(current, Code::RequiredNotString, item);
                continue;
            };
            if let Some(code) = dangerous_key(name) {
                self.drop_constraint(current, code, item);
            } else if self.work.spoils_constraint(item) {
                self.cut_out(current, item);
            } else if !names.insert(name.as_bytes()) {
                self.work.drop_value(Code::ItemRepeated, item);
            }
        }
    }

    /// Notes required names that nothing describes, unless another schema may describe them.
    fn note_undescribed(&mut self, current: &Current, list: NodeId, names: &NameSet<'_>) {
        let properties = current.members.get(Keyword::Properties);
        let draft = &self.work.draft;
        if (properties.is_none() && !self.is_input_root(current.node))
            || properties.is_some_and(|map| draft.kind(map) != Kind::Object)
            || current
                .site
                .attachment
                .is_some_and(|attachment| attachment.keyword.class() == Class::InPlace)
            // Properties that are too many are not looked at.
            || self.work.notes.has(Code::PropertiesTooMany)
            || current.members.has(Keyword::PatternProperties)
            || current.members.has_in_place()
        {
            return;
        }
        let keys = properties.into_iter().flat_map(|map| draft.iter(map));
        let keys = keys.map(|value| draft.bytes(value - 1)).filter(|key| names.contains(key));
        let mut described = NameSet::default();
        keys.for_each(|key| _ = described.insert(key));
        let mut items = draft.children(list);
        while let Some(item) = items.next(&self.work.draft) {
            if !self.work.draft.is_removed(item) && !described.contains(self.work.draft.bytes(item))
            {
                self.work.note(Code::RequiredUnknownName, item);
            }
        }
    }

    /// Moves draft-03's flags on this schema's properties into its `required`.
    fn require_flagged(&mut self, current: &Current, list: Option<NodeId>, listed: &NameSet<'_>) {
        if self.flagged_required.len() == current.outer_flags {
            return;
        }
        let draft = &mut self.work.draft;
        let flagged = self.flagged_required.drain(current.outer_flags..);
        let new: Vec<_> = flagged
            .filter(|&key| !listed.contains(draft.text(key).as_bytes()))
            .map(|key| draft.token(key))
            .collect();
        match list {
            _ if new.is_empty() => {}
            Some(list) => draft.append(list, &new.join(",")),
            None => draft.append(current.node, &format!(r#""required":[{}]"#, new.join(","))),
        }
    }
}
