//! `cargo xtask ci`

use anyhow::Result;

use crate::support::{Outcome, process};

/// Run what CI runs: formatting, tests, lints and types.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask ci")]
pub(crate) struct Args {}

pub(crate) fn run(Args {}: Args) -> Result<Outcome> {
    let status = process::status(process::command("bash").arg(".ci/run"))?;
    Ok(Outcome::found_if(!status.success()))
}
