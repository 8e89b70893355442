//! The time half of the guarantee Linear: work per byte has a ceiling, at any size.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use toolsieve_benches::recipe::Recipe;
use toolsieve_benches::{SIZES, typical_list};
use toolsieve_oracles::{Tally, Violation, ensure};

use crate::feedback::{Objective, reach};
use crate::steps_for;

/// Each recipe is tried at the first two sizes, and at the next for as long as its cost rises.
const LADDER: [usize; 5] = [1_500, 6_000, 24_000, 96_000, 384_000];
const RISING: f64 = 1.3;
/// In multiples of a typical list's work per byte. Steps are not time, so this is far above the
/// budget: what stays below it is for the clock to judge, once the campaign has scaled it up.
const CEILING: f64 = 60.0;

/// The steps that a typical list takes for each byte.
static TYPICAL: LazyLock<f64> = LazyLock::new(|| {
    // Whatever is set up on first use must not count against an input.
    let families = toolsieve_benches::families();
    for recipe in families.iter().filter_map(|family| family.as_recipe()) {
        steps_for(&recipe.list(LADDER[0]));
    }
    let list = typical_list(SIZES[1]);
    steps_for(&list) as f64 / list.len() as f64
});

/// With `TOOLSIEVE_FUZZ_SLOWEST=DIR`, each input is written there, named after its cost.
static RANKING: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| env::var_os("TOOLSIEVE_FUZZ_SLOWEST").map(PathBuf::from));

pub(crate) fn check(input: &[u8], tally: &mut Tally) -> Result<(), Violation> {
    if *TYPICAL == 0.0 {
        return tally.skip("work is counted only in optimised fuzz builds on Linux");
    }
    let recipe = Recipe::parse(input);
    let Some(worst) = climb(&recipe)? else { return tally.skip("the recipe does not grow") };
    if let Some(dir) = &*RANKING {
        let path = dir.join(format!("{worst:010.4}.recipe"));
        fs::write(&path, recipe.text()).unwrap_or_else(|e| panic!("cannot write {path:?}: {e}"));
    }
    tally.pass()
}

/// The recipe's highest cost on the ladder.
fn climb(recipe: &Recipe) -> Result<Option<f64>, Violation> {
    let Some(mut last) = cost(recipe, LADDER[0]) else { return Ok(None) };
    let mut worst = None;
    for size in LADDER.into_iter().skip(1) {
        let Some(cost) = cost(recipe, size) else { break };
        ensure!(
            cost <= CEILING,
            "too-much-work",
            "{cost:.0} times a typical list's work per byte at {size} bytes, and {last:.0} times \
             at a quarter of that"
        );
        reach(Objective::Cost, cost);
        reach(Objective::Rise, cost - last);
        worst = Some(cost.max(worst.unwrap_or(0.0)));
        if cost < last * RISING {
            break;
        }
        last = cost;
    }
    Ok(worst)
}

/// The work per byte, as a multiple of a typical list's.
fn cost(recipe: &Recipe, size: usize) -> Option<f64> {
    let list = Some(recipe.list(size)).filter(|list| list.len() >= size / 2)?;
    Some(steps_for(&list) as f64 / list.len() as f64 / *TYPICAL)
}
