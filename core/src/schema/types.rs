//! `type`, and OpenAPI's `nullable`.

use super::walk::{Current, Walker};
use crate::json::{Document, Draft, Kind, NodeId};
use crate::model::Keyword;
use crate::{Code, Limit};

/// A set of JSON Schema's types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Types(u8);

/// Each type's name as JSON, and what programming languages call it.
const NAMES: [(&str, &[&str]); 7] = [
    (r#""string""#, &["string", "str"]),
    (r#""integer""#, &["integer", "int", "int32", "int64", "long"]),
    (r#""boolean""#, &["boolean", "bool"]),
    (r#""number""#, &["number", "float", "double", "float32", "float64", "decimal"]),
    (r#""object""#, &["object", "dict", "map"]),
    (r#""array""#, &["array", "list"]),
    (r#""null""#, &["null", "none", "nonetype"]),
];

impl Types {
    const NONE: Types = Types(0);
    pub(super) const OBJECT: Types = Types(1 << 4);
    const NULL: Types = Types(1 << 6);
    const ANY: Types = Types(0x7F);

    pub(super) fn meets(self, other: Types) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether a value of these types may be mirrored into an HTTP header.
    pub(super) fn fit_a_header(self) -> bool {
        (1..=0b111).contains(&(self.0 & !Types::NULL.0))
    }

    /// The types that one name stands for, and whether it is spelled as JSON Schema has it.
    #[inline(always)]
    fn named(document: &Document<'_>, name: NodeId) -> Option<(Types, bool)> {
        let kind = document.kind(name);
        if kind != Kind::String {
            return (kind == Kind::Null).then_some((Types::NULL, false));
        }
        let exact = match document.text(name) {
            "string" => 0,
            "integer" => 1,
            "boolean" => 2,
            "number" => 3,
            "object" => 4,
            "array" => 5,
            "null" => 6,
            alias => return Types::aliased(alias).map(|types| (types, false)),
        };
        Some((Types(1 << exact), true))
    }

    /// The one type that `value` names, if it is spelled as JSON Schema has it.
    #[inline(always)]
    pub(super) fn exactly(document: &Document<'_>, value: NodeId) -> Option<Types> {
        Types::named(document, value).filter(|&(_, is_exact)| is_exact).map(|(types, _)| types)
    }

    fn aliased(alias: &str) -> Option<Types> {
        let is_alias = |known: &&str| known.eq_ignore_ascii_case(alias);
        let index = NAMES.iter().position(|(_, aliases)| aliases.iter().any(is_alias));
        index.map(|index| Types(1 << index)).or(is_alias(&"any").then_some(Types::ANY))
    }

    /// What a `type` that normalisation has kept allows.
    pub(super) fn of(document: &Document<'_>, value: NodeId) -> Types {
        let names = document.iter(value).chain([value]);
        Types(
            names
                .filter_map(|name| Types::named(document, name))
                .fold(0, |all, (types, _)| all | types.0),
        )
    }

    fn to_json(self) -> String {
        let names = NAMES.iter().enumerate().filter(|(index, _)| self.meets(Types(1 << index)));
        match names.map(|(_, (name, _))| *name).collect::<Vec<_>>().as_slice() {
            [name] => (*name).to_owned(),
            names => format!("[{}]", names.join(",")),
        }
    }
}

impl Walker<'_, '_> {
    pub(super) fn unusual_types(&mut self, current: &mut Current, value: NodeId) {
        let is_list = self.work.draft.kind(value) == Kind::Array && !self.work.draft.is_leaf(value);
        let (mut name, end) = (value + NodeId::from(is_list), self.work.draft.after(value));
        let (mut all, mut is_changed) = (Types::NONE, false);
        while name < end {
            let Some((types, is_exact)) = Types::named(&self.work.draft, name) else {
                self.work.note(Code::TypeUnknown, name);
                self.work.draft.remove(value);
                return self.loosen(current.place);
            };
            if !is_exact || all.meets(types) {
                self.work.note(if is_exact { Code::ItemRepeated } else { Code::TypeAlias }, name);
                is_changed = true;
            }
            all.0 |= types.0;
            name += 1;
        }
        if is_changed && all == Types::ANY {
            return self.work.draft.remove(value);
        }
        if is_changed {
            self.work.draft.replace(value, &all.to_json());
        }
        current.types = Some(all);
    }

    pub(super) fn nullable(&mut self, current: &mut Current, value: NodeId) {
        let kind = self.work.draft.kind(value);
        self.work.drop_member(
            if kind.is_boolean() { Code::Nullable } else { Code::KeywordUnknown },
            value,
        );
        if kind != Kind::True || self.is_input_root(current.node) {
            return;
        }
        let max_members = self.work.limit(Limit::EnumMembers);
        let draft = &mut self.work.draft;
        let lacks_null = |&list: &NodeId| {
            !draft.is_removed(list)
                && draft.iter(list).all(|member| draft.kind(member) != Kind::Null)
        };
        let list = current.members.get(Keyword::Enum).filter(lacks_null);
        let is_full = list.is_some_and(|list| draft.iter(list).count() >= max_members);
        if is_full || current.members.has_in_place() || current.members.has(Keyword::Const) {
            current.site.is_static = false;
            self.places[current.place as usize].added += Draft::OR_NULL_SCHEMAS;
            return draft.or_null(current.node);
        }
        if let Some(list) = list {
            draft.append(list, "null");
        }
        if let (Some(value), Some(types)) = (current.members.get(Keyword::Type), current.types) {
            draft.replace(value, &Types(types.0 | Types::NULL.0).to_json());
        }
    }
}
