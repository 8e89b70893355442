//! Strongly connected components, by Tarjan's algorithm with a stack of its own.

use super::Adjacency;
use crate::schema::place::PlaceId;

pub(super) struct Components {
    /// The component of each place, named after one of its places.
    pub(super) of: Vec<PlaceId>,
    /// Every place, after all the places that it reaches outside its own component.
    pub(super) order: Vec<PlaceId>,
}

const NONE: u32 = u32::MAX;

/// `follow` says where an edge leads, or that it does not count.
pub(super) fn components<T: Copy + Default>(
    graph: &Adjacency<T>,
    follow: impl Fn(T) -> Option<PlaceId>,
) -> Components {
    let mut found =
        Components { of: vec![NONE; graph.places()], order: Vec::with_capacity(graph.places()) };
    // The lowest position on `open` that each visited place is known to reach.
    let mut lowest = vec![NONE; graph.places()];
    let mut open: Vec<PlaceId> = Vec::new();
    let mut path: Vec<(PlaceId, u32, u32)> = Vec::new();
    for start in 0..graph.places() as PlaceId {
        let mut entering = Some(start).filter(|&start| lowest[start as usize] == NONE);
        loop {
            if let Some(place) = entering.take() {
                lowest[place as usize] = open.len() as u32;
                path.push((place, open.len() as u32, 0));
                open.push(place);
            }
            let Some(&mut (place, position, ref mut next_edge)) = path.last_mut() else { break };
            let Some(&edge) = graph.of(place).get(*next_edge as usize) else {
                if lowest[place as usize] == position {
                    for member in open.drain(position as usize..) {
                        found.of[member as usize] = place;
                        found.order.push(member);
                    }
                }
                path.pop();
                continue;
            };
            match follow(edge).map(|to| to as usize) {
                // The edge is looked at again once its target has been visited.
                Some(to) if lowest[to] == NONE => {
                    entering = Some(to as PlaceId);
                    continue;
                }
                Some(to) if found.of[to] == NONE => {
                    lowest[place as usize] = lowest[place as usize].min(lowest[to])
                }
                _ => {}
            }
            *next_edge += 1;
        }
    }
    found
}
