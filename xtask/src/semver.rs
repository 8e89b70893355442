//! `cargo xtask semver`

use anyhow::{Result, bail};

use crate::support::tools::CargoTool;
use crate::support::{Outcome, process};

const SEMVER_CHECKS: CargoTool = CargoTool { subcommand: "semver-checks", version: "0.51.0" };

/// Check that programs written against an earlier revision's libraries still compile.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask semver --against v0.1.0")]
pub(crate) struct Args {
    /// The released revision
    #[arg(long, value_name = "REV")]
    against: String,
    /// Only this published library [default: all of them]
    #[arg(long, value_name = "NAME")]
    package: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let mut check = SEMVER_CHECKS.command()?;
    // Whatever the version numbers say, a release may only add.
    check.args(["--release-type", "minor", "--baseline-rev", &args.against]);
    check.args(args.package.iter().flat_map(|name| ["--package", name]));
    match process::status(&mut check)?.code() {
        Some(0) => Ok(Outcome::Clean),
        Some(100) => Ok(Outcome::Found),
        _ => bail!("cargo-semver-checks could not compare with {}", args.against),
    }
}
