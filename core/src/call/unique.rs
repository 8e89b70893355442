//! `uniqueItems` in linear time. The validator's own hash ignores how arrays nest, so
//! `[[], [[]], [[], []], ...]` all collide.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use jsonschema::json::{cmp, unique};
use jsonschema::{Keyword, ValidationError};
use serde_json::Value;

/// Up to here, comparing every pair is faster than hashing.
const FEW: usize = 8;

/// The keyword, with its value.
pub(super) struct UniqueItems(pub(super) bool);

impl<'i> Keyword<'i> for UniqueItems {
    fn validate(&self, instance: &'i Value) -> Result<(), ValidationError<'i>> {
        if self.is_valid(instance) {
            return Ok(());
        }
        Err(ValidationError::custom("must not hold the same item twice"))
    }

    fn is_valid(&self, instance: &'i Value) -> bool {
        let Some(items) = instance.as_array().filter(|_| self.0) else { return true };
        if items.len() <= FEW {
            return unique::is_unique(items);
        }
        let mut seen = HashSet::with_capacity(items.len());
        items.iter().all(|item| seen.insert(Item(item)))
    }
}

/// A value under JSON Schema's equality, where `1` equals `1.0`.
struct Item<'a>(&'a Value);

impl PartialEq for Item<'_> {
    fn eq(&self, other: &Self) -> bool {
        cmp::equal(self.0, other.0)
    }
}

impl Eq for Item<'_> {}

impl Hash for Item<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Value::Null => state.write_u8(0),
            Value::Bool(flag) => state.write_u8(1 + u8::from(*flag)),
            Value::String(text) => (3u8, text).hash(state),
            Value::Number(number) => {
                let float = number.as_f64().unwrap_or_default();
                let whole = float as i128;
                match number.as_i128().or((whole as f64 == float).then_some(whole)) {
                    Some(whole) => (4u8, whole).hash(state),
                    None => (5u8, float.to_bits()).hash(state),
                }
            }
            Value::Array(items) => {
                state.write_u64(6 | (items.len() as u64) << 8);
                items.iter().for_each(|item| Item(item).hash(state));
            }
            Value::Object(members) => {
                state.write_u64(7 | (members.len() as u64) << 8);
                // Another crate may have switched on `preserve_order`.
                let mut sorted: Vec<_> = members.iter().collect();
                sorted.sort_unstable_by_key(|&(key, _)| key);
                sorted.into_iter().for_each(|(key, value)| (key, Item(value)).hash(state));
            }
        }
    }
}
