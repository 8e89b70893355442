//! `toolsieve trial`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use toolsieve_engine::{OwnFolder, Purpose};

use super::serve::read_list;
use crate::args::Format;
use crate::exit::Exit;
use crate::output;
use crate::trial::DEFAULT_TIMEOUT_SECONDS;
use crate::trial::baseline::Baseline;
use crate::trial::case::{Case, Suite};
use crate::trial::outcome::{Blame, Outcome};

const EXAMPLES: &str = r#"Examples:
  toolsieve trial -- node adapter.mjs
  toolsieve trial --case classic --guard -- python adapter.py
  toolsieve trial --blame client --fail-on crashed,hung,lost,unfaithful,invalid -- ./adapter
  toolsieve trial --baseline trial.json --update-baseline -- ./adapter

The adapter reads jobs from standard input, one to a line:
  {"command": "...", "args": ["..."]}, perhaps with "call": {"name": "...", "arguments": {...}}
For each it starts that server on stdio, lists its tools, makes the call if there is one, and
prints one line: {"tools": [...]}, or {"result": {...}} for a call, or {"error": "..."}."#;

/// Try an MCP client on hostile lists and spoilt results
///
/// Failures are grouped by cause, shrunk to a minimal list, and saved with the command that replays
/// them. The exit status is 1 if a run fails that the baseline does not expect to.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The suites to run [default: corpus,generated,results, and the case fault/second-page]
    #[arg(long = "suite", value_name = "NAME", value_delimiter = ',')]
    suites: Vec<Suite>,

    /// Run only this case or group, such as classic/entry-null, classic or fault/empty
    #[arg(long = "case", value_name = "NAME", value_delimiter = ',')]
    cases: Vec<String>,

    /// Run this file as a list, and no suite unless one is asked for
    #[arg(long = "list", value_name = "FILE")]
    lists: Vec<PathBuf>,

    /// How many lists to generate
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    runs: u32,

    /// The seed of the first generated list
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,

    /// Print the names of the chosen cases, and run nothing
    #[arg(long)]
    names: bool,

    /// Put `toolsieve guard` between the client and the server
    #[arg(long)]
    pub(crate) guard: bool,

    /// The outcomes that fail; `unfaithful` and `invalid` are looked for only if they are among them
    #[arg(long, value_name = "OUTCOME", value_delimiter = ',', default_values_t = Outcome::FAILING)]
    pub(crate) fail_on: Vec<Outcome>,

    /// Fail only where this side departed from the specification [default: either]
    #[arg(long, value_name = "SIDE")]
    pub(crate) blame: Option<Blame>,

    /// How long a client may take, from the start of the server, before it has hung
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT_SECONDS, value_parser = clap::value_parser!(u64).range(1..=3600))]
    pub(crate) timeout: u64,

    /// How many adapters run at once [default: two for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    pub(crate) jobs: Option<u8>,

    /// How many runs may go into shrinking each failure; 0 shrinks nothing
    #[arg(long, value_name = "N", default_value_t = 150)]
    pub(crate) shrink: usize,

    /// The folder for report.html, report.json, junit.xml and the shrunk lists
    #[arg(long, value_name = "DIR", default_value = "toolsieve-trial")]
    pub(crate) out: PathBuf,

    /// What to print
    #[arg(long, default_value = "human")]
    format: Format,

    /// Fail only on failures that this file does not have
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Record this trial's failures in the baseline, and exit with 0
    #[arg(long, requires = "baseline")]
    update_baseline: bool,

    /// The adapter's command and arguments
    #[arg(last = true, value_name = "CLIENT", required_unless_present = "names")]
    pub(crate) client: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<Exit> {
    let cases = args.cases()?;
    if args.names {
        let mut out = output::stdout();
        cases.iter().try_for_each(|case| writeln!(out, "{}", case.name))?;
        out.flush()?;
        return Ok(Exit::Clean);
    }
    let baseline = match &args.baseline {
        Some(path) if path.exists() || !args.update_baseline => Baseline::read(path)?,
        _ => Baseline::default(),
    };
    // Better to learn of an unwritable folder before the trial than after it.
    OwnFolder::claim(&args.out, Purpose::Trial)?;
    let report = args.hold(&cases, &baseline)?;
    report.save(&args.out)?;
    match args.format {
        Format::Human => report.print(&mut output::styled_stdout())?,
        Format::Json => output::stdout().json(&report)?,
    }
    output::note(format_args!("the full report is {}", args.out.join("report.html").display()));
    ensure!(report.finished, "interrupted after {} of {} runs", report.runs.len(), cases.len());
    if let Some(path) = args.baseline.filter(|_| args.update_baseline) {
        baseline.update(&report.runs, &path)?;
        return Ok(Exit::Clean);
    }
    Ok(Exit::found_if(report.has_new_failures()))
}

impl Args {
    fn cases(&self) -> Result<Vec<Case>> {
        let in_suite = |case: &Case| match (&self.suites[..], &self.cases[..]) {
            ([], []) => self.lists.is_empty() && case.is_usual(),
            ([], _) => true,
            (suites, _) => suites.contains(&case.suite),
        };
        let named = |case: &Case| {
            self.cases.is_empty() || self.cases.iter().any(|name| case.is_within(name))
        };
        let seeds = (0..self.runs).map(|run| self.seed.wrapping_add(run.into()));
        let mut cases: Vec<_> = Case::all(seeds).filter(in_suite).filter(named).collect();
        for name in &self.cases {
            let exists = cases.iter().any(|case| case.is_within(name));
            ensure!(exists, "nothing is named {name:?}; `toolsieve trial --names` lists the names");
        }
        for path in &self.lists {
            cases.push(Case::file(path, read_list(path)?));
        }
        ensure!(!cases.is_empty(), "these options leave nothing to run");
        Ok(cases)
    }
}
