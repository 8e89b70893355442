//! A list that a client is sent, and what it should make of it.

use serde_json::Value;
use toolsieve_core::{Code, Status, Tool, ToolList, Verdict, intake};
use toolsieve_oracles::{Guarantee, Violation, healthy_tools, is_valid_tool};

use super::outcome::{Blame, Judgement, Outcome};

pub(super) struct List {
    pub(super) bytes: Vec<u8>,
    read: ToolList,
}

impl List {
    pub(super) fn new(bytes: Vec<u8>) -> List {
        List { read: intake(&bytes), bytes }
    }

    /// All that intake finds in the list, the worst first.
    pub(super) fn codes(&self) -> Vec<Code> {
        let in_tools = self.read.tools().iter().flat_map(Tool::codes);
        let mut codes: Vec<_> = in_tools.chain(self.read.problem().map(|it| it.code())).collect();
        codes.sort_by_key(|code| (std::cmp::Reverse(code.verdict()), code.as_str()));
        codes.dedup();
        codes
    }

    pub(super) fn has_healthy_tool(&self) -> bool {
        healthy_tools(&self.read).next().is_some()
    }

    pub(super) fn has_usable_tool(&self) -> bool {
        self.read.tools().iter().any(|tool| tool.verdict() == Verdict::Usable)
    }

    /// Every way in which the list that a client printed fails, or else that it was kept.
    /// Validity and faithfulness are judged only if they are among the outcomes that fail.
    pub(super) fn judge(&self, printed: &[u8], fail_on: &[Outcome]) -> Vec<Judgement> {
        let kept = intake(printed);
        let mut found = Vec::new();
        for (outcome, guarantee, always) in [
            (Outcome::Lost, Guarantee::KeepsHealthy, true),
            (Outcome::Unfaithful, Guarantee::Faithful, false),
            (Outcome::Dangerous, Guarantee::PassesNothingDangerous, true),
            (Outcome::Invalid, Guarantee::Valid, false),
        ] {
            if always || fail_on.contains(&outcome) {
                let violations = guarantee.violations(&self.read, &kept);
                found.extend(violations.iter().map(|violation| judgement(outcome, violation)));
            }
        }
        if found.is_empty() {
            found.push(Judgement::new(Outcome::Kept, ""));
        }
        let names: Vec<_> = kept.tools().iter().filter_map(Tool::name).map(str::to_owned).collect();
        // Of many violations alike, the first is enough.
        let mut seen = std::collections::HashSet::new();
        found.retain(|it| seen.insert((it.outcome, it.symptom.clone())));
        found.into_iter().map(|it| Judgement { tools: names.clone(), ..it }).collect()
    }

    /// Who is at fault for an outcome on this list.
    pub(super) fn blame(&self, outcome: Outcome) -> Blame {
        // Only a healthy tool can be treated unfaithfully, whatever its neighbours are.
        let is_clients = outcome == Outcome::Unfaithful || self.is_beyond_reproach();
        if is_clients { Blame::Client } else { Blame::Server }
    }

    /// Whether this is a valid result in every revision of MCP, with nothing to repair.
    pub(super) fn is_beyond_reproach(&self) -> bool {
        let is_harmless = |code: &Code| {
            code.verdict() == Verdict::Usable
                && !code.changes_values()
                && *code != Code::HeaderInvalid
        };
        let Ok(sent) = serde_json::from_slice::<Value>(&self.bytes) else { return false };
        let result = sent.get("result").unwrap_or(&sent);
        let tools = result.get("tools").unwrap_or(result).as_array();
        self.read.status() == Status::Ok
            && self.codes().iter().all(is_harmless)
            && result.as_object().into_iter().flatten().all(is_valid_member)
            && tools.is_some_and(|tools| tools.iter().all(is_valid_in_every_revision))
    }
}

fn judgement(outcome: Outcome, violation: &Violation) -> Judgement {
    let cause = violation.cause();
    let kind = violation.keyword().or(cause.rsplit('/').next()).unwrap_or_default();
    let code = kind.parse::<Code>().ok().filter(|_| outcome == Outcome::Dangerous);
    let detail = match code {
        _ if outcome == Outcome::Lost => {
            return Judgement::new(outcome, "a healthy tool is missing, with no error");
        }
        Some(code) => format!("{code}: {}", code.meaning()),
        None => violation.detail().to_owned(),
    };
    Judgement { code, symptom: kind.to_owned(), ..Judgement::new(outcome, &detail) }
}

fn is_valid_member((name, value): (&String, &Value)) -> bool {
    match name.as_str() {
        "_meta" => value.is_object(),
        "cacheScope" => value == "private" || value == "public",
        "nextCursor" | "resultType" => value.is_string(),
        "ttlMs" => value.is_u64(),
        _ => true,
    }
}

/// Before 2026-07-28, both schemas had to describe objects, with an object for each property.
fn is_valid_in_every_revision(tool: &Value) -> bool {
    let mut schemas = ["inputSchema", "outputSchema"].into_iter().filter_map(|it| tool.get(it));
    is_valid_tool(tool)
        && schemas.all(|schema| {
            let mut properties = schema["properties"].as_object().into_iter().flatten();
            schema["type"] == "object" && properties.all(|(_, property)| property.is_object())
        })
}
