//! Guarantee 2 over pages: where a list is cut into pages changes nothing, and paging that goes
//! wrong keeps what had arrived.

use toolsieve_core::{Code, Limit, Status};
use toolsieve_generators::Choices;

use super::judged::Judged;
use super::subject::{Entry, result_of};
use crate::{Tally, Violation, ensure};

struct Page {
    bytes: Vec<u8>,
    cursor: Option<String>,
    /// How many entries there are up to its end.
    end: usize,
    problem: Option<Code>,
}

/// A slip that costs nothing, and a fault that costs the page.
const FAULTS: [(&str, Code); 2] =
    [(r#","a":NaN"#, Code::ListMalformed), (r#","tools":[]"#, Code::ListAmbiguous)];

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    if !judged.is_by_default() {
        return Ok(());
    }
    let entries = &judged.reading.entries;
    if judged.reading.status != Status::Ok || entries.is_empty() {
        return tally.skip("not a whole list of entries");
    }
    let choices = &mut judged.choices();
    let pages = paginate(entries, choices);
    let bytes = Vec::from_iter(pages.iter().map(|page| &page.bytes[..]));
    // Each limit is far off, just enough, or one short.
    let limits = [entries.len(), bytes.concat().len()]
        .map(|used| choices.pick(&[2 * used, 2 * used, used, used - 1]));
    let subject = judged.subject.with(Limit::Tools, limits[0]).with(Limit::ListBytes, limits[1]);
    let paged = subject.read_pages(&bytes);
    let all = bytes.join(&b' ');
    let story = format_args!("under {limits:?}: {}", all.escape_ascii());
    let (found, wanted) = ((paged.problem_code(), paged.entries.len()), ending(&pages, limits));
    ensure!(found == wanted, "ending", "{found:?}, not {wanted:?}, {story}");
    let cursor = judged.subject.roomy().intake().pages().push(bytes[0]);
    ensure!(
        cursor == pages[0].cursor || pages[0].problem == Some(Code::ListAmbiguous),
        "cursor",
        "{cursor:?} {story}"
    );
    for (entry, on_page) in entries.iter().zip(&paged.entries) {
        let (here, there) = (entry.outcome(), on_page.outcome());
        let may_differ = entry.shares_its_name() && paged.entries.len() < entries.len();
        ensure!(
            here == there || may_differ,
            "outcome",
            "{entry} is {here:?}, but {there:?} {story}"
        );
        let raw = bytes.get(on_page.tool.page()).and_then(|page| page.get(on_page.span.clone()));
        let placed = raw == Some(entry.raw()) && on_page.tool.index() == entry.tool.index();
        ensure!(placed, "place", "{entry} has the wrong index, page or span {story}");
    }
    tally.pass()
}

/// Two or more pages, whose cursors are often the same, or nearly.
fn paginate(entries: &[Entry], choices: &mut Choices<'_>) -> Vec<Page> {
    let mut ends =
        Vec::from_iter((0..choices.between(1, 5)).map(|_| choices.below(entries.len() + 1)));
    ends.sort();
    ends.push(entries.len());
    let (mut cursors, mut start) = (vec![String::new()], 0);
    let mut page = |(number, &end): (usize, &usize)| {
        cursors.push(choices.name());
        let cursor = cursors[choices.pick(&[number + 1, number + 1, number, number / 2])].clone();
        let cursor = Some(cursor).filter(|_| number + 1 < ends.len() || choices.one_in(4));
        let member = match &cursor {
            Some(cursor) => format!(r#","nextCursor":{}"#, choices.spell(cursor)),
            None => choices.pick(&["", r#","nextCursor":null"#]).into(),
        };
        let own = &entries[std::mem::replace(&mut start, end)..end];
        let (fault, problem) = choices.rarely(5, &FAULTS).unzip();
        let bytes = result_of(own.iter().map(Entry::raw), &(member + fault.unwrap_or_default()));
        Page { bytes, cursor, end, problem }
    };
    ends.iter().enumerate().map(&mut page).collect()
}

/// The problem that ends the list, and the entries that are kept.
fn ending(pages: &[Page], [most_tools, most_bytes]: [usize; 2]) -> (Option<Code>, usize) {
    let (mut bytes, mut kept, mut problem) = (0, 0, None);
    for (number, page) in pages.iter().enumerate() {
        bytes += page.bytes.len();
        if page.end > most_tools {
            return (Some(Code::ListTooManyTools), most_tools);
        } else if page.problem == Some(Code::ListAmbiguous) {
            return (page.problem, kept);
        } else if bytes > most_bytes {
            return (Some(Code::ListTooLarge), page.end);
        } else if pages[..number].iter().any(|earlier| earlier.cursor == page.cursor) {
            return (Some(Code::ListCursorRepeated), kept);
        }
        (kept, problem) = (page.end, problem.or(page.problem));
    }
    let is_cut_off = pages.last().is_some_and(|last| last.cursor.is_some());
    (is_cut_off.then_some(Code::ListInterrupted).or(problem), kept)
}

#[cfg(test)]
mod tests {
    use crate::Oracle;
    use crate::intake::wrong::*;

    #[test]
    fn a_page_that_is_passed_over_trips_it() {
        let cause = trip(Oracle::Paged, "[1,2]", |subject, pages| {
            read_honestly(subject, &pages[pages.len() - 1..])
        });
        assert!(cause.starts_with("paged/"), "{cause}");
    }
}
