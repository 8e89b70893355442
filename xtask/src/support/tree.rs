//! A copy of the workspace, for tasks that change the code before they build it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{files, process, root};

/// Brings the copy up to date, with the `changed` files in place of the workspace's own. Files that
/// are the same keep their times, so builds stay warm.
pub(crate) fn copy_workspace(tree: &Path, changed: &BTreeMap<String, Vec<u8>>) -> Result<()> {
    let mut git = process::command("git");
    let listed =
        process::read(git.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]))?;
    let names: HashSet<&str> =
        listed.split('\0').filter(|name| root().join(name).is_file()).collect();
    let record = tree.with_extension("files");
    let before = fs::read_to_string(&record).unwrap_or_default();
    for gone in before.split('\0').filter(|name| !names.contains(name)) {
        // It may never have been copied.
        let _ = fs::remove_file(tree.join(gone));
    }
    files::write(&record, &listed)?;
    for name in names {
        let own = || files::read(&root().join(name));
        let content = changed.get(name).cloned().map_or_else(own, Ok)?;
        if !fs::read(tree.join(name)).is_ok_and(|copy| copy == content) {
            files::write(&tree.join(name), content)?;
        }
    }
    Ok(())
}
