//! Writes a `serde_json::Value` without recursion, which its own serialiser needs.

use serde_json::{Value, map};

enum Rest<'a> {
    Items(std::slice::Iter<'a, Value>),
    Members(map::Iter<'a>),
}

/// `value` as compact JSON. Writing stops soon after `max_bytes`.
pub(crate) fn write_value(value: &Value, max_bytes: usize) -> Vec<u8> {
    let mut out = Vec::new();
    let mut open = Vec::new();
    start(value, &mut open, &mut out);
    while out.len() <= max_bytes
        && let Some(rest) = open.last_mut()
    {
        let (next, closer) = match rest {
            Rest::Items(items) => (items.next().map(|item| (None, item)), b']'),
            Rest::Members(members) => (members.next().map(|(key, value)| (Some(key), value)), b'}'),
        };
        let Some((key, value)) = next else {
            out.push(closer);
            open.pop();
            continue;
        };
        if !matches!(out.last(), Some(b'[' | b'{')) {
            out.push(b',');
        }
        if let Some(key) = key {
            out.extend_from_slice(super::quote(key).as_bytes());
            out.push(b':');
        }
        start(value, &mut open, &mut out);
    }
    out
}

fn start<'a>(value: &'a Value, open: &mut Vec<Rest<'a>>, out: &mut Vec<u8>) {
    match value {
        Value::Array(items) => {
            out.push(b'[');
            open.push(Rest::Items(items.iter()));
        }
        Value::Object(members) => {
            out.push(b'{');
            open.push(Rest::Members(members.iter()));
        }
        scalar => {
            serde_json::to_writer(out, scalar).expect("writing a scalar to memory cannot fail")
        }
    }
}
