//! `cargo toolsieve`, on the example crate. xtask's tests take the same tasks through their paces.

#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn run(dir: &Path, words: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-toolsieve"));
    command.arg("toolsieve").args(words.split_whitespace());
    command.current_dir(dir).env("BUGS", dir.join("bugs")).output().unwrap()
}

#[test]
fn another_crate_gets_a_campaign_from_its_manifest_alone() {
    let temp = tempfile::tempdir().unwrap();
    let (dir, manifest) = (temp.path(), workspace().join("examples/normaliser/fuzz/Cargo.toml"));
    fs::create_dir(dir.join("fuzz")).unwrap();
    fs::copy(manifest, dir.join("fuzz/Cargo.toml")).unwrap();
    fs::write(dir.join("bugs"), "ant faithful/accepts-more\n").unwrap();
    let stand_in = workspace().join("xtask/tests/it/stand-in.sh");
    std::os::unix::fs::symlink(stand_in, dir.join("lists")).unwrap();

    let night = "campaign --time 1s --jobs 1 --unseeded --prebuilt .";
    let first = run(dir, night);
    let summary = String::from_utf8(first.stdout).unwrap();
    assert_eq!(first.status.code(), Some(1), "{summary}");
    let reproduce = summary.lines().find_map(|it| it.strip_prefix("  reproduce: cargo toolsieve "));
    assert_eq!(run(dir, &format!("{} --prebuilt .", reproduce.unwrap())).status.code(), Some(1));
    assert!(fs::read_to_string(dir.join(".campaign/junit.xml")).unwrap().contains("<failure"));
    assert_eq!(run(dir, night).status.code(), Some(0));
}

#[test]
fn outside_a_project_it_says_what_is_missing() {
    let output = run(tempfile::tempdir().unwrap().path(), "campaign");
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stderr.starts_with(b"error: there is no fuzz/Cargo.toml in or above"));
}

#[test]
fn the_manual_shows_the_example_as_it_is() {
    let read = |path: &str| fs::read_to_string(workspace().join(path)).unwrap();
    let manifest = read("examples/normaliser/fuzz/Cargo.toml");
    let manifest = manifest.replace("../../../fuzz/harness", "PATH/TO/toolsieve/fuzz/harness");
    for file in [manifest, read("examples/normaliser/fuzz/lists.rs")] {
        assert!(read("docs/rust.md").contains(&file), "{file}");
    }
}
