//! `toolsieve export`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use serde_json::value::RawValue;
use toolsieve_core::export::{Export, ExportedTool, Exporter, Provider};
use toolsieve_core::registry::{Audience, Entry, Reason, Withheld};
use toolsieve_core::{Code, Finding, Severity};

use crate::exit::Exit;
use crate::report::{count, tool_label};
use crate::source::{Catalogue, SourceArgs};
use crate::{args, output};

const EXAMPLES: &str = "\
Examples:
  toolsieve export tools.json --to anthropic > tools.anthropic.json
  toolsieve export docs.json mail.json --to gemini --all

With several servers, each tool is named SERVER__TOOL. Findings go to standard error.
Exit status: 0 every tool is exported, 1 some tool is left out, 2 some source holds no list.";

/// Lines of findings shown without `--all`.
const SHOWN: usize = 20;

/// Write the tools that a model may see in a form that its provider accepts
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Whose rules the tools are fitted to
    #[arg(long, visible_alias = "for", value_name = "PROVIDER", value_parser = args::provider())]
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
    let Some(catalogue) = Catalogue::load(&args.source)? else { return Ok(Exit::Failed) };
    let (export, entries) = catalogue.export(&args.exporter());
    output::stdout().json(&RawValue::from_string(export.to_json())?)?;

    let withheld = catalogue.registry.withheld(Audience::Model, catalogue.loaded);
    // Leaving out what the allow and deny lists name is what was asked for.
    let (denied, lost): (Vec<_>, Vec<_>) =
        withheld.partition(|record| record.reason() == Reason::Denied);
    let mut remarks: Vec<Remark> = lost.iter().chain(&denied).map(Remark::withheld).collect();
    for (exported, entry) in export.tools().iter().zip(&entries) {
        remarks.extend(exported.findings().iter().map(|finding| Remark::finding(entry, finding)));
    }
    tell(remarks, args.all);
    // So is leaving out what a server has meant for an app.
    let is_for_an_app =
        |tool: &&ExportedTool| tool.findings().iter().any(|it| it.code() == Code::ExportAppOnly);
    let for_apps = export.tools().iter().filter(is_for_an_app).count();
    let (exported, wanted) = (exported(&export), entries.len() + lost.len() - for_apps);
    let tools = count(wanted + denied.len() + for_apps, "tool");
    output::note(format_args!("exported {exported} of {tools} for {}", args.to));
    Ok(catalogue.exit.max(Exit::found_if(exported < wanted)))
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
    fn withheld(record: &Withheld<'_>) -> Remark {
        let denied = record.reason() == Reason::Denied;
        let severity = if denied { Severity::Cosmetic } else { Severity::Dangerous };
        Remark { severity, kind: record.reason().as_str(), text: record.to_string() }
    }

    fn finding(entry: &Entry, finding: &Finding) -> Remark {
        let (code, message) = (finding.code(), finding.message());
        let place = if finding.pointer().is_empty() { "" } else { " at " };
        let text = format!(
            "{}: {}{place}{}: {message} [{code}]",
            entry.server(),
            tool_label(entry.tool()),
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
