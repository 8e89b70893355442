//! What the targets for the wire do with an input.

use toolsieve_generators::Choices;
use toolsieve_oracles::Violation;
use toolsieve_oracles::wire::{block_on, conversation, framing, guarded};

use crate::{Run, choice};

/// `wire`: the input is a stream, read as lines, as events and as a message. It is also the script
/// of a server that stands behind the guard.
pub fn wire(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    // Few inputs are JSON or hold an event, so each also stands for some that are.
    let choices = &mut Choices::from_seed(choice(input));
    let drawn = [framing::stream, framing::stream, framing::message].map(|draw| draw(choices));
    for bytes in drawn.iter().map(Vec::as_slice).chain([input]) {
        run.counts.run("lines", |tally| block_on(framing::lines(bytes, tally)))?;
        run.counts.run("events", |tally| framing::events(bytes, tally))?;
        run.counts.run("routed", |tally| framing::routed(bytes, tally))?;
    }
    if choices.one_in(4) {
        run.counts.run("crowded", |tally| block_on(conversation::crowded(choices, tally)))?;
    }
    run.counts.run("guarded", |tally| block_on(conversation::check(input, tally)))
}

/// `guarded`: the input is a history of guards, their hosts, their servers and their lock.
pub fn guarded(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    run.counts.run("mediated", |tally| block_on(guarded::check(input, tally)))
}
