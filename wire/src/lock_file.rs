//! A [`Lock`] on disk, shared by guards and by the person who approves. These functions block.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use toolsieve_core::registry::Lock;

use crate::files;

const MAX_BYTES: u64 = 1 << 30;

/// Reads the lock at `path`. Where there is no file, it is empty.
///
/// # Errors
///
/// If the file cannot be read or is no lock. The message names the path.
pub fn read(path: &Path) -> io::Result<Lock> {
    let read = || {
        let mut bytes = Vec::new();
        match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Lock::new()),
            file => file?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?,
        };
        if bytes.len() as u64 > MAX_BYTES {
            return Err(io::Error::new(ErrorKind::FileTooLarge, "a lock may have at most 1 GiB"));
        }
        Lock::from_json(&bytes).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))
    };
    read().map_err(|error| naming("read", path, &error))
}

/// Applies `change` to the lock at `path`, and replaces the file in one step if it has changed.
/// Other processes that update it wait their turn, so that no change is lost.
///
/// # Errors
///
/// If the file cannot be read or written. It is then left as it was.
pub fn update<T>(path: &Path, change: impl FnOnce(&mut Lock) -> T) -> io::Result<(Lock, T)> {
    let _turn = wait_for_turn(path).map_err(|error| naming("write", path, &error))?;
    let before = read(path)?;
    let mut lock = before.clone();
    let result = change(&mut lock);
    if lock != before {
        let json = lock.to_json();
        let written = if json.len() as u64 > MAX_BYTES {
            Err(io::Error::new(ErrorKind::FileTooLarge, "a lock may have at most 1 GiB"))
        } else {
            files::replace(path, json.as_bytes())
        };
        written.map_err(|error| naming("write", path, &error))?;
    }
    Ok((lock, result))
}

/// Writes an empty lock, unless there is one by now.
pub(crate) fn create(path: &Path) -> io::Result<()> {
    let create = |_turn| match path.exists() {
        true => Ok(()),
        false => files::replace(path, Lock::new().to_json().as_bytes()),
    };
    wait_for_turn(path).and_then(create).map_err(|error| naming("write", path, &error))
}

/// The file itself is replaced, so the turn is taken on its folder. Where a folder cannot be
/// locked, as on Windows, it is taken on a file beside it.
fn wait_for_turn(path: &Path) -> io::Result<File> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let locked = |file: io::Result<File>| file.and_then(|file| file.lock().map(|()| file));
    locked(File::open(path.parent().unwrap_or(&path))).or_else(|_| {
        let mut beside = path.into_os_string();
        beside.push(".turn");
        locked(File::create(beside))
    })
}

fn naming(verb: &str, path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot {verb} {}: {error}", path.display()))
}
