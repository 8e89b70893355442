//! Guarantee 4: a cleaned schema accepts the values that the sent one did, as judged by boon.
//!
//! A finding changes that only at its own pointer, and as its [statement](crate::reference::repairs)
//! says. Where a constraint is lost, the schema may accept more, and never less.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::{Value, json};
use toolsieve_core::{Code, Finding, Limit, Profile};

use super::flat;
use super::judged::Judged;
use super::subject::{Entry, Setup};
use crate::reference::NOTHING_TO_JUDGE;
use crate::reference::cost::LARGEST_TOOL_BYTES;
use crate::reference::judge::Judge;
use crate::reference::repairs::{Obstacle, Reading, is_fault, meant};
use crate::reference::validator::{is_slow_to_compile, misreading};
use crate::reference::{schema, text};
use crate::{Tally, Violation, ensure};

/// The key in a tool's `_meta` under which a list can bring its own values to try. Travelling in
/// the list, they are shrunk along with it.
pub const VALUES_KEY: &str = "toolsieve/values";

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    for entry in judged.fresh(tally) {
        let (Ok(sent), Some((_, kept))) = (entry.sent(), entry.kept()) else {
            tally.skip(NOTHING_TO_JUDGE)?;
            continue;
        };
        let findings = match entry.tool.omitted_findings() {
            0 => Some(entry.findings().to_vec()),
            _ => all_findings(judged.subject, entry),
        };
        match findings.filter(|_| entry.raw().len() <= LARGEST_TOOL_BYTES) {
            None => tally.skip("too large for the validator")?,
            Some(findings) if judged.subject.profile == Profile::Strict => {
                flat::check(&sent.to_value(), kept, &findings, tally)?
            }
            Some(findings) => compare_repaired(&sent.to_value(), kept, &findings, tally)?,
        }
    }
    Ok(())
}

fn all_findings(subject: &Setup, entry: &Entry) -> Option<Vec<Finding>> {
    let alone = subject.with(Limit::Findings, 500).read_alone(entry.raw())?;
    (alone.tool.omitted_findings() == 0).then(|| alone.findings().to_vec())
}

/// Holds each schema of `kept` to what the findings on `sent` say.
fn compare_repaired(
    sent: &Value,
    kept: &Value,
    findings: &[Finding],
    tally: &mut Tally,
) -> Result<(), Violation> {
    let has = |code| findings.iter().any(|finding| finding.code() == code);
    // `output-schema-dropped`: any result is accepted.
    let is_gone = sent["outputSchema"].is_object() && kept.get("outputSchema").is_none();
    let is_said = has(Code::OutputSchemaDropped);
    let is_explained = is_said || findings.iter().any(|it| it.pointer() == "/outputSchema");
    let right = if is_gone { is_explained } else { !is_said || kept.get("outputSchema").is_none() };
    ensure!(right, "output-schema", "{sent} becomes {kept}");
    // `input-schema-assumed`: the call without arguments is accepted.
    if has(Code::InputSchemaAssumed) {
        let takes_it = Judge::of(&kept["inputSchema"]).accepts(&json!({})) == Some(true);
        ensure!(takes_it && kept["inputSchema"].get("properties").is_none(), "assumed", "{kept}");
    }
    compare_tools(sent, kept, findings, tally)
}

/// Compares each schema that both tools have.
pub(crate) fn compare_tools(
    sent: &Value,
    kept: &Value,
    findings: &[Finding],
    tally: &mut Tally,
) -> Result<(), Violation> {
    for member in ["inputSchema", "outputSchema"] {
        let within = |finding: &Finding| {
            let pointer = finding.pointer().strip_prefix('/')?.strip_prefix(member)?;
            Some((finding.code(), pointer.to_owned()))
        };
        let findings: Vec<_> = findings.iter().filter_map(within).collect();
        if let (Some(schema), Some(kept)) = (sent.get(member), kept.get(member)) {
            let given = &sent["_meta"][VALUES_KEY];
            let pair = Pair { sent: schema, kept, given, is_input: member == "inputSchema" };
            pair.compare(&findings, tally)?;
        }
    }
    Ok(())
}

/// One schema, before and after.
struct Pair<'a> {
    sent: &'a Value,
    kept: &'a Value,
    given: &'a Value,
    is_input: bool,
}

