use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::value::RawValue;

use crate::json::skim;
use crate::model::{Model, Text};

/// A cleaned tool definition. Only intake makes one.
///
/// Its schemas are JSON Schema 2020-12 without `$schema`, identifiers or anchors. Every reference
/// is a plain `#/pointer` within its own schema.
#[derive(Clone)]
pub struct Definition {
    name: Text,
    json: String,
    model: OnceLock<Arc<Model>>,
}

impl Definition {
    pub(super) fn new(name: Text, json: String) -> Definition {
        Definition { name, json, model: OnceLock::new() }
    }

    /// The definition parsed, with its schemas as graphs. It is built on first use.
    pub(crate) fn model(&self) -> &Model {
        self.model.get_or_init(|| Arc::new(Model::of(&self.json)))
    }

    /// The name, exactly as the server sent it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole definition as compact JSON, with the server's key order and digits.
    pub fn as_json(&self) -> &str {
        &self.json
    }

    /// The whole definition. Numbers that `serde_json` cannot hold exactly are rounded.
    pub fn to_value(&self) -> serde_json::Value {
        serde_json::from_str(&self.json).expect("intake writes only what serde_json reads")
    }

    /// `inputSchema` as compact JSON. Its root has `"type": "object"`.
    pub fn input_schema(&self) -> &str {
        self.member("inputSchema").expect("every definition has an input schema")
    }

    /// `outputSchema` as compact JSON.
    pub fn output_schema(&self) -> Option<&str> {
        self.member("outputSchema")
    }

    /// The cleaned description.
    pub fn description(&self) -> Option<String> {
        serde_json::from_str(self.member("description")?).ok()
    }

    /// The cleaned title.
    pub fn title(&self) -> Option<String> {
        serde_json::from_str(self.member("title")?).ok()
    }

    /// The JSON of each of these members. Strings are in canonical form, so equal ones look alike.
    pub(crate) fn members<const N: usize>(&self, names: [&str; N]) -> [Option<&str>; N] {
        let mut found = [None; N];
        for (key, value) in skim::members(self.json.as_bytes()) {
            if let Some(at) =
                names.iter().position(|name| name.as_bytes() == &key[1..key.len() - 1])
            {
                found[at] = Some(&self.json[value]);
            }
        }
        found
    }

    fn member(&self, name: &str) -> Option<&str> {
        skim::member(self.json.as_bytes(), name).map(|value| &self.json[value])
    }
}

impl PartialEq for Definition {
    fn eq(&self, other: &Definition) -> bool {
        self.json == other.json
    }
}

impl Eq for Definition {}

impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::inert::terminal(&self.json))
    }
}

/// With `serde_json`, writes [`as_json`](Self::as_json) unchanged.
impl serde::Serialize for Definition {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw: &RawValue = serde_json::from_str(&self.json).map_err(serde::ser::Error::custom)?;
        raw.serialize(serializer)
    }
}
