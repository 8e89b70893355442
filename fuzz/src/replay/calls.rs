use super::{assert_checked, replay, replay_cases};
use crate::registry::calls;

#[test]
fn cases_are_called_as_an_independent_validator_would_have_it() {
    assert_checked(&replay_cases(calls), "calls", 1_000);
}

#[test]
fn inputs_that_are_committed_pass_their_target() {
    assert_checked(&replay("calls", calls), "calls", 100);
}
