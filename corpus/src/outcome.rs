//! What intake makes of a case, and how that can change.

use std::fmt;

use serde::Deserialize;
use toolsieve_core::{Profile, Status, Tool, ToolList, Verdict};

/// What intake makes of a list in one profile.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the list was read to its end.
    pub status: Status,
    /// The code that says why not.
    pub problem: Option<String>,
    /// Each entry, in order.
    pub tools: Vec<ToolOutcome>,
}

/// What intake makes of one entry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ToolOutcome {
    /// Who may use the tool.
    pub verdict: Verdict,
    /// The codes of its findings, each once, in alphabetical order.
    #[serde(default)]
    pub codes: Vec<String>,
}

impl Outcome {
    /// The outcome of a list that has been read.
    pub fn of(list: &ToolList) -> Outcome {
        Outcome {
            status: list.status(),
            problem: list.problem().map(|finding| finding.code().to_string()),
            tools: list.tools().iter().map(ToolOutcome::of).collect(),
        }
    }

    /// The list's problem and the codes of all its tools.
    pub fn codes(&self) -> impl Iterator<Item = &str> {
        let of_tools = self.tools.iter().flat_map(|tool| &tool.codes);
        self.problem.iter().chain(of_tools).map(String::as_str)
    }

    pub(crate) fn changes_to(&self, found: &Outcome, profile: Profile) -> Vec<Change> {
        let list = |it: &Outcome| describe(it.status, it.problem.as_slice());
        let tool = |it: &Outcome, index: usize| match it.tools.get(index) {
            Some(tool) => describe(tool.verdict, &tool.codes),
            None => "absent".to_owned(),
        };
        let tools = (0..self.tools.len().max(found.tools.len()))
            .map(|index| (format!("tool {index}"), tool(self, index), tool(found, index)));
        std::iter::once(("the list".to_owned(), list(self), list(found)))
            .chain(tools)
            .filter(|(_, expected, found)| expected != found)
            .map(|(place, expected, found)| Change { profile, place, expected, found })
            .collect()
    }
}

impl ToolOutcome {
    fn of(tool: &Tool) -> ToolOutcome {
        let mut codes: Vec<_> = tool.codes().map(|code| code.to_string()).collect();
        codes.sort();
        ToolOutcome { verdict: tool.verdict(), codes }
    }
}

fn describe(word: impl fmt::Display, codes: &[String]) -> String {
    if codes.is_empty() { word.to_string() } else { format!("{word} ({})", codes.join(", ")) }
}

/// One place where intake no longer does what a case records. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    profile: Profile,
    place: String,
    expected: String,
    found: String,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Change { profile, place, expected, found } = self;
        write!(f, "{profile}, {place}: {expected} -> {found}")
    }
}
