//! An answer, beside that of an independent validator.

use std::rc::Rc;

use serde_json::Value;
use toolsieve_core::call::{Bound, Cause, Check, Outcome};

use crate::patterns::{NEWER_UNICODE, turns_on_the_version};
use crate::values::UNCONFIRMED;
use crate::{Tally, Violation, ensure};
use toolsieve_judge::json::Json;
use toolsieve_judge::text::descendants;
use toolsieve_judge::{Miss, Schema, schema};

/// A check that takes no more of the judge's steps is far within every bound.
const ORDINARY_STEPS: usize = 1_500;
/// A longer one may be cut back.
const LONGEST_POINTER: usize = 900;

/// The keywords that refuse a container for the sake of one member.
const OF_MEMBERS: [&str; 6] = [
    "properties",
    "patternProperties",
    "additionalProperties",
    "propertyNames",
    "prefixItems",
    "items",
];

pub(super) struct Reference {
    pub(super) schema: Rc<Schema>,
}

/// A refusal has problems, each of which points into `whole` and is told in one inert line.
pub(super) fn is_explained(check: &Check, value: &Value, whole: &Value) -> Result<(), Violation> {
    let accepted = check.outcome() == Outcome::Accepted;
    ensure!(accepted == check.problems().is_empty(), "unexplained", "{value} gives {check:?}");
    ensure!(check.problems().len() <= 10, "too-many-problems", "{value} gives {check:?}");
    let told = if accepted { String::new() } else { check.to_string() };
    for problem in check.problems() {
        let is_there = whole.pointer(problem.pointer()).is_some();
        ensure!(is_there, "pointer", "{problem:?} is not in {whole}");
        let line = problem.to_string();
        ensure!(!line.contains(char::is_control), "not-inert", "{problem:?}");
        let says_it = !problem.message().is_empty() && told.contains(&line);
        ensure!(says_it && line.ends_with(problem.message()), "untold", "{check:?}");
    }
    Ok(())
}

impl Reference {
    pub(super) fn of(cleaned: &Value) -> Result<Self, Violation> {
        let unread = |why| Violation::new("unreadable", format_args!("{cleaned} {why}"));
        Ok(Reference { schema: Schema::of(cleaned).map_err(unread)? })
    }

    /// `check` is about `value`, and its pointers lead into `whole`.
    pub(super) fn compare(
        &self,
        check: &Check,
        value: &Value,
        whole: &Value,
        tally: &mut Tally,
    ) -> Result<(), Violation> {
        let (schema, accepted) = (&self.schema.json, check.outcome() == Outcome::Accepted);
        is_explained(check, value, whole)?;
        for problem in check.problems() {
            match problem.cause() {
                Cause::Bound(bound) if !self.may_pass(bound, value) => {
                    return Err(Violation::new(
                        "bound-too-tight",
                        format_args!("{check}: {value} under {schema}"),
                    ));
                }
                Cause::Bound(_) => return tally.skip("past the bound"),
                Cause::InexactNumber => {
                    let has_number = descendants(whole).iter().any(|it| it.is_number());
                    let is_right = has_number && check.outcome() == Outcome::Unchecked;
                    ensure!(is_right, "needless-doubt", "{value}: {check}");
                    return tally.skip("rounding could change the answer");
                }
                Cause::NoSchema => return tally.skip("no schema to check by"),
                Cause::InvalidJson if value.to_string().contains("$serde_json::private::") => {
                    return tally.skip("a reserved key");
                }
                _ => {}
            }
        }
        match self.schema.accepts(value) {
            None => tally.skip("a pattern is beyond the judge"),
            Some(true) if accepted => tally.pass(),
            Some(false) if !accepted => self.is_placed(check, value).and_then(|()| tally.pass()),
            Some(_) if turns_on_the_version(&schema.to_string(), &value.to_string()) => {
                tally.skip(NEWER_UNICODE)
            }
            Some(fits) if !self.schema.confirms(value, fits) => tally.skip(UNCONFIRMED),
            Some(false) => {
                Err(Violation::new("accepts-a-misfit", format_args!("{value} misses {schema}")))
            }
            Some(true) => Err(Violation::new(
                "refuses-a-fit",
                format_args!("{value} fits {schema}, but: {check}"),
            )),
        }
    }

