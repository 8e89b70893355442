use super::{assert_checked, replay, replay_cases};
use crate::registry::export;

#[test]
fn cases_are_portable() {
    assert_checked(&replay_cases(toolsieve_corpus::cases(), export), "round-trip", 500);
}

#[test]
fn inputs_that_are_committed_pass_their_target() {
    assert_checked(&replay("export", export), "round-trip", 50);
}
