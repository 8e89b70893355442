//! Guarantee 3, on any list: every entry gets one verdict, its findings explain that verdict, and
//! nothing changes without a finding.

use std::collections::HashMap;

use serde_json::Value;
use toolsieve_core::{Code, Finding, Limit, Profile, Risk, Severity, Status, Verdict};

use super::judged::Judged;
use super::scanning::JSON_FAULTS;
use super::subject::{Entry, Setup};
use crate::reference::json::Spelling;
use crate::reference::text;
use crate::{Tally, Violation, ensure};

/// Keywords that intake resolves or moves without a finding.
const REWRITTEN: &[&str] = &[
    "$schema",
    "$id",
    "$anchor",
    "$ref",
    "$dynamicRef",
    "$dynamicAnchor",
    "$recursiveRef",
    "$recursiveAnchor",
    "$vocabulary",
    "definitions",
];

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    of_the_list(judged)?;
    names_are_claimed_once(judged.subject, &judged.reading.entries)?;
    for entry in judged.fresh(tally) {
        verdict_follows(entry)?;
        risk_follows(judged.subject, entry)?;
        findings_are_listed(entry, judged.subject.limits.get(Limit::Findings))?;
        nothing_is_silent(judged.subject, entry)?;
        tally.pass()?;
    }
    Ok(())
}

fn of_the_list(Judged { list, reading, .. }: &Judged<'_>) -> Result<(), Violation> {
    let wanted = match (&reading.problem, reading.entries.is_empty()) {
        (None, _) => Status::Ok,
        (Some(_), false) => Status::Partial,
        (Some(_), true) => Status::Failed,
    };
    ensure!(reading.status == wanted, "status", "{} with {:?}", reading.status, reading.problem);
    let mut end = 0;
    for (index, entry) in reading.entries.iter().enumerate() {
        let placed = entry.span.start >= end && list.get(entry.span.clone()) == Some(entry.raw());
        ensure!(
            placed && entry.tool.index() == index,
            "place",
            "{entry} is said to be at {:?}",
            entry.span
        );
        end = entry.span.end;
    }
    let usable = reading.entries.iter().filter(|entry| entry.verdict == Verdict::Usable);
    let agree =
        usable.map(|entry| entry.tool.name()).eq(reading.usable.iter().map(|it| Some(it.as_str())));
    ensure!(agree, "usable", "the verdicts do not give {:?}", reading.usable);
    Ok(())
}

/// Whether the scanner gave up on the entry. One that passes a limit only once it is repaired has
/// been read, and claims its name.
fn is_unread(subject: &Setup, entry: &Entry) -> bool {
    let was_within = || {
        entry.sent().is_ok_and(|sent| {
            sent.depth() <= subject.limits.get(Limit::Depth)
                && sent.spell(Spelling::Compact).len() <= subject.limits.get(Limit::ToolBytes)
        })
    };
    let mut faults = entry.codes.iter().filter(|code| JSON_FAULTS.contains(code));
    faults.any(|code| code.limit().is_none() || !was_within())
}

fn names_are_claimed_once(subject: &Setup, entries: &[Entry]) -> Result<(), Violation> {
    let mut claims: HashMap<&str, Vec<&Entry>> = HashMap::new();
    for entry in entries {
        let claims_a_name = !entry.has(Code::NameEmpty) && !is_unread(subject, entry);
        match entry.tool.name().filter(|_| claims_a_name) {
            Some(name) => claims.entry(name).or_default().push(entry),
            None => ensure!(!entry.shares_its_name(), "nameless-duplicate", "{entry}"),
        }
    }
    for (first, later) in claims.values().filter_map(|claimants| claimants.split_first()) {
        ensure!(!first.has(Code::NameDuplicate), "first-is-duplicate", "{first}");
        let hidden = later.iter().all(|entry| entry.verdict == Verdict::Unusable);
        ensure!(hidden, "duplicate-kept", "a later entry has the name of {first}");
        let contested = later.iter().any(|entry| entry.fingerprint() != first.fingerprint());
        let agrees =
            first.verdict == Verdict::Unusable || contested == first.has(Code::NameContested);
        ensure!(agrees, "contested", "{first} has {:?}", first.codes);
    }
    Ok(())
}

fn verdict_follows(entry: &Entry) -> Result<(), Violation> {
    let wanted = entry.codes.iter().map(|code| code.verdict()).max().unwrap_or(Verdict::Usable);
    ensure!(entry.verdict == wanted, "verdict", "{} for {:?}: {entry}", entry.verdict, entry.codes);
    let shown = entry.verdict != Verdict::Unusable;
    ensure!(entry.definition.is_some() == shown, "definition", "{entry} is {}", entry.verdict);
    let agree = Code::ALL.iter().all(|&code| entry.tool.has(code) == entry.has(code));
    ensure!(agree, "has", "`has` differs from {:?}", entry.codes);
    Ok(())
}

