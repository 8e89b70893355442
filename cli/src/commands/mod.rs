//! One module for each command, with its `Args` and its `run`.

mod check;
mod completions;
mod explain;
mod export;
mod generate;
mod serve;
mod trial;

use crate::exit::Exit;

/// The help of each command is the documentation of its `Args`.
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Check(check::Args),
    Explain(explain::Args),
    Export(export::Args),
    Generate(generate::Args),
    Serve(serve::Args),
    Trial(trial::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Command::Check(args) => check::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Export(args) => export::run(args),
            Command::Generate(args) => generate::run(args),
            Command::Serve(args) => serve::run(args),
            Command::Trial(args) => trial::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
