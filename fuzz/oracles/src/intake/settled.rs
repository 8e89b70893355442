//! Guarantee 5: a cleaned definition passes intake again unchanged, and key order, spacing and
//! escapes change no verdict or fingerprint.

use toolsieve_core::Verdict;

use super::judged::Judged;
use super::subject::{Entry, Reading, Setup};
use crate::reference::json::Spelling;
use crate::{Tally, Violation, ensure};

/// Respelling makes an entry six times as long.
const LARGE_BYTES: usize = 8 * 1024;

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    for entry in judged.fresh(tally) {
        passes_again(judged.subject, entry)?;
        if entry.raw().len() > LARGE_BYTES {
            tally.skip("too large to respell")?;
        } else if entry.shares_its_name() {
            tally.skip("shared name")?;
        } else {
            ignores_spelling(judged.subject, entry, tally)?;
        }
    }
    Ok(())
}

fn passes_again(subject: &Setup, entry: &Entry) -> Result<(), Violation> {
    let Some(definition) = &entry.definition else { return Ok(()) };
    let again = subject.read_alone(definition.as_bytes());
    let again = again.as_ref().map(|again| (again.verdict, &again.codes, &again.definition));
    let same = matches!(again, Some((_, _, Some(again))) if again == definition);
    ensure!(same, "changed-again", "{definition} becomes {again:?}");
    let usable = matches!(again, Some((Verdict::Usable, ..)));
    ensure!(usable, "faulted-again", "{definition} becomes {again:?}");
    Ok(())
}

fn ignores_spelling(subject: &Setup, entry: &Entry, tally: &mut Tally) -> Result<(), Violation> {
    let Some(sent) = entry.sent().ok().filter(|sent| !sent.repeats_a_key()) else {
        return tally.skip("not JSON");
    };
    let judgement = |entry: &Entry| (entry.verdict, entry.risk, entry.fingerprint());
    let respelled = subject.read_alone(sent.spell(Spelling::Contrary).as_bytes());
    let (here, there) = (judgement(entry), respelled.as_ref().map(judgement));
    ensure!(Some(here) == there, "spelling", "{entry} is {here:?}, but respelled {there:?}");
    let codes = respelled.map(|it| it.codes).filter(|_| entry.definition.is_some());
    ensure!(
        codes.as_ref().is_none_or(|it| *it == entry.codes),
        "codes",
        "{entry} respelled has {codes:?}"
    );

    // A `Value` respells numbers, which can move a tool across a limit on its size.
    if !sent.has_odd_digits() {
        let parsed =
            Reading::of(&subject.roomy().intake().read_value(&vec![sent.to_value()].into()));
        let there = parsed.entries.first().map(judgement);
        ensure!(Some(here) == there, "value", "{entry} is {here:?}, but as a `Value` {there:?}");
    }
    tally.pass()
}

#[cfg(test)]
mod tests {
    use crate::Oracle;
    use crate::intake::wrong::*;

    #[test]
    fn a_repair_that_is_made_again_each_time_trips_it() {
        let cause = trip(Oracle::Settled, &tool_with(r#""title":"&""#), |subject, pages| {
            miswriting(subject, pages, "&", "&amp;")
        });
        assert_eq!(cause, "settled/changed-again");
    }

    #[test]
    fn an_escape_that_is_not_decoded_trips_it() {
        let cause = trip(Oracle::Settled, &tool_with(r#""title":"T""#), |subject, pages| {
            misreading(subject, pages, r"\u0054", r"\\u0054")
        });
        assert_eq!(cause, "settled/spelling");
    }
}
