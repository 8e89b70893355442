//! `toolsieve validate`.

mod lines;
mod tools;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use serde_json::value::RawValue;
use toolsieve_core::call::{Cause, Check, Outcome};
use toolsieve_core::export::Provider;

use self::lines::Lines;
use self::tools::Tools;
use crate::exit::Exit;
use crate::source::{Catalogue, SourceArgs};
use crate::{args, files, output};

const EXAMPLES: &str = r#"Examples:
  toolsieve validate tools.json --calls calls.jsonl
  echo '{"tool": "search", "arguments": {"query": 7}}' | toolsieve validate tools.json --calls -

Each line gets one line: {"outcome": "accepted" | "refused" | "unchecked", "problems": [...]}.
Exit status: 0 all well, 1 something is refused or has a problem, 2 a list or a line could not be read."#;

/// Check calls' arguments and results against the cleaned schemas, without calling anything
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Lines of {"tool": NAME, "arguments": ...} or {"tool": NAME, "result": ...}; `-` is standard input
    ///
    /// Where several servers have a tool of that name, add "server": ID, or write SERVER__TOOL.
    #[arg(long, value_name = "FILE.jsonl")]
    calls: PathBuf,

    /// Read names and arguments as a model writes them for `export --to PROVIDER`
    #[arg(long = "for", value_name = "PROVIDER", value_parser = args::provider())]
    provider: Option<Provider>,

    #[command(flatten)]
    source: SourceArgs,
}

/// One line of the input.
struct Line<'l> {
    server: Option<String>,
    tool: String,
    arguments: Option<&'l RawValue>,
    result: Option<&'l RawValue>,
}

pub(crate) fn run(args: Args) -> Result<Exit> {
    let both = files::is_stdin(&args.calls) && args.source.reads_stdin();
    ensure!(!both, "standard input (`-`) cannot hold both the list and the calls");
    let mut lines = Lines::open(&args.calls)?;
    let Some(catalogue) = Catalogue::load(&args.source)? else { return Ok(Exit::Failed) };
    let tools = Tools::new(&catalogue, args.provider);
    let mut exit = catalogue.exit;
    let mut out = output::stdout();
    while let Some((number, text)) = lines.next(|| out.flush())? {
        match Line::parse(text).and_then(|line| tools.check(&line)) {
            Ok(check) => {
                exit = exit.max(Exit::found_if(has_found_something(&check)));
                serde_json::to_writer(&mut out, &check)?;
            }
            Err(error) => {
                exit = Exit::Failed;
                let message = format!("line {number}: {error:#}");
                output::error(format_args!("{}: {message}", files::name(&args.calls)));
                let problem = json!({"pointer": "", "message": message, "code": "invalid-line"});
                serde_json::to_writer(
                    &mut out,
                    &json!({"outcome": Outcome::Refused, "problems": [problem]}),
                )?;
            }
        }
        writeln!(out)?;
        if out.is_closed() {
            break;
        }
    }
    out.flush()?;
    Ok(exit)
}

fn has_found_something(check: &Check) -> bool {
    check.outcome() == Outcome::Refused
        || check.problems().iter().any(|problem| problem.cause() != Cause::NoSchema)
}

impl<'l> Line<'l> {
    fn parse(text: &'l [u8]) -> Result<Line<'l>> {
        ensure!(text.starts_with(b"{"), "expected one JSON object on each line");
        let mut members: BTreeMap<String, &RawValue> =
            serde_json::from_slice(text).context("not JSON")?;
        let mut name = |key: &str| {
            let name =
                members.remove(key).map(|raw| serde_json::from_str::<String>(raw.get()).ok());
            name.map(|name| name.with_context(|| format!("`{key}` is not a string"))).transpose()
        };
        let (server, tool) = (name("server")?, name("tool")?.context("`tool` is missing")?);
        let (arguments, result) = (members.remove("arguments"), members.remove("result"));
        if arguments.is_none() && result.is_none() && !members.is_empty() {
            bail!("expected `arguments` or `result`");
        }
        Ok(Line { server, tool, arguments, result })
    }
}
