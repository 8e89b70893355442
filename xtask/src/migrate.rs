//! Brings inputs and finds that were stored under earlier fuzz targets to today's.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use toolsieve_benches::recipe::Recipe;
use toolsieve_engine::Folder;

use crate::support::{files, project, root};

/// Each target that is gone, the one that does its work, and what goes before its inputs there.
const MERGED: [(&str, &str, &[u8]); 14] = [
    ("composed", "faithful", &[133]),
    ("conversation", "wire", b""),
    ("drift", "json", b""),
    ("framing", "wire", b""),
    ("governed", "registry", b""),
    ("isolation", "generated", &[192]),
    ("proportion", "json", b""),
    ("slow_calls", "slowness", b"calls:"),
    ("slow_exports", "slowness", b"export:"),
    ("slow_refreshes", "slowness", b"refresh:"),
    ("slow_views", "slowness", b"view:"),
    ("stored", "registry", b""),
    ("text", "generated", &[224]),
    ("values", "patterns", b""),
];

/// The targets whose inputs were choices, which today stand for other lists, patterns or histories.
#[rustfmt::skip]
const REDRAWN: [&str; 10] = [
    "composed", "faithful", "generated", "governed", "guarded", "isolation", "patterns", "stored", "text", "values",
];

/// Migrates a campaign's folder. The workspace's own takes those of plain cargo-fuzz along.
///
/// Each step can be taken twice, so a migration that was cut short starts again.
pub(crate) fn folder(folder: &Folder) -> Result<()> {
    let path = folder.join("state.json");
    let state = files::read(&path)
        .ok()
        .and_then(|bytes| serde_json::from_slice::<Value>(&toolsieve_text::decode(&bytes)).ok());
    let state = state.filter(|state| state["format"] == 1);
    let mut dirs =
        Vec::from(["inputs", "inbox", "private/inputs", "private/inbox"].map(|it| folder.join(it)));
    if folder.is(&project()?.folder(None)?) {
        dirs.extend(["fuzz/corpus", "fuzz/artifacts"].map(|dir| root().join(dir)));
    }
    for old in MERGED.iter().map(|it| it.0).chain(state.is_some().then_some("slowness")) {
        for dir in dirs.iter().filter(|dir| dir.join(old).is_dir()) {
            copy(&dir.join(old), old, dir)?.iter().try_for_each(|path| files::remove(path))?;
            // It stays if it holds anything still.
            let _ = std::fs::remove_dir(dir.join(old));
        }
    }
    let Some(mut state) = state else { return Ok(()) };
    for find in state["finds"].as_array_mut().into_iter().flatten() {
        let [id, old] = ["id", "target"].map(|key| find[key].as_str().unwrap_or_default());
        let dir = folder.side(find["private"] == true).find_dir(id);
        find["target"] = migrate_find(&dir, old)?.into();
    }
    files::write(&path, state.to_string())
}

/// Gives the target that is to judge a find from now on.
fn migrate_find(dir: &Path, old: &str) -> Result<String> {
    // Its choices were kept as its case where the list alone did not fail.
    let is_a_list = dir.join("case.json").exists() && !dir.join("case.input").exists();
    if REDRAWN.contains(&old) && !is_a_list {
        // No fuzzer has this name, so the find is not judged, and never taken for fixed.
        return Ok(format!("{old}-retired"));
    }
    let mut inputs = files::list(dir)?;
    inputs.retain(|it| target(old).0 == "slowness" && it.extension() == Some("input".as_ref()));
    inputs.iter().try_for_each(|path| files::write(path, input(old, &files::read(path)?)))?;
    Ok(target(old).0.to_owned())
}

/// The name of `target`, and those of the targets whose work it does.
pub(crate) fn names(target: &str) -> impl Iterator<Item = &str> {
    MERGED.iter().filter(move |it| it.1 == target).map(|it| it.0).chain([target])
}

/// Copies the inputs of the target `old` to today's target under `into`. Gives the originals.
pub(crate) fn copy(from: &Path, old: &str, into: &Path) -> Result<Vec<PathBuf>> {
    let mut originals = Vec::new();
    for path in files::list(from)? {
        let input = input(old, &files::read(&path)?);
        let copy = into.join(target(old).0).join(files::hash(&input));
        if copy != path {
            files::write(&copy, input)?;
            originals.push(path);
        }
    }
    Ok(originals)
}

fn target(old: &str) -> (&str, &'static [u8]) {
    MERGED.iter().find(|it| it.0 == old).map_or((old, b""), |&(_, new, prefix)| (new, prefix))
}

fn input(old: &str, input: &[u8]) -> Vec<u8> {
    match target(old) {
        ("slowness", word) => {
            [word, &Recipe::respell(input.strip_prefix(word).unwrap_or(input))].concat()
        }
        (_, prefix) => [prefix, input].concat(),
    }
}

#[test]
fn inputs_and_finds_move_to_the_target_that_does_their_work() {
    let temp = tempfile::tempdir().unwrap();
    let old = Folder::at(temp.path()).unwrap();
    let find = |(id, target): (&str, &str)| serde_json::json!({"id": id, "target": target, "private": false});
    let targets = ["slow_views", "text", "text", "guarded", "governed"];
    let finds = Vec::from_iter(["a", "b", "c", "d", "e"].into_iter().zip(targets).map(find));
    let state = &*serde_json::json!({"format": 1, "finds": finds}).to_string();
    for (path, text) in [
        ("state.json", state),
        ("finds/a/case.input", "[<,0,>]"),
        ("finds/b/case.json", "[]"),
        ("finds/b/original.input", "b"),
        ("finds/c/case.json", "[]"),
        ("finds/c/case.input", "c"),
        ("finds/d/original.input", "d"),
        ("inputs/slowness/a", "[‹3×№›]"),
        ("inputs/slow_calls/a", "{}⇒«1»"),
        ("private/inputs/drift/a", "[]"),
    ] {
        files::write(&old.join(path), text).unwrap();
    }
    let texts = |dir: &str| {
        let paths = files::list(&old.join(dir)).unwrap();
        let mut texts = Vec::from_iter(paths.iter().flat_map(std::fs::read_to_string));
        texts.sort();
        texts
    };
    for _ in 0..2 {
        folder(&old).unwrap();
        assert_eq!(texts("inputs/slowness"), ["[<,3:<n>,>]", "calls:{}<value><*1*>"]);
        assert_eq!(texts("private/inputs/json"), ["[]"]);
        assert_eq!([texts("finds/a"), texts("finds/b")].concat(), ["view:[<,0,>]", "[]", "b"]);
        let state: Value = serde_json::from_str(&texts("")[0]).unwrap();
        let targets = [0, 1, 2, 3, 4].map(|at| state["finds"][at]["target"].as_str().unwrap());
        let expected =
            ["slowness", "generated", "text-retired", "guarded-retired", "governed-retired"];
        assert_eq!(targets, expected);
        assert!(!old.inputs("slow_calls").exists());
    }
}
