//! The table of docs/embed.md for results: the outcome of each kind, and what is passed on.

use serde_json::{Value, json};
use toolsieve_core::call::{Cause, Check, Outcome};
use toolsieve_core::registry::Entry;
use toolsieve_generators::Choices;

use super::reference::Reference;
use super::{Served, edited};
use crate::{Tally, Violation, ensure};
use toolsieve_judge::schema::inside;
use toolsieve_judge::text;

/// The limit `result_bytes` of the strict server.
pub(super) const STRICT_BYTES: usize = 20_000;
const ERROR_CHARS: usize = 8_000;
const STRUCTURED: &str = "structuredContent";
/// Values of each tool that are also sent with a text.
const WITH_TEXT: usize = 6;

pub(super) fn check(served: &Served<'_>, tally: &mut Tally) -> Result<(), Violation> {
    let output = served.definition.get("outputSchema").map(Reference::of).transpose()?;
    match &output {
        Some(output) => structured(served, output, tally)?,
        None => {
            let check = of(served.lax, &json!({"content": [], STRUCTURED: {}}));
            let right =
                check.outcome() == Outcome::Unchecked && causes(&check) == [Cause::NoSchema];
            ensure!(right && check.replacement().is_none(), "unchecked", "{check:?}");
        }
    }
    // The texts of the tool as it was sent are as hostile as any.
    let sent: Value = serde_json::from_slice(served.lax.tool().raw()).unwrap_or_default();
    let texts: Vec<&str> = text::strings(&sent).into_iter().rev().take(12).collect();
    error(served.lax, &texts)?;
    if output.is_some() {
        // A cut can fall anywhere in any text.
        let choices = &mut Choices::from_seed(served.source.seed);
        let unit = if choices.one_in(4) {
            "é".into()
        } else {
            choices.text().chars().take(9).collect::<String>() + "a"
        };
        let long = String::from_iter(unit.chars().cycle().take(ERROR_CHARS - choices.below(4)));
        error(served.lax, &[&long, "ab", "c"])?;
        // What is no text has as much room again, and its loss is marked.
        let key = choices.pick(&["_meta", STRUCTURED, "content", "a"]);
        let result = json!({"isError": true, key: {"a": "a".repeat(ERROR_CHARS)}});
        let passed = passed(&of(served.lax, &result)).unwrap_or(result).to_string();
        let is_cut = passed.len() < ERROR_CHARS && passed.contains("toolsieve left out");
        ensure!(is_cut, "error-not-bounded", "{passed}");
        exempt_or_withheld(served.strict)?;
    }
    tally.pass()
}

fn of(entry: &Entry, result: &Value) -> Check {
    entry.check_result(result.to_string().as_bytes())
}

fn causes(check: &Check) -> Vec<Cause> {
    check.problems().iter().map(|problem| problem.cause()).collect()
}

fn passed(check: &Check) -> Option<Value> {
    check.replacement().map(|json| serde_json::from_str(json).unwrap_or_default())
}

fn block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn texts(result: &Value) -> Vec<&str> {
    inside(&result["content"]).filter_map(|block| block["text"].as_str()).collect()
}

