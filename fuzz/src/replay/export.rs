use toolsieve_core::export::Provider;
use toolsieve_oracles::export;

use super::{assert_checked, on_cases, replay};
use crate::lists;

#[test]
fn cases_are_portable() {
    let judge = |list: &[u8], counts: &mut _| {
        export::judge(&toolsieve_core::intake(list), Provider::ALL, counts)
    };
    assert_checked(&on_cases(toolsieve_corpus::cases(), judge), "round-trip", 500);
}

#[test]
fn inputs_that_are_committed_pass_their_target() {
    assert_checked(&replay("export", lists::export), "round-trip", 50);
}
