//! Wall times, for machines without valgrind.
//!
//! The two sides take turns, and each counts with its best run. A family that seems slower is
//! measured again and again: noise goes away under that, and a real slowdown does not.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Difference, Input, Method};
use crate::support::process;

const RUNS_IN_A_TURN: &str = "10";
const TURNS: std::ops::Range<usize> = 5..60;

pub(super) fn compare(before: &Path, after: &Path, inputs: &[Input]) -> Result<Vec<Difference>> {
    let unmeasured = |input: &Input| Difference {
        input: input.clone(),
        before: u64::MAX,
        after: u64::MAX,
        gains: Vec::new(),
    };
    let mut differences: Vec<_> = inputs.iter().map(unmeasured).collect();
    for turn in 0..TURNS.end {
        let is_open = |d: &&mut Difference| turn < TURNS.start || Method::WallTime.is_slower(d);
        for difference in differences.iter_mut().filter(is_open) {
            difference.before = difference.before.min(time(before, &difference.input)?);
            difference.after = difference.after.min(time(after, &difference.input)?);
        }
    }
    Ok(differences)
}

fn time(probe: &Path, input: &Input) -> Result<u64> {
    let answer = process::read(process::command(probe).arg(RUNS_IN_A_TURN).arg(&input.dir))?;
    let nanoseconds = answer.trim().parse()?;
    ensure!(nanoseconds > 0, "the clock is too coarse to time {}", input.family);
    Ok(nanoseconds)
}
