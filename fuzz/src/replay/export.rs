use toolsieve_core::{Code, Stage};

use super::{REPORTS, assert_checked, assert_reported_as_recorded, cases, replay, replay_cases};
use crate::registry::export;

#[test]
fn cases_are_exported_as_recorded() {
    assert_reported_as_recorded(&cases(&["export"]));
}

#[test]
fn cases_are_portable() {
    assert_checked(&replay_cases(toolsieve_corpus::cases(), export), "round-trip", 500);
}

#[test]
fn every_code_of_export_has_a_case() {
    let codes = Code::ALL.iter().filter(|code| code.stage() == Stage::Export);
    let is_reported =
        |code: &&Code| [' ', '@'].iter().any(|end| REPORTS.contains(&format!(" {code}{end}")));
    let missing: Vec<_> = codes.filter(|code| !is_reported(code)).collect();
    assert!(missing.is_empty(), "no case in the group `export` has {missing:?}");
}

#[test]
fn inputs_that_are_committed_pass_their_target() {
    assert_checked(&replay("export", export), "round-trip", 50);
}
