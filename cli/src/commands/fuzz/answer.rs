//! One line from the adapter.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;
use toolsieve_engine::{excerpt, hash};

use super::roles::Role;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Answer {
    #[serde(alias = "tool", deserialize_with = "even_if_null")]
    pub(super) schema: Option<Box<RawValue>>,
    /// For each value, a boolean or an answer of its own, such as an error.
    pub(super) accepts: Option<Vec<Box<RawValue>>>,
    #[serde(deserialize_with = "even_if_null")]
    pub(super) arguments: Option<Box<RawValue>>,
    /// Whether the converter changed its argument.
    pub(super) mutated: bool,
    /// The expression that asks a `validator` about a `value`.
    pub(super) check: String,
    pub(super) refused: Option<Value>,
    pub(super) invalid: Option<String>,
    pub(super) error: Option<String>,
    /// The exception's class, and those above it.
    pub(super) types: Vec<String>,
    at: Option<String>,
    /// What tells two errors at one place apart.
    source: Option<String>,
    /// The expression that calls a function, with `{}` for the arguments.
    pub(super) call: String,
    /// The files of the converter's code.
    pub(super) sources: Vec<PathBuf>,
}

fn even_if_null<'de, D: Deserializer<'de>>(member: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Deserialize::deserialize(member).map(Some)
}

impl Answer {
    pub(super) fn read(line: &[u8]) -> Result<Answer> {
        let context = || format!("cannot read the adapter's answer {}", excerpt(line.trim_ascii()));
        serde_json::from_str(&well_formed(line)).with_context(context)
    }

    pub(super) fn serves(&self, role: Role) -> bool {
        [self.schema.is_some(), self.accepts.is_some(), self.arguments.is_some()][role as usize]
    }

    /// Whether it declines on purpose, or throws one of the `declared` exceptions.
    pub(super) fn is_refusal(&self, declared: &[String]) -> bool {
        let is_thrown = |text: &String| {
            self.types.contains(text) || self.error.iter().any(|error| error.contains(text))
        };
        self.refused.is_some() || declared.iter().any(is_thrown)
    }

    /// An exception is labelled by its place. With none given, the opening of its message has to
    /// do, up to the first word that `unquotable` has.
    pub(super) fn cause(&self, unquotable: &str) -> String {
        let class = self.types.first().map_or("error", String::as_str);
        let Some(at) = self.at.as_deref().filter(|at| !at.is_empty()) else {
            let words = self.error.iter().flat_map(|error| error.split_whitespace());
            let is_word = |word: &&str| {
                word.chars().all(char::is_alphabetic)
                    && !(word.len() > 3 && unquotable.contains(word))
            };
            let words = words.map(|word| word.trim_end_matches(':')).take_while(is_word);
            let words = words.take(8).collect::<Vec<_>>().join("-");
            return format!("raised/{}", if words.is_empty() { class } else { &words });
        };
        match self.source.as_deref().filter(|source| !source.is_empty()) {
            Some(source) => format!("raised/{class}@{at}#{}", &hash(source.as_bytes())[..4]),
            None => format!("raised/{class}@{at}"),
        }
    }
}

/// JSON with U+FFFD for each half of a surrogate pair that stands alone. Python and JavaScript
/// write those when a text is cut, and serde_json does not read them.
fn well_formed(line: &[u8]) -> String {
    let mut json = String::from_utf8_lossy(line).into_owned();
    let unit = |json: &str, at: usize| {
        u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
    };
    let mut at = 0;
    while let Some(offset) = json.bytes().skip(at).position(|byte| byte == b'\\') {
        at += offset;
        match (unit(&json, at), unit(&json, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += 10,
            (Some(0xD800..0xE000), _) => json.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    json
}

#[test]
fn only_a_lone_surrogate_is_replaced() {
    let line = br#"{"error": "\ud83d\ude00 \ud83d \ude00 \\ud83d \ud83d"}"#;
    let error = Answer::read(line).unwrap().error.unwrap();
    assert_eq!(error, "\u{1f600} \u{fffd} \u{fffd} \\ud83d \u{fffd}");
}
