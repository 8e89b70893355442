//! `toolsieve completions`.

use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::exit::Exit;
use crate::{Cli, output};

const EXAMPLES: &str = "\
Examples:
  source <(toolsieve completions bash)
  toolsieve completions fish > ~/.config/fish/completions/toolsieve.fish";

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    // clap_complete panics when a write fails, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "toolsieve", &mut script);
    let mut out = output::stdout();
    out.write_all(&script)?;
    out.flush()?;
    Ok(Exit::Clean)
}
