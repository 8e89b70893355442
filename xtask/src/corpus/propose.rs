//! Picks, from the lists that fuzzing made, those that would add something to the corpus.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use toolsieve_core::Profile::Standard;

use super::findings::{Combination, SHRINKING_CALLS, combinations, combinations_in, name_for};
use crate::support::files;

/// Writes into `into`, shrunk, up to `at_most` lists with a combination of findings that no case
/// and no waiting proposal has. The simplest combinations come first. Returns their names.
pub(crate) fn propose(
    lists: impl IntoIterator<Item = Vec<u8>>,
    into: &Path,
    at_most: usize,
) -> Result<Vec<String>> {
    let cases = toolsieve_corpus::cases().iter();
    let mut known: BTreeSet<_> = cases.flat_map(|it| combinations(it.expected(Standard))).collect();
    for waiting in files::list(into)? {
        known.extend(combinations_in(&files::read(&waiting)?, Standard));
    }
    let mut shortest = BTreeMap::<(usize, Combination), Vec<u8>>::new();
    for list in lists {
        for new in combinations_in(&list, Standard).difference(&known) {
            let best = shortest.entry((new.len(), new.clone())).or_insert_with(|| list.clone());
            if list.len() < best.len() {
                best.clone_from(&list);
            }
        }
    }
    let path = |name: &str| into.join(format!("{name}.json"));
    let mut names = Vec::new();
    for ((_, wanted), list) in shortest {
        if names.len() == at_most || known.contains(&wanted) {
            continue;
        }
        // The list around the tool may be as broken as it was, but shrinking must not break it.
        let allowed = combinations_in(&list, Standard);
        let list = toolsieve_generators::shrink(&list, SHRINKING_CALLS, |smaller| {
            let found = combinations_in(smaller, Standard);
            found.contains(&wanted) && found.is_subset(&allowed)
        });
        known.extend(combinations_in(&list, Standard));
        let name = name_for(&list, |name| path(name).exists());
        files::write(&path(&name), list)?;
        names.push(name);
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_new_combination_is_proposed_and_only_once() {
        let dir = tempfile::tempdir().unwrap();
        let new = r#"[null,{"name":"a b","title":"Needless","x":1,
            "inputSchema":{"type":"object","required":"q","enum":[],"format":"f","$ref":"r"}}]"#;
        let lists = || ["[null]", new].map(|list| list.as_bytes().to_vec());
        let names = propose(lists(), dir.path(), 5).unwrap();
        assert_eq!(names, ["enum-empty-and-ref-remote-and-required-not-array"]);
        let shrunk = std::fs::read_to_string(&files::list(dir.path()).unwrap()[0]).unwrap();
        assert!(!shrunk.contains("Needless"), "{shrunk}");
        assert!(propose(lists(), dir.path(), 5).unwrap().is_empty());
    }
}
