//! Normalises one schema, of any dialect that we read, to plain 2020-12.
//!
//! `walk` visits each subschema once and marks repairs on the draft. What depends on other parts
//! of the schema follows in passes over the [`Place`]s that it leaves: `reference`
//! resolves, `loosening` drops what a fault has made unsafe, and `root` checks the input's root.

mod annotations;
mod applicators;
mod assertions;
mod dependencies;
mod header;
mod identifiers;
mod loosening;
mod members;
mod node_map;
mod patterns;
mod place;
mod properties;
mod reference;
mod root;
mod types;
mod walk;

pub(crate) use assertions::{clean_enum, is_count};
pub(crate) use place::Place;
pub(crate) use properties::is_usual_property_name;

use crate::allowance::Spent;
use crate::json::NodeId;
use crate::trace::phase;
use crate::work::Work;

/// What a schema is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    /// An input schema that the strict profile will then reduce.
    StrictInput,
    Output,
}

pub(crate) fn normalise(work: &mut Work<'_>, root: NodeId, role: Role) {
    let mut walker = walk::Walker::new(work, root, role);
    phase!("walk", walker.schema(root, place::Site::root(role)));
    let links = reference::resolve(&mut walker);
    if walker.work.allowance.is_spent() {
        return walker.work.note(Spent.into(), root);
    }
    walker.drop_what_faults_made_unsafe();
    walker.settle_headers();
    let is_bounded = links.is_none() || phase!("measure", reference::check_cost(&mut walker));
    if is_bounded && role != Role::Output {
        walker.check_root();
    }
    if let Some(links) = links.filter(|_| is_bounded) {
        phase!("rewrite", reference::rewrite(&mut walker, &links));
    }
    *walker.work.places = walker.places;
}
