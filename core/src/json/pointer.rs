//! JSON pointers, and the fragments of references that spell them.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// All but what RFC 3986 allows in a fragment.
#[rustfmt::skip]
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/').remove(b'$').remove(b'_').remove(b'-').remove(b'.').remove(b'~').remove(b'!')
    .remove(b'&').remove(b'\'').remove(b'(').remove(b')').remove(b'*').remove(b'+').remove(b',')
    .remove(b';').remove(b'=').remove(b':').remove(b'@').remove(b'?');

/// Appends one segment to a pointer.
pub(crate) fn push_segment(pointer: &mut String, segment: impl Iterator<Item = char>) {
    pointer.push('/');
    for c in segment {
        match c {
            '~' => pointer.push_str("~0"),
            '/' => pointer.push_str("~1"),
            _ => pointer.push(c),
        }
    }
}

/// The key that one segment stands for.
pub(crate) fn key(segment: &str) -> Cow<'_, str> {
    if !segment.contains('~') {
        return Cow::Borrowed(segment);
    }
    Cow::Owned(segment.replace("~1", "/").replace("~0", "~"))
}

/// Decodes what follows a `#`. A `%` that starts no escape stands for itself, as its sender meant.
pub(crate) fn from_fragment(fragment: &str) -> Option<Cow<'_, str>> {
    if !fragment.contains('%') {
        return Some(Cow::Borrowed(fragment));
    }
    percent_decode_str(fragment).decode_utf8().ok()
}

/// `pointer` as the JSON string of a reference within the document.
pub(crate) fn to_reference_json(pointer: &str) -> String {
    let mut json = String::with_capacity(pointer.len() + 3);
    json.push_str("\"#");
    json.extend(utf8_percent_encode(pointer, ENCODED));
    json + "\""
}
