//! Finds each reference's target.

use std::cell::OnceCell;

use super::lookup::Lookup;
use super::resources::{ResourceId, Resources};
use super::scopes::{ScopeId, Scopes};
use crate::Code;
use crate::IdMap;
use crate::allowance::{Spent, price};
use crate::json::{Ancestry, Document, Flag, Kind, NodeId, Step, pointer};
use crate::schema::node_map::NodeMap;
use crate::schema::place::{Few, PlaceId, Reference, ReferenceKind, Site};
use crate::schema::walk::Walker;
use crate::trace::phase;

/// A short anchor may always stand for a pointer of this many bytes. A longer one must be smaller
/// than its target, and all of them together smaller than the schema. Otherwise the target is
/// copied, or many such references would multiply the schema's size.
const MAX_POINTER_FOR_ANCHOR: usize = 64;
/// A low guess at the size of a key or a value.
const BYTES_PER_NODE: usize = 4;

/// What rewriting needs to know about the targets.
pub(in crate::schema) struct Links {
    ancestry: OnceCell<Ancestry>,
    /// Whether each reference already spells a plain way to its target that no repair has touched.
    pub(super) are_plain: bool,
    /// The original of each copy.
    pub(super) originals: NodeMap<NodeId>,
    /// For a target inside a copy, how far it lies from its original.
    pub(super) shifts: NodeMap<NodeId>,
}

impl Links {
    pub(super) fn ancestry(&self, document: &Document<'_>) -> &Ancestry {
        self.ancestry.get_or_init(|| Ancestry::of(document))
    }
}

/// Sets the target of each reference, or drops it. Returns nothing if there is none to rewrite.
pub(in crate::schema) fn resolve(walker: &mut Walker<'_, '_>) -> Option<Links> {
    if walker.references.is_empty() {
        return None;
    }
    let outcome =
        phase!("resolve", Resolver::new(walker).and_then(|resolver| resolver.run(walker)));
    if let Err(code) = outcome
        && !walker.work.allowance.is_spent()
    {
        walker.work.note(code, walker.root);
    }
    outcome.ok().filter(|_| walker.references.iter().any(|reference| reference.target.is_some()))
}

/// Whether `address` is a pointer that is written just as a cleaned schema would have it.
fn is_plain(address: &str) -> bool {
    let is_plain =
        |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'$' | b'_' | b'-' | b'.');
    address.strip_prefix("#/").is_some_and(|path| path.bytes().all(is_plain))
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
    scope_of_place: Few<ScopeId>,
    /// One more than the place of each node from the root on; 0 for none.
    place_of_node: Few<PlaceId>,
    copies: IdMap<(NodeId, ScopeId), NodeId>,
    /// The bytes that are left for long pointers.
    spare: usize,
    /// The bytes that may still be walked for the first time, from a place that holds no schemas.
    unwalked: usize,
}

