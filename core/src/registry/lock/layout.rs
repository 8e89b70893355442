//! Lays valid JSON out anew without parsing it, so that key order and digits stay as they are.

use crate::json::skim;
use crate::run::Run;
use crate::text::visibility::is_always_visible;

/// Deeper values stay on one line, or indentation would outgrow them.
const MAX_INDENT: usize = 16;
/// How many objects of a lock stand around a definition.
const AROUND_A_DEFINITION: usize = 5;
/// A definition may take this many times its bytes as spacing, and a little more. What is left of
/// it then stays on one line: a line for each bracket would be 30 times its size.
const SPACING: (usize, usize) = (3, 256);

/// Without spacing.
pub(super) fn compact(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    let (mut at, mut copied) = (0, 0);
    while let Some(&byte) = json.as_bytes().get(at) {
        at += 1;
        if byte == b'"' {
            at = pass_string(json, at, &mut copied, &mut out);
        } else if byte.is_ascii_whitespace() {
            out.push_str(&json[copied..at - 1]);
            copied = at;
        }
    }
    out + &json[copied..]
}

/// A lock without spacing, with a member or an item a line.
pub(super) fn indented(json: &str) -> String {
    const SPACES: &str = "\n                                ";
    let mut out = String::with_capacity(2 * json.len());
    let (mut at, mut copied, mut depth, mut last) = (0, 0, 0_usize, b' ');
    let mut spacing_left = 0_usize;
    while let Some(&byte) = json.as_bytes().get(at) {
        let is_spaced = depth <= MAX_INDENT && (depth <= AROUND_A_DEFINITION || spacing_left > 0);
        let (closes, opened) = (matches!(byte, b']' | b'}'), matches!(last, b'[' | b'{'));
        if is_spaced && if closes { !opened } else { opened || last == b',' } {
            let line = &SPACES[..=2 * depth.saturating_sub(usize::from(closes))];
            spacing_left = spacing_left.saturating_sub(line.len());
            out.push_str(&json[std::mem::replace(&mut copied, at)..at]);
            out.push_str(line);
        }
        (at, last) = (at + 1, byte);
        match byte {
            b'"' => at = pass_string(json, at, &mut copied, &mut out),
            b'[' | b'{' => {
                if depth == AROUND_A_DEFINITION && is_spaced {
                    spacing_left = spacing_for(&json.as_bytes()[at - 1..]);
                }
                depth += 1;
            }
            b']' | b'}' => depth = depth.saturating_sub(1),
            b':' if is_spaced => {
                out.push_str(&json[std::mem::replace(&mut copied, at)..at]);
                out.push(' ');
            }
            _ => {}
        }
    }
    out + &json[copied..]
}

/// The spacing that the definition at the start of `json` may take.
fn spacing_for(json: &[u8]) -> usize {
    let definition = &json[..skim::value_end(json, 0).unwrap_or(0)];
    let is_unicode = |&at: &usize| definition.get(at + 1) == Some(&b'u');
    let escapes = memchr::memchr_iter(b'\\', definition).filter(is_unicode).count();
    let as_sent = definition.len().saturating_sub(4 * escapes);
    // An escape is already up to three times its character, which spacing must not multiply.
    (SPACING.0 * definition.len()).min((SPACING.0 + 1) * as_sent) + SPACING.1
}

/// The end of the string whose text starts at `at`. Whatever in it might be invisible or reorder
/// text is escaped, so that a reviewer sees all of it. `out` holds `json` up to `copied`.
#[inline(always)]
fn pass_string(json: &str, mut at: usize, copied: &mut usize, out: &mut String) -> usize {
    let bytes = json.as_bytes();
    loop {
        at = Run::Plain.end(bytes, at);
        match bytes[at..] {
            [] => return at,
            [b'"', ..] => return at + 1,
            [b'\\', b'"' | b'\\', ..] => at += 2,
            [b'\\', ..] => at += 1,
            _ => {
                out.push_str(&json[*copied..at]);
                for c in json[at..].chars().take_while(|c| !matches!(c, ' '..='~')) {
                    push_visibly(out, c);
                    at += c.len_utf8();
                }
                *copied = at;
            }
        }
    }
}

fn push_visibly(out: &mut String, c: char) {
    if c.is_alphanumeric() && is_always_visible(c) {
        return out.push(c);
    }
    for unit in c.encode_utf16(&mut [0; 2]) {
        out.push_str("\\u");
        let digit = |shift: u16| char::from_digit(u32::from(*unit >> shift & 0xF), 16);
        out.extend([12, 8, 4, 0].into_iter().filter_map(digit));
    }
}
