//! Respells the parts of ECMAScript's patterns that the translation to fancy-regex cannot read.

use std::fmt::Write;
use std::ops::Range;

use crate::json::hex;

const ANYTHING: &str = r"\p{Any}";
const NOTHING: &str = r"\P{Any}";
const BOUNDARY: &str = r"(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))";
const NO_BOUNDARY: &str = r"(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))";
const SURROGATES: Range<u32> = 0xD800..0xE000;

/// `pattern`, which is valid in Unicode mode, without empty classes, surrogates and bare groups.
pub(super) fn respell(pattern: &str) -> String {
    let refers_back =
        pattern.split('\\').skip(1).any(|it| it.starts_with(|c| matches!(c, '1'..='9' | 'k')));
    let (mut out, mut rest) = (String::with_capacity(pattern.len()), pattern);
    let (mut in_class, mut in_range) = (false, false);
    while let Some(c) = rest.chars().next() {
        if let Some((point, after)) = unit(rest) {
            rest = write_point(point, after, (in_class, in_range), &mut out);
            in_range = false;
            continue;
        }
        // fancy-regex will match it, and its words are Unicode's where ECMAScript's are ASCII.
        let spells_out = refers_back && !in_class;
        let (length, text) = match c {
            '\\' if spells_out && rest.starts_with(r"\b") => (2, Some(BOUNDARY)),
            '\\' if spells_out && rest.starts_with(r"\B") => (2, Some(NO_BOUNDARY)),
            '\\' => (1 + rest[1..].chars().next().map_or(0, char::len_utf8), None),
            '[' if !in_class && rest.starts_with("[]") => (2, Some(NOTHING)),
            '[' if !in_class && rest.starts_with("[^]") => (3, Some(ANYTHING)),
            // fancy-regex repeats no assertion or look-around unless a group captures it.
            '(' if !in_class && !refers_back && rest.starts_with("(?:") => (3, Some("(")),
            _ => (c.len_utf8(), None),
        };
        in_range = in_class && c == '-' && !in_range && !out.ends_with('[') && !out.ends_with("[^");
        in_class = if in_class { c != ']' } else { c == '[' && text.is_none() };
        out.push_str(text.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    out
}

/// The code point that `\uXXXX`, or a pair of them, spells at the start of `text`, and the rest.
fn unit(text: &str) -> Option<(u32, &str)> {
    let single = |text: &str| hex(text.strip_prefix(r"\u")?.as_bytes().get(..4)?);
    let first = single(text)?;
    Some(match (first, single(&text[6..])) {
        (0xD800..0xDC00, Some(second @ 0xDC00..0xE000)) => {
            (0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00), &text[12..])
        }
        _ => (first, &text[6..]),
    })
}

/// No text holds half a pair, so a range stops short of those. Returns what is left of `rest`.
fn write_point<'p>(
    point: u32,
    rest: &'p str,
    (in_class, ends_range): (bool, bool),
    out: &mut String,
) -> &'p str {
    let to = rest.strip_prefix('-').filter(|to| in_class && !ends_range && !to.starts_with(']'));
    let point = match (to, to.and_then(unit)) {
        _ if !SURROGATES.contains(&point) => point,
        _ if ends_range => SURROGATES.start - 1,
        (_, Some((last, after))) if SURROGATES.contains(&last) => {
            out.push_str(NOTHING);
            return after;
        }
        (Some(_), _) => SURROGATES.end,
        (None, _) => {
            out.push_str(NOTHING);
            return rest;
        }
    };
    let _ = write!(out, r"\u{{{point:X}}}");
    rest
}
