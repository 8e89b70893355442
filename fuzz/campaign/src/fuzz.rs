//! The task `fuzz`: one target in the foreground, or all of them for ClusterFuzzLite.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use toolsieve_engine::{Folder, OwnFolder, Purpose, duration, files, process, step};

use crate::fuzzer::{Dirs, Fuzzer};
use crate::project::{BuildOptions, FolderOption, Project};
use crate::triage;

const EXAMPLES: &str = "\
Examples:
  fuzz                          list the targets
  fuzz json --time 5m
  fuzz bytes -- -use_value_profile=1";

/// The options of `fuzz`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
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

/// Says whether something was found.
pub(crate) fn run(args: &Args, project: &Project) -> Result<bool> {
    let mut targets = project.targets(args.target.as_slice())?;
    if let Some(out) = &args.export {
        // Under a sanitizer, a hunter would count no copies and find nothing.
        let is_plain = args.build.sanitizer()? == "none";
        targets.retain(|target| is_plain || !target.counts_work);
        let mut out = OwnFolder::claim(out, Purpose::Fuzzers)?;
        project.build(&args.build, targets)?.into_iter().try_for_each(|it| export(it, &mut out))?;
    } else if args.target.is_some() {
        let folder = args.folder.claim(project)?;
        return fuzz(&project.build(&args.build, targets)?[0], &folder, args, project);
    } else {
        for target in targets {
            println!("{:<14}{}", target.name, target.about);
        }
    }
    Ok(false)
}

fn fuzz(fuzzer: &Fuzzer, folder: &Folder, args: &Args, project: &Project) -> Result<bool> {
    let name = &fuzzer.target.name;
    let seeds = folder.join("seeds").join(name);
    files::clear_dir(&seeds)?;
    fuzzer.copy_seeds(&seeds)?;
    let dirs = Dirs { inputs: folder.inputs(name), seeds, inbox: folder.inbox(name) };
    let mut command = fuzzer.fuzz_command(&dirs, &[])?;
    command.args(args.time.map(|time| format!("-max_total_time={}", time.as_secs())));
    let status = process::status(command.args(&args.engine))?;
    if status.success() {
        return Ok(false);
    }
    let failed = files::list(&dirs.inbox)?;
    ensure!(!failed.is_empty(), "the fuzzer {name} ended ({status}) and saved no input");
    triage::report(failed, fuzzer, folder, project)?;
    Ok(true)
}

/// Writes a fuzzer in the layout that ClusterFuzzLite and OSS-Fuzz run.
fn export(mut fuzzer: Fuzzer, out: &mut OwnFolder) -> Result<()> {
    out.reserve(&fuzzer.target.name)?;
    fuzzer.move_to(out.path())?;
    let target = &fuzzer.target;
    let mut beside = |suffix: &str| out.reserve(&format!("{}{suffix}", target.name));
    files::write(&beside(".options")?, format!("[libfuzzer]\nmax_len = {}\n", target.max_len))?;
    if let Some(dictionary) = &target.dictionary {
        files::write(&beside(".dict")?, files::read(dictionary)?)?;
    }
    fuzzer.copy_seeds(&beside("_seed_corpus")?)?;
    step("Exported", &target.name);
    Ok(())
}
