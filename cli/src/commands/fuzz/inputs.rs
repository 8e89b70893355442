//! The schemas that a converter is given.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use toolsieve_core::{Limit, intake};
use toolsieve_engine::files;
use toolsieve_generators::{Composer, Generator, Sample};
use toolsieve_oracles::converter::is_valid_schema;

use super::case::Case;
use crate::output;

/// The input with this number in the run of `seed`.
pub(super) fn generated(seed: u64, number: u64, hostile: bool) -> Case {
    // Runs with neighbouring seeds share no inputs.
    let seed = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(number);
    let parse = |json: &str| serde_json::from_str::<Value>(json).unwrap_or_default();
    let schema = match (number % 4, hostile) {
        (0, _) => {
            let sample = Sample::from_seed(seed);
            let values = sample.fitting().iter().chain(sample.missing());
            return Case::new(parse(sample.schema()), values.map(|it| parse(it)).collect());
        }
        (1, true) => {
            with_defects(seed).unwrap_or_else(|| parse(&Composer::flawed().generate(seed)))
        }
        (2, true) => parse(&Composer::flawed().generate(seed)),
        // A converter that throws on most schemas still takes many of the small ones.
        (1, false) => {
            json!({"type": "object", "properties": {"a": parse(&Composer::valid().part(seed))}})
        }
        _ => parse(&Composer::valid().generate(seed)),
    };
    Case::new(schema, Vec::new())
}

/// `None` if the defects leave no schema that is JSON.
fn with_defects(seed: u64) -> Option<Value> {
    let list = Generator::new().tools(1).generate(seed);
    let entry = list.bytes().get(list.entries().first()?.span())?;
    serde_json::from_slice::<Value>(entry).ok()?.get_mut("inputSchema").map(Value::take)
}

/// A valid `inputSchema` of real tools.
pub(super) struct Real {
    pub(super) case: Case,
    /// How many tools have it.
    pub(super) tools: u64,
}

/// The valid schemas of the lists in `dir`, the smallest first.
pub(super) fn real_schemas(dir: &Path) -> Result<Vec<Real>> {
    ensure!(dir.is_dir(), "--lists takes a folder, and {} is none", dir.display());
    let (mut schemas, mut left_out) = (HashMap::<Value, u64>::new(), 0);
    for path in files::list(dir)?.iter().filter(|it| it.extension().is_some_and(|it| it == "json"))
    {
        let list = intake(&crate::files::read_up_to(path, Limit::ListBytes.default_value())?);
        if let Some(problem) = list.problem() {
            output::warning(format_args!("{}: {}", path.display(), problem.message()));
        }
        for tool in list.tools() {
            let sent = serde_json::from_slice::<Value>(tool.raw()).unwrap_or_default();
            match &sent["inputSchema"] {
                schema if schemas.contains_key(schema) || is_valid_schema(schema) => {
                    *schemas.entry(schema.clone()).or_default() += 1;
                }
                _ => left_out += 1,
            }
        }
    }
    ensure!(
        !schemas.is_empty(),
        "no *.json file in {} has a tool with a valid schema",
        dir.display()
    );
    if left_out > 0 {
        output::note(format_args!(
            "real tools that are left out, having no valid schema: {left_out}"
        ));
    }
    let real = |(schema, tools)| Real { case: Case::new(schema, Vec::new()), tools };
    let mut real: Vec<Real> = schemas.into_iter().map(real).collect();
    real.sort_by_cached_key(|it| Some(it.case.to_bytes()).map(|bytes| (bytes.len(), bytes)));
    Ok(real)
}
