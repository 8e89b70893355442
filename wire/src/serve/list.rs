//! A list to serve, and its pages.

use std::num::NonZeroUsize;

use super::Fault;
use super::protocol::Answer;
use crate::raw;

const EMPTY_PAGE: &[u8] = br#"{"tools":[]}"#;
/// The cursors that this server makes up are this, and a page's index.
const CURSOR: &str = "toolsieve-page-";

/// A tool list, kept as the bytes it was given in, however broken.
#[derive(Clone, Debug)]
pub struct List {
    pages: Vec<Vec<u8>>,
}

/// Where a page stands in its list.
pub(super) struct Place {
    pub(super) index: usize,
    pub(super) is_last: bool,
}

/// A `nextCursor` that a fault can give a page.
pub(super) enum Next {
    /// The empty string, which leads to the second page.
    Empty,
    Null,
    Page(usize),
}

/// The answer to one `tools/list` request.
pub(super) struct Page {
    bytes: Vec<u8>,
    pub(super) is_last: bool,
}

impl Page {
    /// A file that holds an error response is served as that error.
    pub(super) fn into_answer(self) -> Answer {
        match raw::get(&self.bytes, "error") {
            Some(error) if raw::get(&self.bytes, "tools").is_none() => Err(error.to_vec()),
            _ => Ok(self.bytes),
        }
    }
}

impl List {
    /// A list of one page: a `tools/list` result, a whole response, or a bare array.
    pub fn new(bytes: &[u8]) -> List {
        List::of_pages([bytes])
    }

    /// A list whose pages bring their own cursors: the `nextCursor` of each leads to the next.
    pub fn of_pages(pages: impl IntoIterator<Item = impl AsRef<[u8]>>) -> List {
        List { pages: pages.into_iter().map(|page| as_result(page.as_ref())).collect() }
    }

    pub(super) fn tool(&self, name: &str) -> Option<&[u8]> {
        let name_of = |entry| raw::get(entry, "name").and_then(raw::string);
        self.entries().find(|entry| name_of(entry).is_some_and(|found| found == name))
    }

    pub(super) fn without_output_schemas(self) -> List {
        let has_one = |entry: &[u8]| raw::get(entry, "outputSchema").is_some();
        let hide = |entry: &[u8]| {
            if has_one(entry) { raw::without(entry, "outputSchema") } else { entry.to_vec() }
        };
        let pages = self.pages.into_iter().map(|page| {
            if !entries(&page).any(has_one) {
                return page;
            }
            raw::with(&page, "tools", &raw::array(entries(&page).map(hide)))
        });
        List { pages: pages.collect() }
    }

    pub(super) fn in_pages_of(self, size: NonZeroUsize) -> List {
        let entries: Vec<&[u8]> = self.entries().collect();
        if entries.is_empty() {
            return self;
        }
        let count = entries.len().div_ceil(size.get());
        let pages = entries.chunks(size.get()).zip(1..).map(|(entries, next)| {
            let page = raw::object(&[("tools", &raw::array(entries))]);
            if next < count { raw::with(&page, "nextCursor", &cursor_to(next)) } else { page }
        });
        List { pages: pages.collect() }
    }

    /// The page that `cursor` (JSON text) leads to, unless this list never gave that cursor.
    pub(super) fn page(&self, cursor: Option<&[u8]>, fault: Option<Fault>) -> Option<Page> {
        let index = cursor.map_or(Some(0), |cursor| self.follow(cursor))?;
        let page = self.pages.get(index).map_or(EMPTY_PAGE, Vec::as_slice);
        let is_last = index >= self.pages.len().saturating_sub(1);
        let next = match fault.and_then(|fault| fault.next(Place { index, is_last })) {
            Some(Next::Empty) => raw::quote(""),
            Some(Next::Null) => b"null".to_vec(),
            Some(Next::Page(index)) => cursor_to(index),
            None => return Some(Page { bytes: page.to_vec(), is_last }),
        };
        Some(Page { bytes: raw::with(page, "nextCursor", &next), is_last: next == b"null" })
    }

    fn follow(&self, cursor: &[u8]) -> Option<usize> {
        let text = raw::string(cursor);
        let made_up = text.as_deref().and_then(|text| text.strip_prefix(CURSOR)?.parse().ok());
        let same = |given: &[u8]| given == cursor || (text.is_some() && raw::string(given) == text);
        let gave_it = |page: &Vec<u8>| raw::get(page, "nextCursor").is_some_and(same);
        made_up
            .or_else(|| self.pages.iter().position(gave_it).map(|index| index + 1))
            .or_else(|| (cursor == b"\"\"").then_some(1))
    }

    fn entries(&self) -> impl Iterator<Item = &[u8]> {
        self.pages.iter().flat_map(|page| entries(page))
    }
}

fn entries(page: &[u8]) -> impl Iterator<Item = &[u8]> {
    raw::elements(raw::get(page, "tools").unwrap_or_default())
}

fn cursor_to(index: usize) -> Vec<u8> {
    raw::quote(&format!("{CURSOR}{index}"))
}

/// The part of a file that is a `tools/list` result, on one line.
fn as_result(file: &[u8]) -> Vec<u8> {
    let file = file.trim_ascii();
    let mut result = match raw::get(file, "result") {
        Some(result) if raw::get(file, "tools").is_none() => result.to_vec(),
        _ if file.starts_with(b"[") => raw::object(&[("tools", file)]),
        _ => file.to_vec(),
    };
    // A tab is as good as a line end between tokens, and as wrong inside a string.
    result.iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b'\t');
    result
}
