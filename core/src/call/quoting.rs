//! Quotes parts of a schema or a value in a message, at a cost that does not grow with their size.
//!
//! Only [`quote`] makes its text inert. For the rest, a `Problem` does that once for its whole
//! message.

use serde_json::Value;

use crate::inert;

const MAX_LISTED: usize = 20;
const MAX_QUOTED_CHARS: usize = 80;
const MAX_JSON_BYTES: usize = 160;
/// The bytes of a message after which a list in it only counts its items.
pub(super) const ROOM: usize = 800;

/// In quotes, short, and inert in a terminal.
pub(crate) fn quote(text: &str) -> String {
    inert::terminal(&in_quotes(text)).into_owned()
}

pub(super) fn in_quotes(text: &str) -> String {
    format!("\"{}\"", short(text).replace('"', "\\\""))
}

pub(super) fn short(text: &str) -> String {
    inert::cut(text, MAX_QUOTED_CHARS)
}

pub(super) fn literal(value: &Value) -> String {
    if let Value::String(text) = value {
        return in_quotes(text);
    }
    let mut json = String::new();
    if push_start(&mut json, value).is_none() {
        json += "...";
    }
    json
}

/// Writes `value` as JSON, or gives `None` where the room ends. serde_json would read all of a
/// long string before it wrote any.
fn push_start(json: &mut String, value: &Value) -> Option<()> {
    let string = |text: &str| Value::from(short(text)).to_string();
    let push_part = |json: &mut String, at: usize, key: Option<&str>, part| {
        (json.len() < MAX_JSON_BYTES).then_some(())?;
        json.extend((at > 0).then_some(','));
        json.extend(key.map(|key| string(key) + ":"));
        push_start(json, part)
    };
    match value {
        Value::String(text) => *json += &string(text),
        Value::Array(items) => {
            json.push('[');
            items.iter().enumerate().try_for_each(|(at, it)| push_part(json, at, None, it))?;
            json.push(']');
        }
        Value::Object(members) => {
            json.push('{');
            let mut members = members.iter().enumerate();
            members.try_for_each(|(at, (key, it))| push_part(json, at, Some(key), it))?;
            json.push('}');
        }
        scalar => *json += &scalar.to_string(),
    }
    Some(())
}

/// The first items, until they have taken `room` bytes, and the count of the others.
pub(super) fn list(mut items: impl ExactSizeIterator<Item = String>, room: usize) -> String {
    let (mut listed, mut bytes) = (Vec::new(), 0);
    while listed.len() < MAX_LISTED
        && bytes < room
        && let Some(item) = items.next()
    {
        bytes += item.len();
        listed.push(item);
    }
    match items.len() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}
