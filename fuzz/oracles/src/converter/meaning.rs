//! Whether two schemas accept the same values.
//!
//! A schema can have several fair readings: with or without `nullable` or `dependencies`, in the
//! dialect that its original declared, less what a provider does not take. A value is a witness
//! only if all the readings of one schema accept it and all those of the other refuse it.

use std::cell::LazyCell;
use std::collections::HashSet;

use serde_json::{Value, json};
use toolsieve_core::intake;

use super::forms::{Output, honouring_dependencies, honouring_nullable};
use super::reading::{Reading, Unread};
use super::sites::sites;
use super::terms::{Terms, absent_for_null, named_only, without_nulls};
use super::{Change, Fault, Verdict, tool_with};
use crate::reference::cost::is_affordable;
use crate::reference::{probes, samples};

/// Random values for each of the two schemas, which meet several constraints at once.
const SAMPLES: usize = 12;

/// The fair readings of a converter's output. There is at least one.
pub(super) struct Readings(Vec<(Value, Reading)>);

impl Readings {
    pub(super) fn of_output(
        output: &Output,
        original: &Value,
        terms: Option<&Terms>,
    ) -> Result<Readings, Unread> {
        let (written, nullable) = (output.schema.clone(), honouring_nullable(&output.schema));
        let mut schemas = match terms {
            _ if output.is_open_api => vec![nullable],
            Some(_) if nullable == honouring_nullable(original) => vec![written, nullable],
            Some(_) => vec![written],
            None => vec![written, nullable],
        };
        if let (Some(dialect), None) = (original.get("$schema"), output.schema.get("$schema")) {
            for mut schema in schemas.clone().into_iter().filter(Value::is_object) {
                schema["$schema"] = dialect.clone();
                schemas.push(schema);
            }
        }
        Readings::of(schemas)
    }

    fn of_original(schema: &Value) -> Option<Readings> {
        let both = [schema.clone(), honouring_nullable(schema)];
        let schemas = both.into_iter().flat_map(|it| [honouring_dependencies(&it), it]);
        Readings::of(schemas.collect()).ok()
    }

    /// Those of `schemas` that are valid. If none is, the last says why.
    fn of(mut schemas: Vec<Value>) -> Result<Readings, Unread> {
        schemas.dedup();
        let (mut readings, mut invalid) = (Vec::new(), None);
        for schema in schemas {
            match Reading::of(&schema) {
                Ok(reading) => readings.push((schema, reading)),
                Err(Unread::BeyondBoon) => return Err(Unread::BeyondBoon),
                Err(error) => invalid = Some(error),
            }
        }
        invalid.filter(|_| readings.is_empty()).map_or(Ok(Readings(readings)), Err)
    }

    /// These, and each as `reread` has it.
    fn and(&self, reread: impl Fn(&Value) -> Value) -> Option<Readings> {
        Readings::of(self.0.iter().flat_map(|(it, _)| [it.clone(), reread(it)]).collect()).ok()
    }

    fn accept(&self, value: &Value) -> bool {
        self.0.iter().all(|(_, reading)| reading.accepts(value))
    }

    /// The keyword that refuses `value` in the last reading, if all refuse it.
    fn refuse(&self, value: &Value) -> Option<&'static str> {
        self.0.iter().try_fold("", |_, (_, reading)| reading.refusing_keyword(value))
    }
}

/// Adds one fault for each keyword that refuses a value on one side alone.
pub(super) fn compare(
    original: &Value,
    given: &[Value],
    after: &Readings,
    terms: Option<&Terms>,
    verdict: &mut Verdict,
) -> Option<()> {
    let output = &after.0[0].0;
    let before = Readings::of_original(original)?;
    let excuses = match terms {
        Some(terms) => Some(terms.excuses(original)?),
        None => None,
    };
    let null_for_absent = terms.is_some_and(|terms| terms.null_for_absent);
    let lenient = if null_for_absent { Some(after.and(absent_for_null)?) } else { None };
    let relaxed = match excuses.as_ref().map(|excuses| &excuses.relaxed) {
        Some(relaxed) if relaxed != original => Some(Readings::of_original(relaxed)?),
        _ => None,
    };
    let (lenient, relaxed) =
        (lenient.as_ref().unwrap_or(after), relaxed.as_ref().unwrap_or(&before));

    let named = LazyCell::new(|| Reading::of(&named_only(original)).ok());
    let narrowed = |value: &Value| {
        // Arguments are an object, so nothing else can be lost.
        let keyword = lenient.refuse(value).filter(|_| value.is_object())?;
        let cannot_send = excuses.as_ref().is_some_and(|excuses| {
            excuses.cannot_send(original, value, |it| {
                named.as_ref().is_none_or(|named| named.accepts(it))
            })
        });
        (!cannot_send).then_some((Change::Narrowed, keyword))
    };
    let loosened = |value: &Value| {
        let meant = if null_for_absent { without_nulls(value)? } else { vec![value.clone()] };
        let refused = |value| before.refuse(value).and_then(|_| relaxed.refuse(value));
        Some((Change::Loosened, meant.iter().try_fold("", |_, value| refused(value))?))
    };

    let multiplies = |schema: &&Value| {
        let text = schema.to_string();
        ["$ref", "Ref\"", "unevaluated"].iter().any(|keyword| text.contains(keyword))
    };
    let may_multiply: Vec<&Value> = [original, output].into_iter().filter(multiplies).collect();
    for value in values(original, output, given) {
        if !may_multiply.iter().all(|schema| is_affordable(schema, &value)) {
            continue;
        }
        verdict.compared = true;
        let difference = match (before.accept(&value), after.accept(&value)) {
            (true, false) => narrowed(&value),
            (false, true) => loosened(&value),
            _ => None,
        };
        // boon asserts the format `regex` in older drafts, and cannot be told not to.
        if let Some((change, keyword)) = difference.filter(|(_, keyword)| *keyword != "format") {
            verdict.add(Fault::of_meaning(change, keyword, value));
        }
    }
    Some(())
}

/// The values to try, each once.
fn values(original: &Value, output: &Value, given: &[Value]) -> Vec<Value> {
    let mut values = given.to_vec();
    for schema in [original, output] {
        values.extend(probes::of(schema).into_iter().chain(samples::of(schema, SAMPLES)));
    }
    // Probes know only 2020-12 and pointers. Intake's translation suggests more, and judges none.
    let needs_translating = ["$schema", "$id", "$anchor", "$dynamicAnchor"];
    if sites(original).iter().any(|site| needs_translating.iter().any(|keyword| site.has(keyword)))
    {
        let list = intake(json!([tool_with(original)]).to_string().as_bytes());
        values.extend(list.usable().flat_map(|tool| probes::of(&tool.to_value()["inputSchema"])));
    }
    values.iter_mut().for_each(write_whole_numbers_whole);
    let mut seen = HashSet::new();
    let is_first: Vec<bool> = values.iter().map(|value| seen.insert(value)).collect();
    values.into_iter().zip(is_first).filter_map(|(value, first)| first.then_some(value)).collect()
}

/// Validators of draft 4 differ on whether `1.0` is an integer.
fn write_whole_numbers_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(write_whole_numbers_whole),
        Value::Object(members) => members.values_mut().for_each(write_whole_numbers_whole),
        _ => {
            if let Some(whole) = value.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < 1e15) {
                *value = (whole as i64).into();
            }
        }
    }
}
