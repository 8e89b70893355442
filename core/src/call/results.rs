//! The check of a call's result. What fits is never changed.

use jsonschema::json::cmp;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::parse::{self, Members};
use super::rounding::{self, Written};
use super::validator::Validator;
use super::{Cause, Check, Outcome, Problem, errors};
use crate::policy::{OnMisfit, ServerPolicy};

const STRUCTURED: &str = "structuredContent";

/// What a tool's `outputSchema` can tell.
pub(super) enum Output {
    Whole(Validator),
    /// Intake cut a part out, so it can tell a misfit but not a fit.
    Partial(Validator, Problem),
    /// Absent or dropped.
    Nothing(Problem),
    /// Compiling it would pass the bound.
    TooCostly(Problem),
}

pub(super) fn check<'o>(
    json: &[u8],
    policy: &ServerPolicy,
    output: impl FnOnce() -> &'o Output,
) -> Check {
    if json.len() > policy.result_bytes() {
        let message = format!(
            "the result has {} bytes, more than the limit `result_bytes` ({}); ask for less",
            json.len(),
            policy.result_bytes()
        );
        return withhold(Check::refused(Problem::new(Cause::ResultTooLarge, "", message)));
    }
    let members = match parse::members(json) {
        Ok(members) => members,
        Err(problem) => return withhold(Check::refused(problem)),
    };
    if members.get("isError").is_some_and(|flag| flag.get() == "true") {
        return Check::ACCEPTED.replaced_by(errors::clean(&members));
    }
    if members.get("resultType").and_then(|kind| parse::text(kind)).as_deref()
        == Some("input_required")
    {
        return Check::ACCEPTED;
    }
    let raw = members.get(STRUCTURED).map(|raw| raw.get());
    let (structured, output) = (raw.map(|raw| parse::value(raw.as_bytes())), output());
    let (outcome, mut problems) = judge(structured.as_ref(), output);
    // Most clients round too, and one inexact number must not let any misfit through.
    let may_pass = match (output, raw) {
        (Output::Whole(validator) | Output::Partial(validator, _), Some(raw))
            if problems.iter().any(|problem| problem.cause() == Cause::InexactNumber) =>
        {
            parse::value(rounding::within_range(raw).as_bytes())
                .is_ok_and(|(value, _)| validator.fits_when_rounded(&value) == Ok(true))
        }
        _ => outcome != Outcome::Refused,
    };
    let text = structured.and_then(Result::ok).map(|(value, _)| text_for(&members, &value));
    if let Some(Text::Differs(index)) = text {
        let message = "the JSON in this text differs from `structuredContent`";
        let pointer = format!("/content/{index}/text");
        problems.push(Problem::new(Cause::TextDisagrees, &pointer, message));
    }
    let check = Check::new(outcome, problems);
    match policy.on_misfit {
        _ if may_pass => check,
        OnMisfit::Refuse => withhold(check),
        OnMisfit::Warn => warn(check, &members, text == Some(Text::Same)),
    }
}

fn judge(
    structured: Option<&Result<(Value, Written), Problem>>,
    output: &Output,
) -> (Outcome, Vec<Problem>) {
    let (validator, doubt) = match output {
        Output::Whole(validator) => (validator, None),
        Output::Partial(validator, why) => (validator, Some(why)),
        Output::Nothing(why) => return (Outcome::Unchecked, vec![why.clone()]),
        Output::TooCostly(why) => return (Outcome::Refused, vec![why.clone()]),
    };
    let problems = match structured {
        None => {
            let message =
                "the tool has an `outputSchema`, but the result has no `structuredContent`";
            return (Outcome::Refused, vec![Problem::new(Cause::Misfit, "", message)]);
        }
        Some(Err(problem)) => vec![problem.clone()],
        Some(Ok((value, written))) => match (validator.fits(value, written), doubt) {
            (Ok(true), None) => return (Outcome::Accepted, Vec::new()),
            (Ok(true), Some(why)) => return (Outcome::Unchecked, vec![why.clone()]),
            (Ok(false), _) => validator.problems(value),
            (Err(problem), _) => vec![problem],
        },
    };
    let pointer = format!("/{STRUCTURED}");
    let is_open = problems.iter().any(|problem| problem.cause() == Cause::InexactNumber);
    let outcome = if is_open { Outcome::Unchecked } else { Outcome::Refused };
    (outcome, problems.into_iter().map(|problem| problem.under(&pointer)).collect())
}

fn blocks<'r>(result: &Members<'r>) -> Vec<&'r RawValue> {
    let content = result.get("content").map(|content| serde_json::from_str(content.get()));
    content.and_then(Result::ok).unwrap_or_default()
}

fn text_of(block: &RawValue) -> Option<String> {
    parse::text(parse::members(block.get().as_bytes()).ok()?.get("text")?)
}

/// What the text blocks say of the structured content.
#[derive(PartialEq)]
enum Text {
    Same,
    /// Nothing, or only its first item.
    Less,
    /// This block is the first that holds JSON, and none holds the same.
    Differs(usize),
}

fn text_for(result: &Members<'_>, structured: &Value) -> Text {
    // SDKs wrap what is no object as `{"result": ...}`, and send a list as one block an item.
    let wrapped = structured.as_object().filter(|members| members.len() == 1);
    let wrapped = wrapped.and_then(|members| members.values().next());
    let forms = [Some(structured), wrapped, wrapped.unwrap_or(structured).get(0)];
    let mut first = None;
    for (index, block) in blocks(result).into_iter().enumerate() {
        let Some(text) = text_of(block) else { continue };
        let is_json = text.trim_start().starts_with(['{', '[']);
        let said = is_json.then(|| parse::value(text.as_bytes()).ok()).flatten().map(|it| it.0);
        let is_said = |form: &Value| {
            form.as_str() == Some(&text) || said.as_ref().is_some_and(|said| cmp::equal(form, said))
        };
        match forms.iter().position(|form| form.is_some_and(is_said)) {
            Some(0 | 1) => return Text::Same,
            Some(_) => return Text::Less,
            None => first = first.or(said.map(|_| index)),
        }
    }
    first.map_or(Text::Less, Text::Differs)
}

fn with_member(members: &Members<'_>, key: &str, value: &RawValue) -> Option<Box<RawValue>> {
    let mut members = members.clone();
    members.insert(key.to_owned(), value);
    to_raw_value(&members).ok()
}

/// Passes a misfit's content on, with its structure as text unless that `is_said`, and a warning.
fn warn(check: Check, result: &Members<'_>, is_said: bool) -> Check {
    let text_block = |text: &str| to_raw_value(&json!({"type": "text", "text": text})).ok();
    let rebuild = || {
        let mut result = result.clone();
        let structured = result.remove(STRUCTURED);
        let mut content: Vec<_> = blocks(&result).into_iter().map(RawValue::to_owned).collect();
        if let Some(structured) = structured.filter(|_| !is_said) {
            content.push(text_block(structured.get())?);
        }
        content.push(text_block(&format!(
            "Warning: this result could not be confirmed to fit the tool's output schema.\n{check}"
        ))?);
        with_member(&result, "content", &to_raw_value(&content).ok()?)
    };
    match rebuild() {
        Some(replacement) => check.replaced_by(Some(replacement.get().to_owned())),
        None => withhold(check),
    }
}

fn withhold(check: Check) -> Check {
    let text = format!("The tool ran, but its result is withheld.\n{check}");
    let error = json!({
        "content": [{"type": "text", "text": text}],
        "isError": true,
        "resultType": "complete",
    });
    check.replaced_by(Some(error.to_string()))
}
