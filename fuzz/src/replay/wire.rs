use toolsieve_oracles::wire::{block_on, conversation, framing};
use toolsieve_wire::rpc::one_line;

use super::{assert_checked, on_cases, replay, seeded};
use crate::wire;

#[test]
fn every_case_is_framed_and_guarded() {
    let counts = on_cases(toolsieve_corpus::cases(), |list, counts| {
        counts.run("lines", |tally| block_on(framing::lines(list, tally)))?;
        counts.run("events", |tally| framing::events(list, tally))?;
        counts.run("routed", |tally| framing::routed(list, tally))?;
        // In one of the eight setups, a server greets and then answers with the list.
        let script = [&[list.len() as u8][..], b"h\nr", &one_line(list.to_vec())].concat();
        counts.run("guarded", |tally| block_on(conversation::check(&script, tally)))
    });
    ["lines", "events", "routed", "guarded"].iter().for_each(|it| assert_checked(&counts, it, 101));
}

#[test]
fn any_bytes_are_framed_and_stand_for_a_message_that_is_routed() {
    let counts = seeded(500, 100, wire::wire);
    ["lines", "events", "routed"].iter().for_each(|oracle| assert_checked(&counts, oracle, 500));
}

#[test]
fn guards_do_what_the_model_says_in_any_history() {
    assert_checked(&seeded(60, 250, wire::guarded), "mediated", 60);
}

#[test]
fn inputs_that_are_committed_pass_their_targets() {
    let counts = replay("wire", wire::wire);
    ["lines", "events", "routed", "guarded"].iter().for_each(|it| assert_checked(&counts, it, 20));
    assert_checked(&replay("guarded", wire::guarded), "mediated", 20);
}
