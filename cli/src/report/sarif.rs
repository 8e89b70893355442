//! `check --format sarif`: SARIF 2.1.0, with a rule for every code.

use std::cell::RefCell;
use std::io;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toolsieve_core::{Code, Finding, inert};

use super::diagnostic::{Diagnostic, Level};
use super::location::Locator;
use super::{Checked, tool_label};
use crate::output::Stdout;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(crate) fn sarif(out: &mut Stdout, servers: impl Iterator<Item = Checked>) -> io::Result<()> {
    let results = Results { servers: RefCell::new(servers), failures: RefCell::default() };
    out.json(&Log { schema: SCHEMA, version: "2.1.0", runs: [Run(results)] })
}

#[derive(serde::Serialize)]
struct Log<R> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [R; 1],
}

struct Run<I>(Results<I>);

/// Written as the servers are read. What could not be read is set aside for the invocation.
struct Results<I> {
    servers: RefCell<I>,
    failures: RefCell<Vec<Value>>,
}

impl<I: Iterator<Item = Checked>> Serialize for Run<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rules: Vec<Value> = Code::ALL.iter().copied().map(rule).collect();
        let driver =
            json!({"name": "toolsieve", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
        let mut run = serializer.serialize_map(None)?;
        run.serialize_entry("tool", &json!({"driver": driver}))?;
        run.serialize_entry("columnKind", "unicodeCodePoints")?;
        run.serialize_entry("results", &self.0)?;
        let failures = self.0.failures.take();
        let invocation = json!({"executionSuccessful": failures.is_empty(), "toolExecutionNotifications": failures});
        run.serialize_entry("invocations", &[invocation])?;
        run.end()
    }
}

impl<I: Iterator<Item = Checked>> Serialize for Results<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut results = serializer.serialize_seq(None)?;
        for checked in &mut *self.servers.borrow_mut() {
            let mut locator = Locator::new();
            for diagnostic in checked.diagnostics() {
                let entry = entry(&diagnostic, &mut locator);
                match diagnostic.code() {
                    Some(_) => results.serialize_element(&entry)?,
                    None => self.failures.borrow_mut().push(entry),
                }
            }
        }
        results.end()
    }
}

fn rule(code: Code) -> Value {
    json!({
        "id": code.as_str(),
        "shortDescription": {"text": first_sentence(code.meaning())},
        "fullDescription": {"text": code.meaning()},
        "help": {"text": code.fix()},
        "defaultConfiguration": {"level": Level::of(code).as_str()},
        "properties": {"severity": code.severity()},
    })
}

/// A result, or a notification if there is no finding.
fn entry(diagnostic: &Diagnostic<'_>, locator: &mut Locator) -> Value {
    let Diagnostic { server, tool, .. } = diagnostic;
    let subject = tool.map_or_else(|| format!("server `{}`", server.id), tool_label);
    let mut entry = json!({
        "level": diagnostic.level().as_str(),
        "message": {"text": plain_text(&format!("{subject}: {}", diagnostic.message()))},
        "locations": [location(diagnostic, locator)],
        "properties": {"server": server.id},
    });
    if let Some(finding) = diagnostic.finding() {
        entry["ruleId"] = json!(finding.code().as_str());
        entry["ruleIndex"] = json!(Code::ALL.iter().position(|&code| code == finding.code()));
        entry["partialFingerprints"] =
            json!({"primaryLocationLineHash": identity(diagnostic, finding)});
        entry["properties"]["pointer"] = json!(finding.pointer());
    }
    if let Some(tool) = tool {
        entry["properties"]["index"] = json!(tool.index());
        entry["properties"]["verdict"] = json!(tool.verdict());
    }
    entry
}

fn first_sentence(text: &str) -> &str {
    text.find(". ").map_or(text, |end| &text[..=end])
}

/// A place in a file. A list that came from a server or a pipe has none, so its source is named.
fn location(diagnostic: &Diagnostic<'_>, locator: &mut Locator) -> Value {
    let server = diagnostic.server;
    if !server.is_file {
        return json!({"logicalLocations": [{"name": server.id, "kind": "module"}]});
    }
    let mut place = json!({"artifactLocation": {"uri": uri(&server.origin)}});
    if let Some((page, span)) = diagnostic.place() {
        let start = locator.locate(&server.pages, page, span.start);
        // The next finding may start inside this one.
        let end = locator.clone().locate(&server.pages, page, span.end);
        place["region"] = json!({
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        });
    }
    json!({"physicalLocation": place})
}

/// What stays the same while lines and other tools come and go, so that an alert is kept.
fn identity(diagnostic: &Diagnostic<'_>, finding: &Finding) -> String {
    let tool = diagnostic.tool.map(tool_label);
    let parts = json!([diagnostic.server.id, tool, finding.code(), finding.pointer()]);
    let hash = Sha256::digest(parts.to_string());
    hash[..8].iter().map(|byte| format!("{byte:02x}")).chain([":1".to_owned()]).collect()
}

/// In a SARIF message, `[text](target)` is a link and `{0}` a placeholder.
fn plain_text(text: &str) -> String {
    let escaped =
        inert::terminal(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    escaped.replace('{', "{{").replace('}', "}}")
}

fn uri(origin: &str) -> String {
    let path = origin.replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(&path, ESCAPED_IN_PATHS).to_string();
    if Path::new(origin).is_absolute() {
        format!("file:///{}", encoded.trim_start_matches('/'))
    } else {
        encoded
    }
}
