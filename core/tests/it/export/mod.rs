//! What the group `export` of the corpus does not pin.

mod bound;
mod calls;
mod envelope;
mod schemas;

use serde_json::{Value, json};
use toolsieve_core::export::{Export, ExportedTool, Exporter, Provider};
use toolsieve_core::{ToolList, intake};

fn export(exporter: &Exporter, list: &ToolList) -> Export {
    exporter.export(list.usable().map(|tool| (tool.name(), tool)))
}

/// A list of one usable tool, whose root has these keywords.
fn list_with(keywords: &str) -> ToolList {
    let schema = format!(r#"{{"type":"object",{keywords}}}"#);
    let list =
        intake(format!(r#"[{{"name":"a","description":"d","inputSchema":{schema}}}]"#).as_bytes());
    assert_eq!(list.usable().count(), 1, "{:?}", list.tools()[0].findings());
    list
}

/// That tool in MCP's form, fitted to `provider`.
fn fitted(provider: Provider, keywords: &str) -> ExportedTool {
    export(&Exporter::new(provider).in_mcp_form(true), &list_with(keywords)).tools()[0].clone()
}

/// A tool whose one property `a` is required and has this schema.
fn with_property(provider: Provider, schema: Value) -> ExportedTool {
    fitted(provider, &format!(r#""properties":{},"required":["a"]"#, json!({"a": schema})))
}

fn schema(tool: &ExportedTool) -> Value {
    serde_json::from_str::<Value>(tool.as_json().unwrap()).unwrap()["inputSchema"].take()
}

fn property(tool: &ExportedTool) -> Value {
    schema(tool)["properties"]["a"].take()
}

/// Each finding as `code pointer`.
fn findings(tool: &ExportedTool) -> Vec<String> {
    tool.findings()
        .iter()
        .map(|finding| format!("{} {}", finding.code(), finding.pointer()))
        .collect()
}

fn has(tool: &ExportedTool, code: &str) -> bool {
    tool.findings().iter().any(|finding| finding.code().as_str() == code)
}

#[test]
fn the_digits_of_an_escape_are_no_count() {
    for (pattern, is_kept) in [(r"^\u{180}\p{L}{2}$", true), (r"^\u{61}{180}$", false)] {
        let own = serde_json::json!({"type": "string", "pattern": pattern});
        let tool = with_property(Provider::AnthropicStrict, own);
        assert_eq!(property(&tool)["pattern"] == pattern, is_kept, "{pattern}");
    }
}
