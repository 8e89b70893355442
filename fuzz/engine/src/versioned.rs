//! JSON files that carry the version of their format, as the member `format`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u64,
    #[serde(flatten)]
    body: T,
}

/// Writes `body`, which must be an object, whole or not at all.
pub fn write(path: &Path, format: u64, body: &impl Serialize) -> Result<()> {
    files::write(path, serde_json::to_string_pretty(&Versioned { format, body })? + "\n")
}

/// Reads a file of any format up to `newest`, however an editor has encoded it.
pub fn read<T: DeserializeOwned>(path: &Path, newest: u64) -> Result<T> {
    let bytes = files::read(path)?;
    let bytes = toolsieve_core::decode(&bytes);
    let name = path.display();
    let context = || format!("cannot read {name}");
    let Versioned { format, body: () } = serde_json::from_slice(&bytes).with_context(context)?;
    ensure!(format <= newest, "{name} has format {format}; this version reads {newest}");
    serde_json::from_slice(&bytes).with_context(context)
}
