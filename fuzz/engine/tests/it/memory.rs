//! Finds from night to night.

use std::fs;

use serde_json::json;
use tempfile::TempDir;
use toolsieve_engine::{Budget, Failure, Folder, Interrupted, Memory, Subject};

use crate::shrink::{Text, example, fearing};

const BUDGET: Budget = Budget::runs(99);

fn open(dir: &TempDir) -> Memory {
    Memory::open(&Folder::claim(dir).unwrap()).unwrap()
}

/// Replays, tries `inputs`, and gives each find as `STATUS CAUSE INPUT`.
fn night(dir: &TempDir, mut subject: impl Subject, inputs: &[&str], finished: bool) -> Vec<String> {
    let memory = open(dir);
    let mut examples = memory.replay("t", &mut subject).unwrap();
    examples.extend(inputs.iter().map(|input| example(&mut subject, input)));
    for example in examples {
        memory.triage("t", &mut subject, example, BUDGET, false).unwrap();
    }
    memory.end_night(1, finished).unwrap();
    let line = |find| {
        let input = String::from_utf8(memory.input(&find).unwrap().unwrap()).unwrap();
        format!("{} {} {input}", find.status, find.cause)
    };
    memory.finds().into_iter().map(line).collect()
}

#[test]
fn a_find_is_new_then_known_then_fixed_then_regressed() {
    let dir = TempDir::new().unwrap();
    let broken = || fearing(&["null"]);
    assert_eq!(night(&dir, broken(), &["[1,null]", "[null,2]"], false), ["new null [null]"]);
    assert_eq!(night(&dir, broken(), &[], true), ["new null [null]"]);
    assert_eq!(night(&dir, broken(), &["[3,null]"], true), ["known null [null]"]);
    assert_eq!(night(&dir, fearing(&[]), &[], true), ["fixed null [null]"]);
    assert_eq!(night(&dir, fearing(&[]), &[], true), [""; 0]);
    assert_eq!(night(&dir, broken(), &[], true), ["regressed null [null]"]);
}

#[test]
fn a_find_that_is_saved_just_before_a_kill_is_still_news() {
    let (dir, mut subject) = (TempDir::new().unwrap(), fearing(&["null"]));
    night(&dir, fearing(&[]), &[], true);
    let example = example(&mut subject, "[null]");
    open(&dir).triage("t", &mut subject, example, BUDGET, false).unwrap();
    assert!(open(&dir).has_news());
}

#[test]
fn a_saved_input_can_show_another_bug() {
    let dir = TempDir::new().unwrap();
    night(&dir, fearing(&["null"]), &["[true,null]"], true);
    let finds = night(&dir, fearing(&["true"]), &[], true);
    assert_eq!(finds, ["new true [true]", "known null [null]"]);
}

#[test]
fn a_panic_that_moves_to_another_line_stays_known() {
    let dir = TempDir::new().unwrap();
    let at = |line| Text(move |_: &str| Ok(vec![Failure::new(format!("panic@a.rs:{line}"), "no")]));
    night(&dir, at(7), &["1"], true);
    assert_eq!(night(&dir, at(9), &["2"], true), ["known panic@a.rs:9 1"]);
}

/// Names its cause after the whole input, and is interrupted by inputs below `shortest` bytes.
fn narrowing(shortest: usize) -> impl Subject {
    Text(move |text: &str| {
        anyhow::ensure!(text.len() >= shortest, Interrupted);
        let failure = Failure::new(format!("narrowed/{text}"), "").with_symptom("narrowed");
        Ok(Vec::from_iter(text.contains("null").then_some(failure)))
    })
}

#[test]
fn a_cause_that_is_read_off_the_input_is_that_of_the_shrunk_one() {
    let finds = night(&TempDir::new().unwrap(), narrowing(0), &["[1,null]", "[null,2]"], true);
    assert_eq!(finds, ["new narrowed/[null] [null]"]);
}

#[test]
fn an_input_whose_shrinking_was_interrupted_waits_for_the_next_night() {
    let (dir, mut subject) = (TempDir::new().unwrap(), narrowing(8));
    let example = example(&mut subject, "[1,2,3,null]");
    let error = open(&dir).triage("t", &mut subject, example, BUDGET, false).unwrap_err();
    assert!(error.is::<Interrupted>());
    assert_eq!(night(&dir, narrowing(0), &[], true), ["new narrowed/[null] [null]"]);
}

#[test]
fn a_hang_that_does_not_happen_again_is_no_find() {
    let mut hangs = vec![Failure::new("hung", "").hang()];
    let once = Text(move |_: &str| Ok(std::mem::take(&mut hangs)));
    assert_eq!(night(&TempDir::new().unwrap(), once, &["1"], true), [""; 0]);
}

#[test]
fn evidence_of_any_depth_can_be_read_again() {
    let dir = TempDir::new().unwrap();
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    let failure = Failure::new("deep", "").with_evidence(json!({"output": deep, "value": 7}));
    night(&dir, Text(|_: &str| Ok(vec![failure.clone()])), &["1"], true);
    assert_eq!(open(&dir).finds()[0].evidence["value"], 7);
}

#[test]
fn the_frozen_state_opens_and_a_newer_one_is_refused() {
    let (dir, sample) = (TempDir::new().unwrap(), include_str!("../formats/state-1.json"));
    fs::write(dir.path().join("state.json"), sample).unwrap();
    assert_eq!(open(&dir).known(), ["clean/hidden", "total/panic@core/src/text.rs:41"]);
    fs::write(dir.path().join("state.json"), sample.replace("\"format\": 1", "\"format\": 2"))
        .unwrap();
    let error = Memory::open(&Folder::claim(&dir).unwrap()).err().unwrap();
    assert!(error.to_string().contains("has format 2"), "{error}");
}

#[test]
fn a_folder_in_use_or_with_other_files_is_refused() {
    let dir = TempDir::new().unwrap();
    let _first = open(&dir);
    let error = Memory::open(&Folder::claim(&dir).unwrap()).err().unwrap();
    assert!(error.to_string().starts_with("another campaign is using"));
    let other = TempDir::new().unwrap();
    fs::write(other.path().join("thesis.txt"), "").unwrap();
    assert!(Folder::claim(&other).unwrap_err().to_string().contains("holds other files"));
}
