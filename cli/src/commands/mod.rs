//! One module for each command, with its `Args` and its `run`.

mod completions;
mod serve;

use crate::exit::Exit;

/// The help of each command is the documentation of its `Args`.
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Serve(serve::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Command::Serve(args) => serve::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
