//! Guarantee 4 under `strict`, and the statement of `strict-left-out`: the root is closed, a list
//! of types is narrowed to one of them, `maxLength` is capped, and every other constraint is kept
//! as it was sent or has a finding at its place.

use serde_json::Value;
use toolsieve_core::{Code, Finding, Verdict};

use crate::reference::NOTHING_TO_JUDGE;
use crate::reference::schema::inside;
use crate::reference::schema::step;
use crate::{Tally, Violation, ensure};

const LONGEST: f64 = 10_000.0;

pub(super) fn check(
    sent: &Value,
    kept: &Value,
    findings: &[Finding],
    tally: &mut Tally,
) -> Result<(), Violation> {
    let (before, after) = (&sent["inputSchema"], &kept["inputSchema"]);
    let is_usable = findings.iter().all(|it| it.code().verdict() == Verdict::Usable);
    if !is_usable || !before.is_object() {
        return tally.skip(NOTHING_TO_JUDGE);
    }
    let names = |schema: &Value| {
        let mut names: Vec<_> = inside(&schema["required"]).map(Value::to_string).collect();
        names.sort();
        names.dedup();
        names
    };
    ensure!(names(before) == names(after), "strict-required", "{before} becomes {after}");
    for (name, field) in before["properties"].as_object().into_iter().flatten() {
        let flat = &after["properties"][name];
        let is_left_out = |keyword| {
            let pointer = format!("/inputSchema/properties{}{}", step(name), step(keyword));
            findings.iter().any(|it| it.code() == Code::StrictLeftOut && it.pointer() == pointer)
        };
        for keyword in ["type", "enum", "minimum", "maximum", "maxLength", "pattern"] {
            let (sent, kept) = (&field[keyword], &flat[keyword]);
            let may_differ = match keyword {
                "type" => inside(sent).any(|name| name == kept),
                "maxLength" => sent.as_f64() > Some(LONGEST) && kept.as_f64() == Some(LONGEST),
                "pattern" => kept.is_null(),
                _ => false,
            };
            let right = sent == kept || (may_differ && is_left_out(keyword));
            ensure!(right, "strict-field", "`{keyword}` of {field} becomes that of {flat}");
        }
    }
    tally.pass()
}

#[cfg(test)]
mod tests {
    use crate::Oracle;
    use crate::intake::wrong::*;

    #[test]
    fn a_bound_that_only_strict_changes_trips_it() {
        let list = tool_with(r#""properties":{"a":{"type":"string","maxLength":20000}}"#);
        let cause =
            trip(Oracle::Faithful, &list, |it, pages| miswriting(it, pages, "10000", "1000"));
        assert_eq!(cause, "faithful/strict-field");
    }
}
