//! Lays valid JSON out anew without parsing it, so that key order and digits stay as they are.

use crate::json::skim;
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
    lay_out(json, 0)
}

/// A lock, with a member or an item a line.
pub(super) fn indented(json: &str) -> String {
    lay_out(json, MAX_INDENT)
}

/// Escapes whatever might be invisible or reorder text, so that a reviewer sees all of it.
fn lay_out(json: &str, max_indent: usize) -> String {
    const SPACES: &str = "\n                                ";
    let mut out = String::with_capacity(json.len());
    let (mut at, mut depth, mut last) = (0, 0_usize, ' ');
    let mut spacing_left = 0_usize;
    while let Some(c) = json[at..].chars().next() {
        let start = at;
        at += c.len_utf8();
        if c.is_ascii_whitespace() {
            continue;
        }
        let is_spaced = depth <= max_indent && (depth <= AROUND_A_DEFINITION || spacing_left > 0);
        let (closes, opened) = (matches!(c, ']' | '}'), matches!(last, '[' | '{'));
        if is_spaced && if closes { !opened } else { opened || last == ',' } {
            let line = &SPACES[..=2 * depth.saturating_sub(usize::from(closes))];
            spacing_left = spacing_left.saturating_sub(line.len());
            out.push_str(line);
        }
        out.push(c);
        last = c;
        match c {
            '"' => at += copy_string(&json[at..], &mut out),
            '[' | '{' => {
                if depth == AROUND_A_DEFINITION && is_spaced {
                    let end = skim::value_end(json.as_bytes(), start).unwrap_or(start);
                    spacing_left = SPACING.0 * (end - start) + SPACING.1;
                }
                depth += 1;
            }
            ']' | '}' => depth = depth.saturating_sub(1),
            ':' if is_spaced => out.push(' '),
            _ => {}
        }
    }
    out
}

/// Copies the rest of a string, with its closing quote. Returns the bytes that it has read.
fn copy_string(text: &str, out: &mut String) -> usize {
    let (mut at, mut escaped) = (0, false);
    loop {
        let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        let plain = text[at..].bytes().take_while(is_plain).count();
        out.push_str(&text[at..at + plain]);
        at += plain;
        escaped &= plain == 0;
        let Some(c) = text[at..].chars().next() else { return at };
        push_visibly(out, c);
        at += c.len_utf8();
        if c == '"' && !escaped {
            return at;
        }
        escaped = !escaped && c == '\\';
    }
}

fn push_visibly(out: &mut String, c: char) {
    if matches!(c, ' '..='~') || (c.is_alphanumeric() && is_always_visible(c)) {
        return out.push(c);
    }
    for unit in c.encode_utf16(&mut [0; 2]) {
        out.push_str("\\u");
        let digit = |shift: u16| char::from_digit(u32::from(*unit >> shift & 0xF), 16);
        out.extend([12, 8, 4, 0].into_iter().filter_map(digit));
    }
}
