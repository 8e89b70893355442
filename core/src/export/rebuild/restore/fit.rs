//! Chooses the branch of a union by which a value is mapped back.

use std::cmp::Reverse;
use std::rc::Rc;

use super::{Shapes, Walk};
use crate::export::rebuild::Obstacle;
use crate::export::rebuild::graph::{Field, Node, NodeId, Rest, Shape};
use crate::model::{Json, Text, Types};

/// How well a value fits a shape. Bounds and patterns are left to the check that follows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    OtherType,
    /// It goes wrong so many levels further in. A provider is not shown all levels of a recursion,
    /// so a call that it made rightly may go wrong far down.
    No(u8),
    /// It lacks a field, for which strict mode would have sent null.
    Lacking,
    /// So many parts have a bound or a pattern, or are not described.
    Maybe(Reverse<u16>),
    Yes,
    /// It is an allowed value, which the model more likely meant than a text that reads the same.
    Listed,
}

impl Fit {
    const MAYBE: Fit = Fit::Maybe(Reverse(1));

    /// The fit of two parts together.
    fn and(self, other: Fit) -> Fit {
        match (self, other) {
            (Fit::Maybe(one), Fit::Maybe(more)) => {
                Fit::Maybe(Reverse(one.0.saturating_add(more.0)))
            }
            _ => self.min(other),
        }
    }
}

impl<'a> Walk<'a> {
    /// The first of the shapes that fit best.
    pub(super) fn best(&mut self, node: NodeId, value: &Json) -> Result<(Fit, NodeId), Obstacle> {
        if let Node::Shape(shape) = &self.map.graph.nodes[node] {
            self.budget.spend(1)?;
            return Ok((self.fit(node, shape, value)?, node));
        }
        let mut best = (Fit::OtherType, node);
        for &(node, shape) in &*self.shapes_of(node)? {
            self.budget.spend(1)?;
            let fit = self.fit(node, shape, value)?;
            if fit > best.0 {
                best = (fit, node);
            }
            // Only a text can be the spelling of another value.
            if fit == Fit::Listed || (fit == Fit::Yes && value.as_text().is_none()) {
                break;
            }
        }
        Ok(best)
    }

    fn shapes_of(&mut self, union: NodeId) -> Result<Shapes<'a>, Obstacle> {
        if let Some(shapes) = self.unions.get(&union) {
            return Ok(Rc::clone(shapes));
        }
        let alternatives = self.map.graph.alternatives(union, &mut self.budget)?;
        let shapes = alternatives.iter().map(|it| (it.node, it.shape)).collect();
        Ok(Rc::clone(self.unions.entry(union).or_insert(shapes)))
    }

    fn fit(&mut self, node: NodeId, shape: &'a Shape, value: &Json) -> Result<Fit, Obstacle> {
        let types = Types::of(value);
        let applies = |keyword: &str| Types::constrained_by(keyword).is_some_and(|t| t.has(types));
        let constrained = shape.constraints.iter().any(|(keyword, _)| applies(keyword));
        let own = if constrained { Fit::MAYBE } else { Fit::Yes };
        if let Some(members) = &shape.members {
            return Ok(match self.member(node, members, value)? {
                Some(_) if constrained => Fit::MAYBE,
                Some(_) => Fit::Listed,
                None => Fit::OtherType,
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
            fit => fit.and(own),
        };
        self.judged.insert(key, fit);
        Ok(fit)
    }

    /// The fit of all the parts together.
    fn fit_parts(&mut self, node: NodeId, shape: &Shape, value: &Json) -> Result<Fit, Obstacle> {
        let (mut fit, mut required, mut present) = (Fit::Yes, 0, 0);
        for (index, item) in value.items().iter().enumerate() {
            let Some(node) = shape.item(index).filter(|_| fit > Fit::OtherType) else { break };
            fit = fit.and(self.best(node, item)?.0);
        }
        let (is_call, members) = (std::ptr::eq(value, self.call), value.members().iter());
        // A tag is quick to judge, and mostly settles it.
        let is_small =
            |member: &&(Text, Json)| !matches!(member.1, Json::Array(_) | Json::Object(_));
        self.budget.spend(members.len() / 8)?;
        for (key, value) in
            members.clone().filter(is_small).chain(members.filter(|it| !is_small(it)))
        {
            self.budget.spend(1 + key.len() / 8)?;
            let field = self.map.field(node, shape, key);
            present += usize::from(field.is_some());
            required += usize::from(field.is_some_and(|field| field.required));
            fit = fit.and(match (field, &shape.rest) {
                (Some(field), _) if self.means_absent(field, value) => Fit::Yes,
                (None, _) if is_call && self.map.strict && *value == Json::Null => Fit::Yes,
                (Some(Field { edge, .. }), _) | (None, Rest::Each(edge)) => {
                    self.best(edge.node, value)?.0
                }
                (None, Rest::Free) => Fit::Yes,
                (None, Rest::Unsaid) if !self.map.strict => Fit::MAYBE,
                (None, _) => Fit::OtherType,
            });
            if fit == Fit::OtherType {
                return Ok(fit);
            }
        }
        if !matches!(value, Json::Object(_)) {
            return Ok(fit);
        }
        self.budget.spend(shape.fields.len() / 8)?;
        if required < shape.fields.iter().filter(|field| field.required).count() {
            return Ok(Fit::OtherType);
        }
        let is_lacking = self.map.strict && self.shows_more_than(shape, present)?;
        Ok(if is_lacking { fit.min(Fit::Lacking) } else { fit })
    }

    /// A field that no value fits is not shown.
    fn shows_more_than(&mut self, shape: &Shape, fields: usize) -> Result<bool, Obstacle> {
        let mut shown = 0;
        for field in shape.fields.iter().take_while(|_| fields < shape.fields.len()) {
            self.budget.spend(1)?;
            shown += usize::from(!self.shapes_of(field.edge.node)?.is_empty());
            if shown > fields {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
