//! Finds each reference's target.

use super::lookup::Lookup;
use super::resources::{ResourceId, Resources};
use super::scopes::{ScopeId, Scopes};
use crate::Code;
use crate::IdMap;
use crate::json::{Ancestry, Flag, Kind, NodeId, Step, pointer};
use crate::schema::node_map::NodeMap;
use crate::schema::place::{PlaceId, Reference, ReferenceKind, Site};
use crate::schema::walk::Walker;

/// A short anchor may stand for a pointer of this many bytes. Past it the target is copied, or
/// many such references would multiply the schema's size.
const MAX_POINTER_FOR_ANCHOR: usize = 64;

/// What rewriting needs to know about the targets.
pub(in crate::schema) struct Links {
    pub(super) ancestry: Ancestry,
    /// The original of each copy.
    pub(super) originals: NodeMap<NodeId>,
}

/// Sets the target of each reference, or drops it. Returns nothing if there is none to rewrite.
pub(in crate::schema) fn resolve(walker: &mut Walker<'_, '_>) -> Option<Links> {
    if walker.references.is_empty() {
        return None;
    }
    let outcome = Resolver::new(walker).and_then(|resolver| resolver.run(walker));
    let links = outcome.inspect_err(|&code| walker.work.note(code, walker.root)).ok();
    links.filter(|_| walker.references.iter().any(|reference| reference.target.is_some()))
}

struct Target {
    node: NodeId,
    resource: ResourceId,
    /// Whether the reference spelled out the way from the root.
    is_spelled_out: bool,
}

struct Resolver<'a> {
    resources: Resources<'a>,
    scopes: Scopes<'a>,
    lookup: Lookup<'a>,
    links: Links,
    scope_of_place: Vec<ScopeId>,
    /// One more than the place of each node from the root on; 0 for none.
    place_of_node: Vec<PlaceId>,
    copies: IdMap<(NodeId, ScopeId), NodeId>,
    copy_bytes_left: usize,
}

impl<'a> Resolver<'a> {
    fn new(walker: &Walker<'_, 'a>) -> Result<Self, Code> {
        let schema_bytes = walker.work.draft.compact_len(walker.root);
        let resources = Resources::declared_in(walker, schema_bytes)?;
        let mut resolver = Resolver {
            scopes: Scopes::new(&resources)?,
            resources,
            lookup: Lookup::default(),
            links: Links {
                ancestry: Ancestry::of(&walker.work.draft),
                originals: NodeMap::default(),
            },
            scope_of_place: Vec::with_capacity(walker.places.len()),
            place_of_node: Vec::new(),
            copies: IdMap::default(),
            copy_bytes_left: 2 * schema_bytes,
        };
        resolver.adopt_places(walker, 0, 0);
        Ok(resolver)
    }

    /// Works out the resource and scope of the places that the walk has added since the last call.
    fn adopt_places(
        &mut self,
        walker: &Walker<'_, '_>,
        top_resource: ResourceId,
        top_scope: ScopeId,
    ) {
        let draft = &walker.work.draft;
        self.place_of_node.resize((draft.node_count() - walker.root) as usize, 0);
        for (id, place) in walker.places.iter().enumerate().skip(self.scope_of_place.len()) {
            let parent = place.attachment.map(|attachment| attachment.parent as usize);
            if id == self.resources.of_place.len() {
                let outer = parent.map_or(top_resource, |parent| self.resources.of_place[parent]);
                self.resources
                    .of_place
                    .push(self.resources.rooted_at(draft.start(place.node)).unwrap_or(outer));
            }
            let outer = parent.map_or(top_scope, |parent| self.scope_of_place[parent]);
            self.scope_of_place.push(self.scopes.enter(outer, self.resources.of_place[id]));
            self.place_of_node[(place.node - walker.root) as usize] = id as PlaceId + 1;
        }
    }

