//! Visits each subschema once, and hands each keyword to the code that knows it.

use super::Role;
use super::members::Members;
use super::place::{Attachment, Identifier, Place, PlaceId, Reference, Site};
use super::types::Types;
use crate::Code;
use crate::json::{Flag, Kind, NodeId};
use crate::model::{Class, Dialect, Keyword};
use crate::work::{Listening, Work};

pub(super) struct Walker<'w, 'a> {
    pub(super) work: &'w mut Work<'a>,
    pub(super) root: NodeId,
    pub(super) role: Role,
    pub(super) places: Vec<Place>,
    pub(super) references: Vec<Reference>,
    pub(super) identifiers: Vec<(PlaceId, Identifier<'a>)>,
    /// The `x-mcp-header` values that are valid unless their name repeats.
    pub(super) headers: Vec<NodeId>,
    /// The keys of the properties with `"required": true` whose parents are still being walked.
    pub(super) flagged_required: Vec<NodeId>,
    /// The places with a `contains` of a draft before 2020-12, where it evaluates no items.
    pub(super) older_contains: Vec<PlaceId>,
    pub(super) has_loosened: bool,
    /// Whether the walk is in a copy that was made for a reference.
    pub(super) is_in_copy: bool,
    /// Whether that copy repeats work, and so draws on the allowance.
    pub(super) is_repeating: bool,
}

/// The schema object that is being normalised.
pub(super) struct Current {
    pub(super) node: NodeId,
    pub(super) place: PlaceId,
    pub(super) site: Site,
    pub(super) members: Members,
    /// What `type` allows, once it has been read.
    pub(super) types: Option<Types>,
    /// How many flagged properties belong to schemas further out.
    pub(super) outer_flags: usize,
}

impl Current {
    /// The site of the subschemas that `keyword` holds in `holder`.
    #[inline]
    pub(super) fn inside(&self, keyword: Keyword, holder: NodeId) -> Site {
        let is_fragile = match keyword {
            Keyword::Not | Keyword::If | Keyword::OneOf => true,
            Keyword::Contains => self.members.has(Keyword::MaxContains),
            _ => false,
        };
        Site {
            attachment: Some(Attachment { parent: self.place, holder, keyword, is_fragile }),
            dialect: self.site.dialect,
            is_static: self.site.is_static && keyword == Keyword::Properties,
        }
    }
}

impl<'w, 'a> Walker<'w, 'a> {
    pub(super) fn new(work: &'w mut Work<'a>, root: NodeId, role: Role) -> Self {
        let mut places = std::mem::take(work.places);
        places.clear();
        Walker {
            work,
            root,
            role,
            places,
            references: Vec::new(),
            identifiers: Vec::new(),
            headers: Vec::new(),
            flagged_required: Vec::new(),
            older_contains: Vec::new(),
            has_loosened: false,
            is_in_copy: false,
            is_repeating: false,
        }
    }

    pub(super) fn is_input_root(&self, node: NodeId) -> bool {
        node == self.root && self.role != Role::Output
    }

    /// Normalises a value that stands where a schema belongs.
    #[inline]
    pub(super) fn schema(&mut self, node: NodeId, site: Site) {
        let kind = self.work.draft.kind(node);
        if kind == Kind::Object && (!self.work.draft.is_leaf(node) || node == self.root) {
            self.work.draft.mark(node, Flag::Schema);
            return self.object(node, site);
        }
        self.without_members(node, kind, site);
    }

    #[inline]
    fn without_members(&mut self, node: NodeId, kind: Kind, site: Site) {
        let attachment = site.attachment.filter(|attachment| attachment.applies());
        if let Some(attachment) = attachment {
            self.places[attachment.parent as usize].weight += 1;
        }
        if kind == Kind::Object || kind.is_boolean() || self.work.repair_empty_map(node) {
            return self.work.draft.mark(node, Flag::Schema);
        }
        self.work.note(Code::SchemaInvalid, node);
        self.work.draft.replace(node, "{}");
        if let Some(attachment) = attachment {
            self.drop_if_fragile(attachment);
            self.loosen(attachment.parent);
        }
    }

    #[inline(never)]
    fn object(&mut self, node: NodeId, site: Site) {
        let place = self.places.len() as PlaceId;
        let outer_flags = self.flagged_required.len();
        let mut current =
            Current { node, place, site, members: Members::NONE, types: None, outer_flags };
        self.gather(&mut current);
        let Site { attachment, dialect, .. } = current.site;
        self.places.push(Place {
            node,
            attachment,
            dialect,
            weight: 1,
            added: 0,
            is_loosened: false,
        });
        for keyword in current.members.keywords_but(current.types.map(|_| Keyword::Type)) {
            // An earlier keyword may have dealt with this one.
            if let Some(value) = current.members.get(keyword) {
                self.keyword(&mut current, keyword, value);
            }
        }
        if self.is_input_root(node) {
            self.settle_root_type(&current);
            self.note_misplaced_properties(&current);
        }
    }

