//! The lock file, what it must hold, and what a person does to it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::Value;
use tempfile::TempDir;
use toolsieve_core::intake;
use toolsieve_core::registry::{Approval, Lock};
use toolsieve_oracles::{Violation, ensure};
use toolsieve_wire::lock_file;

use super::model::{Model, Offer, Pin, Pins, first_sight};
use super::setup::SERVERS;
use super::tools::{self, Kind, Listing};

pub(super) struct LockFile {
    folder: TempDir,
    pins: Pins,
    /// The last list that was noted for each server. What is not pinned of it is pending.
    noted: BTreeMap<usize, Listing>,
    edits: u64,
}

impl LockFile {
    pub(super) fn new() -> LockFile {
        // Each write waits for the disk, so memory is many times faster where there is some.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir());
        let folder = folder.expect("there is a folder for temporary files");
        LockFile { folder, pins: Pins::new(), noted: BTreeMap::new(), edits: 0 }
    }

    pub(super) fn path(&self) -> PathBuf {
        self.folder.path().join("lock")
    }

    /// What a guard learns when it looks at the file.
    pub(super) fn show(&self, model: &mut Model) {
        if let Some(pins) = &mut model.pins {
            pins.extend(self.pins.clone());
        }
    }

    /// What a guard must write once it has taken `listing`.
    pub(super) fn note(&mut self, model: &Model, server: usize, listing: &Listing) {
        if let Some(pins) = &model.pins {
            self.pins.entry(server).or_insert_with(|| pins[&server].clone());
            self.noted.insert(server, listing.clone());
        }
    }

    /// `toolsieve approve --fingerprint`.
    pub(super) fn approve(&mut self, tool: Offer, approval: Approval) -> Result<(), Violation> {
        let Offer { server, name, kind } = tool;
        let pinned = self.pins.get(&server).and_then(|pins| Some(pins.get(name)?.kind));
        let noted = self.noted.get(&server).and_then(|listing| listing.get(name).copied());
        let possible = kind != Kind::Unusable && [pinned, noted].contains(&Some(kind));
        let fingerprint = Some(kind.fingerprint(name));
        let outcome =
            self.edit(|lock| lock.approve(SERVERS[server], name, fingerprint, approval))?;
        ensure!(outcome.is_ok() == possible, "pending-wrong", "{outcome:?} for {tool:?}");
        if possible {
            let pin = Pin { kind, approval: Some(approval) };
            self.pins.entry(server).or_default().insert(name, pin);
        }
        Ok(())
    }

    /// `toolsieve pin`.
    pub(super) fn pin(&mut self, server: usize, listing: &Listing) -> Result<(), Violation> {
        let list = intake(Value::from(tools::definitions(listing)).to_string().as_bytes());
        self.edit(|lock| lock.pin(SERVERS[server], &list))?;
        let before = self.pins.remove(&server).unwrap_or_default();
        let mut pins = first_sight(listing);
        pins.extend(before.into_iter().filter(|(name, pin)| listing.get(name) == Some(&pin.kind)));
        self.pins.insert(server, pins);
        self.noted.remove(&server);
        Ok(())
    }

    /// The file must pin what the model says, and no more.
    pub(super) fn verify(&self) -> Result<(), Violation> {
        let file = fs::read(self.path()).unwrap_or_default();
        let file: Value = serde_json::from_slice(&file).unwrap_or_default();
        for (server, id) in SERVERS.iter().enumerate() {
            let written = file["servers"][id]["pinned"].as_object().map(|pins| {
                let fingerprints = pins.values().map(|pin| pin["fingerprint"].clone());
                fingerprints.collect::<Vec<_>>()
            });
            let expected = self.pins.get(&server).map(|pins| {
                pins.iter()
                    .map(|(name, pin)| pin.kind.fingerprint(name).to_string().into())
                    .collect()
            });
            ensure!(written == expected, "pins-wrong", "{id}: {written:?} for {:?}", self.pins);
        }
        Ok(())
    }

    fn edit<T>(&mut self, change: impl FnOnce(&mut Lock) -> T) -> Result<T, Violation> {
        let updated = lock_file::update(&self.path(), change);
        let (_, outcome) = updated.map_err(|error| Violation::new("lock-broken", error))?;
        // The file system's clock is not paused, and many steps fit into one of its ticks.
        self.edits += 1;
        let time = UNIX_EPOCH + Duration::from_secs(self.edits);
        let _ = File::open(self.path()).and_then(|file| file.set_modified(time));
        Ok(outcome)
    }
}
