//! The form that is fingerprinted: compact, with keys sorted by code point.

use super::{Document, Flag, Kind, NodeId};

pub(crate) fn canonical(document: &Document<'_>) -> String {
    let mut out = String::with_capacity(document.source().len());
    write(document, 0, &mut Vec::with_capacity(32), &mut out);
    out
}

/// A member, with the first bytes of its key as a number that sorts as they do.
type Member = (u64, NodeId);

/// `members` is a stack that all the objects share.
fn write(document: &Document<'_>, id: NodeId, members: &mut Vec<Member>, out: &mut String) {
    match document.kind(id) {
        Kind::Array => {
            out.push('[');
            for item in document.iter(id) {
                if item > id + 1 {
                    out.push(',');
                }
                write(document, item, members, out);
            }
            out.push(']');
        }
        Kind::Object => {
            let first = members.len();
            push_sorted(document, id, members);
            out.push('{');
            for index in first..members.len() {
                if index > first {
                    out.push(',');
                }
                let (_, key) = members[index];
                out.push_str(document.token(key));
                out.push(':');
                write(document, key + 1, members, out);
            }
            out.push('}');
            members.truncate(first);
        }
        _ => out.push_str(document.token(id)),
    }
}

// Kept out of `write`, whose frame is on the stack once for each level.
#[inline(never)]
fn push_sorted(document: &Document<'_>, object: NodeId, members: &mut Vec<Member>) {
    let first = members.len();
    if document.iter(object).any(|value| document.has(value - 1, Flag::Escaped)) {
        members.extend(document.iter(object).map(|value| (0, value - 1)));
        members[first..].sort_by_cached_key(|&(_, key)| document.string(key));
        return;
    }
    members.extend(document.iter(object).map(|value| (prefix(document.key_of(value)), value - 1)));
    members[first..].sort_unstable_by(|a, b| {
        a.0.cmp(&b.0).then_with(|| document.text(a.1).cmp(document.text(b.1)))
    });
}

fn prefix(key: &str) -> u64 {
    match key.as_bytes().first_chunk() {
        Some(chunk) => u64::from_be_bytes(*chunk),
        None => key
            .bytes()
            .enumerate()
            .fold(0, |prefix, (at, byte)| prefix | u64::from(byte) << (56 - 8 * at)),
    }
}
