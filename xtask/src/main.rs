//! The workbench's commands.
//!
//! Each task is one module with an `Args` and a `run`; what tasks share is in [`support`].

mod bench;
mod bugs;
mod ci;
mod corpus;
mod coverage;
mod docs;
mod mutants;
mod nightly;
mod part;
mod peers;
mod semver;
mod suite;
mod support;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::nightly::{Nightly, transparent};
use crate::support::{Outcome, project};

/// Fuzz, benchmark and look after toolsieve.
///
/// Exit status: 0 all well, 1 something was found, 2 the job could not be done.
#[derive(Parser)]
#[command(bin_name = "cargo xtask", after_help = "Example:\n  cargo xtask campaign --time 2m")]
struct Cli {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    Bench(bench::Args),
    Corpus(corpus::Args),
    #[command(flatten)]
    Fuzzing(toolsieve_campaign::Task),
    Bugs(bugs::Args),
    Coverage(coverage::Args),
    Mutants(mutants::Args),
    Peers(peers::Args),
    Overhead(peers::overhead::Args),
    Crowd(peers::crowd::Args),
    Transparent(peers::transparent::Args),
    Docs(docs::Args),
    Ci(ci::Args),
    Suite(suite::Args),
    Semver(semver::Args),
}

/// The tasks, with the one flag that only our own campaign has.
fn command() -> clap::Command {
    Cli::command().mut_subcommand("campaign", |campaign| campaign.arg(transparent::flag()))
}

fn main() -> ExitCode {
    // A task that needs the path reports the error.
    let _ = support::own_path();
    let matches = command().get_matches();
    let campaign = matches.subcommand_matches("campaign");
    let nightly = Nightly::new(campaign.and_then(|it| it.get_one(transparent::FLAG).copied()));
    let outcome = match Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).task {
        Task::Bench(args) => bench::run(args),
        Task::Corpus(args) => corpus::run(args),
        Task::Fuzzing(task) => project().and_then(|it| task.run_with(&it, &nightly)),
        Task::Bugs(args) => bugs::run(args),
        Task::Coverage(args) => coverage::run(args),
        Task::Mutants(args) => mutants::run(args),
        Task::Peers(args) => peers::run(args),
        Task::Overhead(args) => peers::overhead::run(args),
        Task::Crowd(args) => peers::crowd::run(args),
        Task::Transparent(args) => peers::transparent::run(args),
        Task::Docs(args) => docs::run(args),
        Task::Ci(args) => ci::run(args),
        Task::Suite(args) => suite::run(args),
        Task::Semver(args) => semver::run(args),
    };
    Outcome::exit(outcome)
}

#[test]
fn every_task_in_the_manual_parses() {
    let pages = support::files::list(&support::root().join("docs")).unwrap().into_iter();
    let pages = pages.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let pages = pages.chain([support::root().join("README.md")]);
    let manual: String = pages.map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let tasks: Vec<_> = manual.lines().filter_map(|it| it.strip_prefix("cargo xtask")).collect();
    assert!(!tasks.is_empty());
    for task in tasks {
        let words = shlex::split(task).unwrap();
        if let Err(error) =
            command().try_get_matches_from(["xtask".to_owned()].into_iter().chain(words))
        {
            panic!("cargo xtask{task}: {error}");
        }
    }
}
