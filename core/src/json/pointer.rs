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

/// [`push_segment`], for a segment that is at hand as text.
#[inline]
pub(crate) fn push_key(pointer: &mut String, key: &str) {
    if key.bytes().any(|byte| matches!(byte, b'~' | b'/')) {
        return push_segment(pointer, key.chars());
    }
    pointer.push('/');
    pointer.push_str(key);
}

/// Appends the segment for an array's item.
pub(crate) fn push_index(pointer: &mut String, index: usize) {
    pointer.push('/');
    pointer.push_str(itoa::Buffer::new().format(index));
}

/// `str::split_once` for ASCII, whose searcher takes longer to set up than a short text to read.
#[inline]
fn split_at_first(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

/// What stands before and after the `#` of an address.
pub(crate) fn split_fragment(address: &str) -> (&str, &str) {
    split_at_first(address, b'#').unwrap_or((address, ""))
}

/// What stands between the slashes of `path`.
pub(crate) fn segments(path: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(path);
    std::iter::from_fn(move || {
        let path = rest?;
        let (first, later) = split_at_first(path, b'/').unzip();
        rest = later;
        Some(first.unwrap_or(path))
    })
}

/// The key that one segment stands for.
pub(crate) fn key(segment: &str) -> Cow<'_, str> {
    if !segment.bytes().any(|byte| byte == b'~') {
        return Cow::Borrowed(segment);
    }
    Cow::Owned(segment.replace("~1", "/").replace("~0", "~"))
}

/// Decodes what follows a `#`. A `%` that starts no escape stands for itself, as its sender meant.
pub(crate) fn from_fragment(fragment: &str) -> Option<Cow<'_, str>> {
    if !fragment.bytes().any(|byte| byte == b'%') {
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
