//! The rules of docs/embed.md for arguments.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use toolsieve_core::Code;
use toolsieve_core::call::{Cause, Check, Outcome};
use toolsieve_core::registry::Entry;

use super::reference::Reference;
use super::{Served, edited, forecast, repair};
use crate::{Tally, Violation, ensure};
use toolsieve_judge::Schema;
use toolsieve_judge::schema::{self, Reach, inside};
use toolsieve_judge::value::replacing;

/// A name that no schema is likely to know.
const STRANGER: &str = "a stranger/~";
const SECRET: &str = "Zq7";
/// Calls of each tool that are tried again with a fault.
const SPOILT: usize = 4;

pub(super) fn check(served: &Served<'_>, tally: &mut Tally) -> Result<(), Violation> {
    let empty = served.lax.check_call(b"{}");
    if is_uncheckable(served.lax, &empty)? {
        return tally.pass();
    }
    forecast::of_tool(served.lax, &served.definition, &empty)?;
    let input = Reference::of(&served.definition["inputSchema"])?;
    let names = Names::of(&input.schema.json);
    let (mut spoilt, mut decoded, mut nested, mut fitting) = (0, 0, 0, Vec::new());
    let mut calls = Vec::new();
    for (value, is_cheap) in served.values(&input.schema, tally)? {
        let text = value.to_string();
        let [lax, strict] = [served.lax, served.strict].map(|it| it.check_call(text.as_bytes()));
        input.compare(&lax, &value, &value, tally)?;
        names.judge(&value, &lax, &strict)?;
        if !is_cheap {
            continue;
        }
        fitting.extend(fits(&lax).then(|| text.clone()));
        // Decoding must not make a call that misses for another reason look as if it fitted.
        let has_text =
            inside(&value).filter_map(Value::as_str).any(|it| it.parse::<Value>().is_ok());
        if has_text || (!fits(&strict) && decoded < 2 * SPOILT) {
            decoded += 1;
            repair::fits(served.strict, &value)?;
            keeps_values_out(served.strict, &value)?;
        }
        calls.extend(value.as_object().filter(|_| fits(&strict)).cloned());
        // Only the arguments themselves can be unknown, however their objects are described.
        let deeper = (fits(&strict) && nested < 2 * SPOILT).then(|| with_inner_strangers(&value));
        if let Some(deeper) = deeper.filter(|deeper| *deeper != value) {
            nested += 1;
            let [lax, strict] = [served.lax, served.strict].map(|it| it.check_arguments(&deeper));
            names.judge(&deeper, &lax, &strict)?;
        }
        if let Some(members) = value.as_object().filter(|_| fits(&strict) && spoilt < SPOILT) {
            spoilt += 1;
            forecast::of_call(served.lax, &value, &lax)?;
            let mut more = value.clone();
            more[STRANGER] = Value::Null;
            let [lax, strict] = [served.lax, served.strict].map(|it| it.check_arguments(&more));
            names.judge(&more, &lax, &strict)?;
            repeated_key_is_refused(served.lax, members)?;
        }
    }
    calls.sort_by_key(Map::len);
    for call in calls.first().into_iter().chain(calls.iter().rev().take(2)) {
        let repair = |text: &[u8]| served.strict.repair_call(text);
        repair::undoes(repair, served.strict, &input.schema.json, call)?;
    }
    let check = |text: &str| served.lax.check_call(text.as_bytes());
    edited::check(served, (served.tool.input_schema(), &fitting), check, |value| value, tally)
}

/// A tool with an unknown dialect or a remote reference takes no call. No other tool is turned away
/// for want of a schema, unless the validator cannot compile it.
fn is_uncheckable(entry: &Entry, check: &Check) -> Result<bool, Violation> {
    let has_no_schema = has(check, |cause| cause == Cause::NoSchema);
    let is_unknown = [Code::DialectUnknown, Code::RefRemote].iter().any(|&it| entry.tool().has(it));
    let is_uncompiled = check.to_string().contains("cannot be compiled");
    let right = has_no_schema == is_unknown || is_uncompiled;
    ensure!(right, "no-schema", "{:?} gives {check:?}", entry.tool());
    Ok(is_unknown)
}

/// `value`, with a stranger in each object inside it.
fn with_inner_strangers(value: &Value) -> Value {
    let part = |part| {
        let mut part = with_inner_strangers(part);
        part.as_object_mut().map(|members| members.insert(STRANGER.into(), Value::Null));
        part
    };
    match value {
        Value::Array(items) => items.iter().map(part).collect(),
        Value::Object(members) => members.iter().map(|(key, it)| (key.clone(), part(it))).collect(),
        _ => value.clone(),
    }
}

fn fits(check: &Check) -> bool {
    check.outcome() == Outcome::Accepted
}

fn has(check: &Check, is_cause: impl Fn(Cause) -> bool) -> bool {
    check.problems().iter().any(|problem| is_cause(problem.cause()))
}

fn gave_up(check: &Check) -> bool {
    has(check, |cause| !matches!(cause, Cause::Misfit | Cause::UnknownArgument))
}

