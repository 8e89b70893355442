//! What the corpus and its reports do not pin of intake.

mod findings;
mod lists;
mod patterns;
mod references;
mod repairs;
mod text;

use serde_json::{Value, json};
use toolsieve_core::{Intake, Tool};

fn judge(entry: Value) -> Tool {
    Intake::new().read_value(&json!([entry])).into_tools().remove(0)
}

fn with_input(schema: Value) -> Tool {
    judge(json!({"name": "t", "inputSchema": schema}))
}

fn cleaned_input(schema: Value) -> Value {
    with_input(schema).definition().expect("a definition").to_value()["inputSchema"].take()
}

fn with_field(field: Value) -> Tool {
    with_input(json!({"type": "object", "properties": {"a": field}}))
}

fn cleaned_field(field: Value) -> Value {
    with_field(field).definition().expect("a definition").to_value()["inputSchema"]["properties"]["a"].take()
}

fn codes(tool: &Tool) -> Vec<&'static str> {
    tool.codes().map(|code| code.as_str()).collect()
}