impl Pair<'_> {
    fn compare(&self, findings: &[(Code, String)], tally: &mut Tally) -> Result<(), Violation> {
        let Pair { sent, kept, .. } = *self;
        let is_faulty = findings.iter().any(|(code, _)| is_fault(*code));
        if (sent == kept && !is_faulty) || sent.is_null() {
            return tally.skip(NOTHING_TO_JUDGE);
        }
        if let Some(reason) = misreading(sent) {
            return tally.skip(reason);
        }
        if is_slow_to_compile(sent) || is_slow_to_compile(kept) {
            return tally.skip("too costly for the validator");
        }
        let readings = [Reading::Absent, Reading::Always, Reading::Never];
        let mut before = Vec::new();
        for &reading in &readings[..if is_faulty { readings.len() } else { 1 }] {
            match meant(sent, findings, self.is_input, reading) {
                Ok(schema) => before.push(Judge::of(&schema)),
                Err(Obstacle::Unstated(reason)) => return tally.skip(reason),
                Err(Obstacle::Broken(violation)) => return Err(violation),
            }
        }
        let (most, after) = (Rc::clone(&before[0]), Judge::of(kept));
        if most.validator().is_none() {
            return tally.skip("boon cannot read it as sent");
        }
        // A pattern that boon lacks may have stood where it does not look, and now stand in `$defs`.
        let is_foreign = |pattern| Judge::of(&json!({"pattern": pattern})).validator().is_none();
        if after.validator().is_none()
            && schema::all(kept).into_iter().flat_map(schema::patterns).any(is_foreign)
        {
            return tally.skip("boon cannot read a pattern");
        }
        ensure!(after.validator().is_some(), "unreadable", "{sent} becomes {kept}");
        // A keyword that is valid and still dropped, such as a long enum, has its own meaning too.
        if is_faulty {
            let unread = |code| matches!(code, Code::DialectUnknown | Code::RefDangling);
            let repairs = findings.iter().filter(|(code, _)| !is_fault(*code) || unread(*code));
            let repairs: Vec<_> = repairs.cloned().collect();
            let as_sent = meant(sent, &repairs, self.is_input, Reading::Never).ok();
            before.extend(as_sent.as_ref().map(Judge::of));
        }
        before.dedup_by(|a, b| Rc::ptr_eq(a, b));
        // What was dropped is where the values that tell the difference come from.
        let fullest = before.last().unwrap_or(&most);
        let values = schema::inside(self.given).chain(fullest.values()).chain(after.values());
        let (mut tried, mut seen) = (false, HashSet::new());
        let values = values.filter(|value| seen.insert(value.to_string()));
        for value in values.filter(|value| !is_faulty || can_be_sent(value)) {
            let Some(fits) = after.accepts(value) else { continue };
            if !fits {
                let fitted = before.iter().find(|judge| judge.accepts(value) == Some(true));
                let fitted = fitted.map(|judge| &judge.schema);
                ensure!(
                    fitted.is_none(),
                    "refuses-more",
                    "{value} fits {sent}, but not {kept}; it was read as {}",
                    fitted.unwrap_or(sent)
                );
            } else {
                ensure!(
                    most.accepts(value) != Some(false),
                    "accepts-more",
                    "{value} misses {sent}, but fits {kept}; it was read as {}",
                    most.schema
                );
            }
            tried = true;
        }
        tally.skip_many("under a finding's pointer", usize::from(is_faulty));
        if tried { tally.pass() } else { tally.skip("too costly for the validator") }
    }
}

/// A name or a value that intake cuts out as dangerous is not meant to be accepted afterwards.
fn can_be_sent(value: &Value) -> bool {
    let is_harmless = |text: &str| {
        !text::has_unseen(text)
            && !text.contains(char::is_control)
            && text != "__proto__"
            && !text.starts_with("$serde_json::private::")
    };
    text::strings(value).into_iter().all(is_harmless)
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

    /// What trips on a property `a` with this schema, if `from` is then replaced in its repair.
    macro_rules! misrepairing {
        ($schema:literal, $from:literal => $to:literal) => {{
            let list = tool_with(concat!(r#""properties":{"a":"#, $schema, "}"));
            trip(Oracle::Faithful, &list, |subject, pages| miswriting(subject, pages, $from, $to))
        }};
    }

    #[test]
    fn each_marked_repair_is_held_to_its_statement() {
        let causes = [
            misrepairing!(r#"{"type":"float"}"#, "number" => "integer"),
            misrepairing!(r#"{"enum":[1],"nullable":true}"#, ",null" => ""),
            misrepairing!(r#"{"required":true}"#, r#"["a"]"# => "[]"),
            misrepairing!(r#"{"minimum":1,"exclusiveMinimum":true}"#, "exclusiveM" => "m"),
            misrepairing!(r#"{"items":[{}],"additionalItems":false}"#, "false" => "true"),
        ];
        let more = ["refuses", "refuses", "accepts", "accepts", "accepts"];
        assert_eq!(causes, more.map(|more| format!("faithful/{more}-more")));
    }

    #[test]
    fn a_fault_excuses_nothing_beside_its_own_keyword() {
        let cause = misrepairing!(r#"{"minimum":"1","maximum":5}"#, r#""maximum":5"# => "");
        assert_eq!(cause, "faithful/accepts-more");
    }

    #[test]
    fn a_negation_that_is_kept_around_a_fault_trips_it() {
        let cause = misrepairing!(r#"{"not":{"minimum":"1"}}"#, r#""a":{}"# => r#""a":{"not":{}}"#);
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
