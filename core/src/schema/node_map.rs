//! A map from nodes, laid out in their order.

use crate::json::NodeId;

/// References mostly come in the order of their targets, which a hash table would scatter over
/// more memory than the cache holds.
pub(super) struct NodeMap<V> {
    /// For each node, one more than the index of its value; 0 for none.
    slots: Vec<u32>,
    values: Vec<V>,
}

impl<V> Default for NodeMap<V> {
    fn default() -> Self {
        NodeMap { slots: Vec::new(), values: Vec::new() }
    }
}

impl<V> NodeMap<V> {
    pub(super) fn get(&self, node: NodeId) -> Option<&V> {
        self.values.get(self.slots.get(node as usize)?.checked_sub(1)? as usize)
    }

    pub(super) fn insert(&mut self, node: NodeId, value: V) {
        let node = node as usize;
        if self.slots.len() <= node {
            self.slots.resize(node + 1, 0);
        }
        self.values.push(value);
        self.slots[node] = self.values.len() as u32;
    }

    /// How many values were inserted.
    pub(super) fn len(&self) -> usize {
        self.values.len()
    }
}
