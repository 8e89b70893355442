//! The task `campaign`: one night on one machine, from start to end.

mod campaign;
mod finds;
mod instance;
mod lists;
mod merge;
mod turns;

use std::io::{self, Write};
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use toolsieve_engine::{Limits, Memory, duration, files, jobs, step};
use tracing::debug_span;

pub use self::campaign::{Campaign, Extension};
use self::instance::Instance;
use self::lists::Lists;
use crate::fuzzer::{Input, SHRINKING};
use crate::project::{BuildOptions, FolderOption, Project};
use crate::report::{Report, Shard};

const EXAMPLES: &str = "\
Examples:
  campaign --time 1m
  campaign --time 8h --lists ~/tool-lists
  campaign --time 1h --shard 2/4 --dir shard-2
  campaign --merge shard-1 shard-2 shard-3 shard-4
  campaign --accept clean-hidden-102f86 --reason 'waits for the next Unicode'";

/// Even a short campaign has the time to shrink a few finds.
const LEAST_SHRINKING: Duration = Duration::from_secs(60);

/// The options of `campaign`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How long to fuzz and shrink. Building, running the seeds and pruning come on top
    #[arg(long, default_value = "2m", value_parser = duration::parse)]
    time: Duration,
    /// How many fuzzers run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Be machine I of N. Each fuzzes every target; the first also does what is needed only once
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Also judge and mutate the lists (*.json) in this folder, or this one file. Nothing of them can be committed
    #[arg(long, value_name = "PATH")]
    lists: Option<PathBuf>,
    /// Fuzz only this target; may be repeated
    #[arg(long = "target", value_name = "NAME")]
    targets: Vec<String>,
    /// Start without the committed cases and inputs
    #[arg(long)]
    unseeded: bool,
    /// Leave out the project's own steps, such as a replay of its corpus or a bench
    #[arg(long)]
    fuzz_only: bool,
    /// Fuzz nothing: merge these shards' folders, or the ones inside them, and report on them as one
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with_all = ["time", "shard", "lists"])]
    merge: Vec<PathBuf>,
    /// Fuzz nothing: record that this find stays
    #[arg(long, value_name = "FIND", requires = "reason", conflicts_with_all = ["time", "merge"])]
    accept: Option<String>,
    /// Why the accepted find stays
    #[arg(long, value_name = "TEXT", requires = "accept", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    reason: Option<String>,
    /// The file of the finds that stay, which is meant for git [default: fuzz/accepted.json]
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,
    #[command(flatten)]
    folder: FolderOption,
    #[command(flatten)]
    build: BuildOptions,
}

impl Args {
    fn jobs(&self) -> usize {
        jobs::count(self.jobs)
    }

    /// What a user types before a find's id, to accept it.
    fn accept_command(&self, project: &Project) -> String {
        let flags = [("dir", &self.folder.dir), ("accepted", &self.accepted)].into_iter();
        let flags = flags.filter_map(|(name, path)| {
            Some(format!(" --{name} {}", files::as_argument(path.as_ref()?)))
        });
        format!("{} campaign{} --accept", project.command, flags.collect::<String>())
    }
}

/// Says whether someone has to act.
pub(crate) fn run(args: &Args, project: &Project, extension: &dyn Extension) -> Result<bool> {
    // All that can be refused is refused before the builds.
    let targets = project.targets(&args.targets)?;
    let lists = args.lists.as_deref().map(toolsieve_engine::lists::find).transpose()?;
    let folder = args.folder.claim(project)?;
    let accepted = args.accepted.clone().unwrap_or_else(|| project.root.join("fuzz/accepted.json"));
    if let (Some(find), Some(reason)) = (&args.accept, &args.reason) {
        let id = Memory::accept(&folder, &accepted, find, reason)?;
        step("Accepted", format_args!("{id}; commit {}", files::as_argument(&accepted)));
        return Ok(false);
    }
    let shrinking = LEAST_SHRINKING.max(args.time / 4);
    let limits = Limits { jobs: args.jobs(), shrinking, ..Limits::untimed(SHRINKING) };
    let (shards, reports) = merge::open_all(&args.merge, &folder)?;
    let (memory, report) = if shards.is_empty() {
        let memory = Memory::open(&folder, Some(&accepted), limits)?;
        let mut report = Report::begin(project, &memory, args.build.sanitizer()?)?;
        (report.seconds, report.jobs) = (args.time.as_secs(), args.jobs());
        report.shards.extend(args.shard);
        (memory, report)
    } else {
        let report = Report::of_shards(reports);
        (Memory::merge(&folder, &shards, report.started, Some(&accepted), limits)?, report)
    };

    let is_announced = !args.build.is_prebuilt() && shards.is_empty();
    let plan = plan(args, extension);
    if is_announced {
        step("Planned", format_args!("build {} fuzzers, {plan}", targets.len()));
        step("Note", "a first build takes minutes; later ones compile only what has changed");
    }
    let mut fuzzers = debug_span!("build").in_scope(|| project.build(&args.build, targets))?;
    if is_announced {
        step("Left", plan);
    }
    let scratch = folder.clear_scratch()?;
    fuzzers.iter_mut().try_for_each(|fuzzer| fuzzer.move_to(&scratch))?;
    let (fuzzers, report) = (&fuzzers, report.into());
    let campaign = Campaign { args, project, extension, fuzzers, memory, report };
    if shards.is_empty() {
        night(&campaign, lists)?
    } else {
        merge::merge(&campaign, &shards)?
    }
    folder.clear_scratch()?;

    campaign.report().finished = true;
    let (summary, is_found) = campaign.save()?;
    // If nobody reads the summary, the report and the exit status still tell.
    let _ = io::stdout().write_all(summary.as_bytes());
    let is_whole = campaign.report().problems.is_empty();
    ensure!(is_found || is_whole, "part of the campaign could not be done");
    ensure!(
        is_found || !campaign.report().is_untested(),
        "nothing was tested: no fuzzer could run"
    );
    Ok(is_found)
}

