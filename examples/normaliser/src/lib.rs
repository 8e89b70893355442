//! A normaliser of MCP tool lists, with the bugs that a first draft tends to have.

use serde_json::{Map, Value};

const LONGEST_DESCRIPTION: usize = 200;

/// The tools of a `tools/list` result, with short descriptions and plain schemas.
pub fn normalise(list: &[u8]) -> Vec<Value> {
    let list: Value = serde_json::from_slice(list).unwrap_or_default();
    list["tools"].as_array().into_iter().flatten().filter_map(tool).collect()
}

fn tool(sent: &Value) -> Option<Value> {
    let mut tool = sent.as_object()?.clone();
    tool.get("name")?.as_str()?;
    if let Some(Value::String(description)) = tool.get_mut("description") {
        description.truncate(LONGEST_DESCRIPTION);
    }
    let schema = plain(sent.get("inputSchema")?, &sent["inputSchema"]);
    tool.insert("inputSchema".to_owned(), schema);
    Some(tool.into())
}

/// The schema with its references inlined, and without its titles.
fn plain(schema: &Value, root: &Value) -> Value {
    if let Some(target) = schema["$ref"].as_str().and_then(|it| root.pointer(it.get(1..)?)) {
        return plain(target, root);
    }
    match schema {
        Value::Array(items) => items.iter().map(|item| plain(item, root)).collect(),
        Value::Object(members) => {
            let kept = members.iter().filter(|(key, _)| !matches!(key.as_str(), "title" | "$defs"));
            kept.map(|(key, it)| (key.clone(), plain(it, root))).collect::<Map<_, _>>().into()
        }
        other => other.clone(),
    }
}
