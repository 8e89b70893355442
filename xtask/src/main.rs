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

use clap::{Parser, Subcommand};

use crate::nightly::Nightly;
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

fn main() -> ExitCode {
    let outcome = match Cli::parse().task {
        Task::Bench(args) => bench::run(args),
        Task::Corpus(args) => corpus::run(args),
        Task::Fuzzing(task) => project().and_then(|it| task.run_with(&it, &Nightly::default())),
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
fn every_task_that_the_readme_names_parses() {
    let commands =
        include_str!("../../README.md").lines().filter_map(|line| line.strip_prefix("cargo xtask"));
    let words = commands.map(|line| line.split_whitespace().take_while(|&word| word != "#"));
    let tasks: Vec<_> = words
        .map(|words| Cli::try_parse_from(["xtask"].into_iter().chain(words)).unwrap())
        .collect();
    assert!(!tasks.is_empty());
}
