//! Instruction counts, which do not depend on what else the machine is doing.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Result, ensure};

use super::{Difference, Input};
use crate::support::{files, process};

const MEASURED: &str = "toolsieve_probe::measured";

/// The instructions run in each function itself.
pub(super) type Functions = BTreeMap<String, u64>;

pub(super) fn is_present() -> bool {
    process::read(process::command("valgrind").arg("--version").stderr(Stdio::null())).is_ok()
}

pub(super) fn compare(before: &Path, after: &Path, inputs: &[Input]) -> Result<Vec<Difference>> {
    let counts = count(before, inputs)?.into_iter().zip(count(after, inputs)?);
    let difference = |(input, (before, after)): (&Input, (Functions, Functions))| {
        let gain = |(name, count): (&String, &u64)| {
            Some((name.clone(), count.checked_sub(before.get(name).copied().unwrap_or(0))?))
        };
        Difference {
            input: input.clone(),
            before: before.values().sum(),
            after: after.values().sum(),
            gains: after.iter().filter_map(gain).collect(),
        }
    };
    Ok(inputs.iter().zip(counts).map(difference).collect())
}

/// The counts for each input, from one process that is dumped after each.
pub(super) fn count(probe: &Path, inputs: &[Input]) -> Result<Vec<Functions>> {
    let dumps = tempfile::tempdir()?;
    let mut valgrind = process::command("valgrind");
    valgrind.args(["--quiet", "--tool=callgrind", "--compress-strings=no", "--compress-pos=no"]);
    valgrind.args([format!("--toggle-collect={MEASURED}"), format!("--dump-after={MEASURED}")]);
    valgrind.arg(format!("--callgrind-out-file={}/dump", dumps.path().display()));
    process::read(valgrind.arg(probe).arg("1").args(inputs.iter().map(|input| &input.dir)))?;
    let dump = |number| {
        let text = files::read(&dumps.path().join(format!("dump.{number}")))?;
        let functions = parse(&String::from_utf8_lossy(&text));
        ensure!(!functions.is_empty(), "callgrind counted nothing in `{MEASURED}`");
        Ok(functions)
    };
    (1..=inputs.len()).map(dump).collect()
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
            let cost = line.split(' ').nth(1).and_then(|cost| cost.parse::<u64>().ok());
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
