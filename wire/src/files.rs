//! Atomic writes, as the guard makes them to its lock file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Replaces `path` in one step: a reader, or a crash, meets the old content or the new.
///
/// # Errors
///
/// If the file cannot be written. It is then left as it was.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A symbolic link stays one.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let existing = fs::metadata(&path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe, such as /dev/stdout, must not be renamed over.
        return fs::write(&path, bytes);
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    // Made like any new file, so that the umask decides who may read it.
    let mut draft = tempfile::Builder::new()
        .prefix(".toolsieve")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