fn structured(served: &Served, output: &Reference, tally: &mut Tally) -> Result<(), Violation> {
    let mut fitting = Vec::new();
    for (count, (value, is_cheap)) in served.values(&output.schema, tally)?.into_iter().enumerate()
    {
        let result = json!({"content": [], STRUCTURED: value});
        let check = of(served.lax, &result);
        output.compare(&check, &value, &result, tally)?;
        warned(&result, &check)?;
        // The judge's copy of the schema is rounded too. But it reads a double as its shortest
        // decimal, which from 2^53 on is another whole number.
        let is_sparse =
            |it: &Value| it.is_f64() && it.as_f64().map(f64::abs) >= Some(2f64.powi(53));
        let has_sparse = |it: &Value| text::descendants(it).into_iter().any(is_sparse);
        if causes(&check) == [Cause::InexactNumber]
            && !(has_sparse(&value) || has_sparse(&output.schema.json))
        {
            let is_replaced = check.replacement().is_some();
            let is_wrong = output.schema.accepts(&value) == Some(is_replaced)
                && output.schema.confirms(&value, is_replaced);
            ensure!(!is_wrong, "rounded", "{result} gives {check:?}");
        }
        fitting
            .extend((is_cheap && check.outcome() == Outcome::Accepted).then(|| value.to_string()));
        if is_cheap && count < WITH_TEXT && !causes(&check).contains(&Cause::InvalidJson) {
            with_text(served, &value, &check)?;
            with_any_member(served, &result, &check, served.source.seed ^ count as u64)?;
        }
    }
    let check =
        |text: &str| served.lax.check_result(format!(r#"{{"{STRUCTURED}":{text}}}"#).as_bytes());
    let schema = served.tool.output_schema().unwrap_or_default();
    edited::check(served, (schema, &fitting), check, |value| json!({STRUCTURED: value}), tally)?;
    let result = json!({"content": [block("a text")]});
    let check = of(served.lax, &result);
    ensure!(check.outcome() != Outcome::Accepted, "accepts-no-structure", "{check:?}");
    warned(&result, &check)
}

/// A misfit keeps its content and its other members, has its structure as text, and gains a warning.
fn warned(result: &Value, check: &Check) -> Result<(), Violation> {
    let right = match passed(check) {
        None => check.outcome() != Outcome::Refused,
        Some(passed) => {
            let structure = result.get(STRUCTURED).map(Value::to_string);
            let content = texts(result);
            is_doubted(check)
                && texts(&passed).split_last().is_some_and(|(warning, kept)| {
                    let added = kept.strip_prefix(&content[..]);
                    let is_said =
                        |text: &&str| result.get(STRUCTURED).is_some_and(|it| says(text, it));
                    let is_kept = added == Some(&Vec::from_iter(structure.as_deref())[..])
                        || added == Some(&[]) && content.iter().any(is_said);
                    is_kept && warning.ends_with(&check.to_string())
                })
                && passed.get(STRUCTURED).is_none()
                && passed["_meta"] == result["_meta"]
        }
    };
    ensure!(right, "replacement", "{result} gives {check:?}");
    Ok(())
}

/// Whether `text` is all of `value`, or all of its only member.
fn says(text: &str, value: &Value) -> bool {
    let only = value.as_object().filter(|it| it.len() == 1).and_then(|it| it.values().next());
    let is_it =
        |it: &Value| *it == text || [it.to_string(), format!("{it:#}")].contains(&text.into());
    is_it(value) || only.is_some_and(is_it)
}

/// JSON in the text is noted if it differs from the structure, and never changes the outcome.
fn with_text(served: &Served<'_>, value: &Value, bare: &Check) -> Result<(), Violation> {
    let other = json!({"something": [value, "else"]}).to_string();
    let mut forms = vec![(vec![format!("{value:#}")], false), (vec!["Done.".into()], false)];
    // A server may put the same in two ways, and an SDK sends a wrapped value bare.
    let bare_member = value.as_object().filter(|members| members.len() == 1);
    forms.extend(bare_member.map(|it| (it.values().map(Value::to_string).collect(), false)));
    if value.is_object() || value.is_array() {
        forms.push((vec![other.clone(), value.to_string()], false));
    }
    forms.push((vec!["Done.".into(), other], true));
    // A text may say only a part, however that is then noted.
    for part in text::descendants(value).into_iter().skip(1).take(3) {
        let text = part.as_str().map_or_else(|| part.to_string(), Into::into);
        let result = json!({"content": [block(&text)], STRUCTURED: value});
        warned(&result, &of(served.lax, &result))?;
    }
    for (texts, disagrees) in forms {
        let content: Vec<Value> = texts.iter().map(|text| block(text)).collect();
        let result = json!({"content": content, STRUCTURED: value, "_meta": {"a": 1}});
        let check = of(served.lax, &result);
        let noted = check.problems().iter().find(|it| it.cause() == Cause::TextDisagrees);
        let is_full = check.problems().len() == 10;
        let right = noted.map(|it| it.pointer()) == disagrees.then_some("/content/1/text");
        ensure!(right || is_full, "disagreement", "{result} gives {check:?}");
        ensure!(check.outcome() == bare.outcome(), "text-decides", "{result} gives {check:?}");
        warned(&result, &check)?;
        if disagrees && result.to_string().len() <= STRICT_BYTES {
            let check = of(served.strict, &result);
            let right = is_withheld(&check) == bare.replacement().is_some();
            ensure!(right, "not-withheld", "{result} gives {check:?}");
        }
    }
    Ok(())
}

/// Only an error or a question is exempt from the check, whatever else a result holds.
fn with_any_member(
    served: &Served<'_>,
    result: &Value,
    bare: &Check,
    seed: u64,
) -> Result<(), Violation> {
    let (choices, mut result) = (&mut Choices::from_seed(seed), result.clone());
    let key = choices.pick(&["isError", "resultType", "content", "_meta"]);
    result[key] = serde_json::from_str(&choices.value()).unwrap_or_default();
    let is_exempt = result["isError"] == true || result["resultType"] == "input_required";
    let (check, wanted) =
        (of(served.lax, &result), if is_exempt { Outcome::Accepted } else { bare.outcome() });
    ensure!(check.outcome() == wanted, "member-decides", "{result} gives {check:?}");
    Ok(())
}

/// Whether a tool error takes the result's place, with the cause and nothing else.
fn is_withheld(check: &Check) -> bool {
    passed(check).is_some_and(|passed| {
        matches!(texts(&passed)[..], [only] if only.ends_with(&check.to_string()))
            && passed["isError"] == true
            && passed.get(STRUCTURED).is_none()
            && is_doubted(check)
    })
}

fn is_doubted(check: &Check) -> bool {
    check.outcome() == Outcome::Refused || causes(check).contains(&Cause::InexactNumber)
}

fn error(entry: &Entry, sent: &[&str]) -> Result<(), Violation> {
    let image = json!({"type": "image", "data": "", "mimeType": "image/png"});
    let content: Vec<Value> = sent.iter().map(|text| block(text)).chain([image]).collect();
    let result = json!({"content": content, "isError": true, "_meta": {"a": 1}});
    let check = of(entry, &result);
    ensure!(check.outcome() == Outcome::Accepted, "error-refused", "{result} gives {check:?}");
    error_is_clean(&result, passed(&check).as_ref())
}

fn error_is_clean(result: &Value, replacement: Option<&Value>) -> Result<(), Violation> {
    let passed = replacement.unwrap_or(result);
    let (before, after) = (texts(result).concat(), texts(passed).concat());
    let (sent_chars, chars) = (before.chars().count(), after.chars().count());
    let is_clean = texts(passed).iter().all(|text| !text::has_unseen(text));
    ensure!(is_clean && chars <= ERROR_CHARS, "error-not-clean", "{result} becomes {passed}");
    let is_plain = before.chars().all(|c| matches!(c, ' '..='~' | 'é'));
    let letters = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>();
    let kept = match (is_plain, sent_chars <= ERROR_CHARS) {
        (true, true) => replacement.is_none(),
        (true, false) => after.split_once("\n[toolsieve left out ").is_some_and(|(head, rest)| {
            let (count, tail) = rest.split_once(" characters here]\n").unwrap_or_default();
            let count = count.parse().unwrap_or(0) + head.chars().count() + tail.chars().count();
            before.starts_with(head)
                && before.ends_with(tail)
                && count == sent_chars
                && chars > ERROR_CHARS / 2
        }),
        (false, true) => letters(&before) == letters(&after),
        (false, false) => true,
    };
    let others = |it: &Value| [it["isError"].clone(), it["_meta"].clone()];
    let last = |it: &Value| inside(&it["content"]).last().cloned();
    let kept = kept && others(passed) == others(result) && last(passed) == last(result);
    ensure!(kept, "error-lost", "{result} becomes {passed}");
    Ok(())
}

/// What is decided before the schema is looked at.
fn exempt_or_withheld(strict: &Entry) -> Result<(), Violation> {
    let asking = r#"{"resultType":"input_required"}"#;
    let check = strict.check_result(format!("{asking:STRICT_BYTES$}").as_bytes());
    let right = check.outcome() == Outcome::Accepted && check.replacement().is_none();
    ensure!(right, "not-exempt", "{check:?}");
    let refused = [
        (format!(" {asking:STRICT_BYTES$}"), Cause::ResultTooLarge),
        (r#"{"isError":false,"isError":true}"#.to_owned(), Cause::InvalidJson),
        (r#""a text""#.to_owned(), Cause::InvalidJson),
    ];
    for (result, cause) in refused {
        let check = strict.check_result(result.as_bytes());
        let right = is_withheld(&check) && causes(&check) == [cause];
        ensure!(right, "not-withheld", "{} gives {check:?}", result.trim());
    }
    Ok(())
}

#[test]
fn an_error_that_is_passed_on_dirty_or_emptied_trips_it() {
    let result = json!({"content": [block("a\u{202e}b")]});
    assert_eq!(error_is_clean(&result, None).unwrap_err().cause(), "/error-not-clean");
    let emptied = json!({"content": []});
    assert_eq!(error_is_clean(&result, Some(&emptied)).unwrap_err().cause(), "/error-lost");
}
