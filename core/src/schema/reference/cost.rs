//! What a consumer pays for following the references: loops, chains and expansion.

use super::Adjacency;
use super::components::components;
use super::rewrite::needs_a_branch;
use crate::json::NodeId;
use crate::model::Class;
use crate::schema::place::{Place, PlaceId};
use crate::schema::walk::Walker;
use crate::{Code, Limit};

#[derive(Clone, Copy, Default)]
struct Edge {
    /// None for a target without members.
    to: Option<PlaceId>,
    /// The reference's string, or 0 where the target is a child.
    reference: NodeId,
    /// Whether the target applies to the same value.
    is_in_place: bool,
}

type Fault = (Code, NodeId);

/// Returns whether the references stay within the limits.
pub(in crate::schema) fn check_cost(walker: &mut Walker<'_, '_>) -> bool {
    for reference in &walker.references {
        let from = &mut walker.places[reference.from as usize];
        from.added += u32::from(needs_a_branch(&walker.work.draft, from.node, reference));
    }
    let children = (0..).zip(&walker.places).filter_map(|(child, place)| {
        let attachment = place
            .attachment
            .filter(|at| at.applies() && !walker.work.draft.is_removed(at.holder))?;
        let is_in_place = attachment.keyword.class() == Class::InPlace;
        Some((attachment.parent, Edge { to: Some(child), reference: 0, is_in_place }))
    });
    let references = walker.references.iter().filter_map(|reference| {
        Some((
            reference.from,
            Edge { to: reference.target?.1, reference: reference.value, is_in_place: true },
        ))
    });
    let graph = Adjacency::new(walker.places.len(), children.chain(references));
    let outcome = on_one_value(walker, &graph).and_then(|()| when_expanded(walker, &graph));
    if let Err((code, node)) = outcome {
        walker.work.note(code, node);
    }
    outcome.is_ok()
}

/// A validator applies all the schemas that reach one value, so recursion is no discount here.
fn on_one_value(walker: &Walker<'_, '_>, graph: &Adjacency<Edge>) -> Result<(), Fault> {
    let components = components(graph, |edge| edge.to.filter(|_| edge.is_in_place));
    let component = |place: PlaceId| components.of[place as usize];
    for reference in &walker.references {
        if reference
            .target
            .and_then(|(_, to)| to)
            .is_some_and(|to| component(to) == component(reference.from))
        {
            return Err((Code::RefLoop, reference.value));
        }
    }
    // For each place: the schemas that apply through it, and the longest run of references.
    let mut totals = vec![(0_u32, 0_u32); graph.places()];
    for &place in &components.order {
        let (mut schemas, mut chain) = (1 + walker.places[place as usize].added, 0);
        for edge in graph.of(place).iter().filter(|edge| edge.is_in_place) {
            let (their_schemas, their_chain) = edge.to.map_or((1, 0), |to| totals[to as usize]);
            schemas = schemas.saturating_add(their_schemas);
            chain = chain.max(their_chain + u32::from(edge.reference != 0));
            if chain as usize > walker.work.limit(Limit::ReferenceChain) {
                return Err((Code::RefChainTooLong, edge.reference));
            }
        }
        if schemas as usize > walker.work.limit(Limit::ExpandedSchemas) {
            return Err((Code::RefTooCostly, walker.root));
        }
        totals[place as usize] = (schemas, chain);
    }
    Ok(())
}

/// A consumer that inlines references stops at recursion, so each recursive group counts once.
fn when_expanded(walker: &Walker<'_, '_>, graph: &Adjacency<Edge>) -> Result<(), Fault> {
    let components = components(graph, |edge| edge.to);
    let component = |place: PlaceId| components.of[place as usize] as usize;
    let mut totals = vec![0_u32; graph.places()];
    for &place in &components.order {
        let own = component(place);
        let beyond = graph.of(place).iter().map(|edge| match edge.to.map(component) {
            Some(other) if other == own => 0,
            Some(other) => totals[other],
            None => 1,
        });
        let Place { weight, added, .. } = walker.places[place as usize];
        totals[own] = beyond.chain([weight, added]).fold(totals[own], u32::saturating_add);
        if totals[own] as usize > walker.work.limit(Limit::ExpandedSchemas) {
            return Err((Code::RefTooCostly, walker.root));
        }
    }
    Ok(())
}
