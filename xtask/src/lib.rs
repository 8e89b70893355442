//! The workbench's commands.
//!
//! A task with arguments is one module with an `Args` and a `run`; what tasks share is in [`support`].

mod bench;
mod bugs;
mod corpus;
mod coverage;
mod migrate;
mod nightly;
pub mod support;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use crate::nightly::transparent::Summary;
use crate::nightly::{Nightly, transparent};
use crate::support::process::{self, Words};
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
    /// Write docs/reference again from the tables of findings, limits, defects and faults
    Docs,
    /// Run what CI runs: formatting, tests, lints and types
    Ci,
    /// Install pinned MCP clients, servers and converters, and measure against them
    Peers(Words),
    /// Play generated scenes to the official clients, with and without the guard
    Transparent(Words),
    /// Measure the time that the guard adds to a call
    Overhead(Words),
    /// Measure the guard among many servers, and beside a hostile one
    Crowd(Words),
    /// Run the JSON Schema Test Suite through `toolsieve validate`
    Suite(Words),
    /// Hold the exports of real lists to their oracles
    Exports(Words),
}

/// The tasks, with the one flag that only our own campaign has.
fn command() -> clap::Command {
    Cli::command().mut_subcommand("campaign", |campaign| campaign.arg(transparent::flag()))
}

/// Does the task that the command line names.
pub fn run() -> ExitCode {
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
        Task::Docs => write_reference(),
        Task::Ci => process::status(process::command("bash").arg(".ci/run"))
            .map(|status| Outcome::found_if(!status.success())),
        Task::Peers(_)
        | Task::Transparent(_)
        | Task::Overhead(_)
        | Task::Crowd(_)
        | Task::Suite(_)
        | Task::Exports(_) => process::hand_on(process::program("toolsieve-peers", "peers", "")),
    };
    Outcome::exit(outcome)
}

/// The test that compares the pages with the tables writes them when it is asked to.
fn write_reference() -> anyhow::Result<Outcome> {
    let mut test = process::cargo();
    test.args(["test", "--quiet", "--package", "toolsieve", "--test", "it", "reference::"]);
    process::run(test.env("TOOLSIEVE_WRITE_REFERENCE", "1")).map(|()| Outcome::Clean)
}

#[test]
fn every_task_in_the_manual_parses() {
    support::assert_manual_parses(command());
}
