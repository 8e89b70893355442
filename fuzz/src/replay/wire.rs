use proptest::collection::vec;
use proptest::prelude::any;

use super::{assert_checked, for_all, replay};
use crate::wire;

#[test]
fn any_bytes_are_framed_and_stand_for_a_message_that_is_routed() {
    let counts = for_all(500, vec(any::<u8>(), 0..200), |input, run| wire::framing(input, run));
    for oracle in ["lines", "events", "routed"] {
        assert_checked(&counts, oracle, 500);
    }
}

#[test]
fn guards_do_what_the_model_says_in_any_history() {
    let counts = for_all(60, vec(any::<u8>(), 100..400), |input, run| wire::guarded(input, run));
    assert_checked(&counts, "mediated", 60);
}

#[test]
fn inputs_that_are_committed_pass_their_targets() {
    replay("framing", wire::framing);
    replay("conversation", wire::conversation);
    replay("guarded", wire::guarded);
}
