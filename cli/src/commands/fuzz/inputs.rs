//! The schemas that a converter is given.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use toolsieve_core::{Limit, intake};
use toolsieve_engine::{Input, lists};
use toolsieve_generators::{Choices, Composer, Generator, Sample, mutate};
use toolsieve_oracles::converter::is_valid_schema;

use super::case::Case;
use super::corpus::Corpus;
use crate::output;

/// So many inputs are drawn afresh before any is mutated, and all of them are small.
const OPENING: u64 = 64;

/// The input with this number in the run of `seed`: a new schema, or an edit of one of `corpus`.
pub(super) fn drawn(seed: u64, number: u64, hostile: bool, corpus: &Corpus) -> Input {
    // Runs with neighbouring seeds share no inputs.
    let seed = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(number);
    let choices = &mut Choices::from_seed(seed);
    let tries = if number > OPENING && choices.below(5) < 2 { 4 } else { 0 };
    let mut made = (0..tries).filter_map(|_| mutated(corpus, choices));
    match made.find(|(schema, _)| hostile || is_fair(schema)) {
        Some((schema, private)) => Case::new(schema, Vec::new()).input(private),
        None => afresh(number, hostile, choices).input(false),
    }
}

/// An older dialect lets a later keyword hold anything, and no real schema makes use of that.
fn is_fair(schema: &Value) -> bool {
    let mut undeclared = schema.clone();
    let dialect = undeclared.as_object_mut().and_then(|keywords| keywords.remove("$schema"));
    is_valid_schema(&undeclared) && (dialect.is_none() || is_valid_schema(schema))
}

/// A schema, and whether it is private. `None` if the edits leave no JSON.
fn mutated(corpus: &Corpus, choices: &mut Choices<'_>) -> Option<(Value, bool)> {
    let ((json, private), donor) = (corpus.pick(choices)?, corpus.pick(choices)?);
    let (mut json, donor) = (json, if donor.1 == private { &*donor.0 } else { "" });
    for _ in 0..choices.pick(&[1, 1, 2, 3]) {
        json = match choices.one_in(3) {
            true => String::from_utf8(mutate(json.as_bytes(), donor.as_bytes(), choices)).ok()?,
            false => Composer::unbounded().near_miss(&json, choices),
        };
    }
    Some((serde_json::from_str(&json).ok()?, private))
}

fn afresh(number: u64, hostile: bool, choices: &mut Choices<'_>) -> Case {
    let parse = |json: &str| serde_json::from_str::<Value>(json).ok();
    let is_flawed = hostile && choices.one_in(2);
    let composer = if is_flawed { Composer::flawed() } else { Composer::unbounded() };
    let schema = match if number > OPENING { choices.below(16) } else { choices.between(1, 3) } {
        0 if is_flawed => with_defects(choices),
        0 => {
            let sample = Sample::draw(choices);
            let values = sample.fitting().iter().chain(sample.missing());
            let values = values.filter_map(|it| parse(it)).collect();
            return Case::new(parse(sample.schema()).unwrap_or_default(), values);
        }
        // A converter that throws on most schemas still takes many of the small ones.
        1..3 => parse(&composer.part(choices))
            .map(|part| json!({"type": "object", "properties": {"a": part}})),
        3..6 => parse(&composer.focused().draw(choices)),
        6 | 7 => parse(&composer.draw(choices)),
        _ => parse(&composer.dense().draw(choices)),
    };
    Case::new(schema.unwrap_or_else(|| json!({"type": "object"})), Vec::new())
}

/// `None` if the defects leave no schema that is JSON.
fn with_defects(choices: &mut Choices<'_>) -> Option<Value> {
    let list = Generator::new().tools(1).draw(choices);
    let entry = list.bytes().get(list.entries().first()?.span())?;
    serde_json::from_slice::<Value>(entry).ok()?.get_mut("inputSchema").map(Value::take)
}

/// A valid `inputSchema` of real tools, and those tools, each as its list and its name.
pub(super) type Real = (Value, Vec<String>);

/// The valid schemas of the lists at `path`, the smallest first.
pub(super) fn real_schemas(path: &Path) -> Result<Vec<Real>> {
    let (mut schemas, mut left_out) = (HashMap::<Value, Vec<String>>::new(), 0);
    for path in lists::find(path)? {
        let list = intake(&crate::files::read_up_to(&path, Limit::ListBytes.default_value())?);
        if let Some(problem) = list.problem() {
            output::warning(format_args!("{}: {}", path.display(), problem.message()));
        }
        let stem = path.file_stem().unwrap_or_default().display();
        for tool in list.tools() {
            let sent = serde_json::from_slice::<Value>(tool.raw()).unwrap_or_default();
            let (schema, name) = (&sent["inputSchema"], tool.name().unwrap_or("?"));
            match schemas.contains_key(schema) || is_valid_schema(schema) {
                true => schemas.entry(schema.clone()).or_default().push(format!("{stem}/{name}")),
                false => left_out += 1,
            }
        }
    }
    ensure!(!schemas.is_empty(), "no tool in {} has a valid schema", path.display());
    if left_out > 0 {
        output::note(format_args!("real tools that have no valid schema are left out: {left_out}"));
    }
    let mut real = Vec::from_iter(schemas);
    real.sort_by_cached_key(|(schema, _)| (schema.to_string().len(), schema.to_string()));
    Ok(real)
}
