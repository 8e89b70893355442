//! JSON strings, and their canonical form: the one that serde_json and `JSON.stringify` write.

use super::scan::syntax;
use super::tape::Flag;
use crate::Code;
use crate::finding::Note;
use crate::run::Run;

/// Scans the string whose opening quote is at `start`, and which is plain up to `at`. Returns its
/// end and its flags.
#[inline]
pub(super) fn scan(bytes: &[u8], start: usize, mut at: usize) -> Result<(usize, u8), Note> {
    let mut flags = 0;
    loop {
        match bytes.get(at) {
            Some(b'"') => return Ok((at + 1, flags)),
            Some(b'\\') => {
                let (c, len) = escape(bytes, at)?;
                flags |= escape_flags(c, len);
                at += len;
            }
            Some(..b' ') => {
                return Err(syntax(at, "a control character in a string is not escaped"));
            }
            Some(b' '..=b'~') => at = Run::Plain.end(bytes, at),
            Some(_) => {
                flags |= Flag::Special as u8;
                at = Run::Unescaped.end(bytes, at);
            }
            None => return Err(syntax(start, "a string is not closed")),
        }
    }
}

#[inline]
fn escape_flags(c: char, len: usize) -> u8 {
    let (escaped, respelled, special) =
        (Flag::Escaped as u8, Flag::Respelled as u8, Flag::Special as u8);
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' if len == 2 => escaped,
        '"' | '\\' | '\n' | '\r' | '\t' => escaped | respelled,
        '\0'..' ' => escaped | respelled | special,
        ' '..='~' => respelled,
        _ => respelled | special,
    }
}

/// The character that the escape at `at` stands for, and the escape's length.
#[inline(always)]
fn escape(bytes: &[u8], at: usize) -> Result<(char, usize), Note> {
    let c = match bytes.get(at + 1) {
        Some(b'u') => return unicode_escape(bytes, at),
        Some(&byte @ (b'"' | b'\\' | b'/')) => char::from(byte),
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(b'b') => '\u{8}',
        Some(b'f') => '\u{c}',
        _ => return Err(syntax(at, "unknown escape in a string")),
    };
    Ok((c, 2))
}

fn unicode_escape(bytes: &[u8], at: usize) -> Result<(char, usize), Note> {
    let unit = |at: usize| hex(bytes.get(at..at + 6)?.strip_prefix(b"\\u")?);
    let first =
        unit(at).ok_or_else(|| syntax(at, "`\\u` is not followed by four hexadecimal digits"))?;
    if let Some(c) = char::from_u32(first) {
        return Ok((c, 6));
    }
    match char::decode_utf16([first as u16, unit(at + 6).unwrap_or(0) as u16]).next() {
        Some(Ok(c)) => Ok((c, 12)),
        _ => Err(Note::new(Code::JsonLoneSurrogate, at as u32)),
    }
}

/// The value of hexadecimal digits, if it fits.
pub(crate) fn hex(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |value: u32, &digit| {
        Some(value.checked_mul(16)? | char::from(digit).to_digit(16)?)
    })
}

/// Appends the canonical form of a string that has been scanned.
pub(super) fn respell(token: &[u8], out: &mut Vec<u8>) {
    let mut at = 0;
    while let Some(&byte) = token.get(at) {
        if byte == b'\\'
            && let Ok((c, len)) = escape(token, at)
        {
            out.extend_from_slice(spell(c, &mut [0; 6]).as_bytes());
            at += len;
        } else {
            let end = Run::Unquoted.end(token, at + 1);
            out.extend_from_slice(&token[at..end]);
            at = end;
        }
    }
}

/// How `c` is written inside a canonical string.
#[inline]
fn spell(c: char, buffer: &mut [u8; 6]) -> &str {
    match c {
        '"' => "\\\"",
        '\\' => "\\\\",
        '\n' => "\\n",
        '\r' => "\\r",
        '\t' => "\\t",
        '\u{8}' => "\\b",
        '\u{c}' => "\\f",
        '\0'..' ' => {
            let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
            *buffer = [b'\\', b'u', b'0', b'0', digit(c as u8 >> 4), digit(c as u8 & 15)];
            str::from_utf8(buffer).unwrap_or_default()
        }
        _ => c.encode_utf8(buffer),
    }
}

/// `text` as a canonical JSON string.
pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    push_quoted(&mut quoted, text);
    quoted
}

/// Appends what [`quote`] gives.
#[inline]
pub(crate) fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    if Run::Unescaped.covers(text.as_bytes()) {
        out.push_str(text);
    } else {
        push_escaped(out, text);
    }
    out.push('"');
}

fn push_escaped(out: &mut String, mut text: &str) {
    loop {
        let (plain, rest) = text.split_at(Run::Unescaped.end(text.as_bytes(), 0));
        out.push_str(plain);
        let Some(byte) = rest.bytes().next() else { break };
        out.push_str(spell(byte.into(), &mut [0; 6]));
        text = &rest[1..];
    }
}

/// The first `chars` characters of canonical text, if it has more.
pub(super) fn cut(text: &str, chars: usize) -> Option<&str> {
    // In plain ASCII a byte is a character.
    let is_plain = text.get(..chars).is_some_and(|run| run.is_ascii() && !run.contains('\\'));
    if !is_plain && most_chars(text.as_bytes()) <= chars {
        return None;
    }
    let mut end = chars;
    if !is_plain {
        let mut rest = Chars::new(text);
        rest.by_ref().take(chars).for_each(drop);
        end = text.len() - rest.0.as_str().len();
    }
    text.get(..end).filter(|start| start.len() < text.len())
}

/// A bound on the characters of canonical text, which the compiler counts many bytes at a time.
fn most_chars(text: &[u8]) -> usize {
    let is_tail = |(&before, &byte): (&u8, &u8)| {
        u8::from((before == b'\\') & (byte != b'\\') | (byte & 0xc0 == 0x80))
    };
    let chunks = text.chunks(128).zip(text.get(1..).unwrap_or_default().chunks(128));
    let tails = chunks.map(|(before, bytes)| before.iter().zip(bytes).map(is_tail).sum::<u8>());
    text.len() - tails.map(usize::from).sum::<usize>()
}

/// The characters of a string's canonical text.
#[derive(Clone)]
pub(crate) struct Chars<'a>(std::str::Chars<'a>);

impl<'a> Chars<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Chars(text.chars())
    }

    /// Passes over the printable ASCII that comes next and is not escaped.
    #[inline]
    pub(crate) fn skip_plain(&mut self) {
        if self.0.as_str().as_bytes().first().is_some_and(u8::is_ascii) {
            self.skip_run(Run::Plain);
        }
    }

    #[inline(always)]
    fn skip_run(&mut self, run: Run) -> &str {
        let text = self.0.as_str();
        let (skipped, rest) = text.split_at(run.end(text.as_bytes(), 0));
        self.0 = rest.chars();
        skipped
    }

    /// What `collect` gives, a run at a time.
    pub(super) fn into_string(mut self) -> String {
        let mut string = String::with_capacity(self.0.as_str().len());
        loop {
            string.push_str(self.skip_run(Run::Unquoted));
            let Some(escaped) = self.next() else { return string };
            string.push(escaped);
        }
    }
}

impl Iterator for Chars<'_> {
    type Item = char;

    #[inline(always)]
    fn next(&mut self) -> Option<char> {
        let text = self.0.as_str();
        match self.0.next()? {
            '\\' => {
                let (c, len) = escape(text.as_bytes(), 0).ok()?;
                self.0 = text[len..].chars();
                Some(c)
            }
            c => Some(c),
        }
    }
}
