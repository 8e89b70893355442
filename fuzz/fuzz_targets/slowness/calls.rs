//! A check of a call does no more work than the bound has counted.
//!
//! An input is the recipe of a [call](toolsieve_benches::calls): `SCHEMA<value>VALUE`.

use std::sync::LazyLock;

use toolsieve_benches::calls::{Call, worst_cases};
use toolsieve_benches::recipe::Recipe;
use toolsieve_core::call::Bound;
use toolsieve_oracles::{Tally, Violation, ensure};

use crate::feedback::{Objective, reach};
use crate::{Quarry, mutate, work};

const SIZES: [usize; 2] = [6_000, 48_000];
/// A check asks the validator at most three times: whether it fits, and twice for details.
const FIXED_STEPS: u64 = Bound::CompileSteps.value() + 3 * Bound::CheckSteps.value();
/// The same three times, for a value in every two bytes, and intake and parsing besides.
const STEPS_PER_BYTE: u64 = 1_000;
/// The counting is work too, and its steps are not quite ours.
const SLACK: u64 = 4;
/// For what is done once, whatever the value: starting a thread, and wording ten problems.
const UNCOUNTED_STEPS: u64 = 500_000;
const LONGEST_SEED: usize = 300;

static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let texts = worst_cases().into_iter().map(|(_, recipe)| recipe.text().to_owned());
    texts.filter(|text| text.len() <= LONGEST_SEED).collect()
});

pub(crate) fn check(input: &[u8], tally: &mut Tally) -> Result<(), Violation> {
    let recipe = Recipe::parse(input);
    let mut last = 0.0;
    for size in SIZES {
        let Some(call) = Call::of(&recipe, size) else { return tally.skip("no schema and value") };
        let steps = work::steps(|| call.check()) as u64;
        if steps == 0 {
            return tally.skip("work is counted only in optimised fuzz builds on Linux");
        }
        let allowed = FIXED_STEPS + STEPS_PER_BYTE * call.bytes() as u64;
        ensure!(steps <= allowed, "too-much-work", "{steps} steps for {} bytes", call.bytes());
        as_predicted(&call)?;
        let permille = 1_000.0 * steps as f64 / allowed as f64;
        reach(Quarry::Calls, Objective::Cost, permille);
        reach(Quarry::Calls, Objective::Rise, permille - last);
        last = permille;
    }
    tally.pass()
}

/// Compares the work of the check alone with what the bound counted for it.
fn as_predicted(call: &Call) -> Result<(), Violation> {
    let (Ok(entry), Ok(arguments)) = (call.entry(), serde_json::from_slice(&call.arguments)) else {
        return Ok(());
    };
    let Some(predicted) = entry.steps_to_check(&arguments) else { return Ok(()) };
    // A schema too large to be kept is compiled for each check, which has a bound of its own.
    let compiling = work::steps(|| entry.check_arguments(&serde_json::json!({})));
    let done = work::steps(|| entry.check_arguments(&arguments)).saturating_sub(compiling) as u64;
    let allowed = SLACK * predicted + UNCOUNTED_STEPS + compiling as u64 / 4;
    reach(Quarry::Calls, Objective::Excess, 1_000.0 * done as f64 / allowed as f64);
    ensure!(done <= allowed, "more-than-predicted", "{done} steps, where {predicted} were counted");
    Ok(())
}

/// Mutates the schema or the value, or starts again from a known worst case.
pub(crate) fn mutate(recipe: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mark = Recipe::parse(recipe).value_mark();
    let halves = str::from_utf8(recipe).ok().and_then(|text| text.split_once(mark));
    let Some((schema, value)) = halves.filter(|_| !seed.is_multiple_of(16)) else {
        return Some(SEEDS[seed as usize / 16 % SEEDS.len()].clone());
    };
    let mut parts = [schema, mark, value].map(|part| part.as_bytes().to_owned());
    let half = &mut parts[if seed.is_multiple_of(3) { 2 } else { 0 }];
    // What starts with a quote is the recipe of a whole tool.
    *half = mutate::mutate(half, seed).filter(|mutated| !mutated.starts_with(b"\""))?;
    Some(parts.concat())
}
