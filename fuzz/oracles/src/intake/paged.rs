//! Guarantee 2 over pages: where a list is cut into pages changes nothing, and paging that goes
//! wrong keeps what had arrived.

use toolsieve_core::{Code, Limit, Status};

use super::judged::Judged;
use super::subject::{Entry, Reading, result_of};
use crate::{Tally, Violation, ensure};

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    if !judged.is_by_default() {
        return Ok(());
    }
    let entries = &judged.reading.entries;
    if judged.reading.status != Status::Ok || entries.len() < 2 {
        return tally.skip("not a whole list of two or more entries");
    }
    let subject = judged.subject.roomy();
    let (early, late) = entries.split_at(entries.len() / 2);
    let page = |entries: &[Entry], rest| result_of(entries.iter().map(Entry::raw), rest);
    let first = page(early, r#","nextCursor":"a""#);
    let last = page(late, "");

    let paged = subject.read_pages(&[&first, &page(&[], r#","nextCursor":"""#), &last]);
    ends(&paged, None, entries.len(), "whole")?;
    for (entry, on_page) in entries.iter().zip(&paged.entries) {
        let (here, there) = (entry.outcome(), on_page.outcome());
        ensure!(here == there, "outcome", "{entry} is {here:?}, but over pages {there:?}");
        let page = [&first[..], &[], &last].get(on_page.tool.page()).copied();
        let bytes = page.and_then(|page| page.get(on_page.span.clone()));
        let placed = bytes == Some(entry.raw()) && on_page.tool.index() == entry.tool.index();
        ensure!(placed, "place", "over pages, {entry} has the wrong index, page or span");
    }

    let looping = subject.read_pages(&[&first, &page(late, r#","nextCursor":"\u0061""#), &last]);
    ends(&looping, Some(Code::ListCursorRepeated), early.len(), "repeated-cursor")?;
    let cut_off = subject.read_pages(&[&first, &page(&[], r#","nextCursor":"b""#)]);
    ends(&cut_off, Some(Code::ListInterrupted), early.len(), "interrupted")?;
    let crowded = subject.with(Limit::Tools, entries.len() - 1).read_pages(&[&first, &last]);
    ends(&crowded, Some(Code::ListTooManyTools), entries.len() - 1, "tools-limit")?;
    let bytes = first.len() + last.len() - 1;
    let heavy = subject.with(Limit::ListBytes, bytes).read_pages(&[&first, &last]);
    ends(&heavy, Some(Code::ListTooLarge), entries.len(), "bytes-limit")?;
    tally.pass()
}

fn ends(
    reading: &Reading,
    problem: Option<Code>,
    kept: usize,
    kind: &'static str,
) -> Result<(), Violation> {
    let (found, wanted) = ((reading.problem_code(), reading.entries.len()), (problem, kept));
    ensure!(found == wanted, kind, "the problem and the count are {found:?}, not {wanted:?}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::Oracle;
    use crate::intake::wrong::*;

    #[test]
    fn an_empty_cursor_taken_for_the_end_trips_it() {
        let cause = trip(Oracle::Paged, "[1,2]", |subject, pages| {
            misreading(subject, pages, r#","nextCursor":"""#, "")
        });
        assert_eq!(cause, "paged/whole");
    }
}
