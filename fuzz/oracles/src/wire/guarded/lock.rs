//! The lock file: what a person or an accident does to it, and what guards may do to it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use tempfile::TempDir;
use toolsieve_core::registry::Lock;

use super::*;

/// What can happen to the file while guards run.
#[derive(Clone, Debug)]
pub(super) enum Fault {
    Delete,
    DeleteFolder,
    /// Another valid lock takes its place, which pins these servers.
    Swap(BTreeMap<usize, Listing>),
    /// It is cut off, as by a full disk or in the middle of a merge.
    Spoil,
    WriteProtect,
    /// It is writable again, and holds what it last did.
    Mend,
}

#[derive(Default)]
pub(super) struct LockFile {
    pool: Arc<Pool>,
    /// Only guards that have a lock get one.
    root: Option<TempDir>,
    /// The file as it was at the last look, and the pins in it.
    bytes: Vec<u8>,
    pub(super) pins: Pins,
    /// The last valid content that was not empty.
    backup: Vec<u8>,
    /// The last list that a guard has had to note for each server, since the last fault.
    noted: BTreeMap<usize, Listing>,
    is_spoiled: bool,
    is_protected: bool,
    /// Something has happened to it that a guard may log.
    pub(super) has_had_fault: bool,
    edits: u64,
}

impl LockFile {
    pub(super) fn new(pool: Arc<Pool>, is_used: bool) -> LockFile {
        // Each write waits for the disk, so memory is many times faster where there is some.
        let root = || tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let (root, backup) = (is_used.then(root), Lock::new().to_json().into_bytes());
        root.iter().for_each(|it| fs::create_dir(it.path().join("folder")).expect("it is ours"));
        LockFile { pool, root, backup, ..LockFile::default() }
    }

    pub(super) fn path(&self) -> PathBuf {
        self.folder().join("l")
    }

    fn folder(&self) -> PathBuf {
        self.root.as_ref().map(|it| it.path().join("folder")).unwrap_or_default()
    }

    /// Whether a guard can start on it.
    pub(super) fn is_readable(&self) -> bool {
        !self.is_spoiled && (self.root.is_none() || self.folder().exists())
    }

    pub(super) fn is_writable(&self) -> bool {
        self.is_readable() && !self.is_protected
    }

    /// A guard that writes has taken `listing`, so what is new in it must now be pending.
    pub(super) fn note(&mut self, server: usize, listing: &Listing) {
        if self.is_writable() {
            self.noted.insert(server, listing.clone());
        }
    }

    /// Takes in what guards have written, and tells whether that changed any pins.
    ///
    /// A guard may add a server with the pins that it has `held`. It may change nothing else, and
    /// must not leave out a server that it could add.
    pub(super) fn look(&mut self, held: &[&Pins]) -> Checked<bool> {
        let (was, before) = (self.bytes.clone(), self.pins.clone());
        self.read();
        ensure!(!self.is_spoiled || self.bytes == was, "spoiled-lock-replaced", "{:?}", self.pins);
        for (server, id) in SERVERS.iter().enumerate() {
            let (before, now) = (before.get(&server), self.pins.get(&server));
            let is_held = before.is_none() && held.iter().any(|pins| pins.get(&server) == now);
            ensure!(now == before || is_held, "pins-rewritten", "{id}: {before:?} became {now:?}");
            let is_missing = now.is_none() && held.iter().any(|pins| pins.contains_key(&server));
            ensure!(!is_missing || !self.is_writable(), "pins-not-written", "{id}");
        }
        Ok(self.pins != before)
    }

    /// The pins that the file has for `server` now, before the next look.
    pub(super) fn peek(&self, server: usize) -> Pins {
        let file = serde_json::from_slice(&self.content()).unwrap_or_default();
        pins_in(&self.pool, &file).into_iter().filter(|it| it.0 == server).collect()
    }

    fn content(&self) -> Vec<u8> {
        self.root.as_ref().and_then(|_| fs::read(self.path()).ok()).unwrap_or_default()
    }

    /// `toolsieve approve --fingerprint`, by a person who may write where guards may not.
    pub(super) fn approve(&mut self, tool: Offer, approval: Approval) -> Checked {
        let Offer { server, name, kind } = tool;
        let Ok(mut lock) = Lock::from_json(&self.bytes) else { return Ok(()) };
        let (own, text) = (self.pool.tool(name, kind), &self.pool.names[name]);
        let outcome = lock.approve(SERVERS[server], text, Some(own.fingerprint()), approval);
        let noted = self.noted.get(&server).is_some_and(|it| it.get(&name) == Some(&kind));
        let is_due = noted && own.verdict() != Verdict::Unusable;
        ensure!(outcome.is_ok() || !is_due, "not-pending", "{outcome:?} for {tool:?}");
        self.write(lock.to_json().as_bytes());
        Ok(())
    }

