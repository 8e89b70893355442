//! Finds the schema in a converter's answer, and reads the providers' ways of spelling one.

use serde_json::{Map, Value, json};

use super::sites::{edit_all, with_edited};

/// The members that hold a tool, or a list of one.
const AROUND_A_TOOL: &[&str] =
    &["tools", "function", "toolSpec", "functionDeclarations", "function_declarations"];
/// Where a tool has its schema.
const SCHEMA_PLACES: &[&str] = &[
    "/inputSchema/json",
    "/inputSchema",
    "/input_schema",
    "/parametersJsonSchema",
    "/parameters_json_schema",
    "/parameters",
];

/// What a converter made of a schema.
pub(super) struct Output {
    pub(super) schema: Value,
    /// Whether the tool asks for strict mode, if there is a tool.
    pub(super) strict: Option<bool>,
    /// Whether it is written in Gemini's subset of OpenAPI, where `nullable` counts.
    pub(super) is_open_api: bool,
}

impl Output {
    pub(super) fn of_schema(answer: &Value, is_open_api: bool) -> Output {
        let mut schema = answer.clone();
        if is_open_api {
            edit_all(&mut schema, &mut respell);
        }
        Output { schema, strict: None, is_open_api }
    }

    /// Reads a tool in MCP's form or any provider's. What is no tool is taken for a bare schema.
    pub(super) fn of_tool(answer: &Value, mut is_open_api: bool) -> Output {
        // A schema may have a `name` or `tools` among its unknown keywords.
        if answer["type"] == "object" {
            return Output::of_schema(answer, is_open_api);
        }
        let mut tool = answer;
        loop {
            let wrapper = AROUND_A_TOOL.iter().find(|&&key| !tool[key].is_null());
            tool = match (tool.as_array().map(Vec::as_slice), wrapper) {
                (Some([only]), _) => only,
                (_, Some(key)) => {
                    is_open_api |= key.ends_with("eclarations");
                    &tool[key]
                }
                _ => break,
            };
        }
        let held =
            |place: &&'static str| Some((*place, tool.pointer(place).filter(|it| !it.is_null())?));
        let output = match SCHEMA_PLACES.iter().find_map(held) {
            Some((place, schema)) => {
                let is_open_api = is_open_api && !place.to_lowercase().contains("json");
                Output::of_schema(schema, is_open_api || schema["type"] == "OBJECT")
            }
            None if tool["name"].is_string() => {
                let no_arguments = json!({"type": "object", "properties": {}});
                Output::of_schema(&no_arguments, is_open_api)
            }
            None => return Output::of_schema(tool, is_open_api),
        };
        Output { strict: tool["strict"].as_bool(), ..output }
    }
}

/// Turns the JSON of Google's `Schema` message into JSON Schema's spelling.
fn respell(keywords: &mut Map<String, Value>) {
    for (field, mut value) in std::mem::take(keywords) {
        let keyword = match field.as_str() {
            "ref" | "defs" => format!("${field}"),
            _ => camel_case(&field),
        };
        match (keyword.as_str(), &value) {
            ("type", Value::String(name)) if name == "TYPE_UNSPECIFIED" => continue,
            ("type", Value::String(name)) => value = name.to_lowercase().into(),
            ("$ref", Value::String(to)) => value = to.replace("#/defs/", "#/$defs/").into(),
            ("default" | "const", _) => {}
            (_, Value::Null) => continue,
            // Protocol Buffers write 64-bit integers as strings.
            (_, Value::String(digits))
                if keyword.starts_with("min") || keyword.starts_with("max") =>
            {
                value = digits.parse::<u64>().map_or(value.clone(), Value::from);
            }
            _ => {}
        }
        keywords.insert(keyword, value);
    }
}

fn camel_case(field: &str) -> String {
    let mut words = field.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| {
        let (initial, rest) = word.split_at_checked(1).unwrap_or(("", word));
        name + &initial.to_uppercase() + rest
    })
}

/// `schema` with `dependencies` in force. 2019-09 split that keyword in two, and many validators
/// still heed the old name, Ajv among them. In an older draft it is in force already.
pub(super) fn honouring_dependencies(schema: &Value) -> Value {
    if is_of_an_old_draft(schema) {
        return schema.clone();
    }
    with_edited(schema, "dependencies", |keywords| {
        let Some(Value::Object(entries)) = keywords.remove("dependencies") else { return };
        let (names, schemas): (Map<_, _>, Map<_, _>) =
            entries.into_iter().partition(|(_, entry)| entry.is_array());
        if let Value::Array(all) = keywords.entry("allOf").or_insert(json!([])) {
            all.push(json!({"dependentRequired": names, "dependentSchemas": schemas}));
        }
    })
}

/// Whether `schema` declares draft-07 or an earlier one.
pub(super) fn is_of_an_old_draft(schema: &Value) -> bool {
    schema["$schema"].as_str().is_some_and(|dialect| dialect.contains("/draft-0"))
}

/// `schema` as OpenAPI reads it, where `"nullable": true` admits null. Readers differ on whether it
/// also `overrides` the subschemas and the `const` beside it.
pub(super) fn honouring_nullable(schema: &Value, overrides: bool) -> Value {
    const BESIDE: [&str; 9] =
        ["$ref", "anyOf", "allOf", "oneOf", "not", "const", "if", "then", "else"];
    with_edited(schema, "nullable", |keywords| {
        if keywords.get("nullable") != Some(&Value::Bool(true)) {
            return;
        }
        let moved = &BESIDE[..if overrides { BESIDE.len() } else { 2 }];
        if moved.iter().any(|it| *it != "anyOf" && keywords.contains_key(*it)) {
            let branch = Value::from_iter(moved.iter().filter_map(|it| keywords.remove_entry(*it)));
            keywords.insert("anyOf".into(), json!([branch]));
        }
        for (keyword, more) in
            [("type", json!("null")), ("enum", Value::Null), ("anyOf", json!({"type": "null"}))]
        {
            match keywords.get_mut(keyword) {
                Some(Value::Array(listed)) if !listed.contains(&more) => listed.push(more),
                Some(name @ Value::String(_)) if *name != more => *name = json!([name, more]),
                _ => {}
            }
        }
    })
}
