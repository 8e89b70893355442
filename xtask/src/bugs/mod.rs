//! `cargo xtask bugs`: how long do the fuzzers take to find bugs that are known to be there?

mod blind;
mod patch;
mod score;
mod trial;

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use toolsieve_benches::covers;
use toolsieve_campaign::BuildOptions;

use self::blind::{Batch, Blind};
use self::patch::Bug;
use self::score::Score;
use crate::support::{Outcome, duration, files, jobs, project, root, step, target_dir, tree};

const FOLDER: &str = "fuzz/bugs";

const EXAMPLES: &str = "\
Examples:
  cargo xtask bugs
  cargo xtask bugs export --trials 1 --target export
  cargo xtask bugs --blind ~/bugs-that-nobody-here-has-read";

/// Switch on the known bugs, and time how long a campaign takes to find each
///
/// Each trial starts from an empty corpus. Times are the CPU time of all fuzzers together, so a
/// busy machine gives the same figures. Exits 1 if too few bugs are found. Works on a copy under
/// `target/bugs`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Only these bugs or areas, such as `calls` [default: all]
    only: Vec<String>,
    /// The CPU time of one trial. The default is that of `campaign --time 1m --jobs 2`
    #[arg(long, default_value = "2m", value_parser = duration::parse)]
    time: Duration,
    /// How many trials to make. A bug is found if most of them find it
    #[arg(long, default_value = "3", value_name = "N")]
    trials: NonZeroU16,
    /// How many trials run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Fuzz only this target; may be repeated
    #[arg(long = "target", value_name = "NAME")]
    targets: Vec<String>,
    /// Also take the patches DIR/AREA/NAME.patch; may be repeated
    #[arg(long, value_name = "DIR")]
    from: Vec<PathBuf>,
    /// Score only the unread patches DIR/AREA/NAME.patch, once each, and record that blind score
    #[arg(long, value_name = "DIR", conflicts_with_all = ["only", "from", "trials", "targets"])]
    blind: Option<PathBuf>,
    /// The share that must be found
    #[arg(long, value_name = "PERCENT", default_value_t = 85.0)]
    at_least: f64,
    #[command(flatten)]
    build: BuildOptions,
}

pub(crate) fn run(mut args: Args) -> Result<Outcome> {
    let targets = project()?.targets(&args.targets)?;
    let mut bugs = Bug::all_in(&root().join(FOLDER))?;
    for dir in &args.from {
        bugs.extend(Bug::all_in(dir)?);
    }
    let mut record = Blind::read(&blind::path())?;
    if let Some(dir) = &args.blind {
        let known = std::mem::replace(&mut bugs, Bug::all_in(dir)?);
        record.admit(&bugs, &known)?;
        args.trials = NonZeroU16::MIN;
    }
    let mut names: Vec<&str> = bugs.iter().map(|bug| bug.name.as_str()).collect();
    for wanted in &args.only {
        let exists = names.iter().any(|name| covers(wanted, name));
        ensure!(exists, "no known bug or area is called {wanted:?}; they are in {FOLDER}");
    }
    names.retain(|name| args.only.is_empty() || args.only.iter().any(|it| covers(it, name)));

    let home = target_dir().join("bugs");
    if !args.build.is_prebuilt() {
        tree::copy_workspace(&home.join("tree"), &patch::plant(&bugs)?)?;
    }
    let mut planted = project()?;
    (planted.root, planted.build_dir) = (home.join("tree"), home.clone());
    let mut fuzzers = planted.build(&args.build, targets)?;
    files::create_dir(&home)?;
    let copies = tempfile::tempdir_in(&home)?;
    fuzzers.iter_mut().try_for_each(|fuzzer| fuzzer.move_to(copies.path()))?;

    let most = duration::show(args.time);
    step("Trying", format_args!("{} bugs, for at most {most} of CPU time a trial", names.len()));
    let (workers, each) =
        (&mut vec![(); jobs::count(args.jobs)], vec![(); args.trials.get().into()]);
    let trials = jobs::map(workers, &each, |(), ()| trial::run(&names, &fuzzers, args.time))?;
    let row = |bug: &str| (bug.into(), trials.iter().map(|it| it.get(bug).cloned()).collect());
    let score = Score(names.iter().copied().map(row).collect());
    print!("{score}");
    if args.blind.is_some() {
        let named = |is_found| {
            let rows = score.0.iter().filter(|(_, trials)| trials[0].is_some() == is_found);
            rows.map(|(name, _)| name.clone()).collect()
        };
        let batch =
            Batch { seconds: args.time.as_secs(), found: named(true), missed: named(false) };
        record.add(batch, &blind::path())?;
    }
    print!("{record}");
    Ok(Outcome::found_if(score.percent() < args.at_least))
}
