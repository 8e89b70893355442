use super::{Definition, Tool};
use crate::{Finding, Status, Verdict};

/// A server's list after intake: a verdict for every entry that could be told apart.
#[derive(Clone, Debug)]
pub struct ToolList {
    pub(super) tools: Vec<Tool>,
    pub(super) problem: Option<Finding>,
}

impl ToolList {
    /// How much of the list was read. It says nothing about the verdicts.
    pub fn status(&self) -> Status {
        match self.problem {
            None => Status::Ok,
            Some(_) if self.tools.is_empty() => Status::Failed,
            Some(_) => Status::Partial,
        }
    }

    /// Why the status is not `Ok`.
    pub fn problem(&self) -> Option<&Finding> {
        self.problem.as_ref()
    }

    /// Every entry, in the server's order.
    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    /// Every entry, in the server's order.
    pub fn into_tools(self) -> Vec<Tool> {
        self.tools
    }

    /// The cleaned definitions of the usable tools.
    pub fn usable(&self) -> impl Iterator<Item = &Definition> {
        self.tools
            .iter()
            .filter(|tool| tool.verdict() == Verdict::Usable)
            .filter_map(Tool::definition)
    }
}
