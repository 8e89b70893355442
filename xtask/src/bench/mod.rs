//! `cargo xtask bench`: time and memory against their budgets, or against a revision.

mod against;
pub(crate) mod history;
pub(crate) mod hunter;
mod programs;
pub(crate) mod threshold;

use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;
use toolsieve_benches::budgets::Budgets;
use toolsieve_benches::figures::Peak;
use toolsieve_benches::run::Row;
pub(crate) use toolsieve_benches::run::Run;
use toolsieve_benches::verdict::{IN_A_CAMPAIGN, Verdict};
use toolsieve_benches::{HEADLINES, Selection};
use toolsieve_campaign::fuzzer::Fuzzer;
use toolsieve_engine::lists;

use self::programs::{Programs, lines};
use crate::support::{Outcome, fuzzer, process, root, step};

const EXAMPLES: &str = "\
Examples:
  cargo xtask bench                               every family against benches/budgets.toml
  cargo xtask bench --only huge/enum-of-strings   one family; `--only huge` is its group
  cargo xtask bench --only typical --profile      where the instructions go
  cargo xtask bench --against main --bisect       the commit that made core slower";

/// A time fails a run only if it is over its budget in so many further processes too.
const RETRIES: usize = 3;
const COUNTS_WORK: bool = cfg!(target_os = "linux");
/// What a quick comparison covers beside the headline families.
const AFTER_INTAKE: [&str; 3] = ["calls/rows", "export/typical", "refresh/typical"];

/// Measure time and memory; exit 1 if a budget is passed or a revision did better
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Measure only this family or group; may be repeated
    #[arg(long, value_name = "FAMILY", value_delimiter = ',')]
    only: Vec<String>,
    /// Also measure the real tool lists (*.json) in this folder, or this one file, as the group `real`
    #[arg(long, value_name = "PATH")]
    lists: Option<PathBuf>,
    /// Take a few seconds, as a campaign does: one typical, huge, deep and recursive family
    #[arg(long, conflicts_with = "only")]
    quick: bool,
    /// Scale up the best finds of the fuzz target `slowness`, in this campaign folder or the usual
    #[arg(long, value_name = "DIR", conflicts_with_all = ["mode", "only", "lists", "quick", "pin"])]
    hunted: Option<Option<PathBuf>>,
    /// Append the run to this file of JSON lines; --against learns its thresholds from such a file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["profile", "list"])]
    history: Option<PathBuf>,
    /// Make this run the baseline, benches/baseline.json, from which a campaign reckons creep; best with --quick
    #[arg(long, conflicts_with_all = ["mode", "only"])]
    pin: bool,
    /// Compare the working tree's instructions and peak memory with those of this git revision (needs valgrind)
    #[arg(long, value_name = "REV", group = "mode")]
    against: Option<String>,
    /// Find the commit that brought the regression
    #[arg(long, requires = "against")]
    bisect: bool,
    /// Append a summary in Markdown to this file, for a pull request
    #[arg(long, value_name = "FILE", requires = "against")]
    summary: Option<PathBuf>,
    /// Take growth from the clock, which needs fewer builds and tells less
    #[arg(long, conflicts_with_all = ["hunted", "mode"])]
    wall: bool,
    /// Show the functions that take the most instructions (needs valgrind)
    #[arg(long, group = "mode", requires = "only")]
    profile: bool,
    /// Name the families
    #[arg(long, group = "mode")]
    list: bool,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let copies = args.lists.as_deref().map(copy_lists).transpose()?;
    let lists = copies.as_ref().map(|dir| dir.path().to_owned());
    let mut selection = match args.quick {
        true => headlines(lists),
        false => Selection { only: args.only.clone(), lists, ..Selection::default() },
    };
    // The gate builds its program elsewhere, where that would find no corpus.
    selection.recipes = Some(root().join("corpus").join(hunter::GROUP));
    if args.list {
        let mut cargo = process::cargo();
        cargo.args(["run", "--package=toolsieve-benches", "--features=all-peers", "--bin=timings"]);
        selection.pass_to(cargo.args(["--", "--list"]))?;
        return process::run(&mut cargo).map(|()| Outcome::Clean);
    }
    if args.profile {
        return against::profile(selection);
    }
    if let Some(revision) = &args.against {
        selection.only.extend(AFTER_INTAKE.into_iter().filter(|_| args.quick).map(str::to_owned));
        return against::compare(revision, selection, &args);
    }
    let run = match args.hunted {
        Some(dir) => hunter::scale_up(dir.as_deref())?,
        None => {
            let programs = if args.quick { Programs::short() } else { Programs::full() }?;
            let counter =
                (COUNTS_WORK && !args.wall).then(|| fuzzer(hunter::TARGET)).transpose()?;
            measure(&programs, &selection, &Budgets::load()?, counter.as_ref())?
        }
    };
    print!("{}", run.table());
    if let Some(path) = &args.history {
        history::append(path, &run)?;
    }
    if args.pin {
        history::pin(&run)?;
    }
    Ok(Outcome::found_if(!run.lines(Verdict::Over).is_empty()))
}

/// A run of a few seconds, of the headline families. The hunter is built unless it is given.
pub(crate) fn quick(lists: Option<&Path>, hunter: Option<&Fuzzer>) -> Result<Run> {
    let copies = lists.map(copy_lists).transpose()?;
    let selection = headlines(copies.as_ref().map(|dir| dir.path().to_owned()));
    let built = (COUNTS_WORK && hunter.is_none()).then(|| fuzzer(hunter::TARGET)).transpose()?;
    measure(&Programs::short()?, &selection, &campaign_budgets()?, hunter.or(built.as_ref()))
}

fn campaign_budgets() -> Result<Budgets> {
    let mut budgets = Budgets::load()?;
    budgets.least_margin = IN_A_CAMPAIGN;
    Ok(budgets)
}

fn copy_lists(path: &Path) -> Result<TempDir> {
    let dir = tempfile::tempdir()?;
    lists::copy(&lists::find(path)?, dir.path())?;
    Ok(dir)
}

fn headlines(lists: Option<PathBuf>) -> Selection {
    let names = HEADLINES.into_iter().chain(lists.as_ref().map(|_| "real"));
    Selection { only: names.map(str::to_owned).collect(), lists, recipes: None, quick: true }
}

fn measure(
    programs: &Programs,
    selection: &Selection,
    budgets: &Budgets,
    counter: Option<&Fuzzer>,
) -> Result<Run> {
    let time = |selection: &Selection| -> Result<Vec<Row>> {
        Ok(programs.timings(selection)?.iter().map(|it| Row::new(it, budgets)).collect())
    };
    let mut rows = time(selection)?;
    for _ in 0..RETRIES {
        let over = rows.iter().filter(|row| row.verdict() == Verdict::Over);
        let only = Vec::from_iter(over.map(|row| row.family.clone()));
        if only.is_empty() {
            break;
        }
        step("Confirming", format_args!("{} over budget", only.len()));
        for again in time(&Selection { only, ..selection.clone() })? {
            rows.iter_mut()
                .filter(|row| row.family == again.family)
                .for_each(|row| *row = again.clone());
        }
    }
    step("Measuring", "memory");
    for peak in lines::<Peak>(&mut process::command(programs.path("probe")?), selection)? {
        for row in rows.iter_mut().filter(|row| row.family == peak.family) {
            row.peak_bytes = Some(peak.peak_bytes);
            row.budget_peak_bytes = budgets.peak_for(&peak.family, peak.bytes);
        }
    }
    counter.map(|counter| hunter::count(&mut rows, selection, counter)).transpose()?;
    Ok(Run::new(rows))
}
