//! Lays valid JSON out anew without parsing it, so that key order and digits stay as they are.

use std::fmt::Write;

/// Deeper values stay on one line, or indentation would outgrow them.
const MAX_INDENT: usize = 16;

/// Without spacing.
pub(super) fn compact(json: &str) -> String {
    lay_out(json, 0)
}

/// A member or an item a line.
pub(super) fn indented(json: &str) -> String {
    lay_out(json, MAX_INDENT)
}

/// Escapes whatever might be invisible or reorder text, so that a reviewer sees all of it.
fn lay_out(json: &str, max_indent: usize) -> String {
    let mut out = String::with_capacity(json.len());
    let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
    for c in json.chars() {
        if in_string {
            in_string = escaped || c != '"';
            escaped = !escaped && c == '\\';
            push_visibly(&mut out, c);
            continue;
        }
        if c.is_ascii_whitespace() {
            continue;
        }
        let (closes, opened) = (matches!(c, ']' | '}'), out.ends_with(['[', '{']));
        let breaks = if closes { !opened } else { opened || out.ends_with(',') };
        if breaks && depth <= max_indent {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", depth.saturating_sub(usize::from(closes))));
        }
        out.push(c);
        match c {
            '"' => in_string = true,
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            ':' if depth <= max_indent => out.push(' '),
            _ => {}
        }
    }
    out
}

fn push_visibly(out: &mut String, c: char) {
    let mut buffer = [0; 4];
    let text = &*c.encode_utf8(&mut buffer);
    if matches!(c, ' '..='~') || (c.is_alphanumeric() && crate::inert::terminal(text) == text) {
        return out.push(c);
    }
    for unit in c.encode_utf16(&mut [0; 2]) {
        let _ = write!(out, "\\u{unit:04x}");
    }
}
