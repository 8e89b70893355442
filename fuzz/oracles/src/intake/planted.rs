//! Guarantee 3, against the generator's answer: a planted defect gets its finding, at its place,
//! and a healthy tool is `usable`.

use toolsieve_core::{Code, Verdict};
use toolsieve_generators::{self as generators, List, Planted};

use super::subject::{Entry, Setup};
use crate::reference::text::strings;
use crate::{Tally, Violation, ensure};

pub(super) fn check(subject: &Setup, list: &List, tally: &mut Tally) -> Result<(), Violation> {
    let reading = subject.read(list.bytes());
    let found = (reading.status.as_str(), reading.problem_code().map(Code::as_str));
    let wanted = (list.status().as_str(), list.problem());
    ensure!(found == wanted, "status", "the list is {found:?}, not {wanted:?}");
    let (found, wanted) = (reading.entries.len(), list.entries().len());
    ensure!(found == wanted, "count", "the list has {found} entries, not {wanted}");
    for (entry, answer) in reading.entries.iter().zip(list.entries()) {
        ensure!(entry.span == answer.span(), "span", "{entry} should span {:?}", answer.span());
        answer.planted().iter().try_for_each(|planted| is_found(entry, planted))?;
        has_its_verdict(entry, answer)?;
        tally.pass()?;
    }
    Ok(())
}

pub(super) fn is_usable(subject: &Setup, list: &[u8], tally: &mut Tally) -> Result<(), Violation> {
    for entry in &subject.read(list).entries {
        // A valid schema may well be one that no object fits.
        let is_right = entry.verdict == Verdict::Usable || entry.has(Code::RootNotObject);
        ensure!(is_right, "healthy-tool-faulted", "{:?} for {entry}", entry.codes);
    }
    tally.pass()
}

fn is_found(entry: &Entry, planted: &Planted) -> Result<(), Violation> {
    let (defect, pointer) = (planted.defect().name(), planted.pointer());
    if let (Some(marker), Some((_, kept))) = (planted.marker(), entry.kept()) {
        let passed_on = strings(kept).iter().any(|text| text.contains(marker));
        ensure!(
            !passed_on,
            format!("passed-on-{defect}"),
            "{marker} is in the definition of {entry}"
        );
    }
    let Some(code) = planted.code() else { return Ok(()) };
    let raised = entry.codes.iter().any(|found| found.as_str() == code);
    ensure!(raised, format!("missed-{defect}"), "no {code} among {:?} for {entry}", entry.codes);
    let with_code = entry.findings().iter().filter(|found| found.code().as_str() == code);
    let places: Vec<_> = with_code.map(|found| found.pointer()).collect();
    let placed =
        places.iter().any(|place| planted.is_at(place)) || entry.tool.omitted_findings() > 0;
    ensure!(
        placed,
        format!("misplaced-{defect}"),
        "{code} is at {places:?}, not {pointer}, in {entry}"
    );
    Ok(())
}

fn has_its_verdict(entry: &Entry, answer: &generators::Entry) -> Result<(), Violation> {
    let kind = if answer.is_healthy() { "healthy-tool-faulted" } else { "verdict" };
    let (found, wanted) = (entry.verdict, answer.verdict());
    let defects: Vec<_> = answer.planted().iter().map(|planted| planted.defect().name()).collect();
    ensure!(
        found.as_str() == wanted.as_str(),
        kind,
        "{found} for {:?}, but {defects:?} make it {wanted}: {entry}",
        entry.codes
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use toolsieve_core::Stage;
    use toolsieve_generators::{Defect, Generator};

    use super::*;
    use crate::Counts;
    use crate::intake::wrong::*;

    fn cause(list: &List, reader: fn(&Setup, &[&[u8]]) -> Reading) -> String {
        assert_eq!(Counts::default().judge_planted(list), Ok(()));
        let subject = Setup { reader, ..Setup::standard() };
        Counts::default().run("planted", |tally| check(&subject, list, tally)).unwrap_err().cause()
    }

    #[test]
    fn every_finding_on_a_list_or_a_tool_has_a_defect() {
        let is_planted = |code: &Code| Defect::all().any(|it| it.code() == Some(code.as_str()));
        let by_default =
            Code::ALL.iter().filter(|it| matches!(it.stage(), Stage::List | Stage::Tool));
        let missing: Vec<_> = by_default.filter(|code| !is_planted(code)).collect();
        assert!(missing.is_empty(), "no defect is planted for {missing:?}");
    }

    #[test]
    fn a_missed_defect_trips_it() {
        let defect = Defect::all().find(|defect| defect.code() == Some("ref-loop")).unwrap();
        let cause = cause(&Generator::new().defect(defect).generate(1), |subject, pages| {
            let mut reading = read_honestly(subject, pages);
            reading.entries.iter_mut().for_each(|entry| entry.codes.clear());
            reading
        });
        assert_eq!(cause, format!("planted/missed-{}", defect.name()));
    }

    #[test]
    fn a_false_alarm_trips_it() {
        let cause = cause(&Generator::new().valid().tools(2).generate(1), |subject, pages| {
            let mut reading = read_honestly(subject, pages);
            reading.entries[1].verdict = Verdict::Degraded;
            reading
        });
        assert_eq!(cause, "planted/healthy-tool-faulted");
    }
}
