use super::{assert_checked, assert_reported_as_recorded, cases, replay, replay_cases};
use crate::registry::calls;

#[test]
fn answers_are_as_recorded() {
    assert_reported_as_recorded(&cases(&["call"]));
}

#[test]
fn cases_are_checked_by_the_rules() {
    let cases = cases(&["call", "export", "reference", "text"]);
    assert_checked(&replay_cases(&cases, calls), "calls", 1_000);
}

#[test]
fn inputs_that_are_committed_pass_their_target() {
    assert_checked(&replay("calls", calls), "calls", 100);
}
