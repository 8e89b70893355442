//! The lock file, which other programs change while the guard runs.
//!
//! The guard holds each server's pins itself, and never forgets them. From the file it takes a
//! server that it has no pins for, and approvals. Anything else in a changed file may be an
//! accident: a guard that starts after a deletion pins whatever it sees.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{fs, io};

use toolsieve_core::ToolList;
use toolsieve_core::registry::Lock;

use super::{Event, Report, Settings};
use crate::offload::offload;
use crate::{lock, lock_file};

pub(super) struct Pins {
    settings: Arc<Settings>,
    path: PathBuf,
    servers: HashMap<String, Mutex<Server>>,
    /// The file as it was when it was last read.
    stamp: Mutex<Stamp>,
    /// Lists that wait for the next turn. One write serves them all.
    queue: Mutex<Vec<(String, Arc<ToolList>)>>,
    turn: Arc<tokio::sync::Mutex<()>>,
}

/// One server's part of the lock.
#[derive(Clone, Default)]
struct Server {
    in_force: Arc<Lock>,
    in_file: Arc<Lock>,
}

impl Pins {
    /// A guard that could never keep its pins must not start, or each restart would pin anew.
    pub(super) fn open<'a>(
        path: &Path,
        settings: &Arc<Settings>,
        servers: impl Iterator<Item = &'a String>,
    ) -> io::Result<Pins> {
        if !settings.observe && !path.exists() {
            lock_file::create(path)?;
        }
        let pins = Pins {
            settings: Arc::clone(settings),
            path: path.to_owned(),
            servers: servers.map(|id| (id.clone(), Mutex::default())).collect(),
            stamp: Mutex::new(Stamp::of(path)),
            queue: Mutex::default(),
            turn: Arc::default(),
        };
        pins.take(&lock_file::read(path)?);
        Ok(pins)
    }

    /// The pins that hold for `server`. They are another `Arc` only once they have changed.
    pub(super) fn in_force(&self, server: &str) -> Arc<Lock> {
        self.server(server).in_force
    }

    /// Takes in what has been done to the file since the last look.
    pub(super) async fn look(self: &Arc<Self>) {
        if self.has_changed() {
            self.take_turn().await;
        }
    }

    /// Pins `server` at first sight, or else notes what is new in `list`, and gives that back.
    pub(super) async fn note(self: &Arc<Self>, server: &str, list: ToolList) -> ToolList {
        let (pins, list) = (self.server(server), Arc::new(list));
        let (id, seen) = (server.to_owned(), Arc::clone(&list));
        let is_news = move || [pins.in_force, pins.in_file].iter().any(|it| alters(it, &id, &seen));
        if offload(is_news).await || self.has_changed() {
            lock(&self.queue).push((server.to_owned(), Arc::clone(&list)));
            self.take_turn().await;
        }
        Arc::unwrap_or_clone(list)
    }

    async fn take_turn(self: &Arc<Self>) {
        let turn = Arc::clone(&self.turn).lock_owned().await;
        // The turn before may have done it all.
        if !lock(&self.queue).is_empty() || self.has_changed() {
            let pins = Arc::clone(self);
            offload(move || (pins.synchronise(), drop(turn))).await;
        }
    }

    fn synchronise(&self) {
        let (lists, mut stamp) = (std::mem::take(&mut *lock(&self.queue)), Stamp::of(&self.path));
        if stamp != *lock(&self.stamp) {
            match lock_file::read(&self.path) {
                Ok(file) => self.take(&file),
                Err(error) => {
                    self.report(None, format!("{error}; the pins read before still hold"))
                }
            }
        }
        let is_missing = |id: &String| {
            let Server { in_force, in_file } = self.server(id);
            in_force.has_server(id) && !in_file.has_server(id)
        };
        let is_behind = self.servers.keys().any(is_missing)
            || lists.iter().any(|(id, list)| alters(&self.server(id).in_file, id, list));
        if is_behind && !self.settings.observe && self.write(&lists) {
            // A stamp taken now might be that of somebody else's change.
            stamp = Stamp::Unknown;
        }
        for (id, list) in &lists {
            let mut in_force = Lock::clone(&self.in_force(id));
            if in_force.observe(id, list, SystemTime::now()) {
                self.set(id, Server { in_force: Arc::new(in_force), ..self.server(id) });
            }
        }
        *lock(&self.stamp) = stamp;
    }

    /// Puts back the servers that the file has lost, or it would take them as first seen. Tells
    /// whether that has worked.
    fn write(&self, lists: &[(String, Arc<ToolList>)]) -> bool {
        let written = lock_file::update(&self.path, |file| {
            for id in self.servers.keys() {
                if !file.has_server(id) {
                    file.absorb(&self.in_force(id));
                }
            }
            for (id, list) in lists {
                file.observe(id, list, SystemTime::now());
            }
        });
        match &written {
            Ok((file, ())) => self.take(file),
            Err(error) => {
                self.report(None, format!("{error}; new pins last only until the guard stops"));
            }
        }
        written.is_ok()
    }

    fn take(&self, file: &Lock) {
        for id in self.servers.keys() {
            let (before, in_file) = (self.server(id), file.only(id));
            if in_file == *before.in_file {
                continue;
            }
            let mut in_force = Lock::clone(&before.in_force);
            if !in_force.absorb(&in_file) {
                let message = "has other pins for it, which nobody approved; the pins read before \
                               hold until the guard stops";
                self.report(Some(id), format!("{} {message}", self.path.display()));
            } else if !in_file.has_server(id) {
                let message = "no longer pins it; the pins read before still hold";
                self.report(Some(id), format!("{} {message}", self.path.display()));
            }
            let in_force =
                if in_force == *before.in_force { before.in_force } else { in_force.into() };
            self.set(id, Server { in_force, in_file: in_file.into() });
        }
    }

    fn has_changed(&self) -> bool {
        Stamp::of(&self.path) != *lock(&self.stamp)
    }

    fn server(&self, id: &str) -> Server {
        lock(&self.servers[id]).clone()
    }

    fn set(&self, id: &str, server: Server) {
        // The old pins may be large, so they are dropped once nobody waits for the mutex.
        let _before = std::mem::replace(&mut *lock(&self.servers[id]), server);
    }

    fn report(&self, server: Option<&str>, message: String) {
        let report = Report::new(Event::Lock, message);
        self.settings.report(server.into_iter().fold(report, Report::of_server));
    }
}

fn alters(lock: &Lock, server: &str, list: &ToolList) -> bool {
    lock.clone().observe(server, list, SystemTime::now())
}

/// What tells one state of the file from the next, without reading it.
#[derive(PartialEq)]
enum Stamp {
    /// The identity counts too, since a replacement can have the same time and length.
    File {
        modified: Option<SystemTime>,
        length: u64,
        identity: (u64, i64, i64),
    },
    Unknown,
    Missing {
        has_folder: bool,
    },
}

impl Stamp {
    fn of(path: &Path) -> Stamp {
        let Ok(file) = fs::metadata(path) else {
            return Stamp::Missing { has_folder: path.parent().is_some_and(Path::exists) };
        };
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (file.ino(), file.ctime(), file.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = (0, 0, 0);
        Stamp::File { modified: file.modified().ok(), length: file.len(), identity }
    }
}
