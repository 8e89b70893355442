//! Maps the arguments of a call to an export back to the server's names and values.

mod fit;

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::OnceLock;

use self::fit::Fit;
use super::graph::{Field, Graph, Member, Node, NodeId, Rest, Shape};
use super::{Budget, Obstacle};
use crate::IdMap;
use crate::call::{Bound, Cause, Check, Problem};
use crate::export::report::Quoted;
use crate::json::NameSet;
use crate::model::{Canonical, Json, Object, Text};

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
        let is_costly = error == RestoreError::TooCostly;
        let cause = if is_costly { Cause::Bound(Bound::CheckSteps) } else { Cause::Misfit };
        Check::refused(Problem::new(cause, "", error.to_string()))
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
        graph.rewritten[root].then(|| CallMap { graph, root, strict, positions: OnceLock::new() })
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
        let call = Json::parse(arguments.as_bytes()).map_err(RestoreError::Unreadable)?;
        let mut walk = Walk {
            map: self,
            call: std::ptr::null(),
            budget: Budget(arguments.len().saturating_mul(8).saturating_add(200_000)),
            judged: IdMap::default(),
            unions: IdMap::default(),
        };
        Ok(walk.restore_through_texts(&call)?.to_text_of_about(arguments.len()))
    }

    fn root_field(&self, key: &Text) -> Option<&Field> {
        self.field(self.root, self.graph.nodes[self.root].as_shape()?, key)
    }

    /// The server's name for an argument, and the node that describes it.
    fn argument<'a>(&'a self, key: &'a Text) -> Option<(&'a Text, NodeId)> {
        match (self.root_field(key), &self.graph.nodes[self.root].as_shape()?.rest) {
            (Some(field), _) => Some((&self.graph.key_of(field).name, field.edge.node)),
            (None, Rest::Each(edge)) => Some((key, edge.node)),
            (None, _) => None,
        }
    }

    fn field<'a>(&self, node: NodeId, shape: &'a Shape, key: &Text) -> Option<&'a Field> {
        if shape.fields.len() <= FEW {
            return shape.fields.iter().find(|field| self.graph.key_of(field).shown == *key);
        }
        shape.fields.get(self.position(node, &Canonical::String(key.clone()))?)
    }
}

struct Walk<'a> {
    map: &'a CallMap,
    /// The arguments as a whole, in which the fields of all the root's branches meet.
    call: *const Json,
    budget: Budget,
    /// Without it, a recursive union would cost twice as much with each level of the value.
    judged: IdMap<(NodeId, *const Json), Fit>,
    unions: IdMap<NodeId, Shapes<'a>>,
}

type Shapes<'a> = Rc<[(NodeId, &'a Shape)]>;

impl<'a> Walk<'a> {
    /// An argument that came as JSON text is mapped inside its text, for a repair to decode.
    fn restore_through_texts(&mut self, call: &Json) -> Result<Json, RestoreError> {
        let (mut decoded, mut texts) = (None, HashMap::new());
        for (at, (key, sent)) in call.members().iter().enumerate() {
            let text = sent.as_str().filter(|text| text.trim_start().starts_with(['{', '[']));
            if let Some((text, (name, node))) = text.zip(self.map.argument(key))
                && self.best(node, sent)?.0 == Fit::OtherType
                && let Ok(parsed) = Json::parse(text.as_bytes())
            {
                texts.insert(name, (sent, parsed.clone()));
                decoded.get_or_insert_with(|| call.members().to_vec())[at].1 = parsed;
            }
        }
        if texts.is_empty() || self.is_described(call)? {
            return self.restore_call(call);
        }
        let encode = |(name, value): &(Text, Json)| match texts.get(name) {
            Some(&(sent, ref parsed)) if parsed == value => (name.clone(), sent.clone()),
            Some(_) => (name.clone(), value.to_text().as_str().into()),
            None => (name.clone(), value.clone()),
        };
        let decoded = Json::Object(decoded.unwrap_or_default().into());
        Ok(Json::Object(self.restore_call(&decoded)?.members().iter().map(encode).collect()))
    }

    /// Whether a branch of the root fits the call as it is, and describes each text in it.
    fn is_described(&mut self, call: &Json) -> Result<bool, Obstacle> {
        let Some((node, shape)) = self.branch_of(call)? else { return Ok(false) };
        let mut texts = call.members().iter().filter(|(_, value)| value.as_text().is_some());
        Ok(matches!(shape.rest, Rest::Each(_))
            || texts.all(|(key, _)| self.map.field(node, shape, key).is_some()))
    }

    /// By the branch of the root that it fits, or else by all of them merged.
    fn restore_call(&mut self, call: &Json) -> Result<Json, RestoreError> {
        match self.branch_of(call)? {
            Some((node, shape)) => self.restore_object(node, shape, call),
            None => self.restore(self.map.root, call),
        }
    }

    fn branch_of(&mut self, call: &Json) -> Result<Option<(NodeId, &'a Shape)>, Obstacle> {
        self.call = call;
        let (Some(union), Json::Object(_)) = (self.map.graph.merged, call) else { return Ok(None) };
        let (fit, node) = self.best(union, call)?;
        let shape = self.map.graph.nodes[node].as_shape();
        Ok(shape.filter(|it| fit >= Fit::Lacking && it.members.is_none()).map(|it| (node, it)))
    }

    /// What fits no shape is passed on as it is, for the check against the server's schema.
    fn restore(&mut self, node: NodeId, value: &Json) -> Result<Json, RestoreError> {
        if !self.map.graph.rewritten[node] {
            return Ok(value.clone());
        }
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
        let (graph, is_call) = (&self.map.graph, std::ptr::eq(object, self.call));
        for (key, value) in object.members() {
            let own = self.map.field(node, shape, key);
            let field = own.or_else(|| is_call.then(|| self.map.root_field(key))?);
            let name = field.map_or(key, |field| &graph.key_of(field).name);
            let value = match (field, &shape.rest) {
                (Some(field), _) if self.means_absent(field, value) => continue,
                (_, Rest::Each(edge)) if own.is_none() => self.restore(edge.node, value)?,
                (Some(field), _) => self.restore(field.edge.node, value)?,
                (None, _) => value.clone(),
            };
            if !names.insert(name.as_bytes()) {
                return Err(RestoreError::GivenTwice(Quoted(name).to_string()));
            }
            restored.push(name.clone(), value);
        }
        Ok(restored.into())
    }

    fn means_absent(&self, field: &Field, value: &Json) -> bool {
        self.map.strict && !field.required && *value == Json::Null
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
}