impl<'a> Resolver<'a> {
    fn new(walker: &mut Walker<'_, 'a>) -> Result<Self, Code> {
        let resources = Resources::declared_in(walker)?;
        let mut resolver = Resolver {
            scopes: Scopes::new(&resources)?,
            resources,
            lookup: Lookup::default(),
            links: Links {
                are_plain: true,
                ancestry: OnceCell::new(),
                originals: NodeMap::default(),
                shifts: NodeMap::default(),
            },
            scope_of_place: Few::with_capacity(walker.places.len()),
            place_of_node: Few::new(),
            copies: IdMap::default(),
            spare: rough_size(walker, walker.root),
            unwalked: walker.work.draft.compact_bytes,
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
        let (mut next, mut unwalked) = (0, Vec::new());
        while let Some(&reference) = walker.references.get(next) {
            match self.find(walker, reference) {
                Ok(target) if walker.work.draft.has(target.node, Flag::Schema) => {
                    self.link(walker, next, &target)?;
                }
                Ok(target) => unwalked.push((next, target)),
                Err(Code::RefTooCostly) => return Err(Code::RefTooCostly),
                Err(code) => {
                    walker.work.drop_value(code, reference.value);
                    walker.loosen(reference.from);
                }
            }
            next += 1;
            if next == walker.references.len() {
                // The outer of two comes first, in whatever order their references stand.
                unwalked.sort_by_key(|(_, target): &(_, Target)| target.node);
                unwalked.drain(..).try_for_each(|(at, target)| self.link(walker, at, &target))?;
            }
        }
        Ok(self.links)
    }

    #[inline]
    fn link(
        &mut self,
        walker: &mut Walker<'_, 'a>,
        at: usize,
        target: &Target,
    ) -> Result<(), Code> {
        let node = self.addressable(walker, walker.references[at], target)?;
        let place = self.place_of_node[(node - walker.root) as usize].checked_sub(1);
        walker.references[at].target = Some((node, place));
        Ok(())
    }

    fn find(&mut self, walker: &mut Walker<'_, 'a>, reference: Reference) -> Result<Target, Code> {
        let (draft, allowance) = (&walker.work.draft, &mut walker.work.allowance);
        let text = draft.string(reference.value);
        let (address, fragment) = pointer::split_fragment(&text);
        let mut resource = self.resources.find(
            self.resources.of_place[reference.from as usize],
            address,
            allowance,
        )?;
        let fragment = pointer::from_fragment(fragment).ok_or(Code::RefDangling)?;
        let mut node = walker.places[self.resources.place(resource) as usize].node;

        self.links.are_plain &= reference.kind == ReferenceKind::Static && is_plain(&text);

        if let Some(path) = fragment.strip_prefix('/') {
            let is_spelled_out = resource == 0;
            self.links.are_plain &= is_spelled_out && !draft.is_or_null(node);
            for segment in pointer::segments(path) {
                node = self.lookup.step(draft, node, segment).ok_or(Code::RefDangling)?;
                self.links.are_plain &= draft.is_in_place(node);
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
            && let Some(outermost) = self.scopes.outermost(
                self.scope_of_place[reference.from as usize],
                &fragment,
                allowance,
            )?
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
                || copied.is_none() && self.has_short_pointer(walker, target.node)?)
        {
            return Ok(target.node);
        }
        if let Some(copy) = copied {
            return Ok(copy);
        }
        self.links.are_plain = false;
        if let Some(inside) = self.inside_a_copy(walker, target, scope)? {
            return Ok(inside);
        }
        let bytes = walker.work.draft.compact_len(target.node);
        let values = (walker.work.draft.after(target.node) - target.node) as usize;
        walker.is_repeating =
            walker.work.draft.has(target.node, Flag::Schema) || bytes > self.unwalked;
        let repeated = values * price::COPIED_VALUE + bytes * price::COPIED_BYTE;
        self.unwalked -= if walker.is_repeating { 0 } else { bytes };
        walker.work.allowance.spend(price::COPY + usize::from(walker.is_repeating) * repeated)?;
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

    /// The target's place in the nearest copy around it, if the reference spells out the way there.
    fn inside_a_copy(
        &mut self,
        walker: &mut Walker<'_, '_>,
        target: &Target,
        scope: ScopeId,
    ) -> Result<Option<NodeId>, Spent> {
        if !target.is_spelled_out || self.copies.is_empty() {
            return Ok(None);
        }
        let (draft, mut hops) = (&walker.work.draft, 0);
        let around = self.links.ancestry(draft).steps_up(draft, target.node).inspect(|_| hops += 1);
        let mut shifts = around.filter_map(|(it, _)| Some(self.copies.get(&(it, scope))? - it));
        let shift = shifts.next().filter(|shift| {
            let place = self.place_of_node[(target.node + shift - walker.root) as usize];
            place > 0 && self.scope_of_place[place as usize - 1] == scope
        });
        drop(shifts);
        shift.into_iter().for_each(|it| self.links.shifts.insert(target.node + it, it));
        walker.work.allowance.spend(hops * price::HOP).map(|()| shift.map(|it| target.node + it))
    }

    fn has_short_pointer(
        &mut self,
        walker: &mut Walker<'_, '_>,
        target: NodeId,
    ) -> Result<bool, Spent> {
        let (draft, mut hops) = (&walker.work.draft, 0);
        let most = rough_size(walker, target).min(self.spare).max(MAX_POINTER_FOR_ANCHOR);
        let mut steps = self
            .links
            .ancestry(draft)
            .steps_up(draft, target)
            .take_while(|&(node, _)| node != walker.root)
            .inspect(|_| hops += 1);
        let spend = |left: usize, (_, step)| match step {
            Step::Key(key) => left.checked_sub(draft.text(key).len() + 1),
            Step::Index(_) => left.checked_sub(4),
        };
        let bytes = steps.try_fold(most, spend).map(|left| most - left);
        drop(steps);
        self.spare -= bytes.filter(|&it| it > MAX_POINTER_FOR_ANCHOR).unwrap_or(0);
        walker.work.allowance.spend(hops * price::HOP).map(|()| bytes.is_some())
    }
}

fn rough_size(walker: &Walker<'_, '_>, node: NodeId) -> usize {
    BYTES_PER_NODE * (walker.work.draft.after(node) - node) as usize
}
