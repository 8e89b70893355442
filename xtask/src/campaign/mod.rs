//! `cargo xtask campaign`: the main job.

mod cases;
mod finds;
mod lane;
mod latency;
mod ledger;
mod lists;
mod merge;
mod night;
mod report;
mod shard;
mod state;
mod turns;

use std::io::{self, Write};
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};

use self::lane::Lane;
use self::ledger::Ledger;
use self::lists::Lists;
use self::merge::ShardFolder;
use self::shard::Shard;
use self::state::{State, Status};
use crate::fuzz::{BuildOptions, Folder, FolderOption, Target};
use crate::support::{Outcome, duration, files, jobs};

const EXAMPLES: &str = "\
Examples:
  cargo xtask campaign --time 1m
  cargo xtask campaign --time 8h --lists ~/tool-lists
  cargo xtask campaign --time 1h --shard 2/4 --dir shard-2
  cargo xtask campaign --merge shard-1 shard-2 shard-3 shard-4";

/// Replay the corpus, fuzz every target, run a short bench, and report on one page
///
/// Exits 1 for a new or regressed find, a case whose outcome changed, or a budget passed. It
/// writes only in its own folder, and may be interrupted at any moment.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// How long to fuzz. Building, running the seeds, shrinking, pruning and the bench come on top
    #[arg(long, default_value = "2m", value_parser = duration::parse)]
    time: Duration,
    /// How many fuzzers run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Be machine I of N. Each fuzzes every target; the first also replays and benches
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Also judge, mutate and bench the lists (*.json) here. Nothing of them can be committed
    #[arg(long, value_name = "DIR")]
    lists: Option<PathBuf>,
    /// Fuzz only this target; may be repeated
    #[arg(long = "target", value_name = "NAME")]
    targets: Vec<String>,
    /// Start without the committed cases and inputs
    #[arg(long)]
    unseeded: bool,
    /// Leave out the corpus replay, the proposals and the bench
    #[arg(long)]
    fuzz_only: bool,
    /// Fuzz nothing: merge these shards' folders, or the ones inside them, and report on them as one
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with_all = ["time", "shard", "lists"])]
    merge: Vec<PathBuf>,
    #[command(flatten)]
    folder: FolderOption,
    #[command(flatten)]
    build: BuildOptions,
}

impl Args {
    fn jobs(&self) -> usize {
        jobs::count(self.jobs)
    }
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    // All that can be refused is refused before the builds.
    let targets = Target::select(&args.targets)?;
    let lists = args.lists.as_deref().map(Lists::find).transpose()?.unwrap_or_default();
    let folder = args.folder.create()?;
    let _lock = folder.lock()?;
    let state = State::load(&folder)?;
    let shards = ShardFolder::open_all(&args.merge, &folder)?;

    let mut fuzzers = args.build.build(targets)?;
    let scratch = folder.clear_scratch()?;
    fuzzers.iter_mut().try_for_each(|fuzzer| fuzzer.move_to(&scratch))?;
    let ledger = if shards.is_empty() {
        night::run(&args, &lists, &folder, state, &fuzzers)?
    } else {
        merge::merge(&args, &shards, &folder, state, &fuzzers)?
    };
    folder.clear_scratch()?;

    ledger.books().report.finished = true;
    ledger.save()?;
    let books = ledger.books();
    // If nobody reads the summary, the report and the exit status still tell.
    let _ = io::stdout().write_all(books.report.summary(&books.state, &folder)?.as_bytes());
    let is_found = books.report.has_news(&books.state);
    ensure!(is_found || books.report.problems.is_empty(), "part of the campaign could not be done");
    Ok(Outcome::found_if(is_found))
}

/// The smallest input of each of a target's finds that is not fixed.
pub(crate) fn open_inputs(folder: &Folder, target: &str) -> Result<Vec<PathBuf>> {
    let finds = State::load(folder)?.finds.into_iter();
    let open = finds.filter(|find| find.status != Status::Fixed && find.target == target);
    Ok(open.filter_map(|find| find.inputs(folder).into_iter().next()).collect())
}

fn prune(ledger: &Ledger, lanes: &[Lane], jobs: usize) {
    ledger.say("Pruning", files::as_argument(&ledger.folder.join("inputs")));
    jobs::for_each(jobs, lanes, |lane| {
        let Some(stock) = ledger.attempt(&lane.name, lane.prune(ledger)) else { return };
        let targets = &mut ledger.books().report.targets;
        targets.iter_mut().filter(|it| it.name == lane.name).for_each(|it| it.corpus = stock);
    });
}

/// Seconds since 1970.
fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
