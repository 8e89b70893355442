use super::replay;
use crate::wire;

#[test]
fn inputs_that_are_committed_pass_their_targets() {
    replay("framing", wire::framing);
    replay("conversation", wire::conversation);
}
