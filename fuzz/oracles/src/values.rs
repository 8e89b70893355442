//! The values that the oracles of meaning try on a tool, beside those that the judge aims.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use serde_json::Value;
use toolsieve_judge::{Schema, schema};

/// The key in a tool's `_meta` under which a list can bring its own values to try. Travelling in
/// the list, they are shrunk along with it.
pub const VALUES_KEY: &str = "toolsieve/values";

/// The reason to skip what only the judge's own validator holds to be wrong.
pub(crate) const UNCONFIRMED: &str = "boon does not confirm it";

/// What a tool, as it was sent, has to say about the values to try.
#[derive(Default)]
pub(crate) struct Source {
    given: Vec<Value>,
    /// It follows from all of the tool but its schemas. So a fuzzer draws other values with any
    /// edit there, and a schema can be shrunk without changing it.
    pub(crate) seed: u64,
}

impl Source {
    pub(crate) fn of(tool: &Value) -> Source {
        let members = tool.as_object().into_iter().flatten();
        let seed = seed_of(Vec::from_iter(members.filter(|(name, _)| !name.ends_with("Schema"))));
        let given = schema::inside(&tool["_meta"][VALUES_KEY]).cloned().collect();
        Source { given, seed }
    }

    /// The tool's own values, and `count` that are drawn.
    pub(crate) fn values(&self, schema: &Schema, count: usize) -> Vec<Value> {
        let drawn = schema.drawn(self.seed, count).map(|(value, _)| value);
        self.given.iter().cloned().chain(drawn).collect()
    }

    /// The same, and the values at each keyword. Of more than `most`, the seed picks a share.
    #[cfg(feature = "product")]
    pub(crate) fn all_values(&self, schema: &Schema, count: usize, most: usize) -> Vec<Value> {
        let stride = schema.values().len().div_ceil(most).max(1);
        let aimed = schema.values().iter().skip(self.seed as usize % stride).step_by(stride);
        // A small schema has few values that differ in a way that matters.
        let drawn = self.values(schema, count.min(4 + schema.values().len() / 2));
        let mut seen = std::collections::HashSet::new();
        aimed
            .map(|(value, _)| value.clone())
            .chain(drawn)
            .filter(|it| seen.insert(it.clone()))
            .collect()
    }
}

/// A seed that follows from `input`, so that an oracle's draws can be replayed.
pub(crate) fn seed_of(input: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(input)
}

/// Whether boon confirms that `value` fits one schema and not the other.
pub(crate) fn witness(value: &Value, fits: &Schema, misses: &Schema) -> bool {
    fits.confirms(value, true) && misses.confirms(value, false)
}
