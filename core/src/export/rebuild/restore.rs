//! Maps the arguments of a call to an export back to the server's names and values.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::OnceLock;

use super::graph::{Field, Graph, Member, Node, NodeId, Rest, Shape};
use super::{Budget, Obstacle};
use crate::IdMap;
use crate::call::{Cause, Check, Problem};
use crate::export::report::Quoted;
use crate::json::NameSet;
use crate::model::{Canonical, Json, Object, Text, Types};

/// Up to this many fields or members are searched rather than indexed.
const FEW: usize = 8;
/// Room for this many judgements is kept from one value to the next.
const JUDGEMENTS_KEPT: usize = 128;

/// Why a call's arguments could not be mapped back. The message is meant for the model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// The arguments are not JSON, or nest too deeply.
    #[error("the arguments cannot be read: {0}")]
    Unreadable(String),
    /// One argument came under its exported name and under the server's.
    #[error("the argument {0} is given twice, under two names")]
    GivenTwice(String),
    /// Telling the branches of the schema's unions apart takes more work than a call may.
    #[error("the arguments are too intricate to be mapped back; send fewer or flatter values")]
    TooCostly,
}

impl From<RestoreError> for Check {
    fn from(error: RestoreError) -> Check {
        Check::refused(Problem::new(Cause::Misfit, "", error.to_string()))
    }
}

impl From<Obstacle> for RestoreError {
    fn from(_: Obstacle) -> RestoreError {
        RestoreError::TooCostly
    }
}

type Positions = OnceLock<HashMap<Canonical, usize>>;

#[derive(Clone, Debug)]
pub(in crate::export) struct CallMap {
    graph: Graph,
    root: NodeId,
    /// Whether a null stands for an absent property.
    strict: bool,
    /// For each node, the position of each field or member, by what the provider is shown.
    /// Most are never asked for.
    positions: OnceLock<Box<[Positions]>>,
}

impl CallMap {
    /// `None` if every call maps to itself.
    pub(super) fn new(graph: Graph, root: NodeId, strict: bool) -> Option<CallMap> {
        let shapes = || graph.nodes.iter().map(Node::as_shape);
        if !shapes().flatten().any(|shape| shape.rewrites(strict)) {
            return None;
        }
        Some(CallMap { graph, root, strict, positions: OnceLock::new() })
    }

    fn position(&self, node: NodeId, shown: &Canonical) -> Option<usize> {
        let shape = self.graph.nodes[node].as_shape()?;
        let all = || {
            let fields = shape
                .fields
                .iter()
                .map(|field| Canonical::String(self.graph.key_of(field).shown.clone()));
            fields.chain(shape.members.iter().flatten().map(|member| member.shown.canonical()))
        };
        let positions =
            self.positions.get_or_init(|| vec![OnceLock::new(); self.graph.nodes.len()].into());
        positions[node].get_or_init(|| all().zip(0..).collect()).get(shown).copied()
    }

    pub(in crate::export) fn restore(&self, arguments: &str) -> Result<String, RestoreError> {
        let value = Json::parse(arguments.as_bytes()).map_err(RestoreError::Unreadable)?;
        let budget = Budget(arguments.len().saturating_mul(8).saturating_add(200_000));
        let mut walk =
            Walk { map: self, budget, judged: IdMap::default(), unions: IdMap::default() };
        Ok(walk.restore(self.root, &value)?.to_text_of_about(arguments.len()))
    }

    fn field<'a>(&self, node: NodeId, shape: &'a Shape, key: &Text) -> Option<&'a Field> {
        if shape.fields.len() <= FEW {
            return shape.fields.iter().find(|field| self.graph.key_of(field).shown == *key);
        }
        shape.fields.get(self.position(node, &Canonical::String(key.clone()))?)
    }
}

/// How well a value fits a shape. Bounds and patterns are left to the check that follows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    OtherType,
    /// It goes wrong so many levels further in. A provider is not shown all levels of a recursion,
    /// so a call that it made rightly may go wrong far down.
    No(u8),
    Maybe,
    Yes,
}

