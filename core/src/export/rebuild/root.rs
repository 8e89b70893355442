//! Makes one object of a root that is a union, since no provider takes anything else.

use super::Obstacle;
use super::graph::{Alternative, Edge, Field, Node, Rest, Shape};
use super::lower::Lowering;
use crate::model::{ROOT, Types};
use crate::{Code, IdSet};

impl Lowering<'_> {
    /// A reference to the root keeps leading to the union.
    pub(super) fn flatten(&mut self, mut root: Edge) -> Result<Edge, Obstacle> {
        let alternatives = self.graph.alternatives(root.node, &mut self.budget)?.into_vec();
        let mut inner = Vec::new();
        let shape = match &alternatives[..] {
            [only] if only.shape.members.is_none() => {
                inner.clone_from(&only.annotations);
                only.shape.clone()
            }
            [] => {
                let what = "no call fits the schema, so the tool is shown without arguments";
                self.report(Code::ExportLoosened, ROOT, "", what);
                Shape { rest: rest(&[]), ..Shape::new(ROOT, Types::OBJECT) }
            }
            _ => {
                let mut shape = Shape::new(ROOT, Types::OBJECT);
                shape.rest = rest(&alternatives);
                for (mut field, edges) in fields(&alternatives, self.graph.keys.len()) {
                    if edges.len() > 1 {
                        field.edge = self.graph.add_edge(field.edge.site, Node::Union(edges));
                    }
                    shape.fields.push(field);
                }
                self.graph.merged = Some(root.node);
                let what = "the root's alternatives are merged into one object";
                self.report(Code::ExportFlattened, ROOT, "", what);
                shape
            }
        };
        let (annotations, (start, end)) = (&mut self.graph.annotations, root.annotations);
        let first = annotations.len() as u32;
        annotations.extend_from_within(start as usize..end as usize);
        annotations.append(&mut inner);
        root.annotations = (first, annotations.len() as u32);
        root.node = self.graph.add(Node::Shape(Box::new(shape)));
        Ok(root)
    }
}

/// Each property of any alternative, with its different schemas. It is required if all require it.
fn fields(alternatives: &[Alternative<'_>], keys: usize) -> Vec<(Field, Vec<Edge>)> {
    let mut fields: Vec<(Field, Vec<Edge>)> = Vec::new();
    // For each key: its position in `fields`, and how many alternatives require it.
    let mut known = vec![(None, 0); keys];
    let mut seen = IdSet::default();
    for field in alternatives.iter().flat_map(|alternative| &alternative.shape.fields) {
        let (position, demands) = &mut known[field.key];
        let (merged, edges) = match *position {
            Some(position) => &mut fields[position],
            None => {
                let position = *position.insert(fields.len());
                fields.push((*field, Vec::new()));
                &mut fields[position]
            }
        };
        *demands += usize::from(field.required);
        merged.required = *demands == alternatives.len();
        let is_repeat = edges.last().is_some_and(|last| last.node == field.edge.node);
        if !is_repeat && seen.insert((field.key, field.edge.node)) {
            edges.push(field.edge);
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
