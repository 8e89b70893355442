//! Finds where values end by brackets and quotes alone, so it also works on broken JSON.

use std::ops::Range;

use crate::run::Run;

/// The first offset from `at` on that is not white space.
///
/// # Panics
/// If `at` is greater than the length of `bytes`.
#[inline]
pub fn skip_space(bytes: &[u8], at: usize) -> usize {
    let is_space = |byte: &&u8| matches!(byte, b' ' | b'\n' | b'\r' | b'\t');
    at + bytes[at..].iter().take_while(is_space).count()
}

/// The end of the value that starts at `start`, unless the input ends first.
pub fn value_end(bytes: &[u8], start: usize) -> Option<usize> {
    match bytes.get(start)? {
        b'"' => string_end(bytes, start),
        b'[' | b'{' => container(bytes, start).map(|(end, _)| end),
        _ => {
            let ends_word = |byte| {
                matches!(
                    byte,
                    b',' | b']' | b'}' | b'[' | b'{' | b'"' | b' ' | b'\n' | b'\r' | b'\t'
                )
            };
            bytes[start + 1..].iter().copied().position(ends_word).map(|len| start + 1 + len)
        }
    }
}

/// How deep the array or object that `bytes` holds nests.
pub(crate) fn depth(bytes: &[u8]) -> usize {
    container(bytes, 0).map_or(usize::MAX, |(_, deepest)| deepest)
}

fn container(bytes: &[u8], start: usize) -> Option<(usize, usize)> {
    let (mut at, mut depth, mut deepest) = (start, 0, 0);
    loop {
        match bytes.get(at)? {
            b'"' => at = string_end(bytes, at)? - 1,
            b'[' | b'{' => {
                depth += 1;
                deepest = deepest.max(depth);
            }
            b']' | b'}' if depth <= 1 => return Some((at + 1, deepest)),
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

#[inline]
fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at = Run::Unquoted.end(bytes, at);
        if *bytes.get(at)? == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// The value of the first member called `name` in the object that `bytes` holds.
pub(crate) fn member(bytes: &[u8], name: &str) -> Option<Range<usize>> {
    members(bytes).find(|(key, _)| is_key(key, name)).map(|(_, value)| value)
}

/// Each key of the object that `bytes` holds, with its value, as far as they can be told apart.
pub(crate) fn members(bytes: &[u8]) -> impl Iterator<Item = (&[u8], Range<usize>)> {
    let (mut at, mut separator) = (0, b'{');
    std::iter::from_fn(move || {
        let key = skip_space(bytes, (*bytes.get(at)? == separator).then_some(at + 1)?);
        let key_end = value_end(bytes, key)?;
        let colon = skip_space(bytes, key_end);
        let value = skip_space(bytes, (*bytes.get(colon)? == b':').then_some(colon + 1)?);
        let end = value_end(bytes, value)?;
        (at, separator) = (skip_space(bytes, end), b',');
        Some((&bytes[key..key_end], value..end))
    })
}

/// Whether `token` is the word `name`, however it is escaped.
pub(crate) fn is_key(token: &[u8], name: &str) -> bool {
    match token {
        [b'"', text @ .., b'"'] => name.bytes().try_fold(text, strip_letter) == Some(&[]),
        _ => false,
    }
}

/// What follows `letter` at the start of `text`, where it stands as itself or as a `\u` escape.
fn strip_letter(text: &[u8], letter: u8) -> Option<&[u8]> {
    if let Some(rest) = text.strip_prefix(&[letter]) {
        return Some(rest);
    }
    let (digits, rest) = text.strip_prefix(b"\\u")?.split_at_checked(4)?;
    (super::hex(digits)? == u32::from(letter)).then_some(rest)
}
