//! Bounded reads and atomic writes.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Whether `path` is `-`, which stands for standard input.
pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call `path`.
pub(crate) fn name(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// Opens a file, or standard input for `-`.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| cannot_read(path))?))
}

/// Reads a text file as UTF-8 without a byte-order mark, and stops soon after `limit` bytes.
///
/// The result is longer than `limit` exactly if the whole text is.
pub(crate) fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    // UTF-16 takes up to two bytes for each byte of UTF-8, and a mark comes first.
    let most = (limit as u64).saturating_mul(2).saturating_add(8);
    let mut bytes = Vec::new();
    open(path)?.take(most).read_to_end(&mut bytes).with_context(|| cannot_read(path))?;
    let mark = match toolsieve_core::decode(&bytes) {
        Cow::Owned(converted) => return Ok(converted),
        Cow::Borrowed(text) => bytes.len() - text.len(),
    };
    bytes.drain(..mark);
    Ok(bytes)
}

/// Reads a whole text file of at most `limit` bytes.
pub(crate) fn read_text(path: &Path, limit: usize) -> Result<String> {
    let bytes = read_up_to(path, limit)?;
    ensure!(bytes.len() <= limit, "{} is larger than the limit of {limit} bytes", name(path));
    String::from_utf8(bytes).with_context(|| format!("{} is not UTF-8 or UTF-16", name(path)))
}

/// Replaces `path` in one step: a reader, or a crash, meets the old content or the new.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    toolsieve_wire::files::replace(path, bytes)
        .with_context(|| format!("cannot write {}", path.display()))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name(path))
}
