//! The three ways to learn what each family costs.

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use toolsieve_benches::Selection;

use super::callgrind::{self, Functions};
use crate::support::process;

#[derive(Clone, Copy, Hash, PartialEq)]
pub(super) enum Method {
    Instructions,
    /// Counted work, for machines without valgrind.
    Blocks,
    WallTime,
}

/// One family in one process.
#[derive(Default)]
pub(super) struct Sample {
    pub(super) family: String,
    pub(super) bytes: u64,
    pub(super) peak_bytes: u64,
    pub(super) cost: u64,
    /// Only callgrind tells functions apart.
    pub(super) functions: Functions,
}

impl Method {
    pub(super) fn choose(wall: bool) -> Method {
        match () {
            () if wall => Method::WallTime,
            () if callgrind::is_present() => Method::Instructions,
            () => Method::Blocks,
        }
    }

    pub(super) fn unit(self) -> &'static str {
        match self {
            Method::Instructions => "instructions",
            Method::Blocks => "basic blocks",
            Method::WallTime => "nanoseconds",
        }
    }

    /// The processes that every family gets, and the most that one gets while it seems worse.
    /// Even counts vary a little, since hash tables are seeded at random.
    pub(super) fn turns(self) -> Range<usize> {
        if self == Method::WallTime { 5..60 } else { 1..5 }
    }

    pub(super) fn sample(
        self,
        probe: &Path,
        selection: &Selection,
        size: usize,
    ) -> Result<Vec<Sample>> {
        let runs = if self == Method::WallTime { "10" } else { "1" };
        let run = |command: &mut Command| {
            selection.pass_to(command);
            let lines = process::read(command.args([&size.to_string(), runs]))?;
            let sample = |line| parse(line).with_context(|| format!("the probe said {line:?}"));
            lines.lines().map(sample).collect::<Result<Vec<_>>>()
        };
        if self != Method::Instructions {
            return run(&mut process::command(probe));
        }
        let dumps = tempfile::tempdir()?;
        let mut samples = run(callgrind::command(dumps.path()).arg(probe))?;
        for (index, sample) in samples.iter_mut().enumerate() {
            sample.functions = callgrind::read(dumps.path(), index)?;
            sample.cost = sample.functions.values().sum::<i64>().max(0) as u64;
        }
        Ok(samples)
    }
}

fn parse(line: &str) -> Option<Sample> {
    let mut words = line.splitn(4, ' ');
    let mut number = || words.next()?.parse().ok();
    let (bytes, peak_bytes, cost) = (number()?, number()?, number()?);
    Some(Sample { family: words.next()?.to_owned(), bytes, peak_bytes, cost, ..Sample::default() })
}
