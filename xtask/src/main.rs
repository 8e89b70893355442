//! The workbench's commands.
//!
//! Each task is one module with an `Args` and a `run`; what tasks share is in [`support`].

mod bench;
mod bugs;
mod campaign;
mod ci;
mod corpus;
mod coverage;
mod docs;
mod fuzz;
mod mutants;
mod part;
mod peers;
mod semver;
mod suite;
mod support;
mod triage;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::support::Outcome;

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
    Campaign(campaign::Args),
    Fuzz(fuzz::Args),
    Triage(triage::Args),
    Bugs(bugs::Args),
    Coverage(coverage::Args),
    Mutants(mutants::Args),
    Peers(peers::Args),
    Overhead(peers::overhead::Args),
    Crowd(peers::crowd::Args),
    Docs(docs::Args),
    Ci(ci::Args),
    Suite(suite::Args),
    Semver(semver::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().task {
        Task::Bench(args) => bench::run(args),
        Task::Corpus(args) => corpus::run(args),
        Task::Campaign(args) => campaign::run(args),
        Task::Fuzz(args) => fuzz::run(args),
        Task::Triage(args) => triage::run(args),
        Task::Bugs(args) => bugs::run(args),
        Task::Coverage(args) => coverage::run(args),
        Task::Mutants(args) => mutants::run(args),
        Task::Peers(args) => peers::run(args),
        Task::Overhead(args) => peers::overhead::run(args),
        Task::Crowd(args) => peers::crowd::run(args),
        Task::Docs(args) => docs::run(args),
        Task::Ci(args) => ci::run(args),
        Task::Suite(args) => suite::run(args),
        Task::Semver(args) => semver::run(args),
    };
    match outcome {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Found) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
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
