//! A set of borrowed names, numbered in their order, that neither allocates nor hashes while it is small.

use std::hash::{BuildHasher, Hasher, RandomState};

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
    #[inline]
    pub(crate) fn expecting(names: usize) -> Self {
        NameSet { many: (names > FEW).then(|| Many::with_capacity(names)), ..NameSet::default() }
    }

    #[inline]
    pub(crate) fn contains(&self, name: &[u8]) -> bool {
        self.position(name).is_some()
    }

    /// How many names were inserted before `name`.
    #[inline]
    pub(crate) fn position(&self, name: &[u8]) -> Option<usize> {
        match &self.many {
            Some(many) => many.position(name),
            None => self.few[..self.count]
                .iter()
                .position(|known| known.len() == name.len() && same(known, name)),
        }
    }

    /// Returns whether `name` is new.
    #[inline]
    pub(crate) fn insert(&mut self, name: &'a [u8]) -> bool {
        let count = self.count;
        self.number(name) == count
    }

    /// The [`position`](Self::position) of `name`, which is inserted if it is new.
    pub(crate) fn number(&mut self, name: &'a [u8]) -> usize {
        if self.count == FEW && self.many.is_none() {
            let many = self.many.insert(Many::with_capacity(2 * FEW));
            for known in self.few {
                many.number(known);
            }
        }
        let number = match &mut self.many {
            Some(many) => many.number(name),
            None => self.position(name).unwrap_or_else(|| {
                self.few[self.count] = name;
                self.count
            }),
        };
        self.count = self.count.max(number + 1);
        number
    }
}

impl<'a, N: AsRef<str> + ?Sized> FromIterator<&'a N> for NameSet<'a> {
    fn from_iter<I: IntoIterator<Item = &'a N>>(names: I) -> Self {
        let names = names.into_iter();
        let mut set = NameSet::expecting(names.size_hint().1.unwrap_or(0));
        names.for_each(|name| _ = set.number(name.as_ref().as_bytes()));
        set
    }
}

/// Names of one length mostly differ near their end, which spares the call to `memcmp`.
#[inline]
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

    fn position(&self, name: &[u8]) -> Option<usize> {
        let is_it = |&at: &u32| self.names[at as usize] == name;
        self.positions.find(hash(&self.hasher, name), is_it).map(|&at| at as usize)
    }

    fn number(&mut self, name: &'a [u8]) -> usize {
        let Many { names, positions, hasher } = self;
        let is_it = |&at: &u32| names[at as usize] == name;
        let rehash = |&at: &u32| hash(hasher, names[at as usize]);
        match positions.entry(hash(hasher, name), is_it, rehash) {
            Entry::Occupied(slot) => *slot.get() as usize,
            Entry::Vacant(slot) => {
                slot.insert(names.len() as u32);
                names.push(name);
                names.len() - 1
            }
        }
    }
}

/// A name is hashed alone, so it needs no length before it.
#[inline]
fn hash(keys: &RandomState, name: &[u8]) -> u64 {
    let mut hasher = keys.build_hasher();
    hasher.write(name);
    hasher.finish()
}
