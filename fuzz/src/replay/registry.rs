use proptest::collection::vec;
use proptest::prelude::any;

use super::{assert_checked, for_all, replay, replay_cases};
use crate::registry::{drift, governed, stored};

#[test]
fn any_history_goes_as_the_model_has_it() {
    let counts = for_all(100, vec(any::<u8>(), 160), |input, run| governed(input, run));
    assert_checked(&counts, "governed", 2_000);
}

#[test]
fn any_policy_means_what_it_says() {
    let counts = for_all(300, vec(any::<u8>(), 80), |input, run| stored(input, run));
    assert_checked(&counts, "settings", 300);
}

#[test]
fn inputs_that_are_committed_pass_their_targets() {
    assert_checked(&replay("governed", governed), "governed", 500);
    assert_checked(&replay("stored", stored), "lock-file", 1);
    assert_checked(&replay("drift", drift), "drift", 10);
}

#[test]
fn known_changes_to_the_cases_are_reported() {
    let counts = replay_cases(toolsieve_corpus::cases(), drift);
    assert_checked(&counts, "drift", 100);
    assert_checked(&counts, "pinned", 100);
}
