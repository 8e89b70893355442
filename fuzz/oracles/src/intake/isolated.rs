//! Guarantee 2: a tool's verdict and definition are the same whatever its neighbours are.

use super::judged::Judged;
use super::subject::Entry;
use crate::{Tally, Violation, ensure};

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    for entry in judged.fresh(tally) {
        if entry.shares_its_name() {
            tally.skip("shared name")?;
            continue;
        }
        let Some(alone) = judged.subject.read_alone(entry.raw()) else {
            return Err(Violation::new("split", format_args!("alone, {entry} is not one entry")));
        };
        compare(entry, &alone)?;
        tally.pass()?;
    }
    Ok(())
}

fn compare(entry: &Entry, alone: &Entry) -> Result<(), Violation> {
    let (here, there) = (entry.outcome(), alone.outcome());
    ensure!(here == there, "outcome", "{entry} is {here:?}, but alone {there:?}");
    let (here, there) = (entry.words(), alone.words());
    ensure!(here == there, "findings", "{entry} has {here:?}, but alone {there:?}");
    ensure!(entry.fingerprint() == alone.fingerprint(), "fingerprint", "of {entry} differs alone");
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::Oracle;
    use crate::intake::wrong::*;

    #[test]
    fn a_verdict_that_leaks_to_the_next_tool_trips_it() {
        let list = r#"[null,{"name":"a","inputSchema":{"type":"object"}}]"#;
        let cause = trip(Oracle::Isolated, list, |subject, pages| {
            let mut reading = read_honestly(subject, pages);
            if let [first, second] = &mut reading.entries[..] {
                second.verdict = first.verdict;
            }
            reading
        });
        assert_eq!(cause, "isolated/outcome");
    }
}
