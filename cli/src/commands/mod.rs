//! One module for each command, with its `Args` and its `run`.

mod completions;

use crate::exit::Exit;

/// The help of each command is the documentation of its `Args`.
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Command::Completions(args) => completions::run(args),
        }
    }
}
