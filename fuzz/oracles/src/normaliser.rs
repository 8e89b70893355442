//! The guarantees that any normaliser can be held to.

use std::collections::HashMap;

use serde_json::Value;
use toolsieve_core::{Code, Severity, Status, Tool, ToolList, Verdict, intake};
use toolsieve_generators::{Generator, shrink};

use crate::intake::faithful::{Leeway, compare_tools};
use crate::intake::subject::result_of;
use crate::reference::json::Json;
use crate::{Counts, Tally, Violation, ensure, is_valid_tool};

/// Calls to the normaliser that shrinking one list may take.
const SHRINK_CALLS: usize = 20_000;

/// Whatever turns a server's tool list into the tools that a host uses. Any such function is one.
pub trait Normaliser {
    /// The definitions that are kept from a `tools/list` result, `{"tools": [...]}`.
    ///
    /// A list that is refused as a whole keeps none.
    fn normalise(&self, list: &[u8]) -> Vec<Value>;
}

impl<F: Fn(&[u8]) -> Vec<Value>> Normaliser for F {
    fn normalise(&self, list: &[u8]) -> Vec<Value> {
        self(list)
    }
}

/// What a [`Normaliser`] may promise. A panic breaks every one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guarantee {
    /// Any bytes give a result, even ones that are no list.
    Total,
    /// A valid tool in which intake finds nothing at all is kept, whatever its neighbours are.
    KeepsHealthy,
    /// What is kept holds no hidden text, `__proto__`, backtracking pattern, unsafe icon or loop.
    PassesNothingDangerous,
    /// What is kept is a valid tool of MCP 2026-07-28, with valid schemas.
    Valid,
    /// A healthy tool's schemas accept the same values as before.
    Faithful,
    /// What is kept passes again unchanged.
    Settled,
}

impl Guarantee {
    /// Every guarantee.
    pub const ALL: &[Guarantee] = &[
        Guarantee::Total,
        Guarantee::KeepsHealthy,
        Guarantee::PassesNothingDangerous,
        Guarantee::Valid,
        Guarantee::Faithful,
        Guarantee::Settled,
    ];

    /// Its name in counts and causes.
    pub const fn name(self) -> &'static str {
        match self {
            Guarantee::Total => "total",
            Guarantee::KeepsHealthy => "keeps-healthy",
            Guarantee::PassesNothingDangerous => "passes-nothing-dangerous",
            Guarantee::Valid => "valid",
            Guarantee::Faithful => "faithful",
            Guarantee::Settled => "settled",
        }
    }

    fn check(
        self,
        normaliser: &dyn Normaliser,
        bytes: &[u8],
        tally: &mut Tally,
    ) -> Result<(), Violation> {
        let list = intake(bytes);
        let kept = || normaliser.normalise(&result_of(list.tools().iter().map(Tool::raw), ""));
        match self {
            Guarantee::Total => drop(normaliser.normalise(bytes)),
            _ if list.status() != Status::Ok => return tally.skip("not a whole list"),
            Guarantee::KeepsHealthy => return keeps_healthy(&list, &kept(), tally),
            Guarantee::Faithful => return is_faithful(&list, &kept(), tally),
            Guarantee::PassesNothingDangerous => kept().iter().try_for_each(is_harmless)?,
            Guarantee::Valid => kept().iter().try_for_each(is_valid)?,
            Guarantee::Settled => is_settled(normaliser, &kept())?,
        }
        tally.pass()
    }
}

impl Counts {
    /// Holds a normaliser to these guarantees on one input: the body of a fuzz target or a property.
    pub fn hold(
        &mut self,
        normaliser: &impl Normaliser,
        guarantees: &[Guarantee],
        list: &[u8],
    ) -> Result<(), Violation> {
        guarantees.iter().try_for_each(|guarantee| {
            self.run(guarantee.name(), |tally| guarantee.check(normaliser, list, tally))
        })
    }
}

/// A list on which a normaliser breaks a guarantee.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Find {
    /// The generator's seed for the list before it was shrunk.
    pub seed: u64,
    /// The shrunk list.
    pub list: Vec<u8>,
    /// What goes wrong on the shrunk list.
    pub violation: Violation,
}

/// Fuzzes a normaliser with one generated list for each seed, and shrinks the first that breaks it.
pub fn hunt(
    normaliser: &impl Normaliser,
    guarantees: &[Guarantee],
    seeds: impl IntoIterator<Item = u64>,
) -> Option<Find> {
    let judge = |list: &[u8]| Counts::default().hold(normaliser, guarantees, list).err();
    let generator = Generator::new().small();
    seeds.into_iter().find_map(|seed| {
        let list = generator.generate(seed);
        let cause = judge(list.bytes())?.cause();
        let same = |list: &[u8]| judge(list).is_some_and(|violation| violation.cause() == cause);
        let mut list = shrink(list.bytes(), SHRINK_CALLS, same);
        // As the normaliser was given it.
        let result = result_of(intake(&list).tools().iter().map(Tool::raw), "");
        if same(&result) {
            list = result;
        }
        Some(Find { seed, violation: judge(&list)?, list })
    })
}