/// The arguments that a schema names, at its root or through its unions and references.
struct Names<'s> {
    named: BTreeSet<&'s str>,
    patterns: Vec<Schema>,
    /// Whether the schema leaves no doubt that no other name is known.
    is_complete: bool,
    /// Whether the root itself welcomes other arguments, and so knows every name.
    is_open: bool,
}

impl<'s> Names<'s> {
    fn of(root: &'s Value) -> Names<'s> {
        let rest = root.get("additionalProperties").or(root.get("unevaluatedProperties"));
        let is_open = rest.is_some_and(|rest| rest != false);
        let mut names =
            Names { named: BTreeSet::new(), patterns: Vec::new(), is_complete: true, is_open };
        let (mut pending, mut seen) = (vec![root], BTreeSet::new());
        while let Some(at) = pending.pop() {
            let keys = at["properties"].as_object().into_iter().flat_map(Map::keys);
            let required = inside(&at["required"]).filter_map(Value::as_str);
            names.named.extend(keys.map(String::as_str).chain(required));
            let opens = |keyword: &str| at.get(keyword).is_some_and(|rest| rest != false);
            let patterns = at["patternProperties"].as_object().into_iter().flat_map(Map::keys);
            names
                .patterns
                .extend(patterns.filter_map(|it| Schema::new(json!({"pattern": it})).ok()));
            let others = ["additionalProperties", "unevaluatedProperties", "patternProperties"];
            let dependents = ["dependentRequired", "dependentSchemas"];
            names.is_complete &= !others.into_iter().chain(dependents).any(opens);
            let is_denial = |next: &Value| at.get("not").is_some_and(|it| std::ptr::eq(it, next));
            let same = schema::children(at).filter(|(reach, _)| *reach == Reach::Same);
            let next = same.map(|(_, next)| next).filter(|next| !is_denial(next));
            let next = next.chain(schema::target(root, at));
            pending.extend(next.filter(|&next| seen.insert(std::ptr::from_ref(next))));
        }
        names
    }

    /// The two servers may differ only over unknown arguments, which the strict one must refuse.
    fn judge(&self, value: &Value, lax: &Check, strict: &Check) -> Result<(), Violation> {
        if gave_up(lax) || gave_up(strict) {
            return Ok(());
        }
        let mut keys = value.as_object().into_iter().flat_map(Map::keys);
        // Past ASCII, the two engines may have other versions of Unicode.
        let matches = |key: &str| {
            key.is_ascii() && self.patterns.iter().any(|it| it.accepts(&key.into()) == Some(true))
        };
        let has_stranger =
            !self.is_open && keys.any(|key| !self.named.contains(key.as_str()) && !matches(key));
        let refuses_one = has(strict, |cause| cause == Cause::UnknownArgument);
        let story = format_args!("{value} gives {lax:?} when lax, and {strict:?} when strict");
        ensure!(refuses_one || fits(lax) == fits(strict), "closing", "{story}");
        ensure!(has_stranger || !refuses_one, "refuses-a-known-name", "{story}");
        ensure!(refuses_one || !(has_stranger && self.is_complete), "takes-a-stranger", "{story}");
        Ok(())
    }
}

fn repeated_key_is_refused(entry: &Entry, members: &Map<String, Value>) -> Result<(), Violation> {
    let Some((key, value)) = members.iter().next() else { return Ok(()) };
    let once = Value::Object(members.clone()).to_string();
    let twice = format!("{{{}:{value},{}", Value::from(key.as_str()), &once[1..]);
    let check = entry.check_call(twice.as_bytes());
    ensure!(has(&check, |cause| cause == Cause::InvalidJson), "repeated-key", "{twice}: {check}");
    Ok(())
}

/// A refusal goes to logs and to other servers' models, so it repeats no argument's value.
fn keeps_values_out(entry: &Entry, value: &Value) -> Result<(), Violation> {
    let secret = replacing(value, &mut |part| Some(format!("{SECRET}{}", part.as_str()?).into()));
    let check = entry.check_arguments(&secret);
    ensure!(!format!("{check} {check:?}").contains(SECRET), "value-repeated", "{check}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::UNIX_EPOCH;

    use toolsieve_core::registry::Audience;

    use super::*;

    #[test]
    fn knowing_too_many_names_or_too_few_trips_it() {
        let list = br#"[{"name":"t","inputSchema":{"type":"object","properties":{"a":{}}}}]"#;
        let registry = super::super::registry(&toolsieve_core::intake(list), &["lax", "strict"]);
        let cause = |schema: Value, value: Value| {
            let entry = |server| registry.tool(Audience::Person, server, "t", UNIX_EPOCH).unwrap();
            let [lax, strict] = ["lax", "strict"].map(|it| entry(it).check_arguments(&value));
            Names::of(&schema).judge(&value, &lax, &strict).unwrap_err().cause()
        };
        assert_eq!(cause(json!({}), json!({"a": 1})), "/takes-a-stranger");
        assert_eq!(cause(json!({"required": ["b"]}), json!({"b": 1})), "/refuses-a-known-name");
        let open = json!({"additionalProperties": {"type": "integer"}});
        assert_eq!(cause(open, json!({"b": 1})), "/refuses-a-known-name");
    }
}
