//! The known bugs: patches whose changes are switched on by `bug!()`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::support::{files, process, root};

/// The variable that names the bugs that are switched on, with commas between them.
pub(super) const SWITCH: &str = "TOOLSIEVE_BUG";

pub(super) struct Bug {
    /// `AREA/NAME`, from the patch's folder and file.
    pub(super) name: String,
    patch: String,
}

impl Bug {
    /// The bugs in the folders inside `dir`.
    pub(super) fn all_in(dir: &Path) -> Result<Vec<Bug>> {
        let areas = dir.read_dir().with_context(|| format!("cannot list {}", dir.display()))?;
        let mut areas: Vec<PathBuf> = areas.map(|it| Ok(it?.path())).collect::<Result<_>>()?;
        areas.retain(|area| area.is_dir());
        areas.sort();
        let mut bugs = Vec::new();
        for area in areas {
            for path in
                files::list(&area)?.iter().filter(|it| it.extension() == Some("patch".as_ref()))
            {
                let name = path.strip_prefix(dir)?.with_extension("").display().to_string();
                let patch = String::from_utf8_lossy(&files::read(path)?).into_owned();
                ensure!(patch.contains("bug!()"), "{} has no `bug!()` to switch", path.display());
                bugs.push(Bug { name, patch });
            }
        }
        ensure!(!bugs.is_empty(), "{} holds no AREA/NAME.patch", dir.display());
        Ok(bugs)
    }

    #[cfg(test)]
    pub(super) fn empty(name: String) -> Bug {
        Bug { name, patch: String::new() }
    }

    fn files(&self) -> impl Iterator<Item = &str> {
        self.patch.lines().filter_map(|line| line.strip_prefix("+++ b/"))
    }
}

/// The files that `bugs` change, with all of them in and each behind its switch.
pub(super) fn plant(bugs: &[Bug]) -> Result<BTreeMap<String, Vec<u8>>> {
    let temp = tempfile::tempdir()?;
    let changed: BTreeSet<_> = bugs.iter().flat_map(Bug::files).collect();
    let crates = changed.iter().filter_map(|file| file.split_once("/src/"));
    let roots: BTreeSet<_> = crates.map(|(dir, _)| format!("{dir}/src/lib.rs")).collect();
    let names: BTreeSet<_> = changed.into_iter().chain(roots.iter().map(String::as_str)).collect();
    // The patch that names a file that is gone is refused below, by its name.
    for name in names.iter().filter(|name| root().join(name).is_file()) {
        files::write(&temp.path().join(name), files::read(&root().join(name))?)?;
    }
    let mut stale = Vec::new();
    for Bug { name, patch } in bugs {
        files::write(&temp.path().join("patch"), patch.replace("bug!()", &switch_of(name)))?;
        let mut git = process::command("git");
        git.args(["apply", "patch"]).current_dir(&temp).env("GIT_DIR", "none");
        stale.extend((!process::status(&mut git)?.success()).then_some(name.as_str()));
    }
    ensure!(stale.is_empty(), "port these patches to the code as it is now: {}", stale.join(", "));
    let read = |name: &str| {
        let source = String::from_utf8(files::read(&temp.path().join(name))?)?;
        let source = if roots.contains(name) { with_switch(&source) } else { source };
        Ok((name.to_owned(), source.into_bytes()))
    };
    names.into_iter().map(read).collect()
}

/// The name is no string, since the grammar would take that for one of the product's constants.
fn switch_of(name: &str) -> String {
    format!("bug!(_{})", name.replace(|c: char| !c.is_alphanumeric(), "_"))
}

/// A crate's root, with the macro before its first item.
fn with_switch(source: &str) -> String {
    let is_header = |line: &&str| {
        line.trim().is_empty() || ["//!", "#!["].iter().any(|it| line.starts_with(it))
    };
    let header: usize = source.split_inclusive('\n').take_while(is_header).map(str::len).sum();
    let switch = format!(
        "macro_rules! bug {{ ($name:ident) => {{{{ static ON: std::sync::LazyLock<bool> = \
         std::sync::LazyLock::new(|| std::env::var({SWITCH:?}).is_ok_and(|on| on.split(',').any(|it| it.replace(|c: char| !c.is_alphanumeric(), stringify!(_)) == stringify!($name)[1..]))); *ON }}}} }} "
    );
    [&source[..header], &switch, &source[header..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_known_bug_still_applies_beside_the_others() {
        let bugs = Bug::all_in(&root().join(super::super::FOLDER)).unwrap();
        let planted = plant(&bugs).unwrap_or_else(|error| panic!("{error:#}"));
        let sources: String = planted.values().map(|it| String::from_utf8_lossy(it)).collect();
        for bug in bugs {
            assert!(sources.contains(&switch_of(&bug.name)), "{}", bug.name);
        }
    }

    #[test]
    fn a_patch_that_no_longer_applies_is_named() {
        let patch = "--- a/core/src/lib.rs\n+++ b/core/src/lib.rs\n@@ -1 +1 @@\n-gone\n+bug!()\n";
        let error = plant(&[Bug { name: "intake/old".into(), patch: patch.into() }]).unwrap_err();
        assert!(error.to_string().ends_with("intake/old"), "{error}");
    }
}
