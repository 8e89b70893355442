//! How much a value holds.

use serde_json::Value;

use crate::model::Json;

#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    /// The value itself and all inside it.
    pub(crate) values: u64,
    /// Bytes of strings and keys.
    pub(crate) bytes: u64,
    /// Nested arrays and objects.
    pub(crate) depth: u64,
}

impl Size {
    /// Measures without recursion, since a caller's value can be of any depth.
    pub(crate) fn of(value: &Value) -> Size {
        let mut size = Size::default();
        let mut containers = Vec::new();
        size.count(value, 1, &mut containers);
        while let Some((container, depth)) = containers.pop() {
            for item in container.as_array().into_iter().flatten() {
                size.count(item, depth + 1, &mut containers);
            }
            for (key, member) in container.as_object().into_iter().flatten() {
                size.bytes += key.len() as u64;
                size.count(member, depth + 1, &mut containers);
            }
        }
        size
    }

    /// The same for a part of a schema, whose depth intake has bounded.
    pub(crate) fn of_json(json: &Json) -> Size {
        let items = json.items().iter().map(|item| (0, item));
        let members = json.members().iter().map(|(key, member)| (key.len(), member));
        let own = Size {
            values: 1,
            bytes: json.as_str().map_or(0, str::len) as u64,
            depth: u64::from(matches!(json, Json::Array(_) | Json::Object(_))),
        };
        items.chain(members).fold(own, |size, (key_bytes, inner)| {
            let inner = Size::of_json(inner);
            Size {
                values: size.values + inner.values,
                bytes: size.bytes + key_bytes as u64 + inner.bytes,
                depth: size.depth.max(inner.depth + 1),
            }
        })
    }

    fn count<'v>(&mut self, value: &'v Value, depth: u64, containers: &mut Vec<(&'v Value, u64)>) {
        self.values += 1;
        match value {
            Value::String(text) => self.bytes += text.len() as u64,
            Value::Array(_) | Value::Object(_) => {
                self.depth = self.depth.max(depth);
                containers.push((value, depth));
            }
            _ => {}
        }
    }

    /// The steps of an operation that takes `per_value` for each value and one for each byte.
    pub(crate) fn steps(self, per_value: u64) -> u64 {
        self.values * per_value + self.bytes
    }
}
