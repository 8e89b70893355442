//! What a schema can cost at most, whatever the value.

use super::graph::{Graph, Id, Node, ROOT};
use super::walk::SHALLOW;
use super::{STEPS_PER_BYTE, STEPS_PER_VALUE};
use crate::call::pattern::Pattern;

/// The worst case of a schema without recursion.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ceiling {
    /// Steps spent on any one value inside what is checked.
    steps: u64,
    /// Subschemas that apply one inside the other.
    depth: u64,
}

#[derive(Clone, Copy)]
enum Visit {
    New,
    Open,
    Done(Ceiling),
}

impl Ceiling {
    /// `None` if the schema is recursive.
    pub(crate) fn of(graph: &Graph) -> Option<Ceiling> {
        let mut visits = vec![Visit::New; graph.nodes.len()];
        let mut pending = vec![(ROOT, false)];
        let mut last = Ceiling::default();
        while let Some((id, leaving)) = pending.pop() {
            let node = &graph.nodes[id];
            match visits[id] {
                Visit::New => {
                    visits[id] = Visit::Open;
                    pending.push((id, true));
                    pending.extend(node.successors().map(|next| (next, false)));
                }
                Visit::Open if leaving => {
                    last = Ceiling::above(node, |id| match visits[id] {
                        Visit::Done(ceiling) => ceiling,
                        Visit::New | Visit::Open => Ceiling::default(),
                    });
                    visits[id] = Visit::Done(last);
                }
                Visit::Open => return None,
                Visit::Done(_) => {}
            }
        }
        Some(last)
    }

    fn above(node: &Node, of: impl Fn(Id) -> Ceiling) -> Ceiling {
        let together = node.in_place.iter().map(|&(_, id)| id).chain(node.overlapping());
        let one = node.exclusive().map(|id| of(id).steps).max().unwrap_or(0);
        let steps = together.map(|id| of(id).steps).fold(one, u64::saturating_add);
        Ceiling {
            steps: steps.saturating_add(own_steps(node)),
            depth: 1 + node.successors().map(|id| of(id).depth).max().unwrap_or(0),
        }
    }

    /// Whether every value pays for its own check, so that none can pass the bound.
    pub(crate) fn admits_every_value(self) -> bool {
        self.steps <= STEPS_PER_VALUE && self.depth <= SHALLOW
    }
}

/// `u64::MAX` where only the walk can tell.
fn own_steps(node: &Node) -> u64 {
    if node.unique || node.has_unevaluated() || !node.pattern_properties.is_empty() {
        return u64::MAX;
    }
    let pattern = match node.pattern.as_deref() {
        None => 0,
        Some(Pattern::Metered(matcher)) => {
            let per_byte = matcher.most_steps_per_byte();
            matcher.most_steps().min(per_byte.saturating_mul(STEPS_PER_VALUE / STEPS_PER_BYTE))
        }
        Some(Pattern::Estimated(_)) => u64::MAX,
    };
    node.steps.saturating_add(pattern)
}
