use super::{assert_checked, cases, replay, replay_cases};
use crate::registry::calls;

#[test]
fn cases_are_checked_by_the_rules() {
    let cases = cases(&["call", "export", "reference", "text"]);
    assert_checked(&replay_cases(&cases, calls), "calls", 1_000);
}

#[test]
fn inputs_that_are_committed_pass_their_target() {
    assert_checked(&replay("calls", calls), "calls", 100);
}
