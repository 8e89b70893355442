//! Makes one object of a root that is a union, since no provider takes anything else.

use std::collections::HashMap;

use super::Obstacle;
use super::graph::{Alternative, Edge, Field, Node, Rest, Shape};
use super::lower::Lowering;
use crate::model::{ROOT, Types};
use crate::{Code, IdMap, IdSet};

impl Lowering<'_> {
    /// A reference to the root keeps leading to the union.
    pub(super) fn flatten(&mut self, mut root: Edge) -> Result<Edge, Obstacle> {
        let alternatives = self.graph.alternatives(root.node, &mut self.budget)?.into_vec();
        let shape = match &alternatives[..] {
            [only] if only.shape.members.is_none() => {
                root.annotations.extend(only.annotations.iter().cloned());
                only.shape.clone()
            }
            _ => {
                let mut shape = Shape::new(ROOT, Types::OBJECT);
                shape.rest = rest(&alternatives);
                for (mut field, edges) in fields(&alternatives) {
                    if edges.len() > 1 {
                        field.edge = self.graph.add_edge(field.edge.site, Node::Union(edges));
                    }
                    shape.fields.push(field);
                }
                let what = "the root's alternatives are merged into one object";
                self.report(Code::ExportFlattened, ROOT, "", what);
                shape
            }
        };
        root.node = self.graph.add(Node::Shape(Box::new(shape)));
        Ok(root)
    }
}

/// Each property of any alternative, with its different schemas. It is required if all require it.
fn fields(alternatives: &[Alternative<'_>]) -> Vec<(Field, Vec<Edge>)> {
    let mut fields: Vec<(Field, Vec<Edge>)> = Vec::new();
    let mut positions = HashMap::new();
    let mut demands: IdMap<usize, usize> = IdMap::default();
    let mut seen = IdSet::default();
    for field in alternatives.iter().flat_map(|alternative| &alternative.shape.fields) {
        let position = *positions.entry(&field.shown).or_insert_with(|| {
            fields.push((field.clone(), Vec::new()));
            fields.len() - 1
        });
        let demanded = demands.entry(position).or_default();
        *demanded += usize::from(field.required);
        fields[position].0.required = *demanded == alternatives.len();
        if seen.insert((position, field.edge.node)) {
            fields[position].1.push(field.edge.clone());
        }
    }
    fields
}

fn rest(alternatives: &[Alternative<'_>]) -> Rest {
    let shapes = || alternatives.iter().map(|alternative| alternative.shape);
    if shapes().any(|s| s.members.is_some() || matches!(s.rest, Rest::Free | Rest::Each(_))) {
        Rest::Free
    } else if !alternatives.is_empty() && shapes().all(|shape| matches!(shape.rest, Rest::Closed)) {
        Rest::Closed
    } else {
        Rest::Unsaid
    }
}
