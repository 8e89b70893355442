use super::{assert_checked, replay};
use crate::registry::{governed, stored};

#[test]
fn inputs_that_are_committed_pass_their_targets() {
    assert_checked(&replay("governed", governed), "governed", 500);
    assert_checked(&replay("stored", stored), "lock-file", 1);
}
