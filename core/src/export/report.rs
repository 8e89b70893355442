//! Collects the findings of one tool's export.

use std::collections::HashSet;
use std::fmt::Display;

use crate::model::{Outline, SiteId};
use crate::{Code, Finding, inert};

/// Past this many, only the first finding of each further code is listed.
const LISTED: usize = 100;

#[derive(Clone, Default)]
pub(super) struct Report {
    findings: Vec<Finding>,
    codes: HashSet<Code>,
    /// A subschema can be reached along many references, and is reported once.
    places: HashSet<(Code, SiteId, String)>,
}

impl Report {
    pub(super) fn add(&mut self, code: Code, pointer: &str, message: impl Display) {
        if !self.has_room_for(code) {
            return;
        }
        let message = message.to_string();
        let message = inert::terminal(&message);
        self.keep(Finding::new(code, pointer.to_owned(), message.into_owned()));
    }

    /// Adds a finding about `keyword` of `site`, or about the site itself if `keyword` is empty.
    pub(super) fn at(
        &mut self,
        code: Code,
        (outline, site, keyword): (&Outline, SiteId, &str),
        message: impl Display,
    ) {
        if self.has_room_for(code) && self.places.insert((code, site, keyword.to_owned())) {
            self.add(code, &outline.pointer(site, keyword), message);
        }
    }

    pub(super) fn absorb(&mut self, other: Report) {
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
        self.findings.len() < LISTED || !self.codes.contains(&code)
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
