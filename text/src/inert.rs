//! Makes a server's text safe to show.

use std::borrow::Cow;
use std::fmt::Write;

use crate::run::Run;
use crate::visibility::{Visibility, classify};

/// One line for a terminal or a log: control, hidden and invisible characters appear as escapes.
///
/// ```
/// assert_eq!(toolsieve_text::inert::terminal("a\x1b[2J\n"), r"a\u{1b}[2J\n");
/// ```
pub fn terminal(text: &str) -> Cow<'_, str> {
    if Run::Printable.covers(text.as_bytes()) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for (c, visibility) in classify(text.chars()) {
        if visibility == Visibility::Visible
            && !matches!(c, '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}')
        {
            shown.push(c);
        } else {
            shown.extend(c.escape_default());
        }
    }
    Cow::Owned(shown)
}

/// Debugs a value that holds a server's text. `{:?}` alone leaves Hangul fillers as they are.
#[doc(hidden)]
pub struct Logged<T>(pub T);

impl<T: std::fmt::Debug> std::fmt::Debug for Logged<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&terminal(&format!("{:?}", self.0)))
    }
}

/// One line that is plain text in HTML (content and quoted attributes) and in Markdown.
///
/// Every character that could start a tag, a link, emphasis or a block is a numeric reference,
/// which both languages show as the character itself.
///
/// ```
/// assert_eq!(toolsieve_text::inert::markup("<b>*hi*"), "&#60;b&#62;&#42;hi&#42;");
/// ```
pub fn markup(text: &str) -> String {
    let line = terminal(text);
    let mut inert = String::with_capacity(line.len());
    for (at, c) in line.char_indices() {
        let indents = at == 0 && c == ' ';
        if indents || (c.is_ascii_punctuation() && c != ',') {
            let _ = write!(inert, "&#{};", u32::from(c));
        } else {
            inert.push(c);
        }
    }
    inert
}

/// Prose for a model: without control, hidden and invisible characters, and at most `max_chars`
/// long. Tabs and line ends stay.
pub fn clean(text: &str, max_chars: usize) -> Cow<'_, str> {
    let plain = |byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r');
    if text.len() <= max_chars && text.bytes().all(plain) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(crate::visibility::clean(text.chars(), max_chars).0)
}

/// The start of `text`, short enough to quote in a message.
#[doc(hidden)]
pub fn excerpt(text: &str) -> Cow<'_, str> {
    const MAX_CHARS: usize = 60;
    if text.len() <= MAX_CHARS { terminal(text) } else { shortened(text, MAX_CHARS).into() }
}

/// At most `max_chars` of `text`, fit for a terminal, with a mark where it was cut.
#[doc(hidden)]
pub fn shortened(text: &str, max_chars: usize) -> String {
    terminal(&cut(text, max_chars)).into_owned()
}

/// The same, for a part of a message that is made inert as a whole.
#[doc(hidden)]
pub fn cut(text: &str, max_chars: usize) -> String {
    let end = text.char_indices().nth(max_chars);
    end.map_or_else(|| text.to_owned(), |(end, _)| [&text[..end], "..."].concat())
}
