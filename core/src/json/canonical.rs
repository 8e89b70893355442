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
                match document.verbatim(key, key + 1).filter(|_| document.is_leaf(key + 1)) {
                    Some(member) => out.push_str(member),
                    None => {
                        out.push_str(document.token(key));
                        out.push(':');
                        write(document, key + 1, members, out);
                    }
                }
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
    let mut has_escapes = false;
    for value in document.iter(object) {
        has_escapes |= document.has(value - 1, Flag::Escaped);
        members.push((prefix(document.key_of(value).as_bytes()), value - 1));
    }
    if has_escapes {
        return members[first..].sort_by_cached_key(|&(_, key)| document.string(key));
    }
    members[first..].sort_unstable_by(|a, b| {
        a.0.cmp(&b.0).then_with(|| document.text(a.1).cmp(document.text(b.1)))
    });
}

#[inline]
fn prefix(key: &[u8]) -> u64 {
    let word = |chunk: &[u8; 4]| u64::from(u32::from_be_bytes(*chunk));
    let key = &key[..key.len().min(8)];
    match (key.first_chunk(), key.last_chunk()) {
        // Two words that overlap cover any length from four to eight.
        (Some(head), Some(tail)) => word(head) << 32 | word(tail) << (64 - 8 * key.len()),
        _ => key
            .iter()
            .zip([56, 48, 40])
            .fold(0, |prefix, (&byte, shift)| prefix | u64::from(byte) << shift),
    }
}
