//! Lines, columns and excerpts, at a cost that does not depend on the length of a line.

use std::ops::Range;

use toolsieve_core::inert;

/// Bytes of a line that an excerpt shows on each side of the mark.
const MARGIN: usize = 32;
/// Bytes that a mark covers at most.
const MARK: usize = 48;

/// Counted from 1. A column is a code point.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub line: usize,
    pub column: usize,
}

/// Finds positions in one server's pages. Asked in source order, it reads each byte once.
#[derive(Clone)]
pub(super) struct Locator {
    page: usize,
    offset: usize,
    position: Position,
}

impl Locator {
    pub(super) fn new() -> Locator {
        Locator { page: 0, offset: 0, position: Position { line: 1, column: 1 } }
    }

    pub(super) fn locate(&mut self, pages: &[Vec<u8>], page: usize, offset: usize) -> Position {
        if page != self.page || offset < self.offset {
            *self = Locator { page, ..Locator::new() };
        }
        let text = &pages[page];
        for at in self.offset..offset {
            if text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n')) {
                self.position = Position { line: self.position.line + 1, column: 1 };
            } else if !continues_character(text[at]) {
                self.position.column += 1;
            }
        }
        self.offset = offset;
        self.position
    }
}

/// A short, inert piece of one line, and the marked bytes in it.
pub(super) struct Excerpt {
    pub text: String,
    pub mark: Range<usize>,
}

impl Excerpt {
    pub(super) fn new(page: &[u8], span: Range<usize>) -> Excerpt {
        let mark_end = forwards(page, span.start, span.len().min(MARK));
        let (start, end) = (backwards(page, span.start, MARGIN), forwards(page, mark_end, MARGIN));
        let is_cut = |byte: Option<&u8>| byte.is_some_and(|&byte| !ends_line(byte));
        let before = page[start..span.start].trim_ascii_start();
        let is_indented = before.len() < span.start - start;
        let mut text =
            String::from(if !is_indented && is_cut(page[..start].last()) { "..." } else { "" });
        text.push_str(&shown(before));
        let mark_start = text.len();
        text.push_str(&shown(&page[span.start..mark_end]));
        let mark = mark_start..text.len();
        text.push_str(&shown(&page[mark_end..end]));
        text.push_str(if is_cut(page.get(end)) { "..." } else { "" });
        Excerpt { text, mark }
    }
}

/// The offset up to `most` bytes after `from`, on the same line and between characters.
fn forwards(page: &[u8], from: usize, most: usize) -> usize {
    let mut to =
        from + page[from..].iter().take(most).take_while(|&&byte| !ends_line(byte)).count();
    while to > from && page.get(to).is_some_and(|&byte| continues_character(byte)) {
        to -= 1;
    }
    to
}

fn backwards(page: &[u8], from: usize, most: usize) -> usize {
    let to =
        from - page[..from].iter().rev().take(most).take_while(|&&byte| !ends_line(byte)).count();
    to + page[to..from].iter().take_while(|&&byte| continues_character(byte)).count()
}

fn shown(bytes: &[u8]) -> String {
    inert::terminal(&String::from_utf8_lossy(bytes).replace('\t', " ")).into_owned()
}

fn ends_line(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

fn continues_character(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}
