//! An error result with all its text cleaned and bounded, wherever that stands.

use std::borrow::Cow;

use serde_json::Value;
use serde_json::value::RawValue;

use super::parse::{self, Members};
use crate::{inert, skim};

/// Characters of an error's text over all its blocks, and again bytes of everything else in it.
const ERROR_CHARS: usize = 8_000;
/// A block that loses one of these is no longer valid, and goes as a whole.
const ESSENTIAL: [&str; 8] =
    ["type", "text", "data", "blob", "mimeType", "resource", "uri", "name"];

/// The `data` of a JSON-RPC error without hidden and control characters. `None` if it is not
/// JSON, or has more than 8,000 bytes.
///
/// ```
/// let data = toolsieve_core::call::clean_error_data(br#"{"path": "a\u202eb", "n": 1.0}"#);
/// assert_eq!(data.as_deref(), Some(r#"{"path": "ab", "n": 1.0}"#));
/// ```
pub fn clean_error_data(json: &[u8]) -> Option<String> {
    Cleaner::new().other(serde_json::from_slice::<&RawValue>(json).ok()?.get())
}

/// What is passed on in place of `result`, or `None` if it is clean and bounded already.
pub(super) fn clean(result: &Members<'_>) -> Option<String> {
    let mut cleaner = Cleaner::new();
    let blocks = result.get("content").and_then(|it| serde_json::from_str(it.get()).ok());
    let content = blocks.map(|blocks: Vec<&RawValue>| {
        let kept: Vec<_> = blocks.iter().filter_map(|block| cleaner.block(block, true)).collect();
        cleaner.changed |= kept.len() < blocks.len();
        format!("[{}]", kept.join(","))
    });
    let member = |(key, value): (&String, &&RawValue)| match (key.as_str(), &content) {
        ("content", Some(content)) => Some(format!(r#""content":{content}"#)),
        ("isError", _) => Some(r#""isError":true"#.to_owned()),
        _ => cleaner.member(key, value),
    };
    let members: Vec<_> = result.iter().filter_map(member).collect();
    cleaner.changed.then(|| format!("{{{}}}", members.join(",")))
}

struct Cleaner {
    text_left: usize,
    other_left: usize,
    changed: bool,
}

impl Cleaner {
    fn new() -> Cleaner {
        Cleaner { text_left: ERROR_CHARS, other_left: ERROR_CHARS, changed: false }
    }

    /// A content block, or the resource in one. `None` if nothing of use is left of it.
    fn block(&mut self, block: &RawValue, may_embed: bool) -> Option<String> {
        // Of two equal keys the last is kept, as the official clients would read it.
        self.changed |= parse::members(block.get().as_bytes()).is_err();
        let members: Members<'_> = serde_json::from_str(block.get()).ok()?;
        members.get(if may_embed { "type" } else { "uri" })?;
        let mut kept = Vec::new();
        for (key, value) in members {
            let own = |json: &str| format!(r#""{key}":{json}"#);
            let member = match (key.as_str(), parse::text(value)) {
                ("text", Some(text)) => self.text(&text).map(|json| own(&json)),
                ("data" | "blob", Some(data)) if is_base64(&data) => Some(own(value.get())),
                ("resource", _) if may_embed => self.block(value, false).map(|json| own(&json)),
                _ => self.member(&key, value),
            };
            if member.is_none() && ESSENTIAL.contains(&key.as_str()) {
                return None;
            }
            kept.extend(member);
        }
        Some(format!("{{{}}}", kept.join(",")))
    }

    /// Text is cut where its share ends.
    fn text(&mut self, text: &str) -> Option<String> {
        let cleaned = self.string(text, self.text_left);
        self.text_left = self.text_left.saturating_sub(cleaned.chars().count());
        (!cleaned.is_empty() || text.is_empty()).then(|| Value::from(cleaned).to_string())
    }

    fn member(&mut self, key: &str, value: &RawValue) -> Option<String> {
        self.other(&format!("{}:{}", Value::from(key), value.get()))
    }

    /// Anything else is a program's to read, so it is kept whole or not at all.
    fn other(&mut self, mut json: &str) -> Option<String> {
        let Some(left) = self.other_left.checked_sub(json.len()) else {
            self.changed = true;
            return None;
        };
        self.other_left = left;
        let mut out = String::with_capacity(json.len());
        while let Some(start) = json.find('"') {
            let end = skim::value_end(json.as_bytes(), start)?;
            let text = parse::text(serde_json::from_str(&json[start..end]).ok()?)?;
            let cleaned = self.string(&text, usize::MAX);
            if is_altered(&text, &cleaned) {
                out += &format!("{}{}", &json[..start], Value::from(cleaned));
            } else {
                out += &json[..end];
            }
            json = &json[end..];
        }
        Some(out + json)
    }

    fn string<'t>(&mut self, text: &'t str, max_chars: usize) -> Cow<'t, str> {
        let cleaned = inert::clean(text, max_chars);
        self.changed |= is_altered(text, &cleaned);
        cleaned
    }
}

/// U+FFFD may stand for half a surrogate pair, which must not travel on.
fn is_altered(text: &str, cleaned: &str) -> bool {
    cleaned != text || text.contains(char::REPLACEMENT_CHARACTER)
}

fn is_base64(data: &str) -> bool {
    data.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=\r\n".contains(&byte))
}