/// What follows the build of the fuzzers, in words.
fn plan(args: &Args, extension: &dyn Extension) -> String {
    let own = format!("fuzz and shrink for {}, prune", duration::show(args.time));
    match extension.plan().filter(|_| !args.fuzz_only) {
        Some(more) => format!("{own}, {more}"),
        None => own,
    }
}

fn night(campaign: &Campaign, lists: Option<Vec<PathBuf>>) -> Result<()> {
    if !campaign.args.fuzz_only {
        debug_span!("before").in_scope(|| campaign.extension.before(campaign));
    }
    campaign
        .attempt("checking earlier finds", debug_span!("replay").in_scope(|| campaign.look_back()));
    let lists = lists.map(|paths| judge_lists(campaign, &paths)).transpose()?;
    let mut instances = Vec::new();
    for fuzzer in campaign.fuzzers {
        instances.push(Instance::new(campaign.folder(), fuzzer, None));
        if lists.is_some() && fuzzer.target.input == Input::List {
            instances.push(Instance::new(campaign.folder(), fuzzer, lists.as_ref()));
        }
    }
    debug_span!("fuzz").in_scope(|| fuzz(campaign, &instances))?;
    campaign.attempt("shrinking", debug_span!("shrink").in_scope(|| campaign.conclude()));
    prune(campaign, &instances);
    campaign.save()?;
    if !campaign.args.fuzz_only {
        debug_span!("after").in_scope(|| campaign.extension.after(campaign));
    }
    Ok(())
}

fn judge_lists(campaign: &Campaign, paths: &[PathBuf]) -> Result<Lists> {
    let fuzzer = campaign.fuzzers.iter().find(|fuzzer| fuzzer.target.input == Input::List);
    let fuzzer = fuzzer.context("--lists: none of the chosen targets reads lists")?;
    let mut lists = Lists::copy(paths, campaign.folder())?;
    lists.judge(campaign, fuzzer)?;
    Ok(lists)
}

fn fuzz(campaign: &Campaign, instances: &[Instance]) -> Result<()> {
    let (time, jobs) = (campaign.args.time, campaign.args.jobs());
    for instance in instances {
        instance.prepare(!campaign.args.unseeded)?;
        campaign.report().targets.push(instance.progress()?);
    }
    campaign.save()?;
    step("Starting", "each fuzzer on its seeds");
    jobs::for_each(jobs, instances, |instance| {
        campaign.attempt(&instance.name, instance.start(campaign));
    });
    let (page, shown) =
        (files::as_argument(&campaign.folder().join("report.html")), duration::show(time));
    step("Fuzzing", format_args!("for {shown}, {jobs} at once; follow it in {page}"));
    turns::fuzz(campaign, instances, jobs, time);
    campaign.save().map(drop)
}

fn prune(campaign: &Campaign, instances: &[Instance]) {
    step("Pruning", files::as_argument(&campaign.folder().join("inputs")));
    jobs::for_each(campaign.args.jobs(), instances, |instance| {
        let Some(size) = campaign.attempt(&instance.name, instance.prune(campaign)) else { return };
        let targets = &mut campaign.report().targets;
        targets.iter_mut().filter(|it| it.name == instance.name).for_each(|it| it.corpus = size);
    });
}
