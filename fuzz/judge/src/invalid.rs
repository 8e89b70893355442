//! Which keyword makes a tool invalid.

use std::fmt;
use std::sync::LazyLock;

use boon::{ErrorKind, InstanceToken, ValidationError};
use serde_json::Value;

use crate::confirm::Boon;
use crate::graph::BASE;
use crate::schema::holds_by_name;

static TOOL: LazyLock<Boon> = LazyLock::new(|| {
    let schema = serde_json::from_str(include_str!("tool.schema.json")).expect("valid JSON");
    Boon::of(schema, BASE).expect("a valid schema")
});

/// The deepest place at which a tool misses MCP's schema or a meta-schema.
pub struct Fault {
    /// A keyword of JSON Schema, or a member of a tool.
    pub keyword: String,
    pointer: String,
    message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at \"{}\": {}", self.keyword, self.pointer, self.message)
    }
}

/// Whether this is a valid tool of MCP 2026-07-28, whose schemas are valid in their own dialects.
///
/// References are not followed and patterns are not compiled.
pub fn is_valid_tool(tool: &Value) -> bool {
    TOOL.refusal(tool).is_none()
}

/// `None` for a valid tool.
pub fn first_fault(tool: &Value) -> Option<Fault> {
    let error = TOOL.refusal(tool)?;
    let deepest = deepest(&error);
    let (pointer, message) = (deepest.instance_location.to_string(), deepest.kind.to_string());
    Some(Fault { keyword: keyword(deepest).to_owned(), pointer, message })
}

pub(crate) fn deepest<'a, 's, 'v>(
    error: &'a ValidationError<'s, 'v>,
) -> &'a ValidationError<'s, 'v> {
    let leaves = leaves(error).into_iter().rev();
    leaves.max_by_key(|leaf| leaf.instance_location.tokens.len()).unwrap_or(error)
}

fn leaves<'a, 's, 'v>(error: &'a ValidationError<'s, 'v>) -> Vec<&'a ValidationError<'s, 'v>> {
    if error.causes.is_empty() {
        return vec![error];
    }
    // The schema of a tool tries each older dialect, and only the one that is named has a say.
    let is_other_dialect = |leaf: &&ValidationError| {
        matches!(leaf.kind, ErrorKind::Pattern { .. }) && keyword(leaf) == "$schema"
    };
    let branches = error.causes.iter().map(leaves);
    let is_union = matches!(error.kind, ErrorKind::AnyOf);
    branches.filter(|leaves| !(is_union && leaves.iter().any(is_other_dialect))).flatten().collect()
}

fn keyword<'a>(error: &'a ValidationError<'_, '_>) -> &'a str {
    if let ErrorKind::Required { want } = &error.kind
        && let Some(missing) = want.first()
    {
        return missing;
    }
    let (mut keyword, mut tokens) = ("tool", error.instance_location.tokens.iter());
    while let Some(token) = tokens.next() {
        if let InstanceToken::Prop(name) = token {
            keyword = name;
            // What stands under these are names that the author chose, not keywords.
            if holds_by_name(keyword) || ["$vocabulary", "dependentRequired"].contains(&keyword) {
                tokens.next();
            }
        }
    }
    keyword
}

#[test]
fn the_keyword_is_never_a_name_or_another_dialects_complaint() {
    let draft_7 = "http://json-schema.org/draft-07/schema#";
    for (schema, keyword) in [
        (serde_json::json!({"properties": {"type": {"required": [7]}}}), "required"),
        (serde_json::json!({"properties": {"minimum": 7}}), "properties"),
        (serde_json::json!({"$schema": draft_7, "not": {"not": true}, "enum": 7}), "enum"),
    ] {
        let tool = serde_json::json!({"name": "a", "inputSchema": {"type": "object"}, "outputSchema": schema});
        assert_eq!(first_fault(&tool).unwrap().keyword, keyword);
    }
    assert_eq!(first_fault(&serde_json::json!({"name": "a"})).unwrap().keyword, "inputSchema");
}