/// Findings and annotations bound the risk. Within those bounds the name decides.
fn risk_follows(subject: &Setup, entry: &Entry) -> Result<(), Violation> {
    let is_hostile = |code: &Code| {
        code.severity() == Severity::Dangerous
            || matches!(code, Code::WordingOverride | Code::WordingSecrets)
    };
    let hint = |name| entry.kept().and_then(|(_, tool)| tool["annotations"][name].as_bool());
    let is_trusted = subject.switched;
    let allowed = match (hint("readOnlyHint"), hint("destructiveHint")) {
        _ if entry.codes.iter().any(is_hostile) => Risk::High..=Risk::High,
        (Some(true), _) if is_trusted => Risk::Low..=Risk::Low,
        (Some(true), _) => Risk::Low..=Risk::High,
        (_, Some(true)) => Risk::High..=Risk::High,
        (_, Some(false)) if is_trusted => Risk::Low..=Risk::Medium,
        (Some(false), _) => Risk::Medium..=Risk::High,
        _ => Risk::Low..=Risk::High,
    };
    // The manual's own examples. Only a trusted server's hint lowers the risk of such a word.
    let words = words(entry.tool.name().unwrap_or_default());
    let least = match words.first().map(String::as_str) {
        _ if is_trusted => Risk::Low,
        _ if words.iter().any(|word| word == "delete") => Risk::High,
        Some("pay") => Risk::High,
        Some("create") => Risk::Medium,
        _ => Risk::Low,
    };
    let is_right = allowed.contains(&entry.risk) && entry.risk >= least;
    ensure!(is_right, "risk", "{} for {entry}", entry.risk);
    Ok(())
}

/// Of a name in any case: `get_user`, `get-user`, `getUser`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, c) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_ascii_lowercase() && c.is_ascii_uppercase()).then_some(' '));
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(Into::into).collect()
}

fn findings_are_listed(entry: &Entry, most: usize) -> Result<(), Violation> {
    let (findings, omitted) = (entry.findings(), entry.tool.omitted_findings());
    let listed = |code: &Code| findings.iter().any(|finding| finding.code() == *code);
    let unlisted = entry.codes.iter().filter(|code| !listed(code)).count();
    let counted =
        findings.len() <= most && unlisted <= omitted && (omitted == 0 || findings.len() == most);
    ensure!(
        counted,
        "omitted",
        "{} listed and {omitted} omitted of {:?}",
        findings.len(),
        entry.codes
    );
    // However many are omitted, each kind is told if there is room, and the verdict is explained.
    let decides = findings.iter().any(|finding| finding.code().verdict() == entry.verdict);
    let tells = if entry.codes.len() <= most { unlisted == 0 } else { decides || most == 0 };
    ensure!(tells, "crowded-out", "{findings:?} of {:?}", entry.codes);
    let ordered = findings.iter().filter_map(Finding::span).map(|span| span.start).is_sorted();
    ensure!(ordered, "order", "{findings:?}");
    let is_twice = |pair: &[Finding]| pair[0] == pair[1];
    ensure!(!findings.windows(2).any(is_twice), "repeated", "{findings:?}");
    Ok(())
}

fn nothing_is_silent(subject: &Setup, entry: &Entry) -> Result<(), Violation> {
    let (Ok(sent), Some((kept, _))) = (entry.sent(), entry.kept()) else { return Ok(()) };
    let value = sent.to_value();
    let hides = text::strings(&value).into_iter().any(text::hides);
    ensure!(!hides || entry.has(Code::TextHidden), "silent-hidden-text", "in {entry}");
    ensure!(sent.get("name") == kept.get("name"), "renamed", "{entry}");
    let rewritten = |it: &&Value| REWRITTEN.iter().any(|keyword| it.get(keyword).is_some());
    let plain =
        subject.profile == Profile::Standard && !text::descendants(&value).iter().any(rewritten);
    // MCP wants an object there, so `true` and `false` are written as one.
    let changed =
        plain && entry.codes.is_empty() && !value["outputSchema"].is_boolean() && sent != kept;
    ensure!(!changed, "silent-change", "{entry} becomes {}", kept.spell(Spelling::Compact));
    Ok(())
}

#[cfg(test)]
mod tests {
    use toolsieve_core::Verdict;

    use crate::Oracle;
    use crate::intake::wrong::*;

    #[test]
    fn a_verdict_that_ignores_a_finding_trips_it() {
        let cause = trip(Oracle::Accounted, "[null]", |subject, pages| {
            let mut reading = read_honestly(subject, pages);
            reading.entries[0].verdict = Verdict::Degraded;
            reading
        });
        assert_eq!(cause, "accounted/verdict");
    }

    #[test]
    fn an_entry_that_goes_missing_trips_it() {
        let cause = trip(Oracle::Accounted, "[1,2]", |subject, pages| {
            let mut reading = read_honestly(subject, pages);
            reading.entries.remove(0);
            reading
        });
        assert_eq!(cause, "accounted/place");
    }

    #[test]
    fn a_number_that_loses_its_digits_trips_it() {
        let cause = trip(Oracle::Accounted, &tool_with(r#""default":1.50"#), |subject, pages| {
            miswriting(subject, pages, "1.50", "1.5")
        });
        assert_eq!(cause, "accounted/silent-change");
    }
}