    /// Sorts the members by keyword, and drops those that have no meaning here.
    #[inline(never)]
    fn gather(&mut self, current: &mut Current) {
        let mut has_null = false;
        let mut members = self.work.draft.children(current.node);
        while let Some(value) = members.next(&self.work.draft) {
            has_null |= self.work.draft.kind(value) == Kind::Null;
            match Keyword::from_bytes(self.work.draft.bytes(value - 1)) {
                None => self.work.drop_member(Code::KeywordUnknown, value),
                // The commonest keywords depend on no other, and on no dialect.
                Some(Keyword::Description | Keyword::Title) => self.work.prose(value),
                Some(Keyword::Type) => {
                    current.members.insert(Keyword::Type, value);
                    current.types = Types::exactly(&self.work.draft, value);
                }
                Some(keyword) => current.members.insert(keyword, value),
            }
        }
        if let Some(value) = current.members.get(Keyword::Schema) {
            self.declare_dialect(current, value);
        }
        let dialect = current.site.dialect;
        let has_address = |value| self.work.draft.kind(value) == Kind::String;
        let ref_hides_siblings = dialect <= Dialect::Draft7
            && current.members.get(Keyword::Ref).is_some_and(has_address);
        let is_composed = self.role == Role::StrictInput && current.members.has_composition();
        if current.members.are_read_in(dialect) && !(has_null || ref_hides_siblings || is_composed)
        {
            return;
        }
        for keyword in current.members.keywords_but(None) {
            let Some(value) = current.members.get(keyword) else { continue };
            if self.role == Role::StrictInput && keyword.is_composition() {
                self.work.note(Code::StrictComposition, value - 1);
            }
            let is_hidden = || match keyword.class() {
                Class::Assertion | Class::InPlace => keyword != Keyword::Ref,
                _ => matches!(keyword, Keyword::Id | Keyword::LegacyId),
            };
            let reason = if !keyword.is_read_in(dialect) {
                Code::KeywordUnknown
            } else if self.work.draft.kind(value) == Kind::Null
                && !matches!(keyword, Keyword::Default | Keyword::Const)
            {
                Code::MemberNull
            } else if ref_hides_siblings && is_hidden() {
                Code::RefSiblingIgnored
            } else {
                continue;
            };
            self.work.drop_member(reason, value);
            current.members.forget(keyword);
            current.types.take_if(|_| keyword == Keyword::Type);
        }
    }

    fn keyword(&mut self, current: &mut Current, keyword: Keyword, value: NodeId) {
        use Keyword::*;
        match keyword {
            Schema | Vocabulary => self.work.draft.remove(value),
            Id | LegacyId | Anchor | DynamicAnchor | RecursiveAnchor => {
                self.identifier(current, keyword, value)
            }
            Ref | DynamicRef | RecursiveRef => self.reference(current, keyword, value),
            Defs | Definitions => self.definitions(current, keyword, value),
            Type => self.unusual_types(current, value),
            Enum => self.enumeration(current, value),
            Const => self.constant(current, value),
            Nullable => self.nullable(current, value),
            Header => self.header(current, value),
            Properties => self.properties(current, value),
            Required => self.required(current, value),
            PatternProperties => self.pattern_properties(current, value),
            DependentRequired | DependentSchemas | Dependencies => {
                self.dependencies(current, keyword, value)
            }
            Items => self.items(current, value),
            AdditionalItems => self.work.drop_member(Code::KeywordUnknown, value),
            Contains => self.contains(current, value),
            PrefixItems | AllOf | AnyOf | OneOf => self.schema_list(current, keyword, value),
            AdditionalProperties
            | PropertyNames
            | UnevaluatedProperties
            | UnevaluatedItems
            | Not
            | If
            | Then
            | Else
            | ContentSchema => self.subschema(current, keyword, value),
            Minimum | Maximum | MultipleOf | MinLength | MaxLength | MinItems | MaxItems
            | MinContains | MaxContains | MinProperties | MaxProperties | UniqueItems => {
                self.bound(current, keyword, value)
            }
            ExclusiveMinimum => self.exclusive_bound(current, Minimum, value),
            ExclusiveMaximum => self.exclusive_bound(current, Maximum, value),
            Pattern => self.pattern(current, value),
            Title | Description | Comment => self.work.prose(value),
            Format | Default | Examples | Deprecated | ReadOnly | WriteOnly | ContentEncoding
            | ContentMediaType => {
                self.annotation(keyword, value);
            }
        }
    }

    pub(super) fn loosen(&mut self, place: PlaceId) {
        self.places[place as usize].is_loosened = true;
        self.has_loosened = true;
    }

    /// Drops a constraint, with a note on its value.
    pub(super) fn drop_constraint(&mut self, current: &Current, code: Code, value: NodeId) {
        self.work.drop_value(code, value);
        self.loosen(current.place);
    }

    /// Drops `value`, because it or its key holds something that already has its note.
    pub(super) fn cut_out(&mut self, current: &Current, value: NodeId) {
        self.work.draft.remove(value);
        self.lose_constraint(current, value);
    }

    /// Records that `value`, which already has its note, no longer constrains as it did.
    pub(super) fn lose_constraint(&mut self, current: &Current, value: NodeId) {
        self.loosen(current.place);
        // A check against what is left of an output schema could refuse a result that fits.
        if let Listening::Output(_) = self.work.listening {
            self.work.note(Code::KeywordDropped, value);
        }
    }

    /// Drops a keyword that speaks of whatever a dropped sibling did not cover.
    pub(super) fn drop_remainder(&mut self, current: &mut Current, keyword: Keyword) {
        if let Some(value) = current.members.get(keyword) {
            self.work.drop_member(Code::KeywordDropped, value);
            current.members.forget(keyword);
        }
    }

    /// Notes an older draft's spelling, unless the schema declares a draft up to `last`.
    pub(super) fn note_legacy(&mut self, current: &Current, last: Dialect, value: NodeId) {
        if current.site.dialect > last {
            self.work.note(Code::KeywordLegacy, value - 1);
        }
    }
}
