//! What a foreign spelling means: the name of a type, or a pattern that is not for Unicode mode.

use std::collections::BTreeSet;

use regress::Regex;
use serde_json::{Value, json};

use super::schema::is_ecmascript;
use crate::{Violation, ensure};

/// The types that an alias stands for.
pub(super) fn alias(name: &Value) -> Result<Vec<Value>, Violation> {
    let lower =
        if name.is_null() { "null".into() } else { name.as_str().unwrap_or("").to_lowercase() };
    let types: &[&str] = match lower.as_str() {
        "str" | "string" => &["string"],
        "int" | "int32" | "int64" | "long" | "integer" => &["integer"],
        "float" | "float32" | "float64" | "double" | "decimal" | "number" => &["number"],
        "bool" | "boolean" => &["boolean"],
        "dict" | "map" | "object" => &["object"],
        "list" | "array" => &["array"],
        "none" | "nonetype" | "null" => &["null"],
        "any" => &["string", "number", "boolean", "object", "array", "null"],
        _ => return Err(Violation::new("guessed-type", format_args!("{name} is no known alias"))),
    };
    Ok(types.iter().map(|&name| name.into()).collect())
}

/// `pattern-respelled`: in Unicode mode, intake's spelling matches the texts that the sent one
/// matches outside it, as judged by regress. Returns that spelling, which boon can read.
pub(super) fn respelled(sent: &str) -> Result<String, Violation> {
    let list = json!([{"name": "a", "inputSchema": {"pattern": sent}}]).to_string();
    let list = toolsieve_core::intake(list.as_bytes());
    let tool = list.usable().next().map(|tool| tool.to_value()).unwrap_or_default();
    let kept = tool["inputSchema"]["pattern"].as_str().unwrap_or(sent);
    if kept != sent {
        means_the_same(sent, kept)?;
    }
    Ok(kept.to_owned())
}

/// `kept` is valid, and matches the short texts that `sent` does.
pub(crate) fn means_the_same(sent: &str, kept: &str) -> Result<(), Violation> {
    ensure!(is_ecmascript(kept), "invalid", "{sent} becomes {kept}");
    // regress can run out of memory on a repeated group inside another.
    let repeated_groups = sent.split(')').skip(1).filter(|it| it.starts_with(['*', '+', '?', '{']));
    if sent == kept || repeated_groups.count() > 1 {
        return Ok(());
    }
    // Outside Unicode mode these would be plain letters, and a wide character would be two.
    let has_one_meaning =
        sent.is_ascii() && ![r"\p", r"\P", r"\u", r"\k"].iter().any(|it| sent.contains(it));
    let before = if is_ecmascript(sent) { Regex::with_flags(sent, "u").ok() } else { None };
    let before = before.or_else(|| Regex::new(sent).ok().filter(|_| has_one_meaning));
    let (Some(before), Ok(after)) = (before, Regex::with_flags(kept, "u")) else { return Ok(()) };
    let letters = BTreeSet::from_iter(sent.chars().chain(kept.chars()).chain("a0,/ ".chars()));
    let pairs =
        letters.iter().flat_map(|first| letters.iter().map(move |next| format!("{first}{next}")));
    let literals = [sent.replace(['\\', '^', '$'], ""), sent.replace(r"\\", r"\"), String::new()];
    for text in pairs.take(400).chain(letters.iter().map(char::to_string)).chain(literals) {
        let alike = before.find(&text).is_some() == after.find(&text).is_some();
        ensure!(alike, "respelled", "{sent} and {kept} differ on {text:?}");
    }
    Ok(())
}

#[test]
fn a_hyphen_that_becomes_a_range_trips_it() {
    assert_eq!(means_the_same(r"^[+\-\:]$", r"^[+\-:]$"), Ok(()));
    assert_eq!(means_the_same(r"^[+\-\:]$", "^[+-:]$").unwrap_err().cause(), "/respelled");
}
