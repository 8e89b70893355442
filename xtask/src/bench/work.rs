//! Growth in counted work, which no cache and no branch predictor has a say in.
//!
//! A small input that is read again and again runs faster per byte than any larger one can: the
//! processor learns its branches by heart. To the clock, that looks like growth.

use anyhow::{Context, Result};
use toolsieve_benches::Selection;
use toolsieve_benches::figures::Timings;
use toolsieve_campaign::BuildOptions;
use toolsieve_campaign::fuzzer::RunOptions;

use super::hunter;
use super::run::{Row, rounded};
use crate::support::{process, project, step};

/// Where the clock says that a family grows too fast, puts its growth in counted work in its place.
pub(super) fn recount(rows: &mut [Row], selection: &Selection) -> Result<()> {
    let is_steep = |row: &&Row| row.growth > Some(row.budget_growth);
    let only: Vec<_> = rows.iter().filter(is_steep).map(|row| row.family.clone()).collect();
    if only.is_empty() {
        return Ok(());
    }
    let fuzzers = project()?
        .build(&BuildOptions::default(), project()?.targets(&[hunter::TARGET.to_owned()])?)?;
    let inbox = tempfile::tempdir()?;
    let mut command = fuzzers[0].command(RunOptions::default(), inbox.path());
    Selection { only, ..selection.clone() }.pass_to(&mut command);
    command.env("TOOLSIEVE_FUZZ_COUNT_FAMILIES", "1").args(["-runs=0", "-timeout=3600"]);
    let lines = process::read(command.stderr(std::process::Stdio::null()))?;
    for line in lines.lines() {
        let counted: Timings =
            serde_json::from_str(line).context("cannot read the counted work")?;
        let row = rows.iter_mut().find(|row| row.family == counted.family);
        if let (Some(row), Some(growth)) = (row, counted.growth()) {
            let (family, timed) = (&row.family, row.growth.unwrap_or_default());
            step(
                "Counted",
                format_args!("{family}: growth of {growth:.1} in work, {timed:.1} by the clock"),
            );
            row.growth = Some(rounded(growth));
        }
    }
    Ok(())
}
