//! Guarantees 3 and 6, at the limits: each admits exactly its value, and no more.
//!
//! Inputs seldom sit on a limit, so the limit is moved to the input: first to what the input
//! uses, then to one less.

use toolsieve_core::{Code, Limit, Status};

use super::judged::Judged;
use super::subject::{Entry, Setup};
use crate::reference::json::Spelling;
use crate::reference::measure;
use crate::{Tally, Violation, ensure};

const MOST_SEARCHED: usize = 63;

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    if !judged.is_by_default() {
        return Ok(());
    }
    of_the_list(judged)?;
    for entry in judged.fresh(tally) {
        if entry.definition.is_none() || entry.shares_its_name() {
            tally.skip("unusable, or a shared name")?;
            continue;
        }
        before_repair(judged.subject, entry)?;
        after_repair(judged.subject, entry)?;
        of_expansion(judged.subject, entry)?;
        of_findings(judged.subject, entry)?;
        tally.pass()?;
    }
    Ok(())
}

fn of_the_list(judged: &Judged<'_>) -> Result<(), Violation> {
    let Judged { subject, list, reading, .. } = judged;
    if reading.status != Status::Ok {
        return Ok(());
    }
    for (limit, used) in [(Limit::ListBytes, list.len()), (Limit::Tools, reading.entries.len())] {
        let problem = |value| subject.with(limit, value).read(list).problem_code();
        ensure!(problem(used).is_none(), format!("under-{limit}"), "{used} is refused at {used}");
        let refused = used == 0 || problem(used - 1).and_then(Code::limit) == Some(limit);
        ensure!(refused, format!("over-{limit}"), "{used} is admitted at one less");
    }
    Ok(())
}

/// The limits on a whole tool hold for the larger of what was sent and what is kept.
fn before_repair(subject: &Setup, entry: &Entry) -> Result<(), Violation> {
    let (Ok(sent), Some((kept, _))) = (entry.sent(), entry.kept()) else { return Ok(()) };
    let [sent_bytes, kept_bytes] = [sent, kept].map(|json| json.spell(Spelling::Compact).len());
    let usage = [
        (Limit::ToolBytes, sent_bytes.max(kept_bytes)),
        (Limit::Depth, sent.depth().max(kept.depth())),
    ];
    is_on_the_edge(subject, entry.raw(), entry, &usage)
}

/// The definition has no dropped parts, so what it uses of every limit can be measured.
fn after_repair(subject: &Setup, entry: &Entry) -> Result<(), Violation> {
    let (Some(definition), Some((json, tool))) = (&entry.definition, entry.kept()) else {
        return Ok(());
    };
    let usage = measure::usage(json, tool);
    // Spacing and escapes count toward no limit.
    let [plain, respelled] = [definition, &json.spell(Spelling::Contrary)]
        .map(|text| snug(subject, &usage).read_alone(text.as_bytes()).map(|it| it.codes));
    ensure!(
        plain == respelled,
        "spelling",
        "with the limits {usage:?}, {definition} gets {respelled:?}"
    );
    is_on_the_edge(subject, definition.as_bytes(), entry, &usage)
}

fn snug(subject: &Setup, usage: &[(Limit, usize)]) -> Setup {
    usage.iter().fold(subject.clone(), |snug, &(limit, used)| snug.with(limit, used))
}

/// No second opinion counts subschemas, so the least value that admits the entry is searched for.
/// Its definition must then be admitted too.
fn of_expansion(subject: &Setup, entry: &Entry) -> Result<(), Violation> {
    let Some(definition) = &entry.definition else { return Ok(()) };
    let admits = |bytes: &[u8], value| {
        let again = subject.with(Limit::ExpandedSchemas, value).read_alone(bytes);
        again.is_some_and(|it| it.definition == entry.definition)
    };
    let values: [usize; MOST_SEARCHED] = std::array::from_fn(|value| value);
    let least = values.partition_point(|&value| !admits(entry.raw(), value));
    let is_settled = least == MOST_SEARCHED || admits(definition.as_bytes(), least);
    ensure!(is_settled, "under-expanded_schemas", "{entry} is admitted at {least}, but not again");
    Ok(())
}

