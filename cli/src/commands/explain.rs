//! `toolsieve explain`.

use std::io::{self, Write};

use anyhow::anyhow;
use clap::builder::styling::Style;
use toolsieve_core::{Code, Stage};

use crate::exit::Exit;
use crate::output;

const EXAMPLES: &str = "\
Examples:
  toolsieve explain required-not-array
  toolsieve explain";

const BOLD: Style = Style::new().bold();

/// Say what a finding's code means, and how to fix it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The code, as a report shows it; without one, every code is listed
    code: Option<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let mut out = output::styled_stdout();
    match args.code {
        Some(text) => explain(&mut out, parse(&text)?)?,
        None => list(&mut out)?,
    }
    out.flush()?;
    Ok(Exit::Clean)
}

fn parse(text: &str) -> anyhow::Result<Code> {
    let spelled = text.trim().to_lowercase().replace('_', "-");
    spelled.parse().map_err(|_| {
        let likeness = |code: &Code| strsim::jaro_winkler(&spelled, code.as_str());
        let nearest = Code::ALL.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let guess = nearest.filter(|code| likeness(code) > 0.8);
        let guess = guess.map(|code| format!("did you mean `{code}`? ")).unwrap_or_default();
        anyhow!("no finding has the code `{text}`: {guess}`toolsieve explain` lists them all")
    })
}

fn explain(out: &mut impl Write, code: Code) -> io::Result<()> {
    writeln!(out, "{BOLD}{code}{BOLD:#} ({})\n\n{}\n", code.severity(), code.meaning())?;
    match code.stage() {
        Stage::List | Stage::Paging => {
            writeln!(out, "The list is `partial`, or `failed` if it has no entry.")?
        }
        Stage::Export => {
            writeln!(out, "It concerns one provider, and leaves the tool's verdict as it is.")?
        }
        Stage::Call => writeln!(
            out,
            "It concerns the checks of calls, and leaves the tool's verdict as it is."
        )?,
        _ => writeln!(out, "A tool with this finding is at best `{}`.", code.verdict())?,
    }
    if code.changes_values() {
        writeln!(out, "The repair changes which values are accepted.")?;
    }
    if let Some(limit) = code.limit() {
        writeln!(
            out,
            "The limit is `{limit}`, {} by default. {}",
            limit.default_value(),
            limit.meaning()
        )?;
    }
    writeln!(out, "\n{BOLD}Fix:{BOLD:#} {}", code.fix())
}

fn list(out: &mut impl Write) -> io::Result<()> {
    let width = Code::ALL.iter().map(|code| code.as_str().len()).max().unwrap_or(0);
    for code in Code::ALL {
        let (name, severity) = (code.as_str(), code.severity().as_str());
        writeln!(out, "{BOLD}{name:width$}{BOLD:#}  {severity:10}  {}", code.meaning())?;
    }
    Ok(())
}
