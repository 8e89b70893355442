//! Writes each reference as a plain pointer to where its target ends up.

use std::borrow::Cow;
use std::collections::HashSet;

use smallvec::SmallVec;

use super::resolve::Links;
use crate::json::{self, Draft, NodeId, Step};
use crate::schema::is_usual_property_name;
use crate::schema::node_map::NodeMap;
use crate::schema::place::{Reference, ReferenceKind};
use crate::schema::walk::Walker;

pub(in crate::schema) fn rewrite(walker: &mut Walker<'_, '_>, links: &Links) {
    // A fault can remove a part after the references have been followed through it.
    if links.are_plain && !walker.has_loosened {
        return;
    }
    let mut targets: Vec<_> =
        walker.references.iter().filter_map(|reference| Some(reference.target?.0)).collect();
    // In tape order, so that a target which moves is known before the targets inside it.
    targets.sort_unstable();
    targets.dedup();
    let mut layout = Layout::new(&walker.work.draft, walker.root, links);
    let mut addresses = NodeMap::default();
    for &target in &targets {
        addresses.insert(target, json::pointer::to_reference_json(&layout.pointer(target)));
    }
    let Layout { moved, defs, .. } = layout;

    let draft = &mut walker.work.draft;
    for reference in &walker.references {
        if let Some(address) = reference.target.and_then(|(target, _)| addresses.get(target)) {
            point(draft, walker.places[reference.from as usize].node, reference, address);
        }
    }
    let mut entries = String::new();
    for (&target, name) in targets.iter().filter_map(|target| Some((target, moved.get(*target)?))) {
        entries.extend([if entries.is_empty() { "\"" } else { ",\"" }, name, "\":"]);
        draft.write(target, &mut entries);
    }
    match defs {
        _ if entries.is_empty() => {}
        Some(defs) => draft.append(defs, &entries),
        None => draft.append(walker.root, &format!(r#""$defs":{{{entries}}}"#)),
    }
}

/// A dynamic reference becomes a `$ref`, in a branch of `allOf` if its schema has one already.
pub(super) fn needs_a_branch(draft: &Draft<'_>, schema: NodeId, reference: &Reference) -> bool {
    reference.kind != ReferenceKind::Static && draft.kept(schema, "$ref").is_some()
}

fn point(draft: &mut Draft<'_>, schema: NodeId, reference: &Reference, address: &str) {
    if draft.token(reference.value) != address {
        draft.replace(reference.value, address);
    }
    if reference.kind == ReferenceKind::Static {
        return;
    }
    if !needs_a_branch(draft, schema, reference) {
        return draft.replace(reference.value - 1, r#""$ref""#);
    }
    draft.remove(reference.value);
    let branch = format!(r#"{{"$ref":{address}}}"#);
    match draft.kept(schema, "allOf") {
        Some(all_of) => draft.append(all_of, &branch),
        None => draft.append(schema, &format!(r#""allOf":[{branch}]"#)),
    }
}

/// Where targets stand in the cleaned schema.
struct Layout<'l, 'a> {
    draft: &'l Draft<'a>,
    links: &'l Links,
    root: NodeId,
    /// What will be the root's `$defs`.
    defs: Option<NodeId>,
    /// The names in `$defs`, collected when the first target moves there.
    taken: Option<HashSet<Cow<'a, str>>>,
    /// Only grows, so that no numbered name is tried twice.
    last_number: usize,
    moved: NodeMap<Cow<'a, str>>,
}

impl<'l, 'a> Layout<'l, 'a> {
    fn new(draft: &'l Draft<'a>, root: NodeId, links: &'l Links) -> Self {
        let defs = draft.kept(root, "$defs").or_else(|| draft.kept(root, "definitions"));
        Layout { draft, links, root, defs, taken: None, last_number: 1, moved: NodeMap::default() }
    }

    fn pointer(&mut self, target: NodeId) -> String {
        let draft = self.draft;
        let (mut base, mut steps) = (self.root, SmallVec::<[_; 8]>::new());
        // Copies lie beyond the entry's own nodes, and a way through one is that through its original.
        let shift = self.links.shifts.get(target).copied().unwrap_or(0);
        let mut is_lost = target - shift >= draft.after(0);
        for (node, step) in self
            .links
            .ancestry(draft)
            .steps_up(draft, target - shift)
            .take_while(|&(node, _)| node != self.root)
        {
            let node = node + shift;
            let step = if let Step::Key(key) = step { Step::Key(key + shift) } else { step };
            if self.moved.get(node).is_some() {
                base = node;
                break;
            }
            if draft.is_removed(node) {
                is_lost = true;
                break;
            }
            steps.push((node, step));
        }
        if is_lost {
            let name = self.free_name(target);
            self.moved.insert(target, name);
            (base, steps) = (target, SmallVec::new());
        }

        let mut pointer = String::with_capacity(32);
        let descend_into = |pointer: &mut String, node| {
            if draft.is_or_null(node) {
                pointer.push_str(Draft::OR_NULL_PATH);
            }
        };
        if let Some(name) = self.moved.get(base) {
            descend_into(&mut pointer, self.root);
            pointer.extend(["/$defs/", name]);
        }
        for (node, step) in steps.into_iter().rev() {
            descend_into(&mut pointer, std::mem::replace(&mut base, node));
            match step {
                Step::Index(index) => json::pointer::push_index(&mut pointer, index as usize),
                Step::Key(key) => json::push_segment(&mut pointer, draft.written_chars(key)),
            }
        }
        pointer
    }

    /// A name in `$defs` for `target`: its own key where that is plain, numbered where need be.
    fn free_name(&mut self, target: NodeId) -> Cow<'a, str> {
        let draft = self.draft;
        let original = self.links.originals.get(target).copied().unwrap_or(target);
        let stem = match self.links.ancestry(draft).steps_up(draft, original).next() {
            Some((_, Step::Key(key)))
                if draft.text(key).len() <= 32 && is_usual_property_name(draft.text(key)) =>
            {
                draft.text(key)
            }
            _ => "schema",
        };
        let taken = self.taken.get_or_insert_with(|| {
            let defined = self.defs.iter().flat_map(|&defs| draft.iter(defs));
            let mut taken = HashSet::with_capacity(self.links.originals.len());
            taken.extend(defined.map(|value| Cow::from(draft.key_of(value))));
            taken
        });
        let mut name = Cow::from(stem);
        while !taken.insert(name.clone()) {
            self.last_number += 1;
            name = [stem, "_", itoa::Buffer::new().format(self.last_number)].concat().into();
        }
        name
    }
}
