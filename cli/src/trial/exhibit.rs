//! A list that a client is given, and what it should make of it.

use std::collections::HashSet;

use toolsieve_core::{Code, Severity, Tool, ToolList, intake};

use super::outcome::{Judgement, Outcome};

#[derive(Clone)]
pub(super) struct Exhibit {
    pub(super) bytes: Vec<u8>,
    /// The tools in which intake finds nothing at all.
    pub(super) healthy: Vec<String>,
    /// All that intake finds in the list, the worst first.
    codes: Vec<Code>,
}

impl Exhibit {
    pub(super) fn new(bytes: Vec<u8>) -> Exhibit {
        let list = intake(&bytes);
        let healthy = list.tools().iter().filter(|tool| tool.codes().next().is_none());
        let healthy = healthy.filter_map(Tool::name).map(str::to_owned).collect();
        Exhibit { healthy, codes: codes(&list), bytes }
    }

    /// Judges the list that the client printed, or its error.
    pub(super) fn judge(&self, answer: Result<&[u8], &str>) -> Judgement {
        let list = match answer {
            Ok(printed) => intake(printed),
            Err(error) if self.healthy.is_empty() => {
                return Judgement::new(Outcome::Refused, error);
            }
            Err(error) => return self.blame(Judgement::new(Outcome::Lost, error)),
        };
        let names = || list.tools().iter().filter_map(Tool::name);
        let given: HashSet<&str> = names().collect();
        let lost = self.healthy.iter().any(|name| !given.contains(name.as_str()));
        let judgement = match (lost, danger(&list)) {
            (true, _) => self
                .blame(Judgement::new(Outcome::Lost, "a healthy tool is missing, with no error")),
            (false, Some(code)) => {
                let detail = format!("{code}: {}", code.meaning());
                Judgement { code: Some(code), ..Judgement::new(Outcome::Dangerous, &detail) }
            }
            (false, None) => Judgement::new(Outcome::Kept, ""),
        };
        Judgement { tools: names().map(str::to_owned).collect(), ..judgement }
    }

    /// Puts a failure down to the list's worst finding.
    pub(super) fn blame(&self, judgement: Judgement) -> Judgement {
        Judgement { code: self.codes.first().copied(), ..judgement }
    }

    /// Whether this cut-down list could still fail as `original` did, and for the same reason.
    ///
    /// It costs no run of the client, and it stops every failure from shrinking to `[null]`.
    pub(super) fn may_stand_for(&self, original: &Exhibit, failure: &Judgement) -> bool {
        let has_its_point = match failure.outcome {
            Outcome::Dangerous => failure.code.is_some_and(|code| self.codes.contains(&code)),
            Outcome::Lost => !self.healthy.is_empty(),
            _ => true,
        };
        has_its_point && self.codes.iter().all(|code| original.codes.contains(code))
    }
}

fn codes(list: &ToolList) -> Vec<Code> {
    let in_tools = list.tools().iter().flat_map(Tool::codes);
    let mut codes: Vec<Code> =
        in_tools.chain(list.problem().map(|problem| problem.code())).collect();
    codes.sort_by_key(|code| (std::cmp::Reverse(code.verdict()), code.as_str()));
    codes.dedup();
    codes
}

fn danger(list: &ToolList) -> Option<Code> {
    list.tools().iter().flat_map(Tool::codes).find(|code| code.severity() == Severity::Dangerous)
}
