//! Collects the findings of one tool's export.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use crate::finding::CodeSet;
use crate::model::{Outline, SiteId, Text};
use crate::{Code, Finding, inert};

/// Past this many, only the first finding of each further code is listed.
const LISTED: usize = 100;
/// The room that the first finding makes, since it seldom stays alone.
const AT_FIRST: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Report {
    findings: Vec<Finding>,
    codes: CodeSet,
    /// A subschema can be reached along many references, and is reported once. There are few
    /// enough to be searched.
    places: Vec<(SiteId, Code, Text)>,
    /// The pointer and the message of the finding that is being written.
    text: String,
}

impl Report {
    pub(super) fn add(&mut self, code: Code, pointer: &str, message: impl Display) {
        if self.has_room_for(code) {
            self.write(code, |text| text.push_str(pointer), &message);
        }
    }

    /// Adds a finding about `keyword` of `site`, or about the site itself if `keyword` is empty.
    #[inline]
    pub(super) fn at(
        &mut self,
        code: Code,
        place: (&Outline, SiteId, &str),
        message: impl Display,
    ) {
        if self.has_room_for(code) {
            self.once_at(code, place, &message);
        }
    }

    fn once_at(
        &mut self,
        code: Code,
        (outline, site, keyword): (&Outline, SiteId, &str),
        message: &dyn Display,
    ) {
        if !self.places.iter().any(|it| it.0 == site && it.1 == code && it.2 == keyword) {
            self.places.reserve(AT_FIRST.saturating_sub(self.places.len()));
            let text = if keyword.is_empty() { Text::default() } else { keyword.into() };
            self.places.push((site, code, text));
            self.write(code, |text| outline.write_pointer(site, keyword, text), message);
        }
    }

    fn write(&mut self, code: Code, pointer: impl FnOnce(&mut String), message: &dyn Display) {
        let text = &mut self.text;
        text.clear();
        text.reserve(256);
        pointer(text);
        let pointer_len = text.len();
        let _ = write!(text, "{message}");
        if let Cow::Owned(inert) = inert::terminal(&text[pointer_len..]) {
            text.replace_range(pointer_len.., &inert);
        }
        let finding = Finding::joined(code, text.as_str(), pointer_len);
        self.findings.reserve(AT_FIRST.saturating_sub(self.findings.len()));
        self.keep(finding);
    }

    pub(super) fn absorb(&mut self, other: Report) {
        self.findings.reserve_exact(other.findings.len());
        for finding in other.findings {
            if self.has_room_for(finding.code()) {
                self.keep(finding);
            }
        }
    }

    pub(super) fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub(super) fn into_findings(mut self) -> Vec<Finding> {
        self.findings.shrink_to_fit();
        self.findings
    }

    #[inline]
    fn has_room_for(&self, code: Code) -> bool {
        self.findings.len() < LISTED || !self.codes.contains(code)
    }

    fn keep(&mut self, finding: Finding) {
        self.codes.insert(finding.code());
        self.findings.push(finding);
    }
}

/// A server's text as a message quotes it: in backticks, and short.
pub(super) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('`')?;
        f.write_str(&inert::excerpt(self.0))?;
        f.write_char('`')
    }
}
