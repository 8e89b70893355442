//! `reports.txt`: all that intake says of each case, so that a change of it shows in a diff.
//!
//! A record holds the verdicts and codes, which other projects can rely on. A report also has the
//! messages, places, risks and definitions, which any release may improve.

use std::fmt::Write;

use toolsieve_core::{Finding, Profile, Tool, inert};

use crate::Case;

const HEADING: &str = "\n# ";
const TOOLS_SHOWN: usize = 100;
const FINDINGS_SHOWN: usize = 12;
const DEFINITION_BYTES_SHOWN: usize = 2_000;

/// The file's text for these cases.
pub fn render(cases: &[Case]) -> String {
    let sections = cases.iter().map(|case| format!("{HEADING}{}\n{}", case.name(), report(case)));
    std::iter::once("Written by `cargo xtask corpus bless`.\n".to_owned()).chain(sections).collect()
}

/// A line for each case whose report is no longer the recorded one. A case may have none yet.
pub fn changes(cases: &[Case], recorded: &str) -> Vec<String> {
    let change = |section: &str| {
        let (name, before) = section.split_once('\n')?;
        let now = report(cases.iter().find(|case| case.name() == name)?);
        let [before, now] = [before, &now].map(|text| text.lines().chain(["nothing"]));
        let (before, now) = before.zip(now).find(|(before, now)| before != now)?;
        Some(format!("{name}:\n  was {}\n  now {}", before.trim_start(), now.trim_start()))
    };
    recorded.split(HEADING).skip(1).filter_map(change).collect()
}

fn report(case: &Case) -> String {
    let mut text = String::new();
    for profile in [Profile::Standard, Profile::Strict] {
        let list = case.read(profile);
        let _ = writeln!(text, "{profile}: {}", list.status());
        text.extend(list.problem().map(finding));
        text.extend(list.tools().iter().take(TOOLS_SHOWN).map(tool));
    }
    text
}

fn tool(tool: &Tool) -> String {
    let definition = match tool.definition().map_or("-", |definition| definition.as_json()) {
        long if long.len() > DEFINITION_BYTES_SHOWN => format!("({} bytes)", long.len()).into(),
        short => inert::terminal(short),
    };
    let (findings, (verdict, risk)) = (tool.findings(), (tool.verdict(), tool.risk()));
    let mut text = format!("  {} {verdict}, {risk} risk: {definition}\n", tool.index());
    text.extend(findings.iter().take(FINDINGS_SHOWN).map(finding));
    match findings.len().saturating_sub(FINDINGS_SHOWN) + tool.omitted_findings() {
        0 => text,
        more => format!("{text}    and {more} more\n"),
    }
}

fn finding(finding: &Finding) -> String {
    let span = finding.span().map(|span| format!(" {span:?}")).unwrap_or_default();
    let pointer = inert::terminal(finding.pointer());
    format!("    {}{span} \"{pointer}\": {}\n", finding.code(), finding.message())
}

#[test]
fn a_reworded_message_is_a_change_and_a_case_without_a_report_is_none() {
    let cases = [Case::new("a/b", "", b"[null]".to_vec())];
    let recorded = render(&cases);
    assert!(changes(&cases, &recorded).is_empty() && changes(&cases, "").is_empty());
    assert_eq!(changes(&cases, &recorded.replace("null", "nil")).len(), 1);
    assert_eq!(changes(&cases, &(recorded + "  1 usable\n")).len(), 1);
}