    fn run(mut self, walker: &mut Walker<'_, 'a>) -> Result<Links, Code> {
        walker.is_in_copy = true;
        // Copies add references as this goes.
        let mut next = 0;
        while let Some(&reference) = walker.references.get(next) {
            match self.find(walker, reference) {
                Ok(target) => {
                    let node = self.addressable(walker, reference, &target)?;
                    let place = self.place_of_node[(node - walker.root) as usize].checked_sub(1);
                    walker.references[next].target = Some((node, place));
                }
                Err(Code::RefTooCostly) => return Err(Code::RefTooCostly),
                Err(code) => {
                    walker.work.drop_value(code, reference.value);
                    walker.loosen(reference.from);
                }
            }
            next += 1;
        }
        Ok(self.links)
    }

    fn find(&mut self, walker: &Walker<'_, 'a>, reference: Reference) -> Result<Target, Code> {
        let draft = &walker.work.draft;
        let text = draft.string(reference.value);
        let (address, fragment) = pointer::split_fragment(&text);
        let mut resource =
            self.resources.find(self.resources.of_place[reference.from as usize], address)?;
        let fragment = pointer::from_fragment(fragment).ok_or(Code::RefDangling)?;
        let mut node = walker.places[self.resources.place(resource) as usize].node;

        if let Some(path) = fragment.strip_prefix('/') {
            let is_spelled_out = resource == 0;
            for segment in pointer::segments(path) {
                node = self.lookup.step(draft, node, segment).ok_or(Code::RefDangling)?;
                resource = self.resources.rooted_at(draft.start(node)).unwrap_or(resource);
            }
            let is_schema = draft.has(node, Flag::Schema)
                || matches!(draft.kind(node), Kind::Object | Kind::True | Kind::False);
            return if is_schema {
                Ok(Target { node, resource, is_spelled_out })
            } else {
                Err(Code::RefDangling)
            };
        }
        let anchor = self.resources.anchor(resource, &fragment);
        if !fragment.is_empty() {
            node = anchor.ok_or(Code::RefDangling)?.node;
        }
        let follows_scope = reference.kind
            == if fragment.is_empty() { ReferenceKind::Recursive } else { ReferenceKind::Dynamic };
        if follows_scope
            && anchor.is_some_and(|anchor| anchor.is_dynamic)
            && let Some(outermost) =
                self.scopes.outermost(self.scope_of_place[reference.from as usize], &fragment)
            && let Some(anchor) = self.resources.anchor(outermost, &fragment)
        {
            (node, resource) = (anchor.node, outermost);
        }
        Ok(Target { node, resource, is_spelled_out: false })
    }

    /// The target itself where a pointer to it will do, and otherwise a copy.
    fn addressable(
        &mut self,
        walker: &mut Walker<'_, 'a>,
        reference: Reference,
        target: &Target,
    ) -> Result<NodeId, Code> {
        let home = self.resources.place(target.resource) as usize;
        let scope =
            self.scopes.enter(self.scope_of_place[reference.from as usize], target.resource);
        let copied = self.copies.get(&(target.node, scope)).copied();
        if walker.work.draft.has(target.node, Flag::Schema)
            && scope == self.scope_of_place[home]
            && (target.is_spelled_out
                || copied.is_none() && self.has_short_pointer(walker, target.node))
        {
            return Ok(target.node);
        }
        if let Some(copy) = copied {
            return Ok(copy);
        }
        let bytes = walker.work.draft.compact_len(target.node);
        self.copy_bytes_left = self.copy_bytes_left.checked_sub(bytes).ok_or(Code::RefTooCostly)?;
        let copy = walker.work.copy(target.node);
        self.copies.insert((target.node, scope), copy);
        self.links.originals.insert(copy, target.node);
        walker.schema(
            copy,
            Site { attachment: None, dialect: walker.places[home].dialect, is_static: false },
        );
        self.adopt_places(walker, target.resource, scope);
        Ok(copy)
    }

    fn has_short_pointer(&self, walker: &Walker<'_, '_>, target: NodeId) -> bool {
        let draft = &walker.work.draft;
        let mut steps = self
            .links
            .ancestry
            .steps_up(draft, target)
            .take_while(|&(node, _)| node != walker.root);
        let spend = |left: usize, (_, step)| match step {
            Step::Key(key) => left.checked_sub(draft.text(key).len() + 1),
            Step::Index(_) => left.checked_sub(4),
        };
        steps.try_fold(MAX_POINTER_FOR_ANCHOR, spend).is_some()
    }
}
