//! A schema as unions and shapes. Recursion is a cycle, and what references share stays shared.

use smallvec::{SmallVec, smallvec};

use super::{Budget, Obstacle};
use crate::IdSet;
use crate::model::{Json, SiteId, Text, Types};

pub(super) type NodeId = usize;
pub(super) type KeyId = usize;

/// A keyword and its value.
pub(super) type Clause = (Text, Json);

#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub keys: Vec<Key>,
    /// Each edge has a stretch of these. A union can repeat an edge in each branch, so it is small.
    pub annotations: Vec<Clause>,
    /// For each node, whether mapping a call back can change something under it.
    pub rewritten: Vec<bool>,
    /// The union that the root was merged from. Its branches say how a call maps back.
    pub merged: Option<NodeId>,
}

/// A property's name, as the provider is shown it and as the server knows it.
#[derive(Clone, Debug)]
pub(super) struct Key {
    /// One spelling for the whole tool, so that it does not depend on the branch of a union.
    pub shown: Text,
    pub name: Text,
    /// Whether some part of the tool may ask for it to be there.
    pub is_demanded: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    /// An empty union accepts nothing.
    Union(Vec<Edge>),
    Shape(Box<Shape>),
}

/// One use of a node. Annotations belong to the use, so that they do not hinder sharing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub node: NodeId,
    pub site: SiteId,
    /// The start and the end of its stretch of the graph's annotations.
    pub annotations: (u32, u32),
}

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub site: SiteId,
    pub types: Types,
    /// If there are allowed values, the shape has no parts.
    pub members: Option<Vec<Member>>,
    /// Bounds, patterns and formats.
    pub constraints: Vec<Clause>,
    pub fields: Vec<Field>,
    pub rest: Rest,
    pub prefix: Vec<Edge>,
    pub items: Option<Edge>,
    /// What a provider without tuples is shown for every item. Calls still map back by position.
    pub any_item: Option<Edge>,
}

/// An allowed value, as the provider is shown it and as the server knows it.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub shown: Json,
    pub value: Json,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub key: KeyId,
    pub is_respelled: bool,
    pub required: bool,
    pub edge: Edge,
}

/// What a schema says about the properties that it does not name.
#[derive(Clone, Debug)]
pub(super) enum Rest {
    Unsaid,
    Closed,
    /// They are meant to be used, but the graph does not describe them.
    Free,
    Each(Edge),
}

/// A shape that a value may have, with the annotations met on the way to it.
pub(super) struct Alternative<'a> {
    pub node: NodeId,
    pub shape: &'a Shape,
    pub annotations: Vec<Clause>,
}

pub(super) type Alternatives<'a> = SmallVec<[Alternative<'a>; 1]>;

impl Node {
    #[inline]
    pub(super) fn as_shape(&self) -> Option<&Shape> {
        if let Node::Shape(shape) = self { Some(shape) } else { None }
    }
}

impl Shape {
    pub(super) fn new(site: SiteId, types: Types) -> Shape {
        let (constraints, fields, prefix) = (Vec::new(), Vec::new(), Vec::new());
        Shape {
            site,
            types,
            members: None,
            constraints,
            fields,
            rest: Rest::Unsaid,
            prefix,
            items: None,
            any_item: None,
        }
    }

    /// Whether mapping a call back can change a value's own keys, or the value itself.
    pub(super) fn rewrites(&self, strict: bool) -> bool {
        self.fields.iter().any(|field| field.is_respelled || (strict && !field.required))
            || self.members.iter().flatten().any(|member| member.shown != member.value)
    }

    /// The node for an array's item at `index`.
    pub(super) fn item(&self, index: usize) -> Option<NodeId> {
        self.prefix.get(index).or(self.items.as_ref()).map(|edge| edge.node)
    }

    #[inline]
    pub(super) fn has_edges(&self) -> bool {
        !(self.fields.is_empty() && self.prefix.is_empty() && self.items.is_none())
            || matches!(self.rest, Rest::Each(_))
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = &Edge> {
        let rest = if let Rest::Each(edge) = &self.rest { Some(edge) } else { None };
        self.fields
            .iter()
            .map(|field| &field.edge)
            .chain(rest)
            .chain(&self.prefix)
            .chain(&self.items)
    }
}

impl Graph {
    pub(super) fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub(super) fn add_edge(&mut self, site: SiteId, node: Node) -> Edge {
        Edge { node: self.add(node), site, annotations: (0, 0) }
    }

    #[inline]
    pub(super) fn annotations_of(&self, edge: &Edge) -> &[Clause] {
        &self.annotations[edge.annotations.0 as usize..edge.annotations.1 as usize]
    }

    #[inline]
    pub(super) fn key_of(&self, field: &Field) -> &Key {
        &self.keys[field.key]
    }

    /// The shapes that `node` stands for, each once, in the schema's order.
    #[inline]
    pub(super) fn alternatives(
        &self,
        node: NodeId,
        budget: &mut Budget,
    ) -> Result<Alternatives<'_>, Obstacle> {
        let Node::Shape(shape) = &self.nodes[node] else { return self.branches(node, budget) };
        budget.spend(1)?;
        Ok(SmallVec::from_buf([Alternative { node, shape, annotations: Vec::new() }]))
    }

    fn branches(&self, union: NodeId, budget: &mut Budget) -> Result<Alternatives<'_>, Obstacle> {
        let mut alternatives = SmallVec::new();
        let mut seen = IdSet::default();
        let mut pending: SmallVec<[_; 4]> = smallvec![(union, Vec::new())];
        while let Some((node, annotations)) = pending.pop() {
            budget.spend(1)?;
            match &self.nodes[node] {
                Node::Shape(shape) => alternatives.push(Alternative { node, shape, annotations }),
                Node::Union(branches) => {
                    budget.spend(branches.len())?;
                    seen.reserve(branches.len());
                    pending.reserve(branches.len());
                    alternatives.reserve(branches.len());
                    let first = pending.len();
                    for branch in branches.iter().filter(|branch| seen.insert(branch.node)) {
                        let own = self.annotations_of(branch);
                        let count = annotations.len() + own.len();
                        budget.spend(count)?;
                        let all = (count > 0).then(|| [&annotations, own].concat());
                        pending.push((branch.node, all.unwrap_or_default()));
                    }
                    pending[first..].reverse();
                }
            }
        }
        Ok(alternatives)
    }
}
