//! Names the server of each file.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use crate::files;

/// The stem of each file. Files that share one get as much more of their path as tells them apart.
pub(super) fn for_files(paths: &[PathBuf]) -> Vec<String> {
    let choices: Vec<Vec<String>> = paths.iter().map(|path| candidates(path)).collect();
    let mut users: HashMap<&str, usize> = HashMap::new();
    for candidate in choices.iter().flatten() {
        *users.entry(candidate).or_default() += 1;
    }
    let mut taken: HashSet<String> = HashSet::new();
    let mut repeats: HashMap<&str, usize> = HashMap::new();
    let mut ids = Vec::new();
    for candidates in &choices {
        let own = candidates.iter().find(|candidate| users[candidate.as_str()] == 1);
        let stem = own.unwrap_or(&candidates[0]);
        let mut id = stem.clone();
        while !taken.insert(id.clone()) {
            let repeat = repeats.entry(stem).or_insert(1);
            *repeat += 1;
            id = format!("{stem}#{repeat}");
        }
        ids.push(id);
    }
    ids
}

/// For `a/b/c.json`: `c`, `b/c`, `a/b/c`, `c.json`, `b/c.json`, `a/b/c.json`.
fn candidates(path: &Path) -> Vec<String> {
    if files::is_stdin(path) {
        return vec!["stdin".to_owned()];
    }
    let named = |part: &Component<'_>| matches!(part, Component::Normal(_) | Component::ParentDir);
    let mut candidates = Vec::new();
    for last in [path.file_stem(), path.file_name().filter(|_| path.extension().is_some())] {
        let Some(last) = last else { continue };
        let mut candidate = last.to_string_lossy().into_owned();
        candidates.push(candidate.clone());
        for folder in path.components().rev().skip(1).filter(named) {
            candidate = format!("{}/{candidate}", folder.as_os_str().to_string_lossy());
            candidates.push(candidate.clone());
        }
    }
    if candidates.is_empty() {
        candidates.push(path.display().to_string());
    }
    candidates
}