/// However few findings there is room for, the listed and the omitted add up to the same.
fn of_findings(subject: &Setup, entry: &Entry) -> Result<(), Violation> {
    let all = entry.findings().len() + entry.tool.omitted_findings();
    for room in [all, all.saturating_sub(1), 1] {
        let again = subject.with(Limit::Findings, room).read_alone(entry.raw());
        let counts = again.map(|it| (it.findings().len(), it.tool.omitted_findings()));
        let wanted = (all.min(room), all.saturating_sub(room));
        ensure!(counts == Some(wanted), "findings", "{counts:?} of {all} for {room} in {entry}");
    }
    Ok(())
}

fn is_on_the_edge(
    subject: &Setup,
    bytes: &[u8],
    entry: &Entry,
    usage: &[(Limit, usize)],
) -> Result<(), Violation> {
    let text = String::from_utf8_lossy(bytes);
    let at_the_edge = snug(subject, usage).read_alone(bytes).map(|it| (it.definition, it.codes));
    let same = at_the_edge.as_ref().is_some_and(|(kept, _)| *kept == entry.definition);
    ensure!(same, "under", "with the limits {usage:?}, {text} becomes {at_the_edge:?}");
    for &(limit, used) in usage.iter().filter(|(_, used)| *used > 0) {
        let names_it =
            |code: &Code| code.limit() == Some(limit) || *code == Code::OutputSchemaDropped;
        let past_it = subject.with(limit, used - 1).read_alone(bytes);
        let refused = past_it
            .is_some_and(|it| it.definition != entry.definition && it.codes.iter().any(names_it));
        ensure!(refused, format!("over-{limit}"), "{text} uses {used}, and passes at one less");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use toolsieve_core::Limit;

    use crate::Oracle;
    use crate::intake::wrong::*;

    #[test]
    fn a_limit_that_is_off_by_one_either_way_trips_it() {
        fn off_by(step: isize, subject: &Setup, pages: &[&[u8]]) -> Reading {
            let members = subject.limits.get(Limit::EnumMembers).saturating_add_signed(step);
            read_honestly(&subject.with(Limit::EnumMembers, members), pages)
        }
        let list = tool_with(r#""properties":{"a":{"enum":[1,2]}}"#);
        assert_eq!(
            trip(Oracle::Edges, &list, |it, pages| off_by(1, it, pages)),
            "edges/over-enum_members"
        );
        assert_eq!(trip(Oracle::Edges, &list, |it, pages| off_by(-1, it, pages)), "edges/under");
    }

    #[test]
    fn a_repair_whose_subschemas_are_not_counted_trips_it() {
        let list =
            tool_with(r##""properties":{"a":{"$ref":"#/$defs/a"}},"$defs":{"a":{"maximum":1}}"##);
        let cause = trip(Oracle::Edges, &list, |subject, pages| {
            let is_definition = pages[0].windows(7).any(|it| it == b"minimum");
            let limit = subject.limits.get(Limit::ExpandedSchemas);
            let limit = limit.saturating_sub(is_definition.into());
            miswriting(&subject.with(Limit::ExpandedSchemas, limit), pages, "maximum", "minimum")
        });
        assert_eq!(cause, "edges/under-expanded_schemas");
    }

    #[test]
    fn findings_that_are_lost_to_the_limit_trip_it() {
        let cause = trip(Oracle::Edges, &tool_with(r#""a":1,"b":1"#), |subject, pages| {
            let room = subject.limits.get(Limit::Findings);
            read_honestly(&subject.with(Limit::Findings, room.saturating_sub(1)), pages)
        });
        assert_eq!(cause, "edges/findings");
    }
}
