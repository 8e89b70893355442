//! `check --format json`. Fields may be added; none may change or go.

use std::io;

use serde::{Serialize, Serializer};
use toolsieve_core::{Definition, Finding, Fingerprint, Risk, Status, Tool, Verdict};

use super::{Checked, Streamed};
use crate::output::Stdout;

const FORMAT: u32 = 1;

pub(crate) fn json(out: &mut Stdout, servers: impl Iterator<Item = Checked>) -> io::Result<()> {
    out.json(&Report { format: FORMAT, servers: Streamed::new(servers) })
}

#[derive(Serialize)]
struct Report<S> {
    format: u32,
    servers: S,
}

#[derive(Serialize)]
struct ServerRow<'a, T> {
    id: &'a str,
    status: Status,
    error: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_code: Option<&'static str>,
    tools: T,
}

#[derive(Serialize)]
struct ToolRow<'a> {
    index: usize,
    name: Option<&'a str>,
    verdict: Verdict,
    risk: Risk,
    fingerprint: Fingerprint,
    definition: Option<&'a Definition>,
    findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted_findings: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refused: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    withheld: Option<&'static str>,
}

impl Serialize for Checked {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let server = &self.server;
        let row = ServerRow {
            id: &server.id,
            status: server.status(),
            error: server.error(),
            error_code: server.error_code(),
            tools: Streamed::new(server.tools().iter().map(|tool| tool_row(self, tool))),
        };
        row.serialize(serializer)
    }
}

fn tool_row<'a>(checked: &Checked, tool: &'a Tool) -> ToolRow<'a> {
    ToolRow {
        index: tool.index(),
        name: tool.name(),
        verdict: tool.verdict(),
        risk: tool.risk(),
        fingerprint: tool.fingerprint(),
        definition: tool.definition(),
        findings: checked.findings(tool),
        omitted_findings: Some(tool.omitted_findings()).filter(|&omitted| omitted > 0),
        refused: checked.is_refused(tool),
        withheld: checked.withheld(tool).map(|reason| reason.as_str()),
    }
}
