//! Commands that run at the workspace's root.

use std::ffi::{OsStr, OsString};
use std::process::Command;

use anyhow::{Result, bail};
pub use toolsieve_engine::process::*;

use super::{Outcome, root};

/// Cargo.
pub fn cargo() -> Command {
    cargo_in(&root())
}

/// Any program.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    command_in(&root(), program)
}

/// Builds and runs a program of this workspace, in the user's current folder. What links the
/// product is such a program, so that xtask builds quickly and outlives a crash of the product.
pub(crate) fn program(package: &str, name: &str, features: &str) -> Command {
    let mut cargo = cargo_in(".".as_ref());
    cargo.args(["run", "--package", package, "--bin", name, "--features", features]);
    cargo.arg("--manifest-path").arg(root().join("Cargo.toml")).arg("--");
    cargo
}

/// The arguments of a task that another program reads, `--help` among them.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Words {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

/// Has `program` do the task of this command line.
pub(crate) fn hand_on(mut program: Command) -> Result<Outcome> {
    let status = program.args(std::env::args_os().skip(1)).status()?;
    match status.code() {
        Some(0) => Ok(Outcome::Clean),
        Some(1) => Ok(Outcome::Found),
        // It has said why.
        Some(2) => std::process::exit(2),
        _ => bail!("the task ended ({status})"),
    }
}
