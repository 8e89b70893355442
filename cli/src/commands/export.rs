//! `toolsieve export`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use serde_json::value::RawValue;
use toolsieve_core::export::{self, Export, Exporter, Provider};
use toolsieve_core::{Definition, Finding, Severity, Tool, Verdict};

use crate::exit::Exit;
use crate::report::{count, tool_label};
use crate::source::{Server, SourceArgs};
use crate::{args, output};

const EXAMPLES: &str = "\
Examples:
  toolsieve export tools.json --to anthropic > tools.anthropic.json
  toolsieve export docs.json mail.json --to gemini --all

With several servers, each tool is named SERVER__TOOL. Findings go to standard error.
Exit status: 0 every tool is exported, 1 some tool is left out, 2 some source holds no list.";

/// Lines of findings shown without `--all`.
const SHOWN: usize = 20;

/// Write the usable tools in a form that a model provider accepts
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Whose rules the tools are fitted to
    #[arg(long, value_name = "PROVIDER", value_parser = args::provider())]
    to: Provider,

    /// Replace the provider's limit on the tools of one request
    #[arg(long, value_name = "N")]
    max_tools: Option<NonZeroUsize>,

    /// Replace the provider's limit on the length of a tool's description
    #[arg(long, value_name = "CHARS")]
    max_description: Option<NonZeroUsize>,

    /// Show every finding, and not only the most serious few
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    source: SourceArgs,
}

/// One line for standard error.
struct Remark {
    severity: Severity,
    kind: &'static str,
    text: String,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let servers: Vec<Server> =
        args.source.load()?.map(|server| Server { pages: Vec::new(), ..server }).collect();
    servers.iter().for_each(Server::tell_error);
    if servers.iter().all(|server| server.exit() == Exit::Failed) {
        return Ok(Exit::Failed);
    }
    let (mut offered, mut remarks, mut tools) = (Vec::new(), Vec::new(), 0);
    for server in &servers {
        for tool in server.tools() {
            tools += 1;
            match tool.definition().filter(|_| tool.verdict() == Verdict::Usable) {
                Some(definition) => offered.push((server, tool, definition)),
                None => remarks.push(Remark::not_usable(server, tool)),
            }
        }
    }
    let wish = |server: &Server, definition: &Definition| match servers.len() {
        1 => definition.name().to_owned(),
        _ => export::prefixed(&server.id, definition.name()),
    };
    let wishes =
        offered.iter().map(|&(server, _, definition)| (wish(server, definition), definition));
    let export = args.exporter().export(wishes);
    output::stdout().json(&RawValue::from_string(export.to_json())?)?;

    for (exported, (server, tool, _)) in export.tools().iter().zip(&offered) {
        remarks.extend(
            exported.findings().iter().map(|finding| Remark::finding(server, tool, finding)),
        );
    }
    tell(remarks, args.all);
    let exported = exported(&export);
    output::note(format_args!("exported {exported} of {} for {}", count(tools, "tool"), args.to));
    Ok(servers.iter().map(Server::exit).fold(Exit::found_if(exported < tools), Exit::max))
}

impl Args {
    fn exporter(&self) -> Exporter {
        let mut exporter = Exporter::new(self.to);
        if let Some(tools) = self.max_tools {
            exporter = exporter.max_tools(tools.get());
        }
        if let Some(chars) = self.max_description {
            exporter = exporter.max_description(chars.get());
        }
        exporter
    }
}

fn exported(export: &Export) -> usize {
    export.tools().iter().filter(|tool| tool.as_json().is_some()).count()
}

impl Remark {
    fn not_usable(server: &Server, tool: &Tool) -> Remark {
        let (label, verdict) = (tool_label(tool), tool.verdict());
        let text = format!(
            "{}: {label} is {verdict}, and is left out; `toolsieve check` says why",
            server.id
        );
        Remark { severity: Severity::Dangerous, kind: verdict.as_str(), text }
    }

    fn finding(server: &Server, tool: &Tool, finding: &Finding) -> Remark {
        let (code, message) = (finding.code(), finding.message());
        let place = if finding.pointer().is_empty() { "" } else { " at " };
        let text = format!(
            "{}: {}{place}{}: {message} [{code}]",
            server.id,
            tool_label(tool),
            finding.pointer()
        );
        Remark { severity: finding.severity(), kind: code.as_str(), text }
    }
}

fn tell(mut remarks: Vec<Remark>, all: bool) {
    let mut rest: BTreeMap<&str, usize> = BTreeMap::new();
    if !all && remarks.len() > SHOWN {
        remarks.sort_by_key(|remark| Reverse(remark.severity));
        for remark in remarks.drain(SHOWN..) {
            *rest.entry(remark.kind).or_default() += 1;
        }
    }
    for Remark { severity, text, .. } in remarks {
        if severity == Severity::Cosmetic { output::note(text) } else { output::warning(text) }
    }
    if !rest.is_empty() {
        let counts: Vec<String> =
            rest.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
        output::note(format_args!("not shown without `--all`: {}", counts.join(", ")));
    }
}
