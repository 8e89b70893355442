//! One module for each command, with its `Args` and its `run`.

mod approve;
mod call;
mod check;
mod compare;
mod completions;
mod diff;
mod explain;
mod export;
mod fuzz;
mod generate;
mod guard;
mod pin;
mod serve;
pub(crate) mod trial;
mod validate;

use crate::exit::Exit;

/// The help of each command is the documentation of its `Args`.
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Check(check::Args),
    Explain(explain::Args),
    Validate(validate::Args),
    Export(export::Args),
    Generate(generate::Args),
    Pin(pin::Args),
    Diff(diff::Args),
    Approve(approve::Args),
    Guard(guard::Args),
    Call(call::Args),
    Serve(serve::Args),
    Trial(trial::Args),
    Fuzz(fuzz::Args),
    Compare(compare::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Command::Check(args) => check::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Validate(args) => validate::run(args),
            Command::Export(args) => export::run(args),
            Command::Generate(args) => generate::run(args),
            Command::Pin(args) => pin::run(args),
            Command::Diff(args) => diff::run(args),
            Command::Approve(args) => approve::run(args),
            Command::Guard(args) => guard::run(args),
            Command::Call(args) => call::run(args),
            Command::Serve(args) => serve::run(args),
            Command::Trial(args) => trial::run(args),
            Command::Fuzz(args) => fuzz::run(args),
            Command::Compare(args) => compare::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
