//! Keywords that hold one schema, a list of them or definitions.

use super::walk::{Current, Walker};
use crate::Code;
use crate::json::{Kind, NodeId};
use crate::model::{Dialect, Keyword};

impl Walker<'_, '_> {
    pub(super) fn subschema(&mut self, current: &Current, keyword: Keyword, value: NodeId) {
        self.schema(value, current.inside(keyword, value));
    }

    pub(super) fn contains(&mut self, current: &Current, value: NodeId) {
        if current.site.dialect < Dialect::Draft2020 {
            self.older_contains.push(current.place);
        }
        self.subschema(current, Keyword::Contains, value);
    }

    pub(super) fn schema_list(&mut self, current: &mut Current, keyword: Keyword, list: NodeId) {
        if self.work.draft.kind(list) != Kind::Array || self.work.draft.is_leaf(list) {
            self.drop_constraint(current, Code::KeywordInvalid, list);
            if keyword == Keyword::PrefixItems {
                self.drop_remainder(current, Keyword::Items);
            }
            return;
        }
        let site = current.inside(keyword, list);
        let mut items = self.work.draft.children(list);
        while let Some(item) = items.next(&self.work.draft) {
            self.schema(item, site);
        }
    }

    /// Up to 2019-09, a list under `items` is a tuple and `additionalItems` describes the rest.
    pub(super) fn items(&mut self, current: &mut Current, value: NodeId) {
        if self.work.draft.kind(value) != Kind::Array || self.work.draft.is_leaf(value) {
            return self.subschema(current, Keyword::Items, value);
        }
        if current.members.has(Keyword::PrefixItems) {
            return self.drop_constraint(current, Code::KeywordInvalid, value);
        }
        self.note_legacy(current, Dialect::Draft2019, value);
        self.work.draft.replace(value - 1, r#""prefixItems""#);
        self.schema_list(current, Keyword::PrefixItems, value);
        if let Some(rest) = current.members.get(Keyword::AdditionalItems) {
            current.members.forget(Keyword::AdditionalItems);
            self.work.draft.replace(rest - 1, r#""items""#);
            self.subschema(current, Keyword::Items, rest);
        }
    }

    pub(super) fn definitions(&mut self, current: &Current, keyword: Keyword, map: NodeId) {
        // References lead to the originals, so a copy has no use for definitions.
        if self.is_in_copy {
            return self.work.draft.remove(map);
        }
        if self.work.draft.kind(map) != Kind::Object {
            let code = if self.work.draft.is_empty_array(map) {
                Code::EmptyArrayForObject
            } else {
                Code::MemberInvalid
            };
            return self.work.drop_value(code, map);
        }
        // Beside `$defs` the old name stays, as 2020-12 allows: their entries could clash.
        let has_defs = current
            .members
            .get(Keyword::Defs)
            .is_some_and(|defs| !self.work.draft.is_removed(defs));
        if keyword == Keyword::Definitions && !has_defs {
            self.note_legacy(current, Dialect::Draft2019, map);
            self.work.draft.replace(map - 1, r#""$defs""#);
        }
        let site = current.inside(keyword, map);
        let mut entries = self.work.draft.children(map);
        while let Some(value) = entries.next(&self.work.draft) {
            // One whose name cannot stay may still be a target, with identifiers of its own.
            let is_spoiled = self.work.spoils_annotation(value - 1);
            self.schema(value, site);
            if is_spoiled {
                self.work.draft.remove(value);
            }
        }
    }

    /// Whether `value` is an object with entries to look at. Anything else is repaired or dropped.
    pub(super) fn is_map(&mut self, current: &Current, value: NodeId, fault: Code) -> bool {
        let is_object = self.work.draft.kind(value) == Kind::Object;
        if !is_object && !self.work.repair_empty_map(value) {
            self.drop_constraint(current, fault, value);
        }
        is_object
    }
}
