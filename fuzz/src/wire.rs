//! What the targets for the wire do with an input.

use toolsieve_oracles::Violation;
use toolsieve_oracles::wire::{block_on, conversation, framing, guarded, messages};

use crate::{Run, choice};

/// `wire`: the input is a stream, read as lines, as events and as a message. It is also the script
/// of a server that stands behind the guard.
pub fn wire(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    run.counts.run("lines", |tally| block_on(framing::lines(input, tally)))?;
    run.counts.run("events", |tally| framing::events(input, tally))?;
    run.counts.run("routed", |tally| framing::routed(input, tally))?;
    // Few streams are JSON, so each input also steers the writing of a message that is.
    let message = messages::spell(input);
    run.counts.run("routed", |tally| framing::routed(&message, tally))?;
    // A crowd costs as much as many streams.
    if choice(input).is_multiple_of(16) {
        run.counts.run("crowded", |tally| block_on(conversation::crowded(choice(input), tally)))?;
    }
    run.counts.run("guarded", |tally| block_on(conversation::check(input, tally)))
}

/// `guarded`: the input is a history of guards, their hosts, their servers and their lock.
pub fn guarded(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    run.counts.run("mediated", |tally| block_on(guarded::check(input, tally)))
}

#[cfg(test)]
mod tests {
    use toolsieve_oracles::Counts;

    use super::*;

    #[test]
    fn every_case_is_framed_and_guarded() {
        let mut counts = Counts::default();
        let small = toolsieve_corpus::cases().iter().filter(|case| case.bytes().len() < 2_000);
        for (setup, case) in (0..8).cycle().zip(small) {
            let result = toolsieve_wire::rpc::one_line(case.bytes().to_vec());
            let script = [&[setup][..], b"h\nr", &result].concat();
            let outcomes = [
                counts.run("lines", |tally| block_on(framing::lines(case.bytes(), tally))),
                counts.run("events", |tally| framing::events(case.bytes(), tally)),
                counts.run("routed", |tally| framing::routed(case.bytes(), tally)),
                counts.run("guarded", |tally| block_on(conversation::check(&script, tally))),
            ];
            outcomes
                .into_iter()
                .for_each(|it| it.unwrap_or_else(|it| panic!("{}: {it}", case.name())));
        }
        assert!(counts.iter().all(|(_, tally)| tally.checked() > 100));
    }
}
