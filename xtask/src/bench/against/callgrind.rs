//! Instruction counts, which do not depend on what else the machine is doing.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use toolsieve_benches::Selection;
use toolsieve_benches::figures::Peak;

use crate::bench::programs::lines;
use crate::support::{files, process};

const MEASURED: &str = "probe::measured";

/// The instructions run in each function itself.
pub(super) type Functions = BTreeMap<String, i64>;

/// One family in one process.
pub(super) struct Sample {
    pub(super) heap: Peak,
    pub(super) functions: Functions,
}

impl Sample {
    pub(super) fn instructions(&self) -> f64 {
        self.functions.values().sum::<i64>() as f64
    }
}

pub(super) fn require() -> Result<()> {
    let version =
        process::read(process::command("valgrind").arg("--version").stderr(Stdio::null()));
    version.map(drop).context("counting instructions needs valgrind: install it")
}

/// Runs each family once in `probe`.
pub(super) fn sample(probe: &Path, selection: &Selection, size: usize) -> Result<Vec<Sample>> {
    let (dumps, mut valgrind) = (tempfile::tempdir()?, process::command("valgrind"));
    valgrind.args(["--quiet", "--tool=callgrind", "--compress-strings=no", "--compress-pos=no"]);
    valgrind.args([format!("--toggle-collect={MEASURED}"), format!("--dump-after={MEASURED}")]);
    valgrind.arg(format!("--callgrind-out-file={}/dump", dumps.path().display()));
    let read = |(heap, number)| {
        let dump = files::read(&dumps.path().join(format!("dump.{number}")))?;
        let functions = parse(&String::from_utf8_lossy(&dump));
        ensure!(!functions.is_empty(), "callgrind counted nothing in `{MEASURED}`");
        Ok(Sample { heap, functions })
    };
    lines(valgrind.arg(probe).arg(size.to_string()), selection)?
        .into_iter()
        .zip(1..)
        .map(read)
        .collect()
}

fn parse(dump: &str) -> Functions {
    let mut functions = Functions::new();
    let mut function = "";
    let mut lines = dump.lines();
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_prefix("fn=") {
            // Callgrind names the recursive calls of `f` as `f'2`.
            function = name.strip_suffix("'2").unwrap_or(name);
        } else if line.starts_with("calls=") {
            // The next line is the callee's cost, which is counted under the callee.
            lines.next();
        } else if line.starts_with(|c: char| c.is_ascii_digit()) {
            let cost = line.split(' ').nth(1).and_then(|cost| cost.parse::<i64>().ok());
            *functions.entry(function.to_owned()).or_default() += cost.unwrap_or(0);
        }
    }
    functions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_instruction_is_counted_once_in_the_function_that_ran_it() {
        let dump = "events: Ir\nsummary: 32\nfn=walk\n0 10\ncfn=walk'2\ncalls=1 0\n0 22\n\
            fn=walk'2\n0 15\ncfn=scan\ncalls=2 0\n0 7\nfn=scan\n0 7\ntotals: 32\n";
        assert_eq!(parse(dump), [("scan".into(), 7), ("walk".into(), 25)].into());
    }
}
