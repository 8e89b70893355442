//! Collects the findings of one tool's export.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use crate::finding::CodeSet;
use crate::model::{Outline, SiteId, Text};
use crate::{Code, Finding, IdSet, inert};

/// Past this many, only the first finding of each further code is listed.
const LISTED: usize = 100;

#[derive(Clone, Default)]
pub(super) struct Report {
    findings: Vec<Finding>,
    codes: CodeSet,
    /// A subschema can be reached along many references, and is reported once.
    places: IdSet<(Code, SiteId, Text)>,
}

impl Report {
    pub(super) fn add(&mut self, code: Code, pointer: impl Into<String>, message: impl Display) {
        if !self.has_room_for(code) {
            return;
        }
        let mut text = String::with_capacity(96);
        let _ = write!(text, "{message}");
        if let Cow::Owned(inert) = inert::terminal(&text) {
            text = inert;
        }
        self.keep(Finding::new(code, pointer, text));
    }

    /// Adds a finding about `keyword` of `site`, or about the site itself if `keyword` is empty.
    pub(super) fn at(
        &mut self,
        code: Code,
        (outline, site, keyword): (&Outline, SiteId, &str),
        message: impl Display,
    ) {
        if self.has_room_for(code) && self.places.insert((code, site, keyword.into())) {
            self.add(code, outline.pointer(site, keyword), message);
        }
    }

    pub(super) fn absorb(&mut self, other: Report) {
        self.findings.reserve(other.findings.len());
        for finding in other.findings {
            if self.has_room_for(finding.code()) {
                self.keep(finding);
            }
        }
    }

    pub(super) fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub(super) fn into_findings(self) -> Vec<Finding> {
        self.findings
    }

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
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}`", inert::excerpt(self.0))
    }
}
