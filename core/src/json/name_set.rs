//! A set of borrowed names that neither allocates nor hashes while it is small.

use std::collections::HashSet;

const FEW: usize = 16;

#[derive(Default)]
pub(crate) struct NameSet<'a> {
    few: [&'a [u8]; FEW],
    count: usize,
    /// Holds every name once there are more than a few. Its keyed hash resists chosen collisions.
    many: Option<HashSet<&'a [u8]>>,
}

impl<'a> NameSet<'a> {
    /// A set that need not grow for up to `names` names.
    pub(crate) fn expecting(names: usize) -> Self {
        NameSet { many: (names > FEW).then(|| HashSet::with_capacity(names)), ..NameSet::default() }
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
            self.many = Some(HashSet::from(self.few));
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