    /// `toolsieve pin`.
    pub(super) fn pin(&mut self, server: usize, listing: &Listing) {
        if let Ok(lock) = Lock::from_json(&self.bytes) {
            self.write(self.pinned(lock, (&server, listing)).to_json().as_bytes());
            self.noted.remove(&server);
            self.has_had_fault = true;
        }
    }

    /// Tells whether it has lost a server.
    pub(super) fn suffer(&mut self, fault: &Fault) -> bool {
        let before = self.pins.clone();
        self.has_had_fault = true;
        self.noted.clear();
        if !matches!(fault, Fault::Swap(_) | Fault::Spoil) {
            let _ = fs::remove_file(self.path());
            self.is_protected = false;
        }
        self.is_spoiled = matches!(fault, Fault::Spoil);
        fs::create_dir_all(self.folder()).expect("the folder is ours");
        let backup = self.backup.clone();
        match fault {
            Fault::Delete => self.read(),
            Fault::DeleteFolder => {
                fs::remove_dir_all(self.folder()).expect("the folder is ours");
                self.read();
            }
            Fault::Swap(servers) => {
                let lock = servers.iter().fold(Lock::new(), |lock, it| self.pinned(lock, it));
                self.write(lock.to_json().as_bytes());
            }
            Fault::Spoil => self.write(&backup[..backup.len() / 2]),
            Fault::WriteProtect => {
                self.is_protected = protect(&self.folder().join(".."), &self.path()).is_ok();
                self.write(&backup);
            }
            Fault::Mend => self.write(&backup),
        }
        before.keys().any(|server| !self.pins.contains_key(server))
    }

    fn write(&mut self, bytes: &[u8]) {
        fs::write(self.path(), bytes).expect("the folder is ours");
        // The file system's clock is not paused, and many steps fit into one of its ticks.
        self.edits += 1;
        let time = UNIX_EPOCH + Duration::from_secs(self.edits);
        let _ = File::open(self.path()).and_then(|file| file.set_modified(time));
        self.read();
    }

    fn read(&mut self) {
        let bytes = self.content();
        if bytes != self.bytes {
            let file: Option<Value> = serde_json::from_slice(&bytes).ok();
            self.pins = file.as_ref().map(|it| pins_in(&self.pool, it)).unwrap_or_default();
            if file.is_some() {
                self.backup.clone_from(&bytes);
            }
            self.bytes = bytes;
        }
    }

    fn pinned(&self, mut lock: Lock, (server, listing): (&usize, &Listing)) -> Lock {
        let list = Value::from(self.pool.definitions(listing)).to_string();
        lock.pin(SERVERS[*server], &toolsieve_core::intake(list.as_bytes()));
        lock
    }
}

fn pins_in(pool: &Pool, file: &Value) -> Pins {
    let server = |(index, id): (usize, &&str)| {
        let records = file["servers"][id].get("pinned")?;
        let pin = |(name, text): (usize, &String)| {
            let kind = pool.with_fingerprint(name, records[text]["fingerprint"].as_str()?)?;
            let approval = serde_json::from_value(records[text]["approval"].clone()).ok()?;
            Some((name, Pin { kind, verdict: pool.tool(name, kind).verdict(), approval }))
        };
        Some((index, pool.names.iter().enumerate().filter_map(pin).collect()))
    };
    SERVERS.iter().enumerate().filter_map(server).collect()
}

/// Makes `link` lead to a file that can be read and edited, but not replaced.
///
/// Permissions do not bind root, who often runs fuzzers. So the file goes into a folder whose path
/// is too long for any name but its own.
fn protect(root: &Path, link: &Path) -> std::io::Result<()> {
    let mut folder = root.canonicalize()?;
    for length in [255, 128, 64, 32, 16, 8, 4] {
        let name = "d".repeat(length);
        let fits = |deeper: &Path| {
            (deeper.exists() || fs::create_dir(deeper).is_ok())
                && File::create(deeper.join("l")).is_ok()
        };
        while cfg!(unix) && fits(&folder.join(&name)) {
            folder.push(&name);
        }
    }
    #[cfg(unix)]
    return std::os::unix::fs::symlink(folder.join("l"), link);
    #[cfg(not(unix))]
    Err(std::io::Error::other(format!("{link:?} cannot be made a link here")))
}
