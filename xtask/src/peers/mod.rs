//! `cargo xtask peers`: toolsieve against other people's clients, servers and converters.

mod conformance;
mod converters;
pub(crate) mod crowd;
mod host;
pub(crate) mod install;
pub(crate) mod overhead;
mod scoreboard;
mod servers;
pub(crate) mod transparent;

use anyhow::Result;
use clap::ValueEnum;

use crate::support::Outcome;

/// Install pinned MCP clients, servers and converters under target/peers, and measure against them
///
/// Needs Node.js with npm, and Python with venv.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask peers\n  cargo xtask peers scoreboard")]
pub(crate) struct Args {
    /// The parts to run [default: all]
    parts: Vec<Part>,

    /// For the scoreboards, keep each subject's last report; delete its folder to run it again
    #[arg(long)]
    reuse: bool,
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
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let parts = if args.parts.is_empty() { Part::value_variants() } else { &args.parts };
    let mut found = false;
    for part in parts {
        let outcome = match part {
            Part::Servers => servers::run()?,
            Part::Conformance => conformance::run()?,
            Part::Scoreboard => scoreboard::run(args.reuse)?,
            Part::Converters => converters::run(args.reuse)?,
        };
        found |= outcome == Outcome::Found;
    }
    Ok(Outcome::found_if(found))
}
