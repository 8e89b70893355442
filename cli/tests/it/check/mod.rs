//! `toolsieve check`.

mod human;
mod machine;
mod sources;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

const HEALTHY: &str =
    r#"{"tools": [{"name": "echo", "description": "Echoes.", "inputSchema": {"type": "object"}}]}"#;

const MIXED: &str = r#"{"tools": [
  {"name": "echo", "inputSchema": {"type": "object", "properties": []}},
  {
    "name": "search",
    "inputSchema": {
      "type": "object",
      "properties": {"größe": {"type": "number", "maximum": 1.10}},
      "required": "größe"
    }
  },
  null
]}"#;

/// Checks `list`, saved as `docs.json`.
fn check(list: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    Sandbox::new().write("docs.json", list).run(&[&["check", "docs.json"], flags].concat())
}