struct Walk<'a> {
    map: &'a CallMap,
    budget: Budget,
    /// Without it, a recursive union would cost twice as much with each level of the value.
    judged: IdMap<(NodeId, *const Json), Fit>,
    unions: IdMap<NodeId, Union<'a>>,
}

/// The shapes of a union that has been met.
struct Union<'a> {
    shapes: Rc<[(NodeId, &'a Shape)]>,
    /// What listing them costs, which each use pays.
    steps: usize,
}

impl<'a> Walk<'a> {
    /// What fits no shape is passed on as it is, for the check against the server's schema.
    fn restore(&mut self, node: NodeId, value: &Json) -> Result<Json, RestoreError> {
        let is_outermost = self.judged.is_empty();
        let restored = self.restore_value(node, value);
        // All that has been judged lies inside `value`, and is not asked for again.
        if is_outermost && self.judged.capacity() > JUDGEMENTS_KEPT {
            self.judged = IdMap::default();
        } else if is_outermost {
            self.judged.clear();
        }
        restored
    }

    fn restore_value(&mut self, node: NodeId, value: &Json) -> Result<Json, RestoreError> {
        let node = match self.map.graph.nodes[node] {
            Node::Shape(_) => node,
            Node::Union(_) => self.best(node, value)?.1,
        };
        let Some(shape) = self.map.graph.nodes[node].as_shape() else { return Ok(value.clone()) };
        match (&shape.members, value) {
            (Some(members), _) => {
                Ok(match self.member(node, members, value)?.map(|at| &members[at]) {
                    Some(member) if member.shown != member.value => member.value.clone(),
                    _ => value.clone(),
                })
            }
            (None, Json::Object(_)) => self.restore_object(node, shape, value),
            (None, Json::Array(items)) => {
                let mut restored = Vec::with_capacity(items.len());
                for (index, item) in items.iter().enumerate() {
                    restored.push(match shape.item(index) {
                        Some(node) => self.restore(node, item)?,
                        None => item.clone(),
                    });
                }
                Ok(Json::Array(restored.into()))
            }
            _ => Ok(value.clone()),
        }
    }

    fn restore_object(
        &mut self,
        node: NodeId,
        shape: &Shape,
        object: &Json,
    ) -> Result<Json, RestoreError> {
        let mut restored = Object::with_capacity(object.members().len());
        let mut names = NameSet::expecting(object.members().len());
        let graph = &self.map.graph;
        for (key, value) in object.members() {
            let (name, value) = match (self.map.field(node, shape, key), &shape.rest) {
                (Some(field), _) if self.means_absent(field, value)? => continue,
                (Some(field), _) => {
                    (&graph.key_of(field).name, self.restore(field.edge.node, value)?)
                }
                (None, Rest::Each(edge)) => (key, self.restore(edge.node, value)?),
                (None, _) => (key, value.clone()),
            };
            if !names.insert(name.as_bytes()) {
                return Err(RestoreError::GivenTwice(Quoted(name).to_string()));
            }
            restored.push(name.clone(), value);
        }
        Ok(restored.into())
    }

    fn means_absent(&mut self, field: &Field, value: &Json) -> Result<bool, Obstacle> {
        let may_be = self.map.strict && !field.required && *value == Json::Null;
        Ok(may_be && self.best(field.edge.node, value)?.0 < Fit::Maybe)
    }

    fn member(
        &mut self,
        node: NodeId,
        members: &[Member],
        value: &Json,
    ) -> Result<Option<usize>, Obstacle> {
        if let Some(text) = value.as_text().filter(|_| members.len() <= FEW) {
            self.budget.spend(text.len() / 8)?;
            return Ok(members.iter().rposition(|member| member.shown.as_text() == Some(text)));
        }
        let key = value.canonical();
        self.budget.spend(key.len() / 8)?;
        Ok(self.map.position(node, &key))
    }

    /// The first of the shapes that fit best.
    fn best(&mut self, node: NodeId, value: &Json) -> Result<(Fit, NodeId), Obstacle> {
        if let Node::Shape(shape) = &self.map.graph.nodes[node] {
            self.budget.spend(1)?;
            return Ok((self.fit(node, shape, value)?, node));
        }
        let mut best = (Fit::OtherType, node);
        for &(node, shape) in &*self.shapes_of(node)? {
            let fit = self.fit(node, shape, value)?;
            if fit > best.0 {
                best = (fit, node);
            }
            if fit == Fit::Yes {
                break;
            }
        }
        Ok(best)
    }

    fn shapes_of(&mut self, union: NodeId) -> Result<Rc<[(NodeId, &'a Shape)]>, Obstacle> {
        if let Some(Union { shapes, steps }) = self.unions.get(&union) {
            self.budget.spend(*steps)?;
            return Ok(Rc::clone(shapes));
        }
        let before = self.budget.0;
        let alternatives = self.map.graph.alternatives(union, &mut self.budget)?;
        let shapes: Rc<[_]> = alternatives.iter().map(|it| (it.node, it.shape)).collect();
        self.unions
            .insert(union, Union { shapes: Rc::clone(&shapes), steps: before - self.budget.0 });
        Ok(shapes)
    }

    fn fit(&mut self, node: NodeId, shape: &'a Shape, value: &Json) -> Result<Fit, Obstacle> {
        let types = Types::of(value);
        let applies = |keyword: &str| Types::constrained_by(keyword).is_some_and(|t| t.has(types));
        let constrained = shape.constraints.iter().any(|(keyword, _)| applies(keyword));
        let own = if constrained { Fit::Maybe } else { Fit::Yes };
        if let Some(members) = &shape.members {
            return Ok(if self.member(node, members, value)?.is_some() {
                own
            } else {
                Fit::OtherType
            });
        }
        if !shape.types.has(types) {
            return Ok(Fit::OtherType);
        }
        if !types.has(Types::OBJECT | Types::ARRAY) {
            return Ok(own);
        }
        let key = (node, std::ptr::from_ref(value));
        if let Some(&fit) = self.judged.get(&key) {
            return Ok(fit);
        }
        let fit = match self.fit_parts(node, shape, value)? {
            Fit::OtherType => Fit::No(0),
            Fit::No(levels) => Fit::No(levels.saturating_add(1)),
            fit => fit.min(own),
        };
        self.judged.insert(key, fit);
        Ok(fit)
    }

    /// The worst fit of a part.
    fn fit_parts(&mut self, node: NodeId, shape: &Shape, value: &Json) -> Result<Fit, Obstacle> {
        let (mut fit, mut required) = (Fit::Yes, 0);
        for (index, item) in value.items().iter().enumerate() {
            let Some(node) = shape.item(index).filter(|_| fit > Fit::OtherType) else { break };
            fit = fit.min(self.best(node, item)?.0);
        }
        for (key, value) in value.members() {
            self.budget.spend(1 + key.len() / 8)?;
            let field = self.map.field(node, shape, key);
            required += usize::from(field.is_some_and(|field| field.required));
            fit = fit.min(match (field, &shape.rest) {
                (Some(field), _) if self.means_absent(field, value)? => Fit::Yes,
                (Some(Field { edge, .. }), _) | (None, Rest::Each(edge)) => {
                    self.best(edge.node, value)?.0
                }
                (None, Rest::Free) => Fit::Yes,
                (None, Rest::Unsaid) if !self.map.strict => Fit::Maybe,
                (None, _) => Fit::OtherType,
            });
            if fit == Fit::OtherType {
                return Ok(fit);
            }
        }
        self.budget.spend(shape.fields.len() / 8)?;
        let lacks_some = required < shape.fields.iter().filter(|field| field.required).count();
        Ok(if lacks_some && matches!(value, Json::Object(_)) { Fit::OtherType } else { fit })
    }
}
