//! Commands that run at the workspace's root.

use std::ffi::OsStr;
use std::process::Command;

pub(crate) use toolsieve_engine::process::*;

use super::root;

pub(crate) fn cargo() -> Command {
    cargo_in(&root())
}

pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    command_in(&root(), program)
}
