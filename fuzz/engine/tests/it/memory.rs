//! Finds on disk.

use std::fs;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;
use toolsieve_engine::{Example, Failure, Folder, Input, Memory, Mode, Outcome, Subject, id_of};

use crate::world::{World, bug, limits, lines, night, open, play};

fn world() -> World {
    World(vec![bug("a", "loosened")])
}

#[test]
fn news_stays_news_until_a_night_has_told_it() {
    let dir = TempDir::new().unwrap();
    night(&dir, &mut World(vec![]), &[]);
    // As if it were killed.
    play(&open(&dir), &mut world(), &["ab"]).unwrap();
    assert_eq!(night(&dir, &mut world(), &[]), ["new loosened a"]);
    assert_eq!(night(&dir, &mut world(), &[]), ["known loosened a"]);
}

#[test]
fn the_file_of_accepted_finds_needs_no_folder() {
    let dir = TempDir::new().unwrap();
    let (folder, file) = (dir.path().join("folder"), dir.path().join("accepted.json"));
    night(&dir, &mut world(), &["ab"]);
    let accept = |name| Memory::accept(&Folder::at(&folder).unwrap(), &file, name, "by design");
    assert!(accept("narrowed").unwrap_err().to_string().contains("there are loosened-"));
    accept("loosened").unwrap();
    fs::remove_dir_all(&folder).unwrap();
    let mut worse = World(vec![bug("a", "loosened"), bug("c", "loosened")]);
    assert_eq!(night(&dir, &mut worse, &["ab", "ac"]), ["new loosened c", "accepted loosened a"]);
    fs::remove_file(&file).unwrap();
    assert_eq!(night(&dir, &mut worse, &[]), ["known loosened a", "known loosened c"]);
}

#[test]
fn nothing_of_a_private_input_is_outside_the_private_side() {
    let (dir, mut world) = (TempDir::new().unwrap(), World(vec![bug("SECRET", "loosened")]));
    let input = Input { private: true, ..Input::new("t", "SECRET!") };
    let failure = world.run(&input, Mode::Search).unwrap().failures.remove(0);
    let memory = open(&dir);
    let id = memory.search.settle(&mut world, Example { input, failure }).unwrap().unwrap();
    memory.end_night(1, true).unwrap();
    drop(memory);
    let (folder, file) = (dir.path().join("folder"), dir.path().join("accepted.json"));
    Memory::accept(&Folder::at(&folder).unwrap(), &file, &id, "by design").unwrap();
    assert_eq!(night(&dir, &mut world, &[]), ["accepted loosened SECRT"]);
    assert!(!folder.join("finds").exists());
    assert!(
        [file, folder.join("state.json")]
            .iter()
            .all(|it| !fs::read_to_string(it).unwrap().contains("SEC"))
    );

    fs::remove_dir_all(folder.join("private")).unwrap();
    assert_eq!(night(&dir, &mut World(vec![]), &[]), ["accepted loosened "]);
}

#[test]
fn a_find_whose_input_is_missing_hides_no_other() {
    let dir = TempDir::new().unwrap();
    let input = Input { private: true, ..Input::new("t", "a") };
    let failure = Failure::new("loosened", "");
    let memory = open(&dir);
    memory.search.settle(&mut world(), Example { input, failure }).unwrap();
    memory.end_night(1, true).unwrap();
    drop(memory);
    fs::remove_dir_all(dir.path().join("folder/private")).unwrap();
    let other = &mut World(vec![bug("c", "loosened")]);
    assert_eq!(night(&dir, other, &["cd"]), ["new loosened c", "known loosened "]);
}

#[test]
fn a_file_that_no_find_names_is_tried_again_and_stands_for_no_other() {
    let dir = TempDir::new().unwrap();
    night(&dir, &mut world(), &["a"]);
    fs::remove_file(dir.path().join("folder/state.json")).unwrap();
    let both = &mut World(vec![bug("a", "loosened"), bug("c", "loosened")]);
    assert_eq!(night(&dir, both, &["c"]), ["new loosened c"]);
    // It also outlasts a night that cannot judge it.
    night(&dir, &mut Stopped, &[]);
    assert_eq!(night(&dir, both, &[]), ["new loosened a", "known loosened c"]);
}

struct Stopped;

impl Subject for Stopped {
    fn run(&mut self, _: &Input, _: Mode) -> anyhow::Result<Outcome> {
        Ok(Outcome::stopped(None))
    }
}

#[test]
fn evidence_of_any_depth_can_be_read_again() {
    let dir = TempDir::new().unwrap();
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    let failure = Failure::new("deep", "").with_evidence(json!({"output": deep, "value": 7}));
    open(&dir).search.record(&world(), Example { input: Input::new("t", "a"), failure }).unwrap();
    assert_eq!(open(&dir).search.finds()[0].failure().evidence["value"], 7);
}

#[test]
fn each_frozen_state_opens_and_a_newer_one_is_refused() {
    let opened = |sample: &str| {
        let dir = TempDir::new().unwrap();
        fs::write(dir.path().join("state.json"), sample).unwrap();
        Memory::open(&Folder::claim(&dir).unwrap(), None, limits())
            .map(|it| lines(&it.search.finds()))
    };
    let (first, second) =
        (include_str!("../formats/state-1.json"), include_str!("../formats/state-2.json"));
    assert_eq!(
        opened(first).unwrap(),
        ["known clean/hidden ", "known total/panic@core/src/text.rs:41 "]
    );
    assert_eq!(opened(second).unwrap(), ["known loosened/maxLength "]);
    let error = opened(&second.replace("\"format\": 2", "\"format\": 3")).unwrap_err();
    assert!(error.to_string().contains("has format 3"), "{error}");
    assert!(opened(&second.replace("case.json", "../case")).is_err());
}

#[test]
fn the_frozen_folder_of_real_clients_keeps_its_find_known() {
    let dir = TempDir::new().unwrap();
    let frozen = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/transparent-folder-1");
    Command::new("cp").args(["-R", frozen, "folder"]).current_dir(&dir).status().unwrap();
    let finds = night(&dir, &mut World(vec![bug("null", "threw/invalid-result")]), &[]);
    assert!(
        finds.len() == 1 && finds[0].starts_with("known threw/invalid-result {\"calls"),
        "{finds:?}"
    );
    assert_eq!(open(&dir).search.finds()[0].lead().example.input.target, "ts-sdk+2025");
    assert!(night(&dir, &mut World(vec![]), &[])[0].starts_with("fixed"));
}

#[test]
fn the_frozen_accepted_find_is_told_from_another_with_its_id() {
    let dir = TempDir::new().unwrap();
    night(&dir, &mut World(vec![bug("c", "loosened")]), &["c"]);
    let sample =
        include_str!("../formats/accepted-1.json").replace("loosened-1a2b3c", &id_of("loosened"));
    fs::write(dir.path().join("accepted.json"), sample).unwrap();
    let mut both = World(vec![bug("a", "loosened"), bug("c", "loosened")]);
    for _again in 0..2 {
        assert_eq!(night(&dir, &mut both, &["a"]), ["known loosened c", "accepted loosened a"]);
    }
}

#[test]
fn a_folder_in_use_is_refused() {
    let dir = TempDir::new().unwrap();
    let first = open(&dir);
    let error = Memory::open(first.folder(), None, limits()).err().unwrap();
    assert!(error.to_string().starts_with("another campaign is using"));
}
