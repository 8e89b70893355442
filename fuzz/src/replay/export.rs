use proptest::collection::vec;
use proptest::prelude::any;

use super::{assert_checked, for_all, replay, replay_cases};
use crate::registry::{composed, export};

#[test]
fn cases_are_portable() {
    assert_checked(&replay_cases(toolsieve_corpus::cases(), export), "round-trip", 500);
}

#[test]
fn composed_schemas_are_portable() {
    let counts = for_all(40, vec(any::<u8>(), 128), |input, run| composed(input, run));
    assert_checked(&counts, "round-trip", 80);
}

#[test]
fn inputs_that_are_committed_pass_their_target() {
    assert_checked(&replay("export", export), "round-trip", 50);
}
