use std::collections::HashSet;
use std::fmt;

use super::entry::Buffers;
use super::list::read;
use super::{Intake, Tool, ToolList};
use crate::json::NameSet;
use crate::trace::within;
use crate::{Code, Finding, Limit, Verdict, finding, inert};

/// Reads a list page by page. The limits and the rule on repeated names hold over all pages.
///
/// ```
/// let mut pages = toolsieve_core::Intake::new().pages();
/// assert_eq!(pages.push(br#"{"tools": [], "nextCursor": "2"}"#).as_deref(), Some("2"));
/// assert_eq!(pages.push(br#"{"tools": [{"name": "ping", "inputSchema": {}}]}"#), None);
/// assert_eq!(pages.finish().usable().count(), 1);
/// ```
pub struct Pages {
    pub(super) intake: Intake,
    pub(super) buffers: Buffers,
    pub(super) tools: Vec<Tool>,
    problem: Option<Finding>,
    cursors: HashSet<String>,
    pub(super) pages_read: usize,
    bytes_read: usize,
}

impl Pages {
    pub(super) fn new(intake: Intake) -> Pages {
        Pages {
            intake,
            buffers: Buffers::default(),
            tools: Vec::new(),
            problem: None,
            cursors: HashSet::new(),
            pages_read: 0,
            bytes_read: 0,
        }
    }

    /// Reads a page, and returns the cursor to ask for next. There is none after the last page,
    /// past a limit, or when the server repeats a cursor. An empty cursor is a cursor.
    pub fn push(&mut self, bytes: &[u8]) -> Option<String> {
        let room = self.intake.limit(Limit::ListBytes) - self.bytes_read;
        let within = &bytes[..bytes.len().min(room)];
        let earlier = self.tools.len();
        let (mut cursor, mut problem) = within!(
            DEBUG,
            ("list", page = self.pages_read, bytes = within.len()),
            read(within, self)
        );
        self.pages_read += 1;
        self.bytes_read += within.len();

        let stopped_at = problem.as_ref().map(|problem| problem.code());
        if bytes.len() > room
            && !matches!(stopped_at, Some(Code::ListTooManyTools | Code::ListAmbiguous))
        {
            (cursor, problem) = (None, Some(self.problem(Code::ListTooLarge, "")));
        }
        if cursor.as_ref().is_some_and(|cursor| !self.cursors.insert(cursor.clone())) {
            (cursor, problem) = (None, Some(self.problem(Code::ListCursorRepeated, "")));
        }
        let is_void =
            |code: Code| code == Code::ListCursorRepeated || code.verdict() == Verdict::Unusable;
        if problem.as_ref().is_some_and(|problem| is_void(problem.code())) {
            self.tools.truncate(earlier);
        }
        self.problem = problem.or(self.problem.take());
        cursor
    }

    /// Why the list is not whole.
    #[cold]
    pub(super) fn problem(&self, code: Code, detail: &str) -> Finding {
        Finding::new(code, "", finding::message(code, Some(&self.intake.limits), detail))
    }

    /// The list, when the next page cannot be had. `cause` goes into its problem's message.
    pub fn interrupt(mut self, cause: &str) -> ToolList {
        self.problem = Some(self.problem(Code::ListInterrupted, &inert::shortened(cause, 2000)));
        self.finish()
    }

    /// The list of the pages read so far.
    pub fn finish(mut self) -> ToolList {
        let (tools, findings) = (&mut self.tools, self.intake.limit(Limit::Findings));
        within!(DEBUG, ("names", tools = tools.len()), settle_shared_names(tools, findings));
        ToolList { tools: self.tools, problem: self.problem }
    }
}

impl fmt::Debug for Pages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pages")
            .field("pages", &self.pages_read)
            .field("tools", &self.tools.len())
            .finish_non_exhaustive()
    }
}

fn settle_shared_names(tools: &mut [Tool], findings: usize) {
    if tools.len() < 2 {
        return;
    }
    let named = tools.iter().filter_map(Tool::name).count();
    let mut names = NameSet::expecting(named);
    let (mut owners, mut repeats) = (Vec::with_capacity(named), Vec::new());
    for (index, tool) in tools.iter().enumerate() {
        let Some(name) = tool.claimed_name() else { continue };
        match owners.get(names.number(name.as_bytes())) {
            Some(&first) => repeats.push((first, index)),
            None => owners.push(index),
        }
    }
    for (first, later) in repeats {
        let differ = |a: &Tool, b: &Tool| a.raw != b.raw && a.fingerprint() != b.fingerprint();
        if !tools[first].has(Code::NameContested) && differ(&tools[first], &tools[later]) {
            tools[first].note_name(Code::NameContested, findings);
        }
        tools[later].note_name(Code::NameDuplicate, findings);
    }
}
