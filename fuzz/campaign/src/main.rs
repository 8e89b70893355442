//! `cargo toolsieve`: the campaign, for the crate that it is run in.

use std::process::ExitCode;

use clap::Parser;
use toolsieve_campaign::{Outcome, Project, Task};

#[derive(Parser)]
#[command(bin_name = "cargo")]
enum Cargo {
    /// Fuzz the targets that fuzz/Cargo.toml declares.
    ///
    /// Exit status: 0 nothing new, 1 something was found, 2 the job could not be done.
    #[command(subcommand, version, after_help = "Example:\n  cargo toolsieve campaign --time 2m")]
    Toolsieve(Task),
}

fn main() -> ExitCode {
    let Cargo::Toolsieve(task) = Cargo::parse();
    Outcome::exit(Project::around(".").and_then(|project| task.run(&project)))
}
