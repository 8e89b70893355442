//! `cargo xtask fuzz`, and the handling of fuzzers that the other tasks share.

mod build;
mod engine;
mod export;
mod folder;
mod instrument;
mod log;
mod prune;
mod schedule;
pub(crate) mod seeds;
mod target;
mod worker;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

pub(crate) use self::build::{BuildOptions, rustc};
pub(crate) use self::engine::{Fuzzer, Ground, Judging, is_list};
pub(crate) use self::folder::{Folder, FolderOption, is_private};
pub(crate) use self::log::{Failure, Log, TIMEOUT, ends_the_process};
pub(crate) use self::prune::{Pruning, Stock};
pub(crate) use self::schedule::Schedule;
pub(crate) use self::target::{Input, Target};
pub(crate) use self::worker::{Turn, Worker};
use crate::support::{Outcome, duration, files, process};
use crate::triage;

const EXAMPLES: &str = "\
Examples:
  cargo xtask fuzz                          list the targets
  cargo xtask fuzz json --time 5m
  cargo xtask fuzz bytes -- -use_value_profile=1";

/// Run one fuzz target until its first find, or list the targets
///
/// The target starts from the corpus and from the campaign's inputs, and adds to the latter.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The target to run
    target: Option<String>,
    /// Stop after this long, such as 90s or 1h [default: run until interrupted]
    #[arg(long, value_parser = duration::parse, requires = "target")]
    time: Option<Duration>,
    /// Run nothing: write the fuzzers, dictionaries and seeds here, for ClusterFuzzLite
    #[arg(long, value_name = "DIR", conflicts_with_all = ["time", "engine"])]
    export: Option<PathBuf>,
    /// Flags for libFuzzer
    #[arg(last = true, value_name = "FLAGS", requires = "target")]
    engine: Vec<String>,
    #[command(flatten)]
    folder: FolderOption,
    #[command(flatten)]
    build: BuildOptions,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let targets = Target::select(args.target.as_slice())?;
    if let Some(out) = &args.export {
        // Under a sanitizer, a hunter would count no copies and find nothing.
        let is_plain = args.build.sanitizer()? == "none";
        let fit = targets.into_iter().filter(|target| is_plain || !target.counts_work);
        export::export(args.build.build(fit.collect())?, out)?;
    } else if args.target.is_some() {
        let folder = args.folder.create()?;
        return fuzz(&args.build.build(targets)?[0], &folder, &args);
    } else {
        for target in targets {
            println!("{:<14}{}", target.name, target.about);
        }
    }
    Ok(Outcome::Clean)
}

fn fuzz(fuzzer: &Fuzzer, folder: &Folder, args: &Args) -> Result<Outcome> {
    let name = &fuzzer.target.name;
    let seeds = folder.join("seeds").join(name);
    files::clear_dir(&seeds)?;
    seeds::stage(&fuzzer.target, &seeds)?;
    let ground = Ground { inputs: folder.inputs(name), seeds, inbox: folder.inbox(name) };
    let mut command = fuzzer.fuzz_command(&ground, &[])?;
    command.args(args.time.map(|time| format!("-max_total_time={}", time.as_secs())));
    let status = process::status(command.args(&args.engine))?;
    if status.success() {
        return Ok(Outcome::Clean);
    }
    let failed = files::list(&ground.inbox)?;
    ensure!(!failed.is_empty(), "the fuzzer {name} ended ({status}) and saved no input");
    triage::report(&failed, fuzzer, folder)?;
    Ok(Outcome::Found)
}
