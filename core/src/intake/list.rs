//! Finds the entries in one page, and keeps going where the JSON around them is broken.

use std::sync::Arc;

use serde::de::IgnoredAny;

use super::{Pages, Tool, entry, not_a_list};
use crate::json::skim;
use crate::trace::within;
use crate::{Code, Finding, Limit};
use toolsieve_text::decode::UTF8_BOM;

fn is_json(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| serde_json::from_str::<IgnoredAny>(text).is_ok())
}

struct Page<'a> {
    bytes: &'a [u8],
    at: usize,
    list: &'a mut Pages,
    found_list: bool,
    cursor: Option<String>,
    /// The first slip that reading could go on after.
    slip: Option<Finding>,
}

/// Adds a page's tools to `list`. Returns the next cursor and what was wrong with the page.
pub(super) fn read(bytes: &[u8], list: &mut Pages) -> (Option<String>, Option<Finding>) {
    let start = if bytes.starts_with(UTF8_BOM) { UTF8_BOM.len() } else { 0 };
    let start = skim::skip_space(bytes, start);
    let mut page = Page { bytes, at: start, list, found_list: false, cursor: None, slip: None };
    let outcome = match bytes.get(start) {
        _ if toolsieve_text::decode::utf16(bytes).is_some() => Ok(()),
        Some(b'[') => page.entries(),
        Some(b'{') => page.members(true),
        _ => Ok(()),
    };
    match outcome {
        Err(problem) => (None, Some(problem)),
        Ok(()) if !page.found_list => {
            let (code, detail) = not_a_list::describe(&bytes[start..]);
            (None, Some(page.list.problem(code, &detail)))
        }
        Ok(()) => {
            page.at = skim::skip_space(bytes, page.at);
            if page.at < bytes.len() {
                page.slip("more text follows the list");
            }
            (page.cursor, page.slip)
        }
    }
}

impl<'a> Page<'a> {
    fn problem_here(&self, code: Code, detail: &str) -> Finding {
        let start = self.at.min(self.bytes.len().saturating_sub(1));
        self.list.problem(code, detail).spanning(start..self.bytes.len().min(start + 1))
    }

    fn slip(&mut self, detail: &str) {
        if self.slip.is_none() {
            self.slip = Some(self.problem_here(Code::ListMalformed, detail));
        }
    }

    fn truncated(&self) -> Finding {
        self.problem_here(Code::ListTruncated, "")
    }

    fn peek(&mut self) -> Result<u8, Finding> {
        self.at = skim::skip_space(self.bytes, self.at);
        self.bytes.get(self.at).copied().ok_or_else(|| self.truncated())
    }

    /// Moves to the next item or member. Returns false after the closing bracket.
    #[inline]
    fn next_in(&mut self, closer: u8, is_first: bool) -> Result<bool, Finding> {
        if !is_first && matches!(self.bytes[self.at..], [b',', b'{' | b'"' | b'0'..=b'[', ..]) {
            self.at += 1;
            return Ok(true);
        }
        self.next_past_anything(closer, is_first)
    }

    fn next_past_anything(&mut self, closer: u8, is_first: bool) -> Result<bool, Finding> {
        let mut commas = 0;
        while self.peek()? == b',' {
            commas += 1;
            self.at += 1;
        }
        let next = self.peek()?;
        let closes = matches!(next, b']' | b'}');
        if closes && next != closer {
            return Err(
                self.problem_here(Code::ListMalformed, "a bracket closes what it did not open")
            );
        }
        if commas != usize::from(!is_first && !closes) {
            self.slip(if commas == 0 { "a comma is missing" } else { "a comma is one too many" });
        }
        self.at += usize::from(closes);
        Ok(!closes)
    }

    fn take_value(&mut self) -> Result<&'a [u8], Finding> {
        let end = skim::value_end(self.bytes, self.at).ok_or_else(|| self.truncated())?;
        Ok(&self.bytes[std::mem::replace(&mut self.at, end)..end])
    }

    fn entries(&mut self) -> Result<(), Finding> {
        if std::mem::replace(&mut self.found_list, true) {
            return Err(self.problem_here(Code::ListAmbiguous, ""));
        }
        self.at += 1;
        let (earlier, start) = (self.list.tools.len(), self.at);
        while self.next_in(b']', self.list.tools.len() == earlier)? {
            let (index, tools) = (self.list.tools.len(), &mut self.list.tools);
            if index >= self.list.intake.limit(Limit::Tools) {
                return Err(self.problem_here(Code::ListTooManyTools, ""));
            }
            if index == tools.capacity() && index > earlier {
                // Doubling would copy tiny entries for longer than it takes to judge them.
                let expected =
                    (self.bytes.len() - self.at) / ((self.at - start) / (index - earlier));
                tools.reserve(expected.min(16 * index));
            }
            within!(DEBUG, ("tool", index, offset = self.at), self.entry(index))?;
        }
        Ok(())
    }

    #[inline]
    fn entry(&mut self, index: usize) -> Result<(), Finding> {
        let Pages { intake, buffers, tools, pages_read, .. } = self.list;
        tools.resize_with(index + 1, || Tool::blank(index, *pages_read, self.at));
        let Tool { judgement, raw, limits, .. } = &mut tools[index];
        let Some(text) = entry::judge(&self.bytes[self.at..], judgement, intake, buffers) else {
            tools.pop();
            return Err(self.truncated());
        };
        *raw = smallvec::SmallVec::from_slice(text);
        if judgement.notes.listed().iter().any(|it| it.cause.unwrap_or(it.code).limit().is_some()) {
            *limits = Some(Arc::clone(&intake.limits));
        }
        self.at += text.len();
        Ok(())
    }

    /// Reads a result, or at the top also a JSON-RPC response around one.
    fn members(&mut self, is_top: bool) -> Result<(), Finding> {
        self.at += 1;
        let (mut is_first, mut holds_list, mut cursor) = (true, false, None);
        while self.next_in(b'}', std::mem::take(&mut is_first))? {
            if self.peek()? != b'"' {
                return Err(
                    self.problem_here(Code::ListMalformed, "expected a key in double quotes")
                );
            }
            let key = self.take_value()?;
            if self.peek()? != b':' {
                return Err(self.problem_here(Code::ListMalformed, "expected a colon"));
            }
            self.at += 1;
            match self.peek()? {
                b'[' if skim::is_key(key, "tools") => {
                    holds_list = true;
                    self.entries()?;
                }
                b'{' if is_top && skim::is_key(key, "result") => self.members(false)?,
                _ => {
                    let value = self.take_value()?;
                    // Only the first slip is told, and an error is costly to build.
                    if self.slip.is_none() && (!is_json(key) || !is_json(value)) {
                        self.slip("a member beside `tools` is broken");
                    } else if skim::is_key(key, "nextCursor") && value != b"null" {
                        cursor = serde_json::from_slice(value).ok();
                        if cursor.is_none() {
                            self.slip(
                                "`nextCursor` is not a string, so later pages cannot be asked for",
                            );
                        }
                    }
                }
            }
        }
        if holds_list {
            self.cursor = cursor;
        }
        Ok(())
    }
}
