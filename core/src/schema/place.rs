//! What the walk leaves behind for the passes that need the whole schema.

use super::Role;
use crate::json::NodeId;
use crate::model::{Class, Dialect, Keyword};

/// An index into the walker's places. The root is 0, and a parent comes before its children.
pub(super) type PlaceId = u32;

/// A table with a row for each place or so. For a tiny schema, allocating would be most of the cost.
pub(super) type Few<T> = smallvec::SmallVec<[T; 8]>;

/// How a subschema hangs in its parent.
#[derive(Clone, Copy)]
pub(super) struct Attachment {
    pub(super) parent: PlaceId,
    /// The value of the parent's keyword: the subschema itself, or the list or map that holds it.
    pub(super) holder: NodeId,
    pub(super) keyword: Keyword,
    /// Whether a looser subschema can make the parent stricter.
    pub(super) is_fragile: bool,
}

impl Attachment {
    /// Whether the subschema has any say in what the parent accepts.
    pub(super) fn applies(self) -> bool {
        self.keyword.class() != Class::Container
    }
}

/// Where the walk is about to enter a schema.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// None for the root, and for a copy made for a reference.
    pub(super) attachment: Option<Attachment>,
    pub(super) dialect: Dialect,
    /// Whether only `properties` lead here from the root of an input schema.
    pub(super) is_static: bool,
}

impl Site {
    pub(super) fn root(role: Role) -> Site {
        Site { attachment: None, dialect: Dialect::Draft2020, is_static: role != Role::Output }
    }
}

/// A subschema that has members. `{}`, `true` and `false` need no record.
pub(crate) struct Place {
    pub(super) node: NodeId,
    pub(super) attachment: Option<Attachment>,
    pub(super) dialect: Dialect,
    /// This schema and its subschemas that have no place of their own.
    pub(super) weight: u32,
    /// The subschemas that repairs add to it, all of which apply to the same value.
    pub(super) added: u32,
    /// Whether a fault has made it accept values that it was meant to refuse.
    pub(super) is_loosened: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReferenceKind {
    Static,
    Dynamic,
    /// 2019-09's `$recursiveRef`.
    Recursive,
}

#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub(super) from: PlaceId,
    /// The string that holds the address.
    pub(super) value: NodeId,
    pub(super) kind: ReferenceKind,
    /// Once resolved: the schema that it leads to, and its place if it has one.
    pub(super) target: Option<(NodeId, Option<PlaceId>)>,
}

/// A name that a schema gives itself.
#[derive(Clone, Copy)]
pub(super) enum Identifier<'a> {
    /// The address of a resource, without a fragment.
    Resource(&'a str),
    Anchor(&'a str),
    /// 2019-09's `$recursiveAnchor` is the dynamic anchor with the empty name.
    DynamicAnchor(&'a str),
}
