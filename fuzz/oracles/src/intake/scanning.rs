//! Core scans JSON by hand. This compares it with serde_json: where entries begin and end, which
//! of them are valid, and their canonical form.

use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use toolsieve_core::{Code, Fingerprint, Limit, Limits, Profile, Status};

use super::judged::Judged;
use super::subject::Entry;
use crate::reference::json::{self, Json, Refusal, Spelling};
use crate::{Tally, Violation, ensure};

pub(super) const JSON_FAULTS: &[Code] = &[
    Code::JsonSyntax,
    Code::JsonInvalidUtf8,
    Code::JsonLoneSurrogate,
    Code::JsonDuplicateKey,
    Code::JsonNumberOutOfRange,
    Code::ToolTooDeep,
    Code::ToolTooLarge,
];

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    if judged.subject.profile != Profile::Standard {
        return Ok(());
    }
    splits_alike(judged, tally)?;
    for entry in judged.fresh(tally) {
        is_as_valid(entry, &judged.subject.limits)?;
        hashes_alike(entry, tally)?;
        // Even a broken entry is on record under its name.
        let rest = entry.raw().strip_prefix(br#"{"name":"#).unwrap_or_default();
        let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<String>();
        let name = values
            .next()
            .and_then(Result::ok)
            .filter(|_| rest[values.byte_offset()..].starts_with(b","));
        ensure!(name.is_none() || name.as_deref() == entry.tool.name(), "name", "of {entry}");
    }
    Ok(())
}

fn splits_alike(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    let Judged { subject, list, reading, .. } = judged;
    if list.len() > subject.limits.get(Limit::ListBytes) {
        return tally.skip("past the limit on bytes");
    }
    let whole = match json::well_formed(list.strip_prefix("\u{feff}".as_bytes()).unwrap_or(list)) {
        Ok(whole) => whole,
        Err(Refusal::PrivateKey) => return tally.skip("a private key of serde_json"),
        Err(refusal) => {
            // Only a fault inside an entry leaves the list itself whole.
            let blamed =
                reading.entries.iter().any(|entry| json::well_formed(entry.raw()).is_err());
            ensure!(
                blamed || reading.status != Status::Ok,
                "broken-list-is-ok",
                "serde_json says {refusal:?}"
            );
            return tally.pass();
        }
    };
    let expected = match arrays_of_tools(whole).as_deref() {
        Some([]) => Vec::new(),
        Some([only]) => json::elements(only).unwrap_or_default(),
        _ => return tally.skip("more than one reading"),
    };
    let most = subject.limits.get(Limit::Tools);
    let wanted: Vec<_> = expected.iter().take(most).map(|raw| raw.get().as_bytes()).collect();
    let found: Vec<_> = reading.entries.iter().map(Entry::raw).collect();
    ensure!(
        found == wanted,
        "entries",
        "{} entries, where serde_json has {expected:?}",
        found.len()
    );
    // A cursor that is no string is valid JSON, and still a fault of the list.
    let whole = reading.status == Status::Ok
        || reading.problem.as_ref().is_some_and(|it| it.message().contains("nextCursor"));
    ensure!(
        whole || !(1..=most).contains(&expected.len()),
        "valid-list-is-faulted",
        "{:?}",
        reading.problem
    );
    tally.pass()
}

/// The arrays that could be the list. `None` if a key repeats or the server also reports an error.
fn arrays_of_tools(value: &RawValue) -> Option<Vec<&RawValue>> {
    fn member<'a>(object: &'a RawValue, key: &str) -> Option<Option<&'a RawValue>> {
        let members =
            if object.get().starts_with('{') { json::members(object)? } else { Vec::new() };
        let mut found = members.into_iter().filter(|(name, _)| name == key).map(|(_, value)| value);
        Some(found.next()).filter(|_| found.next().is_none())
    }
    let nested = member(value, "result")?.map_or(Some(None), |result| member(result, "tools"))?;
    let named: Vec<_> = member(value, "tools")?.into_iter().chain(nested).collect();
    let plain = member(value, "error")?.is_none() && named.len() < 2;
    plain.then(|| named.into_iter().chain([value]).filter(|it| it.get().starts_with('[')).collect())
}

fn is_as_valid(entry: &Entry, limits: &Limits) -> Result<(), Violation> {
    let faults: Vec<Code> =
        entry.codes.iter().copied().filter(|code| JSON_FAULTS.contains(code)).collect();
    let sent = match entry.sent() {
        Ok(sent) => sent,
        Err(Refusal::PrivateKey) => return Ok(()),
        // An entry can have several faults, and each reader stops at its own first.
        Err(refusal) => {
            ensure!(
                !faults.is_empty(),
                "accepts-invalid",
                "serde_json says {refusal:?} of {entry}"
            );
            return Ok(());
        }
    };
    let wanted = [
        (Code::JsonDuplicateKey, sent.repeats_a_key()),
        (Code::ToolTooDeep, sent.depth() > limits.get(Limit::Depth)),
        (Code::ToolTooLarge, sent.spell(Spelling::Compact).len() > limits.get(Limit::ToolBytes)),
    ];
    let wanted: Vec<Code> =
        wanted.into_iter().filter_map(|(code, due)| due.then_some(code)).collect();
    ensure!(
        wanted.is_empty() || !faults.is_empty(),
        "accepts-invalid",
        "no {wanted:?} for {entry}"
    );
    // Repair can take a tool past a limit.
    let due = |code: &Code| wanted.contains(code) || code.limit().is_some();
    ensure!(faults.iter().all(due), "refuses-valid", "{faults:?} for {entry}");
    Ok(())
}

fn hashes_alike(entry: &Entry, tally: &mut Tally) -> Result<(), Violation> {
    let hashed = match entry.sent() {
        Err(Refusal::TooDeep) => return tally.skip("deeper than serde_json reads"),
        Err(Refusal::PrivateKey) => return tally.skip("a private key of serde_json"),
        Ok(_) if entry.raw().len() > 2_000_000 => {
            return tally.skip("may have over a million values");
        }
        Ok(sent) if !sent.repeats_a_key() => Json::spell(sent, Spelling::Canonical).into_bytes(),
        _ => entry.raw().to_vec(),
    };
    let digits: String = Sha256::digest(&hashed).iter().map(|byte| format!("{byte:02x}")).collect();
    let (found, wanted) = (entry.fingerprint(), format!("sha256:{digits}"));
    let same = found.to_string() == wanted && wanted.parse::<Fingerprint>().ok() == Some(found);
    ensure!(same, "fingerprint", "{found}, not {wanted}, for {entry}");
    tally.pass()
}

#[cfg(test)]
mod tests {
    use crate::Oracle;
    use crate::intake::wrong::*;

    #[test]
    fn an_escaped_quote_taken_for_the_end_of_a_string_trips_it() {
        let cause = trip(Oracle::Scanning, r#"["a\",\"b"]"#, |subject, pages| {
            misreading(subject, pages, "\\", "")
        });
        assert_eq!(cause, "scanning/entries");
    }

    #[test]
    fn a_number_that_json_does_not_have_trips_it() {
        let cause = trip(Oracle::Scanning, "[[01]]", |subject, pages| {
            let mut reading = read_honestly(subject, pages);
            reading.entries[0].codes.clear();
            reading
        });
        assert_eq!(cause, "scanning/accepts-invalid");
    }
}
