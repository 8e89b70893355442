//! `cargo xtask bench`: intake's time and memory against their budgets, or against a revision.

mod against;
mod budgets;
pub(crate) mod history;
pub(crate) mod hunter;
mod programs;
mod run;
mod table;
mod work;

use std::path::{self, Path, PathBuf};

use anyhow::Result;
use toolsieve_benches::{HEADLINES, Selection};

use self::budgets::Budgets;
use self::programs::Programs;
pub(crate) use self::run::Run;
use crate::support::{Outcome, step};

const EXAMPLES: &str = "\
Examples:
  cargo xtask bench                               every family against benches/budgets.toml
  cargo xtask bench --only huge/enum-of-strings   one family; `--only huge` is its group
  cargo xtask bench --only typical --profile      where the instructions go
  cargo xtask bench --against main --bisect       the commit that made intake slower";

/// A busy machine can push a figure this far up, so a smaller excess is measured again.
const NOISE: f64 = 2.5;
const RETRIES: usize = 6;

/// Measure intake's time and memory; exit 1 if a budget is passed or a revision was faster
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Measure only this family or group; may be repeated
    #[arg(long, value_name = "FAMILY", value_delimiter = ',')]
    only: Vec<String>,
    /// Also measure the real tool lists (*.json) in this folder, as the group `real`
    #[arg(long, value_name = "DIR")]
    lists: Option<PathBuf>,
    /// Take a few seconds: one typical, huge, deep and recursive family, with criterion
    #[arg(long, conflicts_with = "only")]
    quick: bool,
    /// Scale up the best finds of the fuzz target `slowness`, in this campaign folder or the usual
    #[arg(long, value_name = "DIR", conflicts_with_all = ["mode", "only", "lists", "quick", "pin"])]
    hunted: Option<Option<PathBuf>>,
    /// Append the run to this file of JSON lines
    #[arg(long, value_name = "FILE", conflicts_with = "mode")]
    history: Option<PathBuf>,
    /// Make this run the baseline, benches/baseline.json, from which creep is reckoned
    #[arg(long, conflicts_with_all = ["mode", "only", "quick"])]
    pin: bool,
    /// Compare the working tree's instruction counts with those of this git revision
    #[arg(long, value_name = "REV", group = "mode")]
    against: Option<String>,
    /// Find the commit that brought the regression
    #[arg(long, requires = "against")]
    bisect: bool,
    /// Compare wall times, as is done where valgrind is absent
    #[arg(long, requires = "against")]
    wall: bool,
    /// Show the functions that take the most instructions (needs valgrind)
    #[arg(long, group = "mode", requires = "only")]
    profile: bool,
    /// Name the families
    #[arg(long, group = "mode")]
    list: bool,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let lists = args.lists.as_deref();
    let selection = if args.quick { headlines(lists)? } else { select(args.only, lists)? };
    let families = selection.families()?;
    if args.list {
        let names: Vec<_> = families.iter().map(|family| family.name()).collect();
        println!("{}", names.join("\n"));
        return Ok(Outcome::Clean);
    }
    if args.profile {
        return against::profile(&families);
    }
    if let Some(revision) = &args.against {
        return against::compare(revision, &families, args.wall, args.bisect);
    }
    let run = match args.hunted {
        Some(dir) => hunter::scale_up(dir.as_deref())?,
        None if args.quick => quick(lists)?,
        None => measure(&build()?, &selection, Growth::Judged)?,
    };
    print!("{}", run.table());
    if let Some(path) = &args.history {
        history::append(path, &run)?;
    }
    if args.pin {
        history::pin(&run)?;
    }
    Ok(Outcome::found_if(!run.over_budget().is_empty()))
}

/// Builds the measuring programs, for a caller who does not want to count that time.
pub(crate) fn build() -> Result<Programs> {
    Programs::build()
}

/// A run of a few seconds: criterion on the headline families, and their budgets.
pub(crate) fn quick(lists: Option<&Path>) -> Result<Run> {
    let programs = build()?;
    programs.criterion(&headlines(None)?)?;
    measure(&programs, &headlines(lists)?, Growth::Judged)
}

fn select(only: Vec<String>, lists: Option<&Path>) -> Result<Selection> {
    Ok(Selection { only, lists: lists.map(path::absolute).transpose()?, ..Selection::default() })
}

fn headlines(lists: Option<&Path>) -> Result<Selection> {
    let names = HEADLINES.into_iter().chain(lists.map(|_| "real"));
    Ok(Selection { quick: true, ..select(names.map(str::to_owned).collect(), lists)? })
}

#[derive(PartialEq)]
enum Growth {
    Judged,
    /// A fuzzer's recipe may be another list altogether at each size, such as one that is refused
    /// early while it is small. The budget per byte still holds it at every size.
    Shown,
}

fn measure(programs: &Programs, selection: &Selection, growth: Growth) -> Result<Run> {
    let mut budgets = Budgets::load()?;
    if growth == Growth::Shown {
        budgets.growth = f64::MAX;
    }
    let mut timings = programs.timings(selection)?;
    let peaks = programs.peaks(selection)?;
    for _ in 0..RETRIES {
        let rows = run::rows(&timings, &peaks, &budgets);
        let doubtful = rows.into_iter().filter(|row| (1.0..NOISE).contains(&row.time_to_budget()));
        let only: Vec<_> = doubtful.map(|row| row.family).collect();
        if only.is_empty() {
            break;
        }
        step("Confirming", format_args!("{} just over budget", only.len()));
        for again in programs.timings(&Selection { only, ..selection.clone() })? {
            for first in timings.iter_mut().filter(|first| first.family == again.family) {
                first.keep_best(&again);
            }
        }
    }
    let mut rows = run::rows(&timings, &peaks, &budgets);
    work::recount(&mut rows, selection)?;
    Ok(Run::new(&timings, rows))
}
