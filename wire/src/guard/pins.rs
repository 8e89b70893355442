//! The lock file, which other programs change while the guard runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use toolsieve_core::ToolList;
use toolsieve_core::registry::Lock;

use super::{Event, Report, Settings};
use crate::lock_file;

/// The lock as it was last read, with what the guard has seen since.
pub(super) struct Pins {
    path: PathBuf,
    stamp: Option<(SystemTime, u64)>,
    pub(super) lock: Lock,
}

impl Pins {
    /// A guard that could never keep its pins must not start, or each restart would pin anew.
    pub(super) fn open(path: &Path, settings: &Settings) -> io::Result<Pins> {
        if !settings.observe && !path.exists() {
            lock_file::create(path)?;
        }
        let stamp = stamp(path);
        Ok(Pins { path: path.to_owned(), stamp, lock: lock_file::read(path)? })
    }

    /// Reads the file again if it has changed, and tells whether the lock is now another.
    ///
    /// A file that has gone or cannot be read leaves the pins as they were.
    pub(super) fn reload(&mut self, settings: &Settings) -> bool {
        let stamp = stamp(&self.path);
        if std::mem::replace(&mut self.stamp, stamp) == stamp || stamp.is_none() {
            return false;
        }
        match lock_file::read(&self.path) {
            Ok(lock) => std::mem::replace(&mut self.lock, lock) != self.lock,
            Err(error) => {
                let message = format_args!("{error}; the pins read before still hold");
                settings.report(Report::new(Event::Lock, message));
                false
            }
        }
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Notes `list` in the file, off the thread that serves calls, and gives it back.
pub(super) async fn write(settings: &Settings, server: &str, list: ToolList) -> ToolList {
    let Some(path) = settings.lock.clone().filter(|_| !settings.observe) else { return list };
    let list = Arc::new(list);
    let (id, seen) = (server.to_owned(), Arc::clone(&list));
    let written = tokio::task::spawn_blocking(move || {
        lock_file::update(&path, |lock| lock.observe(&id, &seen, SystemTime::now())).map(drop)
    });
    if let Err(error) = written.await.unwrap_or_else(|panic| Err(io::Error::other(panic))) {
        let message = format_args!("{error}; new pins last only until the guard stops");
        settings.report(Report::new(Event::Lock, message).of_server(server));
    }
    Arc::unwrap_or_clone(list)
}