fn healthy(list: &ToolList) -> impl Iterator<Item = (&str, Value)> {
    let spotless =
        |tool: &&Tool| tool.verdict() == Verdict::Usable && tool.codes().next().is_none();
    let tools = list.tools().iter().filter(spotless);
    let tools =
        tools.filter_map(|tool| Some((tool.name()?, Json::parse(tool.raw()).ok()?.to_value())));
    tools.filter(|(_, sent)| is_valid_tool(sent))
}

/// The first tool of each name.
fn by_name(kept: &[Value]) -> HashMap<&str, &Value> {
    kept.iter().rev().filter_map(|tool| Some((tool["name"].as_str()?, tool))).collect()
}

fn keeps_healthy(list: &ToolList, kept: &[Value], tally: &mut Tally) -> Result<(), Violation> {
    let kept = by_name(kept);
    healthy(list).try_for_each(|(name, _)| {
        ensure!(kept.contains_key(name), "lost", "the healthy tool {name:?} is lost");
        tally.pass()
    })
}

fn is_faithful(list: &ToolList, kept: &[Value], tally: &mut Tally) -> Result<(), Violation> {
    let kept = by_name(kept);
    healthy(list).try_for_each(|(name, sent)| match kept.get(name) {
        Some(kept) => compare_tools(&sent, kept, Leeway::None, tally),
        None => tally.skip("not kept"),
    })
}

fn is_harmless(tool: &Value) -> Result<(), Violation> {
    let list = intake(format!("[{tool}]").as_bytes());
    // The other fatal findings mean a tool that is broken or large, not one that does harm.
    let harmful = |code: &Code| {
        let cut_out = code.severity() == Severity::Dangerous && code.verdict() == Verdict::Degraded;
        cut_out || matches!(code, Code::RefLoop | Code::NameUnprintable)
    };
    match list.tools().iter().flat_map(Tool::codes).find(harmful) {
        Some(code) => Err(Violation::new(code.as_str(), format_args!("{tool} is passed on"))),
        None => Ok(()),
    }
}

fn is_valid(tool: &Value) -> Result<(), Violation> {
    ensure!(is_valid_tool(tool), "invalid", "{tool} is passed on");
    Ok(())
}

fn is_settled(normaliser: &dyn Normaliser, kept: &[Value]) -> Result<(), Violation> {
    let once = Value::from(kept);
    let twice = Value::from(normaliser.normalise(format!(r#"{{"tools":{once}}}"#).as_bytes()));
    ensure!(once == twice, "changed-again", "{once} becomes {twice}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ours(list: &[u8]) -> Vec<Value> {
        intake(list).usable().map(|definition| definition.to_value()).collect()
    }

    fn trusting(list: &[u8]) -> Vec<Value> {
        let list: Value = serde_json::from_slice(list).unwrap_or_default();
        list["tools"].as_array().cloned().unwrap_or_default()
    }

    fn ours_with(member: &'static str, edit: fn(&Value) -> Value) -> impl Normaliser {
        move |list: &[u8]| {
            let mut tools = ours(list);
            tools.iter_mut().for_each(|tool| tool[member] = edit(&tool[member]));
            tools
        }
    }

    fn cause(normaliser: impl Normaliser, guarantee: Guarantee, entries: &str) -> String {
        let list = format!(r#"{{"tools":[{entries}]}}"#);
        assert_eq!(Counts::default().hold(&ours, Guarantee::ALL, list.as_bytes()), Ok(()));
        Counts::default().hold(&normaliser, &[guarantee], list.as_bytes()).unwrap_err().cause()
    }

    const HEALTHY: &str =
        r#"{"name":"a","inputSchema":{"type":"object","required":["b"],"properties":{"b":{}}}}"#;

    #[test]
    fn our_own_intake_holds_every_guarantee() {
        assert!(hunt(&ours, Guarantee::ALL, 0..10).is_none());
    }

    #[test]
    fn an_unwrap_breaks_total() {
        let hasty = |list: &[u8]| vec![serde_json::from_slice(list).unwrap()];
        assert!(cause(hasty, Guarantee::Total, "NaN").starts_with("total/panic@"));
    }

    #[test]
    fn parsing_the_list_whole_loses_healthy_tools() {
        let entries = format!("{HEALTHY},NaN");
        assert_eq!(cause(trusting, Guarantee::KeepsHealthy, &entries), "keeps-healthy/lost");
    }

    #[test]
    fn trusting_the_server_passes_on_what_is_dangerous_or_invalid() {
        let proto = HEALTHY.replace(r#""b""#, r#""__proto__""#);
        let found = cause(trusting, Guarantee::PassesNothingDangerous, &proto);
        assert_eq!(found, "passes-nothing-dangerous/property-proto");
        assert_eq!(
            cause(trusting, Guarantee::Valid, &HEALTHY.replace(r#"["b"]"#, "7")),
            "valid/invalid"
        );
    }

    #[test]
    fn flattening_a_schema_is_unfaithful() {
        let flat = ours_with("inputSchema", |_| serde_json::json!({"type": "object"}));
        assert_eq!(cause(flat, Guarantee::Faithful, HEALTHY), "faithful/accepts-more");
    }

    #[test]
    fn adding_to_the_description_never_settles() {
        let wordy = ours_with("description", |old| format!("Tool: {old}").into());
        assert_eq!(cause(wordy, Guarantee::Settled, HEALTHY), "settled/changed-again");
    }
}