    /// Each problem lies where the value misses, or at a member that is one too many there.
    fn is_placed(&self, check: &Check, value: &Value) -> Result<(), Violation> {
        // What a failing branch describes counts as not evaluated, and is then refused as well.
        let evaluates =
            |it: &Value| it.get("unevaluatedProperties").or(it.get("unevaluatedItems")).is_some();
        if schema::all(&self.schema.json).into_iter().any(evaluates) {
            return Ok(());
        }
        let Some(misses) = self.schema.misses(value) else { return Ok(()) };
        // Finding the place can pass the bound, and the problem then says so.
        let problems =
            check.problems().iter().filter(|it| !it.message().contains(Bound::CheckSteps.name()));
        for problem in problems.filter(|it| it.cause() == Cause::Misfit) {
            let is_there = |miss: &Miss| {
                let pointers =
                    [Some(problem.pointer()), problem.pointer().strip_prefix("/structuredContent")];
                pointers.into_iter().flatten().any(|at| {
                    let parent = at.rsplit_once('/').map(|it| it.0);
                    let is_of_members = OF_MEMBERS.contains(&miss.keyword);
                    at == miss.place
                        || (is_of_members && parent == Some(&miss.place))
                        || (miss.place.len() > LONGEST_POINTER && miss.place.starts_with(at))
                })
            };
            let schema = &self.schema.json;
            ensure!(
                misses.iter().any(|it| it.any(&is_there)),
                "misplaced",
                "{problem:?} of {value} under {schema}"
            );
        }
        Ok(())
    }

    /// Whether this schema and this value have what it takes to pass that bound.
    fn may_pass(&self, bound: Bound, value: &Value) -> bool {
        let all = || schema::all(&self.schema.json).into_iter();
        let patterns = || all().flat_map(schema::patterns);
        match bound {
            Bound::Values => descendants(value).len() as u64 > bound.value(),
            Bound::ValueDepth => Json::parse(value.to_string().as_bytes())
                .map_or(true, |it| it.depth() as u64 >= bound.value()),
            Bound::Backtracks => patterns().any(|it| {
                let refers_back = |rest: &str| rest.starts_with(|c| matches!(c, '1'..='9' | 'k'));
                it.split('\\').skip(1).any(refers_back)
            }),
            // A count is unrolled, a Unicode class is large, and each `unevaluated*` copies what it sees.
            Bound::CompileSteps => {
                let copies = all().filter(|it| {
                    it.get("unevaluatedItems").or(it.get("unevaluatedProperties")).is_some()
                });
                let weight = |it: &str| it.len() * if it.contains('{') { 100 } else { 1 };
                descendants(&self.schema.json).len() << copies.count().min(16) > 1_000
                    || patterns().map(weight).sum::<usize>() > 500
            }
            // Each step may lie one level further in.
            _ => !self.schema.is_checked_within(value, ORDINARY_STEPS.min(bound.value() as usize)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::UNIX_EPOCH;

    use serde_json::json;
    use toolsieve_core::registry::{Audience, Registry};

    use super::*;

    #[test]
    fn an_answer_for_another_schema_trips_it() {
        let mut registry = Registry::default();
        let list = br#"[{"name":"t","inputSchema":{"type":"object","required":["a"]}}]"#;
        registry.refresh("s", toolsieve_core::intake(list), UNIX_EPOCH);
        let entry = registry.tool(Audience::Model, "s", "t", UNIX_EPOCH).unwrap();
        let other = json!({"maxProperties": 0});
        for (value, kind) in [(json!({"a": 1}), "accepts-a-misfit"), (json!({}), "refuses-a-fit")] {
            let compared = Reference::of(&other).unwrap().compare(
                &entry.check_arguments(&value),
                &value,
                &value,
                &mut Tally::default(),
            );
            assert!(compared.unwrap_err().cause().ends_with(kind));
        }
    }

    #[test]
    fn a_reference_or_a_pattern_alone_excuses_no_refusal_for_cost() {
        let cheap = json!({"items": {"$ref": "#/$defs/a"}, "$defs": {"a": {"pattern": "^a+$"}}});
        let reference = Reference::of(&cheap).unwrap();
        assert!(Bound::ALL.iter().all(|&bound| !reference.may_pass(bound, &json!(["aa"]))));
        let twice = json!({"allOf": [{"items": {"$ref": "#"}}, {"items": {"$ref": "#"}}]});
        let deep = (0..20).fold(json!([]), |inner, _| json!([inner]));
        assert!(Reference::of(&twice).unwrap().may_pass(Bound::CheckSteps, &deep));
    }
}
