//! Finds the unions whose branches a call cannot tell apart, and would map back differently.

use std::collections::HashSet;

use super::Obstacle;
use super::graph::{Field, Graph, Node, NodeId, Shape};
use super::lower::Lowering;
use crate::model::{Json, Types};
use crate::{Code, IdMap};

impl Lowering<'_> {
    /// Errs on the side of a finding: only the branches' own level is compared.
    pub(super) fn report_ambiguity(&mut self, root: NodeId) -> Result<(), Obstacle> {
        let strict = self.rules.null_is_absent();
        self.graph.rewritten = rewritten_nodes(&self.graph, strict);
        let rewritten = &self.graph.rewritten;
        let mut sites = Vec::new();
        let (mut pending, mut seen) = (vec![root], vec![false; self.graph.nodes.len()]);
        while let Some(node) = pending.pop() {
            if !rewritten[node] {
                continue;
            }
            let branches = self.graph.alternatives(node, &mut self.budget)?;
            let parts = branches.iter().flat_map(|branch| branch.shape.edges());
            parts.for_each(|edge| visit(edge.node, &mut seen, &mut pending));
            self.budget.spend(branches.iter().map(|branch| branch.shape.fields.len() / 4).sum())?;
            if branches.len() < 2 {
                continue;
            }
            // The comparison is quadratic, and is no reason to give the tool up.
            let weight: usize =
                branches.iter().map(|branch| weight(&self.graph, branch.shape)).sum();
            self.budget.spend(weight / 8)?;
            let affordable = self.budget.spend_if_plenty(weight * branches.len());
            let clashes = |&(node, shape): &(NodeId, &Shape)| {
                let mut others = branches.iter().filter(|other| other.node != node);
                others.any(|other| !affordable || self.overlap(shape, other.shape, strict))
            };
            let changing = branches.iter().filter(|branch| rewritten[branch.node]);
            sites.extend(
                changing.map(|b| (b.node, b.shape)).find(clashes).map(|(_, shape)| shape.site),
            );
        }
        for site in sites {
            let what = "a call may fit this branch and another, which map back differently";
            self.report(Code::ExportAmbiguous, site, "", what);
        }
        Ok(())
    }

    /// Whether one value as the provider is shown it might fit both shapes.
    fn overlap(&self, one: &Shape, other: &Shape, strict: bool) -> bool {
        match (&one.members, &other.members) {
            (None, None) if (one.types & other.types).has(Types::ARRAY) => true,
            (None, None) => {
                (one.types & other.types).has(Types::OBJECT)
                    && !self.keys_differ(one, other, strict)
            }
            _ => may_share_a_member(one, other),
        }
    }

    /// Whether the keys, or the allowed values of a required one, tell two objects apart.
    fn keys_differ(&self, one: &Shape, other: &Shape, strict: bool) -> bool {
        let theirs: IdMap<_, _> = other.fields.iter().map(|field| (field.key, field)).collect();
        let shape =
            |node: NodeId| self.graph.nodes[node].as_shape().filter(|s| is_discriminator(s));
        let tells_apart = |ours: &Field| match theirs.get(&ours.key) {
            Some(theirs) => {
                (shape(ours.edge.node).zip(shape(theirs.edge.node))).is_some_and(|(a, b)| {
                    ours.required && theirs.required && !may_share_a_member(a, b)
                })
            }
            None => strict,
        };
        (strict && one.fields.len() != other.fields.len()) || one.fields.iter().any(tells_apart)
    }
}

/// At least one of the shapes has allowed values.
fn may_share_a_member(one: &Shape, other: &Shape) -> bool {
    let (listed, other) = if one.members.is_some() { (one, other) } else { (other, one) };
    let mut shown = listed.members.iter().flatten().map(|member| &member.shown);
    match &other.members {
        None => shown.any(|shown| *shown != Json::Null && other.types.has(Types::of(shown))),
        Some(members) => {
            let theirs: HashSet<_> = members.iter().map(|m| m.shown.canonical()).collect();
            shown.any(|shown| theirs.contains(&shown.canonical()))
        }
    }
}

/// Whether the shape allows only a few short values, which are quick to compare.
fn is_discriminator(shape: &Shape) -> bool {
    let is_short =
        |value: &Json| !matches!(value, Json::Array(_) | Json::Object(_)) && value.size() <= 64;
    shape
        .members
        .as_ref()
        .is_some_and(|all| all.len() <= 8 && all.iter().all(|one| is_short(&one.shown)))
}

fn weight(graph: &Graph, shape: &Shape) -> usize {
    let members = shape.members.iter().flatten().map(|member| 1 + member.shown.size() / 16);
    1 + shape
        .fields
        .iter()
        .map(|field| 1 + graph.key_of(field).shown.len() / 16)
        .chain(members)
        .sum::<usize>()
}

fn rewritten_nodes(graph: &Graph, strict: bool) -> Vec<bool> {
    let rewrites = |node: &Node| node.as_shape().is_some_and(|shape| shape.rewrites(strict));
    let mut rewritten: Vec<bool> = graph.nodes.iter().map(rewrites).collect();
    if !rewritten.contains(&true) {
        return rewritten;
    }
    // Each node with one that uses it, and is not yet known to be rewritten.
    let mut uses = Vec::new();
    for (user, held) in graph.nodes.iter().enumerate().filter(|&(user, _)| !rewritten[user]) {
        match held {
            Node::Union(edges) => uses.extend(edges.iter().map(|edge| (edge.node, user))),
            Node::Shape(shape) => uses.extend(shape.edges().map(|edge| (edge.node, user))),
        }
    }
    uses.sort_unstable();
    let mut pending: Vec<NodeId> = (0..graph.nodes.len()).filter(|&node| rewritten[node]).collect();
    while let Some(node) = pending.pop() {
        let later = &uses[uses.partition_point(|&(used, _)| used < node)..];
        for &(_, user) in later.iter().take_while(|&&(used, _)| used == node) {
            visit(user, &mut rewritten, &mut pending);
        }
    }
    rewritten
}

/// Marks `node`, and adds it to `pending` if it had no mark.
fn visit(node: NodeId, marks: &mut [bool], pending: &mut Vec<NodeId>) {
    if !std::mem::replace(&mut marks[node], true) {
        pending.push(node);
    }
}
