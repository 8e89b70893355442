//! The file, meant for git, of the finds that stay. It holds their inputs, so it needs no folder.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::state::is_plain;
use crate::{Example, Find, Identity, Role, Status, versioned};

const FORMAT: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
struct File {
    accepted: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    id: String,
    reason: String,
    first_seen: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    unrepeatable: bool,
    /// Those that derive from private lists are left out.
    inputs: Vec<Held>,
}

#[derive(Serialize, Deserialize)]
struct Held {
    role: Role,
    #[serde(flatten)]
    example: Example,
    bytes: Bytes,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Bytes {
    Text(String),
    Other(Vec<u8>),
}

fn read(path: &Path) -> Result<File> {
    if path.exists() { versioned::read(path, FORMAT) } else { Ok(File::default()) }
}

/// Makes the open finds that the file names accepted, and adds those that `finds` lacks.
pub(super) fn apply(path: &Path, finds: &mut Vec<Find>) -> Result<()> {
    for entry in read(path)?.accepted {
        ensure!(is_plain(&entry.id), "{}: {:?} is no id", path.display(), entry.id);
        let (id, mut theirs) =
            (entry.id.clone(), Find::new(entry.id, Status::Known, entry.first_seen));
        theirs.unrepeatable = entry.unrepeatable.then_some(u64::MAX);
        for Held { role, mut example, bytes } in entry.inputs {
            example.input.bytes = match bytes {
                Bytes::Text(text) => text.into_bytes(),
                Bytes::Other(bytes) => bytes,
            };
            theirs.add(role, example, Identity::default());
        }
        // Another folder may have given this id to another bug.
        let is_it = |ours: &Find| {
            ours.shares_an_input(&theirs) || (ours.id == id && theirs.inputs.is_empty())
        };
        let index = match finds.iter().position(is_it) {
            Some(index) => index,
            None if theirs.inputs.is_empty() => continue,
            None => theirs.join(finds),
        };
        let find = &mut finds[index];
        // To come back after a fix is news, whatever was said before.
        if matches!(find.status, Status::New | Status::Known) {
            find.status = Status::Accepted;
        }
        find.reason = Some(entry.reason);
    }
    Ok(())
}

pub(super) fn add(path: &Path, find: &Find, reason: &str) -> Result<()> {
    ensure!(find.is_open(), "{} is fixed, so there is nothing to accept", find.id);
    let held = find.cases().filter(|it| !it.example.input.private && !it.is_missing).map(|saved| {
        let example = saved.example.clone();
        let text = String::from_utf8(example.input.bytes.clone());
        let bytes = text.map_or_else(|error| Bytes::Other(error.into_bytes()), Bytes::Text);
        Held { role: saved.role, example, bytes }
    });
    let mut file = read(path)?;
    file.accepted.retain(|entry| (&entry.id, entry.first_seen) != (&find.id, find.first_seen));
    file.accepted.push(Entry {
        id: find.id.clone(),
        reason: reason.to_owned(),
        first_seen: find.first_seen,
        unrepeatable: find.unrepeatable.is_some(),
        inputs: held.collect(),
    });
    file.accepted.sort_by(|a, b| a.id.cmp(&b.id));
    versioned::write(path, FORMAT, &file)
}
