//! Strongly connected components, by Tarjan's algorithm with a stack of its own.

use super::Adjacency;
use crate::schema::place::PlaceId;

pub(super) struct Components {
    /// The component of each place, named after one of its places.
    pub(super) of: Vec<PlaceId>,
    /// Every place, after all the places that it reaches outside its own component.
    pub(super) order: Vec<PlaceId>,
}

/// A place on the path of the search.
struct Visit<'g, T> {
    place: PlaceId,
    /// Where it stands among the places whose component is still open.
    position: u32,
    /// Those that are still to be followed.
    edges: &'g [T],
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
    let mut path: Vec<Visit<'_, T>> = Vec::new();
    let enter = |place: PlaceId, open: &mut Vec<PlaceId>, lowest: &mut [u32]| {
        let position = open.len() as u32;
        lowest[place as usize] = position;
        open.push(place);
        Visit { place, position, edges: graph.of(place) }
    };
    for start in 0..graph.places() as PlaceId {
        if lowest[start as usize] != NONE {
            continue;
        }
        let mut visit = enter(start, &mut open, &mut lowest);
        loop {
            let place = visit.place as usize;
            let Some((&edge, later)) = visit.edges.split_first() else {
                if lowest[place] == visit.position {
                    for &member in &open[visit.position as usize..] {
                        found.of[member as usize] = visit.place;
                        found.order.push(member);
                    }
                    open.truncate(visit.position as usize);
                }
                let Some(outer) = path.pop() else { break };
                visit = outer;
                continue;
            };
            match follow(edge) {
                Some(to) if found.of[to as usize] != NONE => {}
                Some(to) if lowest[to as usize] != NONE => {
                    lowest[place] = lowest[place].min(lowest[to as usize])
                }
                // Most places lead nowhere, and need no visit.
                Some(to) if graph.of(to).is_empty() => {
                    (lowest[to as usize], found.of[to as usize]) = (0, to);
                    found.order.push(to);
                }
                // The edge is looked at again once its target has been visited.
                Some(to) => {
                    path.push(std::mem::replace(&mut visit, enter(to, &mut open, &mut lowest)));
                    continue;
                }
                None => {}
            }
            visit.edges = later;
        }
    }
    found
}
