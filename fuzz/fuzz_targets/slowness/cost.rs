//! The time half of the guarantee Linear: work per byte has a ceiling, at any size.

use std::env;
use std::sync::{LazyLock, OnceLock};

use toolsieve_benches::recipe::Recipe;
use toolsieve_benches::{SIZES, typical_list};
use toolsieve_core::{Tool, Verdict};
use toolsieve_oracles::{Tally, Violation, ensure};

use crate::feedback::{Objective, reach};
use crate::{QUARRIES, Quarry};

/// Each recipe is tried at two sizes, and at the next for as long as its cost rises.
const LADDER: [usize; 5] = [1_500, 6_000, 24_000, 96_000, 384_000];
const RISING: f64 = 1.05;
/// In multiples of a typical list's work per byte. Steps are not time, so this is far above the
/// budget: what stays below it is for the clock to judge, once the campaign has scaled it up.
const CEILING: f64 = 60.0;

/// The counted work that intake may do for a byte, for an entry, and for a step of its allowance.
/// The hunter's best finds come to about 0.6 of the sum.
const BYTE: f64 = 70.0;
const ENTRY: f64 = 150.0;
const STEP: f64 = 8.0;

/// The steps that a typical list takes for each byte.
fn typical(quarry: Quarry) -> f64 {
    static TYPICAL: [OnceLock<f64>; QUARRIES.len()] = [const { OnceLock::new() }; QUARRIES.len()];
    *TYPICAL[quarry as usize].get_or_init(|| {
        // Whatever is set up on first use must not count against an input.
        let families = toolsieve_benches::families();
        for recipe in families.iter().filter_map(|family| family.as_recipe()) {
            quarry.steps_for(&recipe.list(LADDER[0]));
        }
        let list = typical_list(SIZES[1]);
        quarry.steps_for(&list) as f64 / list.len() as f64
    })
}

/// With `TOOLSIEVE_FUZZ_RANK=1`, each recipe for intake is printed, after its cost and its [`marks`].
static IS_RANKING: LazyLock<bool> = LazyLock::new(|| env::var_os("TOOLSIEVE_FUZZ_RANK").is_some());

pub(crate) fn check(quarry: Quarry, input: &[u8], tally: &mut Tally) -> Result<(), Violation> {
    if typical(quarry) == 0.0 {
        return tally.skip("work is counted only in optimised fuzz builds on Linux");
    }
    let recipe = Recipe::parse(input);
    let Some(worst) = climb(quarry, &recipe)? else {
        return tally.skip("the recipe does not grow");
    };
    if *IS_RANKING && quarry == Quarry::Intake {
        println!("{}", serde_json::json!((worst, marks(&recipe.list(SIZES[0])), recipe.text())));
    }
    tally.pass()
}

/// What tells one kind of find from another: each finding that costs a tool its verdict, or for a
/// usable list all its findings as one.
fn marks(list: &[u8]) -> Vec<String> {
    let list = toolsieve_core::intake(list);
    let codes = Vec::from_iter(list.tools().iter().take(1).flat_map(Tool::codes));
    let grave = codes.iter().filter(|code| code.verdict() > Verdict::Usable);
    let grave = Vec::from_iter(grave.map(|code| code.to_string()));
    if grave.is_empty() { vec![format!("{codes:?}")] } else { grave }
}

/// The recipe's highest cost on the ladder.
fn climb(quarry: Quarry, recipe: &Recipe) -> Result<Option<f64>, Violation> {
    // Intake is cheap, and a step that is quadratic in whole definitions hardly shows in a few.
    let ladder = &LADDER[usize::from(quarry == Quarry::Intake)..];
    let Some((mut last, _)) = cost(quarry, recipe, ladder[0]) else { return Ok(None) };
    let mut worst = None;
    for &size in &ladder[1..] {
        let Some((cost, excess)) = cost(quarry, recipe, size) else { break };
        ensure!(
            excess <= 1.0,
            "more-than-charged",
            "{excess:.2} times the work that {size} bytes and the steps drawn for them pay for"
        );
        reach(quarry, Objective::Excess, 100.0 * excess);
        ensure!(
            cost <= CEILING,
            "too-much-work",
            "{cost:.0} times a typical list's work per byte at {size} bytes, and {last:.0} times \
             at a quarter of that"
        );
        reach(quarry, Objective::Cost, cost);
        reach(quarry, Objective::Rise, cost - last);
        worst = Some(cost.max(worst.unwrap_or(0.0)));
        if cost < last * RISING {
            break;
        }
        last = cost;
    }
    Ok(worst)
}

/// The work per byte, as a multiple of a typical list's, and intake's over what it has paid for.
fn cost(quarry: Quarry, recipe: &Recipe, size: usize) -> Option<(f64, f64)> {
    let list = Some(recipe.list(size)).filter(|list| list.len() >= size / 2)?;
    let (work, bytes) = (quarry.steps_for(&list) as f64, list.len() as f64);
    let paid = (quarry == Quarry::Intake).then(|| {
        let judged = toolsieve_core::intake(&list);
        let of_tool = |tool: &Tool| ENTRY + STEP * tool.steps() as f64;
        BYTE * bytes + judged.tools().iter().map(of_tool).sum::<f64>()
    });
    Some((work / bytes / typical(quarry), paid.map_or(0.0, |paid| work / paid)))
}
