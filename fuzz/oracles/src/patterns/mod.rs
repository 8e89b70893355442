//! A second opinion on which patterns backtrack: a repeated group is dangerous if, and only if, it
//! can match some text in two ways.

mod atoms;
pub mod everyday;
pub mod matching;
pub mod steps;
pub mod syntax;
mod texts;
mod ways;

use std::collections::BTreeSet;
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use toolsieve_core::Code;
use toolsieve_core::call::Check;
use toolsieve_core::registry::{Audience, Registry};
use toolsieve_generators::Choices;

use crate::{Tally, Violation, ensure};

/// A pattern, with what trying texts on it has shown.
struct Trial {
    pattern: String,
    /// A text that it matches in two ways.
    witness: Option<String>,
    /// Whether intake must pass the pattern if there is no such text. It may be wary otherwise.
    is_exact: bool,
}

/// Builds a pattern from a stream of choices, and compares intake's verdict with trying it.
pub fn check(choices: &[u8], tally: &mut Tally) -> Result<(), Violation> {
    let mut choices = Choices::new(choices);
    let build = if choices.one_in(4) { ways::trial } else { atoms::trial };
    let trial = build(&mut choices);
    compare(&trial, refusal(&trial.pattern), tally)
}

/// The reason to skip what [`turns_on_the_version`].
pub(crate) const NEWER_UNICODE: &str = "a character that only a later Unicode assigns";

/// Whether a pattern asks for a property of a character that the product's tables lack, and that
/// regress's newer ones have. Each is then right for its version of Unicode.
pub(crate) fn turns_on_the_version(pattern: &str, text: &str) -> bool {
    let [ours, theirs] = [r"\p{Cn}", r"\P{Cn}"];
    let is_new = |c: String| {
        fancy_regex::Regex::new(ours).is_ok_and(|it| it.is_match(c.as_str()).unwrap_or(false))
            && atoms::compile(theirs).find(&c).is_some()
    };
    let odd = BTreeSet::from_iter(text.chars().filter(|c| !c.is_ascii()));
    pattern.to_lowercase().contains(r"\p{") && odd.into_iter().map(String::from).any(is_new)
}

fn refusal(pattern: &str) -> Option<Code> {
    let schema = json!({"type": "object", "pattern": pattern});
    let list =
        toolsieve_core::Intake::new().read_value(&json!([{"name": "a", "inputSchema": schema}]));
    list.tools().iter().flat_map(|tool| tool.codes()).max_by_key(|code| code.verdict())
}

/// Checks strings against `pattern`, as the argument of a call. `None` unless the tool is usable.
fn checker(pattern: &str) -> Option<impl Fn(&str) -> Check + use<>> {
    checker_of(json!({"pattern": pattern}), |text| text.into())
}

/// The same, where the text is a key and the pattern one of `patternProperties`.
fn key_checker(pattern: &str) -> Option<impl Fn(&str) -> Check + use<>> {
    let schema = json!({"patternProperties": {pattern: true}, "additionalProperties": false});
    checker_of(schema, |text| json!({text: null}))
}

fn checker_of(schema: Value, value: fn(&str) -> Value) -> Option<impl Fn(&str) -> Check + use<>> {
    let schema = json!({"type": "object", "properties": {"a": schema}});
    let list =
        toolsieve_core::Intake::new().read_value(&json!([{"name": "t", "inputSchema": schema}]));
    let mut registry = Registry::default();
    registry.refresh("s", list, UNIX_EPOCH);
    let entry = registry.tool(Audience::Model, "s", "t", UNIX_EPOCH).ok()?.clone();
    Some(move |text: &str| entry.check_arguments(&json!({"a": value(text)})))
}

fn compare(trial: &Trial, refusal: Option<Code>, tally: &mut Tally) -> Result<(), Violation> {
    let pattern = &trial.pattern;
    match (refusal, &trial.witness) {
        (Some(Code::PatternTooComplex), _) => return tally.skip("too costly to prove"),
        (Some(Code::PatternBacktracking), None) => {
            ensure!(!trial.is_exact, "false-alarm", "{pattern} matches no text in two ways");
            return tally.skip("intake is wary");
        }
        (Some(Code::PatternBacktracking), Some(_)) => {}
        (Some(code), _) => {
            return Err(Violation::new("misread", format_args!("{pattern}: {code}")));
        }
        (None, witness) => ensure!(witness.is_none(), "passed", "{pattern} on {witness:?}"),
    }
    tally.pass()
}

#[test]
fn either_wrong_verdict_trips_it() {
    let cause = |witness: Option<&str>, refusal| {
        let trial =
            Trial { pattern: String::new(), witness: witness.map(Into::into), is_exact: true };
        compare(&trial, refusal, &mut Tally::default()).unwrap_err().cause()
    };
    assert!(cause(Some("a"), None).ends_with("passed"));
    assert!(cause(None, Some(Code::PatternBacktracking)).ends_with("false-alarm"));
    assert!(cause(None, Some(Code::PatternInvalid)).ends_with("misread"));
}
