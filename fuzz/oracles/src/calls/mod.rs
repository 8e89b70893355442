//! A check of a call or a result ends on any schema and value, and its answer is the one that an
//! independent validator gives for the cleaned schema.

use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use toolsieve_core::call::{Cause, Check, Outcome};
use toolsieve_core::policy::Policy;
use toolsieve_core::registry::{Audience, Entry, Registry};

use crate::intake::faithful::{LARGEST_TOOL_BYTES, is_affordable};
use crate::reference::validator::Validator;
use crate::reference::{probes, schema};
use crate::{Tally, VALUES_KEY, Violation, ensure};

const MOST_TOOLS: usize = 4;

/// Checks values against the first tools of `list`: those under [`VALUES_KEY`], and some that are
/// derived from each schema.
pub fn check(list: &[u8], tally: &mut Tally) -> Result<(), Violation> {
    let policy =
        Policy::from_toml(b"servers.open.allow_unknown_arguments = true").expect("a valid policy");
    let mut registry = Registry::new(policy);
    for server in ["open", "closed"] {
        registry.refresh(server, registry.policy().server(server).intake().read(list), UNIX_EPOCH);
    }
    let of = |server| {
        registry.tools(Audience::Person, UNIX_EPOCH).filter(move |entry| entry.server() == server)
    };
    if of("open").next().is_none() {
        return tally.skip("no tool to call");
    }
    of("open")
        .zip(of("closed"))
        .take(MOST_TOOLS)
        .try_for_each(|(open, closed)| check_tool(open, closed, tally))
}

fn check_tool(open: &Entry, closed: &Entry, tally: &mut Tally) -> Result<(), Violation> {
    let Some(definition) =
        open.definition().filter(|tool| tool.as_json().len() <= LARGEST_TOOL_BYTES)
    else {
        return tally.skip("too large for the validator");
    };
    let tool = definition.to_value();
    let sent: Value = serde_json::from_slice(open.tool().raw()).unwrap_or_default();
    let values =
        |schema| schema::inside(&sent["_meta"][VALUES_KEY]).cloned().chain(probes::of(schema));
    let input = Reference::of(&tool["inputSchema"]);
    for value in values(input.schema) {
        let text = value.to_string();
        let (check, stricter) =
            (open.check_call(text.as_bytes()), closed.check_call(text.as_bytes()));
        input.compare(&check, &value, &value, tally)?;
        only_unknown_arguments_differ(&check, &stricter, &value)?;
        if let Some(repaired) = closed.repair_call(text.as_bytes()) {
            let fits = closed.check_call(repaired.as_bytes()).outcome() == Outcome::Accepted;
            ensure!(fits, "repair", "{text} becomes {repaired}, which does not fit");
        }
    }
    let Some(output) = tool.get("outputSchema").map(Reference::of) else { return Ok(()) };
    for value in values(output.schema) {
        let result = json!({"content": [], "structuredContent": value});
        let check = open.check_result(result.to_string().as_bytes());
        output.compare(&check, &value, &result, tally)?;
        let passed =
            check.replacement().map(|json| serde_json::from_str::<Value>(json).unwrap_or_default());
        let right = match passed {
            Some(passed) => check.outcome() == Outcome::Refused && passed["content"].is_array(),
            None => check.outcome() != Outcome::Refused,
        };
        ensure!(right, "replacement", "{result} gives {check:?}");
    }
    Ok(())
}

fn only_unknown_arguments_differ(
    open: &Check,
    closed: &Check,
    value: &Value,
) -> Result<(), Violation> {
    let bounded = |check: &Check| {
        check.problems().iter().any(|problem| matches!(problem.cause(), Cause::Bound(_)))
    };
    let unknown = closed.problems().iter().any(|problem| problem.cause() == Cause::UnknownArgument);
    let explained =
        open.outcome() == closed.outcome() || unknown || bounded(open) || bounded(closed);
    ensure!(explained, "closing", "{value} gives {open:?} when open, and {closed:?} when closed");
    Ok(())
}

struct Reference<'s> {
    schema: &'s Value,
    validator: Option<Validator>,
}

impl<'s> Reference<'s> {
    fn of(schema: &'s Value) -> Self {
        Reference { schema, validator: Validator::of(schema) }
    }

    /// `check` is about `value`, and its pointers lead into `whole`.
    fn compare(
        &self,
        check: &Check,
        value: &Value,
        whole: &Value,
        tally: &mut Tally,
    ) -> Result<(), Violation> {
        let (schema, accepted) = (self.schema, check.outcome() == Outcome::Accepted);
        ensure!(accepted == check.problems().is_empty(), "unexplained", "{value} gives {check:?}");
        for problem in check.problems() {
            ensure!(
                whole.pointer(problem.pointer()).is_some(),
                "pointer",
                "{problem:?} is not in {whole}"
            );
            ensure!(!problem.to_string().contains(char::is_control), "not-inert", "{problem:?}");
            match problem.cause() {
                Cause::Bound(_) => return tally.skip("past the bound"),
                Cause::NoSchema => return tally.skip("no schema to check by"),
                Cause::InvalidJson if value.to_string().contains("$serde_json::private::") => {
                    return tally.skip("a reserved key");
                }
                _ => {}
            }
        }
        let Some(validator) = &self.validator else { return tally.skip("boon cannot read it") };
        if !is_affordable(schema, value) {
            return tally.skip("too costly for the validator");
        }
        let fits = validator.accepts(value);
        ensure!(fits || !accepted, "accepts-a-misfit", "{value} misses {schema}");
        ensure!(accepted || !fits, "refuses-a-fit", "{value} fits {schema}, but: {check}");
        tally.pass()
    }
}

#[cfg(test)]
mod tests {
    use toolsieve_generators::Sample;

    use super::*;

    #[test]
    fn generated_schemas_are_checked_as_boon_checks_them() {
        let mut tally = Tally::default();
        for seed in 0..150 {
            check(Sample::from_seed(seed).list(), &mut tally).unwrap();
        }
        assert!(tally.checked() > 1_000, "{tally:?}");
    }

    #[test]
    fn an_answer_for_another_schema_trips_it() {
        let mut registry = Registry::default();
        let list = br#"[{"name":"t","inputSchema":{"type":"object","required":["a"]}}]"#;
        registry.refresh("s", toolsieve_core::intake(list), UNIX_EPOCH);
        let entry = registry.tool(Audience::Model, "s", "t", UNIX_EPOCH).unwrap();
        let other = json!({"maxProperties": 0});
        for (value, kind) in [(json!({"a": 1}), "accepts-a-misfit"), (json!({}), "refuses-a-fit")] {
            let compared = Reference::of(&other).compare(
                &entry.check_arguments(&value),
                &value,
                &value,
                &mut Tally::default(),
            );
            assert!(compared.unwrap_err().cause().ends_with(kind));
        }
    }
}
