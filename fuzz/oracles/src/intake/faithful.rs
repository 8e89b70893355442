//! Guarantee 4: under `standard`, a valid schema that ends `usable` accepts the same values after
//! cleaning as before, as judged by boon. One that ends `degraded` may only accept more.

use serde_json::Value;
use toolsieve_core::{Code, Profile, Verdict};

use super::judged::Judged;
use super::subject::Entry;
use crate::reference::validator::{Validator, is_slow_to_compile};
use crate::reference::{probes, schema, with_ample_stack};
use crate::{Tally, Violation, ensure};

/// The key in a tool's `_meta` under which a list can bring its own values to try. Travelling in
/// the list, they are shrunk along with it.
pub const VALUES_KEY: &str = "toolsieve/values";

/// boon takes time in the square of a schema's size.
pub(crate) const LARGEST_TOOL_BYTES: usize = 32 * 1024;
/// Pairs of subschema and value for one validation. A small schema can stand for billions.
const MOST_STEPS: usize = 1_000;

/// How the values that a cleaned schema accepts may differ from those of the sent one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leeway {
    None,
    MayAcceptMore,
}

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    if judged.subject.profile != Profile::Standard {
        return Ok(());
    }
    for entry in judged.fresh(tally) {
        match (entry.sent(), entry.kept(), obstacle(entry)) {
            (Ok(sent), Some((_, kept)), None) => {
                let usable = entry.verdict == Verdict::Usable;
                let leeway = if usable { Leeway::None } else { Leeway::MayAcceptMore };
                compare_tools(&sent.to_value(), kept, leeway, tally)?;
            }
            (_, Some(_), Some(reason)) => tally.skip(reason)?,
            _ => tally.skip("unusable")?,
        }
    }
    Ok(())
}

fn obstacle(entry: &Entry) -> Option<&'static str> {
    if entry.codes.iter().any(|code| code.changes_values()) {
        Some("marked repair")
    } else if entry.has(Code::PropertyProto) || entry.has(Code::TextHidden) {
        Some("a name or a value may be cut out")
    } else {
        (entry.raw().len() > LARGEST_TOOL_BYTES).then_some("too large for the validator")
    }
}

/// Compares each schema that both tools have.
pub(crate) fn compare_tools(
    sent: &Value,
    kept: &Value,
    leeway: Leeway,
    tally: &mut Tally,
) -> Result<(), Violation> {
    let given = &sent["_meta"][VALUES_KEY];
    for member in ["inputSchema", "outputSchema"] {
        if let (Some(sent), Some(kept)) = (sent.get(member), kept.get(member)) {
            compare(sent, kept, given, leeway, tally)?;
        }
    }
    Ok(())
}

fn compare(
    sent: &Value,
    kept: &Value,
    given: &Value,
    leeway: Leeway,
    tally: &mut Tally,
) -> Result<(), Violation> {
    if sent == kept {
        return tally.skip("passed on unchanged");
    }
    if asserts_a_format(sent) {
        return tally.skip("boon asserts the format `regex`");
    }
    if is_slow_to_compile(sent) || is_slow_to_compile(kept) {
        return tally.skip("too costly for the validator");
    }
    let Some(before) = Validator::of(sent) else {
        return tally.skip("boon cannot read it as sent");
    };
    let Some(after) = Validator::of(kept) else {
        return Err(Violation::new("unreadable", format_args!("{sent} becomes {kept}")));
    };
    let mut values: Vec<Value> = schema::inside(given).cloned().collect();
    values.extend(probes::of(sent).into_iter().chain(probes::of(kept)));
    // What was dropped from the sent schema may be the costly part.
    values.retain(|value| [sent, kept].iter().all(|root| is_affordable(root, value)));
    if values.is_empty() {
        return tally.skip("too costly for the validator");
    }
    for value in &values {
        let (fitted, fits) = (before.accepts(value), after.accepts(value));
        ensure!(fits || !fitted, "refuses-more", "{value} fits {sent}, but not {kept}");
        let allowed = fitted || !fits || leeway == Leeway::MayAcceptMore;
        ensure!(allowed, "accepts-more", "{value} misses {sent}, but fits {kept}");
    }
    tally.pass()
}

/// Whether this holds the one format that boon cannot be told to ignore in older drafts.
fn asserts_a_format(value: &Value) -> bool {
    value["format"] == "regex" || schema::inside(value).any(asserts_a_format)
}

/// Whether boon may be asked about `value`.
pub(crate) fn is_affordable(schema: &Value, value: &Value) -> bool {
    is_cheap(schema, schema, value, &mut MOST_STEPS.clone())
}

/// Whether validation stays within `steps`, if every branch is taken.
pub(crate) fn is_cheap(root: &Value, at: &Value, value: &Value, steps: &mut usize) -> bool {
    let Some(left) = steps.checked_sub(1) else { return false };
    *steps = left;
    let mut apply =
        |inner: &Value, value: &Value| with_ample_stack(|| is_cheap(root, inner, value, steps));
    at.as_object().into_iter().flatten().all(|(keyword, held)| match keyword.as_str() {
        "$ref" => schema::target(root, at).is_none_or(|target| apply(target, value)),
        "properties" => (value.as_object().into_iter().flatten())
            .all(|(name, member)| held.get(name).is_none_or(|inner| apply(inner, member))),
        _ => schema::held_by(keyword, held).all(|(reach, inner)| match reach {
            schema::Reach::Same => apply(inner, value),
            schema::Reach::Inner => schema::inside(value).all(|part| apply(inner, part)),
            schema::Reach::Nothing => true,
        }),
    })
}

#[cfg(test)]
mod tests {
    use crate::Oracle;
    use crate::intake::wrong::*;

    const NESTED: &str = r#""properties":{"a":{"items":{"anyOf":[{"maximum":5}]}}}"#;

    #[test]
    fn a_constraint_dropped_in_silence_trips_it() {
        let cause = trip(Oracle::Faithful, &tool_with(NESTED), |subject, pages| {
            miswriting(subject, pages, r#""maximum":5"#, "")
        });
        assert_eq!(cause, "faithful/accepts-more");
    }

    #[test]
    fn a_bound_made_exclusive_trips_it() {
        let cause = trip(Oracle::Faithful, &tool_with(NESTED), |subject, pages| {
            miswriting(subject, pages, "maximum", "exclusiveMaximum")
        });
        assert_eq!(cause, "faithful/refuses-more");
    }

    #[test]
    fn values_that_the_list_brings_are_tried() {
        let list = r#"[{"name":"a","_meta":{"toolsieve/values":[{"a":"xy"}]},"inputSchema":
            {"type":"object","properties":{"a":{"pattern":"^[^x]|.[^y]"}}}}]"#;
        let cause =
            trip(Oracle::Faithful, list, |subject, pages| miswriting(subject, pages, "^y", "^z"));
        assert_eq!(cause, "faithful/accepts-more");
    }
}
