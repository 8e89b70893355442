//! Follows the steps of a JSON pointer in constant time each.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::IdMap;
use crate::json::{self, Document, Kind, NodeId, pointer};

/// A container with up to this many values is searched rather than indexed.
const FEW: usize = 8;

#[derive(Default)]
pub(super) struct Lookup<'a> {
    objects: IdMap<NodeId, HashMap<&'a str, NodeId>>,
    arrays: IdMap<NodeId, Vec<NodeId>>,
}

impl<'a> Lookup<'a> {
    /// The value that one segment of a pointer names in `container`.
    pub(super) fn step(
        &mut self,
        document: &Document<'a>,
        container: NodeId,
        segment: &str,
    ) -> Option<NodeId> {
        match document.kind(container) {
            Kind::Object => {
                let key = canonical_key(segment);
                let is_few = document.iter(container).nth(FEW).is_none();
                if is_few {
                    return document.get(container, &key);
                }
                let index = || {
                    document.iter(container).map(|value| (document.key_of(value), value)).collect()
                };
                self.objects.entry(container).or_insert_with(index).get(&*key).copied()
            }
            Kind::Array => {
                let is_plain = segment == "0" || segment.starts_with(|c| matches!(c, '1'..='9'));
                let position: usize = segment.parse().ok().filter(|_| is_plain)?;
                if position < FEW {
                    return document.iter(container).nth(position);
                }
                self.arrays
                    .entry(container)
                    .or_insert_with(|| document.iter(container).collect())
                    .get(position)
                    .copied()
            }
            _ => None,
        }
    }
}

/// A pointer's segment as the tape spells keys.
fn canonical_key(segment: &str) -> Cow<'_, str> {
    if !segment.bytes().any(|byte| matches!(byte, b'~' | b'"' | b'\\' | 0..0x20)) {
        return Cow::Borrowed(segment);
    }
    let quoted = json::quote(&pointer::key(segment));
    Cow::Owned(quoted[1..quoted.len() - 1].to_owned())
}
