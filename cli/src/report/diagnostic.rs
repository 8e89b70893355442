//! What the human and the SARIF report both list: each finding and each failure, in source order.

use std::ops::Range;

use toolsieve_core::{Code, Finding, Severity, Stage, Status, Tool, Verdict};

use super::Checked;
use crate::source::Server;

pub(super) struct Diagnostic<'a> {
    pub server: &'a Server,
    pub tool: Option<&'a Tool>,
    /// Whether policy keeps the tool from a model although it is usable.
    pub is_withheld: bool,
    pub cause: Cause<'a>,
}

pub(super) enum Cause<'a> {
    Finding(Finding),
    /// The file could not be read, or the server not reached.
    Unread(&'a str),
}

/// Worse is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Note,
    Warning,
    Error,
}

impl Level {
    pub(super) fn of(code: Code) -> Level {
        match code {
            _ if code.stage() == Stage::Export || code.severity() == Severity::Dangerous => {
                Level::Error
            }
            // They leave the verdict alone, but a person should see them.
            Code::WordingOverride | Code::WordingSecrets => Level::Warning,
            _ if code.stage() == Stage::Call => Level::Warning,
            _ if code.verdict() == Verdict::Usable => Level::Note,
            _ => Level::Warning,
        }
    }

    pub(super) fn as_str(self) -> &'static str {
        match self {
            Level::Note => "note",
            Level::Warning => "warning",
            Level::Error => "error",
        }
    }
}

impl Checked {
    pub(super) fn diagnostics(&self) -> impl Iterator<Item = Diagnostic<'_>> {
        let server = &self.server;
        let of_tools = server.tools().iter().flat_map(move |tool| {
            let mut findings = self.findings(tool);
            findings.sort_by_key(|finding| finding.span().map(|span| span.start));
            findings.into_iter().map(move |f| Diagnostic {
                server,
                tool: Some(tool),
                is_withheld: self.withheld(tool).is_some(),
                cause: Cause::Finding(f),
            })
        });
        let of_list = match &server.list {
            Ok(list) => list.problem().cloned().map(Cause::Finding),
            Err(error) => Some(Cause::Unread(error)),
        };
        of_tools.chain(of_list.map(|cause| Diagnostic {
            server,
            tool: None,
            is_withheld: false,
            cause,
        }))
    }
}

impl Diagnostic<'_> {
    pub(super) fn finding(&self) -> Option<&Finding> {
        if let Cause::Finding(finding) = &self.cause { Some(finding) } else { None }
    }

    pub(super) fn code(&self) -> Option<Code> {
        self.finding().map(Finding::code)
    }

    pub(super) fn level(&self) -> Level {
        let has_list = self.server.status() != Status::Failed;
        self.code().filter(|_| has_list).map_or(Level::Error, Level::of)
    }

    pub(super) fn message(&self) -> &str {
        match &self.cause {
            Cause::Finding(finding) => finding.message(),
            Cause::Unread(error) => error,
        }
    }

    /// The page, and the bytes in it.
    pub(super) fn place(&self) -> Option<(usize, Range<usize>)> {
        let page =
            self.tool.map_or(self.server.pages.len().checked_sub(1), |tool| Some(tool.page()))?;
        let span = self.finding()?.span().or(self.tool.map(Tool::span))?;
        let length = self.server.pages.get(page)?.len();
        Some((page, span.start.min(length)..span.end.min(length)))
    }
}
