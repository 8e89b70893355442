//! One input, as it is shrunk and stored.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolsieve_engine::Input;
use toolsieve_judge::schema::inside;
use toolsieve_judge::text::strings;

/// The target of every input.
pub(super) const TARGET: &str = "cases";
const FORMAT: u64 = 1;
/// How many values a case takes along while it is shrunk.
const MOST_VALUES: usize = 24;

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Case {
    format: u64,
    pub(super) schema: Value,
    /// Values to try beside those that the judge makes up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) values: Vec<Value>,
}

impl Case {
    pub(super) fn new(schema: Value, values: Vec<Value>) -> Case {
        Case { format: FORMAT, schema, values }
    }

    /// A case in which `witness` can go on telling, when a subschema becomes the only property.
    pub(super) fn with_witness(schema: Value, witness: &Value) -> Case {
        let mut parts = vec![witness];
        for next in 0..MOST_VALUES {
            parts.extend(parts.get(next).copied().into_iter().flat_map(inside));
        }
        let moved = parts.iter().skip(1).take(MOST_VALUES).map(|part| json!({"a": part}));
        let values = [witness.clone()].into_iter().chain(moved);
        Case::new(schema, values.filter(|value| !value.is_null()).collect())
    }

    /// The same values for another schema. If that has just one name changed, so have they.
    pub(super) fn with_schema(&self, schema: Value) -> Case {
        let [ours, theirs] = [&self.schema, &schema].map(|it| BTreeSet::from_iter(strings(it)));
        let [gone, new] = [(&ours, &theirs), (&theirs, &ours)]
            .map(|(a, b)| Vec::from_iter(a.difference(b).map(|it| format!("{}:", json!(it)))));
        let renamed = |value: &Value| match (&gone[..], &new[..]) {
            ([old], [new]) => value.to_string().replace(old, new).parse().unwrap_or_default(),
            _ => value.clone(),
        };
        let values = self.values.iter().map(renamed).collect();
        Case::new(schema, values)
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Case> {
        let case: Case = serde_json::from_slice(&toolsieve_core::decode(bytes))?;
        let format = case.format;
        ensure!(format <= FORMAT, "it has format {format}; this version reads {FORMAT}");
        Ok(case)
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("JSON values can be written")
    }

    pub(super) fn input(&self, private: bool) -> Input {
        Input { private, ..Input::new(TARGET, self.to_bytes()) }
    }
}

/// Null if the input is no case.
pub(super) fn schema_of(input: &Input) -> Value {
    Case::read(&input.bytes).map(|case| case.schema).unwrap_or_default()
}
