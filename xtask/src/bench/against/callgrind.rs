//! Instruction counts, which do not depend on what else the machine is doing.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::support::{files, process};

const MEASURED: &str = "toolsieve_probe::measured";

/// The instructions run in each function itself.
pub(super) type Functions = BTreeMap<String, i64>;

pub(super) fn is_present() -> bool {
    process::read(process::command("valgrind").arg("--version").stderr(Stdio::null())).is_ok()
}

/// Valgrind, to be given the probe. It leaves its counts in `dumps`.
pub(super) fn command(dumps: &Path) -> Command {
    let mut valgrind = process::command("valgrind");
    valgrind.args(["--quiet", "--tool=callgrind", "--compress-strings=no", "--compress-pos=no"]);
    valgrind.args([format!("--toggle-collect={MEASURED}"), format!("--dump-after={MEASURED}")]);
    valgrind.arg(format!("--callgrind-out-file={}/dump", dumps.display()));
    valgrind
}

/// The counts of the family at `index`. Each has two dumps: its job, and what is taken off that.
pub(super) fn read(dumps: &Path, index: usize) -> Result<Functions> {
    let dump = |number: usize| {
        let text = files::read(&dumps.join(format!("dump.{number}")))?;
        let functions = parse(&String::from_utf8_lossy(&text));
        ensure!(!functions.is_empty(), "callgrind counted nothing in `{MEASURED}`");
        Ok(functions)
    };
    let mut functions = dump(2 * index + 1)?;
    add(&mut functions, &dump(2 * index + 2)?, -1);
    Ok(functions)
}

pub(super) fn add(sum: &mut Functions, more: &Functions, times: i64) {
    for (name, count) in more {
        *sum.entry(name.clone()).or_default() += times * count;
    }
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
