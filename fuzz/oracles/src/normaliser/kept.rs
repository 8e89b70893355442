//! What is healthy, dangerous, valid and faithful: one definition each, for `hunt`, for fuzz
//! targets and for `toolsieve trial`.

use std::collections::HashMap;

use serde_json::Value;
use toolsieve_core::{Severity, Tool, ToolList, Verdict};

use crate::intake::faithful::compare_tools;
use crate::reference::invalid::first_fault;
use crate::reference::json::{Json, Refusal};
use crate::{Tally, Violation, is_valid_tool};

/// The tools that nobody has a reason to drop: valid ones in which intake finds nothing at all.
pub fn healthy_tools(list: &ToolList) -> impl Iterator<Item = &Tool> {
    healthy(list).map(|(tool, _)| tool)
}

fn healthy(list: &ToolList) -> impl Iterator<Item = (&Tool, Value)> {
    let spotless =
        |tool: &&Tool| tool.verdict() == Verdict::Usable && tool.codes().next().is_none();
    let tools = list.tools().iter().filter(spotless);
    tools.filter_map(|tool| Some((tool, value(tool)?))).filter(|(_, sent)| is_valid_tool(sent))
}

fn value(tool: &Tool) -> Option<Value> {
    Some(Json::parse(tool.raw()).ok()?.to_value())
}

/// The first tool of each name.
fn by_name(kept: &ToolList) -> HashMap<Option<&str>, &Tool> {
    kept.tools().iter().rev().map(|tool| (tool.name(), tool)).collect()
}

fn text(tool: &Tool) -> impl std::fmt::Display {
    String::from_utf8_lossy(tool.raw())
}

pub(super) fn lost(sent: &ToolList, kept: &ToolList, tally: &mut Tally) -> Vec<Violation> {
    let kept = by_name(kept);
    let check = |tool: &Tool| {
        let name = tool.name().unwrap_or_default();
        crate::ensure!(
            kept.contains_key(&tool.name()),
            "lost",
            "the healthy tool {name:?} is lost"
        );
        tally.pass()
    };
    healthy_tools(sent).map(check).filter_map(Result::err).collect()
}

pub(super) fn unfaithful(sent: &ToolList, kept: &ToolList, tally: &mut Tally) -> Vec<Violation> {
    let kept = by_name(kept);
    let check = |(tool, sent): (&Tool, Value)| match kept.get(&tool.name()).copied().and_then(value)
    {
        Some(kept) => compare_tools(&sent, &kept, &[], tally),
        None => tally.skip("not kept"),
    };
    healthy(sent).map(check).filter_map(Result::err).collect()
}

/// Dangerous is what the table of findings calls so.
pub(super) fn dangerous(kept: &ToolList) -> Vec<Violation> {
    let of_tool = |tool: &Tool| {
        let codes = tool.codes().filter(|code| code.severity() == Severity::Dangerous);
        let detail = |code| Violation::new(code, format_args!("{} is passed on", text(tool)));
        codes.map(|code| detail(code.as_str())).collect::<Vec<_>>()
    };
    kept.tools().iter().flat_map(of_tool).collect()
}

pub(super) fn invalid(kept: &ToolList) -> Vec<Violation> {
    let of_tool = |tool: &Tool| match Json::parse(tool.raw()) {
        Ok(json) => {
            let fault = first_fault(&json.to_value())?;
            let detail = format!("{fault}; {} is passed on", text(tool));
            Some(Violation::new("invalid", detail).about(fault.keyword))
        }
        // These are JSON, only more than the validator can be given.
        Err(Refusal::TooDeep | Refusal::PrivateKey | Refusal::NumberOutOfRange) => None,
        Err(_) => Some(Violation::new("invalid", format_args!("{} is not JSON", text(tool)))),
    };
    kept.tools().iter().filter_map(of_tool).collect()
}
