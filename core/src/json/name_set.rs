//! A set of borrowed names that neither allocates nor hashes while it is small.

use std::hash::{BuildHasher, RandomState};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

const FEW: usize = 16;

#[derive(Default)]
pub(crate) struct NameSet<'a> {
    few: [&'a [u8]; FEW],
    count: usize,
    /// Holds every name once there are more than a few.
    many: Option<Many<'a>>,
}

impl<'a> NameSet<'a> {
    /// A set that need not grow for up to `names` names.
    pub(crate) fn expecting(names: usize) -> Self {
        NameSet { many: (names > FEW).then(|| Many::with_capacity(names)), ..NameSet::default() }
    }

    pub(crate) fn contains(&self, name: &[u8]) -> bool {
        match &self.many {
            Some(many) => many.contains(name),
            None => self.few[..self.count]
                .iter()
                .any(|known| known.len() == name.len() && same(known, name)),
        }
    }

    /// Returns whether `name` is new.
    pub(crate) fn insert(&mut self, name: &'a [u8]) -> bool {
        if self.count == FEW && self.many.is_none() {
            let many = self.many.insert(Many::with_capacity(2 * FEW));
            for known in self.few {
                many.insert(known);
            }
        }
        if let Some(many) = &mut self.many {
            return many.insert(name);
        }
        let new = !self.contains(name);
        if new {
            self.few[self.count] = name;
            self.count += 1;
        }
        new
    }
}

/// Names of one length mostly differ near their end, which spares the call to `memcmp`.
fn same(a: &[u8], b: &[u8]) -> bool {
    a.last_chunk::<2>() == b.last_chunk::<2>() && a == b
}

/// The table holds only positions, so that the largest object's stays in the cache.
struct Many<'a> {
    names: Vec<&'a [u8]>,
    positions: HashTable<u32>,
    /// Keyed, to resist chosen collisions.
    hasher: RandomState,
}

impl<'a> Many<'a> {
    fn with_capacity(names: usize) -> Self {
        let positions = HashTable::with_capacity(names);
        Many { names: Vec::with_capacity(names), positions, hasher: RandomState::new() }
    }

    fn contains(&self, name: &[u8]) -> bool {
        let is_it = |&at: &u32| self.names[at as usize] == name;
        self.positions.find(self.hasher.hash_one(name), is_it).is_some()
    }

    fn insert(&mut self, name: &'a [u8]) -> bool {
        let Many { names, positions, hasher } = self;
        let is_it = |&at: &u32| names[at as usize] == name;
        let rehash = |&at: &u32| hasher.hash_one(names[at as usize]);
        let Entry::Vacant(slot) = positions.entry(hasher.hash_one(name), is_it, rehash) else {
            return false;
        };
        slot.insert(names.len() as u32);
        names.push(name);
        true
    }
}
