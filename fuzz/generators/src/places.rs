//! The shrinker's outline, for mutators.

use std::ops::Range;

use crate::outline::Outline;

/// Where one value lies in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// A member's key, with its quotes.
    pub key: Option<Range<usize>>,
    /// The value.
    pub value: Range<usize>,
    /// The index of the array or object around it.
    pub parent: Option<usize>,
    /// How many siblings come before it.
    pub position: usize,
}

/// Every value of a text in source order, as far as brackets and quotes show. It need not be JSON.
///
/// ```
/// let places = toolsieve_generators::places(br#"{"a": NaN"#);
/// assert_eq!((places[1].value.clone(), places[1].parent), (6..9, Some(0)));
/// ```
pub fn places(text: &[u8]) -> Vec<Place> {
    // Node 0 is the whole text, which is no value.
    let nodes = Outline::of(text).nodes.into_iter().skip(1);
    nodes
        .map(|node| Place {
            key: node.key,
            value: node.value,
            parent: node.parent.checked_sub(1),
            position: node.position,
        })
        .collect()
}
