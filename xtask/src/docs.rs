//! `cargo xtask docs`

use anyhow::Result;

use crate::support::{Outcome, process};

/// Write docs/reference again from the tables of findings, limits, defects and faults.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask docs")]
pub(crate) struct Args {}

pub(crate) fn run(Args {}: Args) -> Result<Outcome> {
    // A program of its own, so that xtask need not build the fault server.
    process::run(process::cargo().args(["run", "--quiet", "--package", "toolsieve-manual"]))?;
    Ok(Outcome::Clean)
}
