//! What the fuzz target `slowness` does for the bench: it counts work, and it finds slow lists.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use toolsieve_benches::Selection;
use toolsieve_benches::budgets::Budgets;
use toolsieve_benches::figures::{Work, growth};
use toolsieve_benches::recipe::Recipe;
use toolsieve_benches::run::{Row, rounded};
use toolsieve_campaign::fuzzer::{Fuzzer, RunOptions};
use toolsieve_engine::Folder;

use super::programs::{Programs, lines};
use super::{Run, campaign_budgets, measure};
use crate::support::{files, fuzzer, project, root, step};

pub(crate) const TARGET: &str = "slowness";
const FINDS: usize = 6;
pub(crate) const GROUP: &str = "slowest";
/// A recipe past the target's ceilings is a find of the campaign, and has its report there.
const PAST_A_CEILING: [&str; 2] = ["time/too-much-work", "time/more-than-charged"];

/// Measures the costliest of the target's inputs in a campaign's `folder`.
pub(crate) fn summary(fuzzer: &Fuzzer, folder: &Folder) -> Result<Run> {
    measure_finds(fuzzer, folder, campaign_budgets()?)
}

/// `cargo xtask bench --hunted`.
pub(super) fn scale_up(dir: Option<&Path>) -> Result<Run> {
    let folder = project()?.folder(dir)?;
    let inputs = folder.inputs(TARGET);
    ensure!(
        !files::list(&inputs)?.is_empty(),
        "{} has no inputs: run `cargo xtask fuzz {TARGET} --time 2m` first",
        inputs.display()
    );
    let run = measure_finds(&fuzzer(TARGET)?, &folder, Budgets::load()?)?;
    let (from, into) = (folder.join(GROUP), root().join("corpus").join(GROUP));
    step("Wrote", format_args!("{}; to keep one, move it to {}", from.display(), into.display()));
    Ok(run)
}

/// It leaves the recipes in the subfolder `slowest`.
fn measure_finds(fuzzer: &Fuzzer, folder: &Folder, mut budgets: Budgets) -> Result<Run> {
    step("Scaling", "the hunter's best finds");
    let (inputs, recipes) = (folder.inputs(TARGET), folder.join(GROUP));
    files::create_dir(&inputs)?;
    files::clear_dir(&recipes)?;
    let mut ranking: Vec<(f64, BTreeSet<String>, Vec<u8>)> =
        ask(fuzzer, "TOOLSIEVE_FUZZ_RANK", Some(&inputs), &Selection::default())?;
    ranking.sort_by(|one, other| other.0.total_cmp(&one.0));
    // The hunter makes many variants of each find, which are passed over.
    let mut kinds = BTreeSet::new();
    ranking.retain(|(_, marks, _)| {
        marks.is_disjoint(&kinds) && marks.iter().all(|mark| kinds.insert(mark.clone()))
    });
    for (_, _, recipe) in ranking.iter().take(FINDS) {
        let name = &files::hash(recipe)[..8];
        files::write(&recipes.join(format!("{name}.recipe")), Recipe::parse(recipe).to_file())?;
    }
    if ranking.is_empty() {
        return Ok(Run::new(Vec::new()));
    }
    // A fuzzer's recipe may be another list altogether at each size, such as one that is refused
    // early while it is small. The budget per byte still holds it at every size.
    budgets.growth = f64::MAX;
    let only = vec![GROUP.to_owned()];
    let selection = Selection { only, recipes: Some(recipes), ..Selection::default() };
    measure(&Programs::short()?, &selection, &budgets, Some(fuzzer))
}

/// Puts growth in counted work in the place of the clock's, which sees caches and branch predictors.
pub(super) fn count(rows: &mut [Row], selection: &Selection, fuzzer: &Fuzzer) -> Result<()> {
    step("Counting", format_args!("the work of {} families", rows.len()));
    for (family, sizes) in ask::<Work>(fuzzer, "TOOLSIEVE_FUZZ_COUNT_FAMILIES", None, selection)? {
        for row in rows.iter_mut().filter(|row| row.family == family) {
            row.growth = growth(&sizes).map(rounded);
            row.work = sizes.iter().map(|&(_, steps)| rounded(steps)).reduce(f64::max);
        }
    }
    Ok(())
}

/// What the target prints when it runs `inputs` once, with the variable `task` set.
fn ask<T: DeserializeOwned>(
    fuzzer: &Fuzzer,
    task: &str,
    inputs: Option<&Path>,
    selection: &Selection,
) -> Result<Vec<T>> {
    let (known, inbox) = (&PAST_A_CEILING.map(str::to_owned), tempfile::tempdir()?);
    let mut command = fuzzer.command(RunOptions { known, ..RunOptions::default() }, inbox.path());
    command.env(task, "1").args(["-runs=0", "-timeout=3600"]).args(inputs);
    lines(command.stderr(Stdio::null()), selection)
        .with_context(|| format!("the hunter failed; `cargo xtask fuzz {TARGET}` shows why"))
}
