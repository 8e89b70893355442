//! `cargo xtask fuzz`: one target, in the foreground.

use anyhow::Result;

use crate::support::{Outcome, process, tools};

/// Run one fuzz target, or list the targets
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask fuzz")]
pub(crate) struct Args {
    /// The target to run
    target: Option<String>,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let mut command = tools::CARGO_FUZZ.command()?;
    match args.target {
        Some(target) => command.args(["run", "--sanitizer", "none", &target]),
        None => command.arg("list"),
    };
    Ok(Outcome::found_if(!process::status(&mut command)?.success()))
}
