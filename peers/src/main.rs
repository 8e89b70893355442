//! The tasks that measure toolsieve against other people's packages and data.
//!
//! `cargo xtask` hands these tasks on to this program, which no other build waits for.

mod conformance;
mod converters;
mod crowd;
mod exports;
mod host;
mod install;
mod overhead;
mod scoreboard;
mod servers;
mod suite;
mod transparent;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use xtask::support::{self, Outcome};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Peers(Args),
    Overhead(overhead::Args),
    Crowd(crowd::Args),
    Transparent(transparent::Args),
    Suite(suite::Args),
    Exports(exports::Args),
}

fn main() -> ExitCode {
    // A task that needs the path reports the error.
    let _ = support::own_path();
    Outcome::exit(match Task::parse() {
        Task::Peers(args) => run(args),
        Task::Overhead(args) => overhead::run(args),
        Task::Crowd(args) => crowd::run(args),
        Task::Transparent(args) => transparent::run(args),
        Task::Suite(args) => suite::run(args),
        Task::Exports(args) => exports::run(args),
    })
}

#[test]
fn every_task_in_the_manual_parses() {
    support::assert_manual_parses(<Task as clap::CommandFactory>::command());
}

/// Install pinned MCP clients, servers and converters under target/peers, and measure against them
///
/// Needs Node.js with npm, and Python with venv.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask peers\n  cargo xtask peers scoreboard")]
struct Args {
    /// The parts to run [default: all]
    parts: Vec<Part>,

    /// For the scoreboards, keep each subject's last report; delete its folder to run it again
    #[arg(long)]
    reuse: bool,

    #[command(flatten, next_help_heading = "For all but `conformance`")]
    binary: install::Measured,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// List and call real servers, directly and through the guard
    Servers,
    /// Run the official conformance suite's client scenarios (needs Node.js 22)
    Conformance,
    /// Put each client on trial, and write docs/scoreboard.md
    Scoreboard,
    /// Fuzz schema converters, and write docs/converters.md
    Converters,
    /// Fuzz old releases that had a known bug, and write the end of docs/converters.md
    Released,
}

fn run(args: Args) -> Result<Outcome> {
    let parts = if args.parts.is_empty() { Part::value_variants() } else { &args.parts };
    let mut found = false;
    for part in parts {
        let outcome = match part {
            Part::Servers => servers::run(&args.binary.path()?)?,
            Part::Conformance => conformance::run()?,
            Part::Scoreboard => scoreboard::run(&args.binary.path()?, args.reuse)?,
            Part::Released => converters::released(&args.binary.path()?, args.reuse)?,
            Part::Converters => converters::scoreboard(&args.binary.path()?, args.reuse)?,
        };
        found |= outcome == Outcome::Found;
    }
    Ok(Outcome::found_if(found))
}
