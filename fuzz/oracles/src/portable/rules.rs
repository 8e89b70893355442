//! What each provider accepts, written from the evidence and apart from the exporter.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use toolsieve_core::export::Provider;

use crate::reference::schema::{self, inside};
use crate::{Violation, ensure, is_valid_tool};

#[rustfmt::skip]
const GEMINI_KEYWORDS: &[&str] = &[
    "anyOf", "description", "enum", "format", "items", "nullable", "properties", "required", "type",
];
#[rustfmt::skip]
const STRICT_REFUSES: &[&str] = &[
    "allOf", "oneOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas",
    "patternProperties", "propertyNames", "unevaluatedProperties", "unevaluatedItems", "contains",
    "prefixItems", "uniqueItems", "minProperties", "maxProperties",
];
const STRICT_FORMATS: &[&str] =
    &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

/// A tool, out of its provider's wrapper.
pub(super) struct Shown {
    pub(super) name: String,
    pub(super) schema: Value,
    pub(super) strict: bool,
    /// Whether the wrapper has `"type": "function"`.
    is_function: bool,
    body: Value,
}

/// What one provider takes.
#[derive(Clone, Copy)]
struct Terms {
    /// Pointers: from the request to its tools, from a tool to its body, from that to its schema.
    places: [&'static str; 3],
    most_tools: usize,
    takes_key: fn(&str) -> bool,
    rules: fn(&Shown) -> Rule,
}

fn terms(provider: Provider) -> Result<Terms, Violation> {
    let any = |places, rules| Terms { places, most_tools: usize::MAX, takes_key: |_| true, rules };
    Ok(match provider {
        Provider::Mcp => any(["/tools", "", "/inputSchema"], Shown::older_hosts),
        Provider::OpenAi | Provider::OpenAiStrict => {
            Terms { most_tools: 128, ..any(["", "/function", "/parameters"], Shown::openai) }
        }
        Provider::Anthropic => {
            Terms { takes_key: is_claudes_key, ..any(["", "", "/input_schema"], Shown::claude) }
        }
        Provider::Gemini => Terms {
            most_tools: 128,
            takes_key: is_geminis_key,
            ..any(["/0/functionDeclarations", "", "/parameters"], Shown::gemini)
        },
        Provider::Bedrock => Terms {
            takes_key: is_claudes_key,
            ..any(["", "/toolSpec", "/inputSchema/json"], Shown::bedrock)
        },
        _ => return Err(Violation::new("no-terms", format_args!("add {provider} to {}", file!()))),
    })
}

/// Checks what a request would hold as its tools.
pub(super) fn check(provider: Provider, request: &Value) -> Result<Vec<Shown>, Violation> {
    let terms = terms(provider)?;
    let none = Some(request).filter(|it| provider != Provider::Mcp && **it == json!([]));
    let tools = none.or(request.pointer(terms.places[0])).unwrap_or(&Value::Null);
    ensure!(tools.is_array(), "wrapper", "{provider}: {request}");
    let shown: Vec<Shown> =
        inside(tools).map(|tool| unwrap(provider, tool)).collect::<Result<_, _>>()?;
    let names: BTreeSet<&str> = shown.iter().map(|tool| tool.name.as_str()).collect();
    ensure!(shown.len() <= terms.most_tools, "too-many-tools", "{provider}: {}", shown.len());
    ensure!(names.len() == shown.len(), "name-repeated", "{provider}: {names:?}");
    for tool in &shown {
        let broken = tool.any_provider().and_then(|()| (terms.rules)(tool)).err();
        ensure!(broken.is_none(), broken.unwrap_or_default(), "{provider}: {}", tool.body);
    }
    Ok(shown)
}

pub(super) fn unwrap(provider: Provider, tool: &Value) -> Result<Shown, Violation> {
    let [_, to_body, to_schema] = terms(provider)?.places;
    let body = tool.pointer(to_body).cloned().unwrap_or_default();
    let schema = body.pointer(to_schema).cloned().unwrap_or_default();
    let name = body["name"].as_str().unwrap_or_default().to_owned();
    ensure!(!name.is_empty() && schema["type"] == "object", "wrapper", "{provider}: {tool}");
    let is_function = tool["type"] == "function";
    Ok(Shown { name, schema, strict: body["strict"] == true, is_function, body })
}

/// The name of the rule that is broken.
type Rule = Result<(), &'static str>;

fn rule(name: &'static str, holds: bool) -> Rule {
    if holds { Ok(()) } else { Err(name) }
}

impl Shown {
    fn any_provider(&self) -> Rule {
        rule("description", self.body.get("description").is_none_or(Value::is_string))?;
        rule("invalid-schema", is_valid_tool(&json!({"name": "a", "inputSchema": self.schema})))?;
        let dangles = |at: &Value| has(at, "$ref") && schema::target(&self.schema, at).is_none();
        self.everywhere(|at| rule("dangling-reference", !dangles(at)))
    }

    fn openai(&self) -> Rule {
        rule("wrapper", self.is_function)?;
        rule("name", is_word(&self.name, "_-"))?;
        rule("description", self.description_chars().is_none_or(|chars| chars <= 1024))?;
        rule("root", has(&self.schema, "properties"))?;
        self.root_lacks(&["oneOf", "anyOf", "allOf", "enum", "not"])?;
        self.everywhere(openai)?;
        if self.strict { self.strict_mode(&schema::all(&self.schema)) } else { Ok(()) }
    }

    fn claude(&self) -> Rule {
        rule("name", is_word(&self.name, "_-"))?;
        self.root_lacks(&["oneOf", "anyOf", "allOf"])?;
        self.everywhere(claude)
    }

    fn bedrock(&self) -> Rule {
        rule("description", self.description_chars() != Some(0))?;
        self.claude()
    }

    fn gemini(&self) -> Rule {
        rule("name", is_identifier(&self.name, "_.-"))?;
        rule("description", self.description_chars().is_some_and(|chars| chars > 0))?;
        rule("depth", nesting(&self.schema, true) <= 32)?;
        self.everywhere(gemini)
    }

    fn description_chars(&self) -> Option<usize> {
        self.body["description"].as_str().map(length)
    }

    fn everywhere(&self, rule: impl Fn(&Value) -> Rule) -> Rule {
        schema::all(&self.schema).into_iter().try_for_each(rule)
    }

    fn root_lacks(&self, keywords: &[&str]) -> Rule {
        rule("root", !keywords.iter().any(|keyword| has(&self.schema, keyword)))
    }

    fn older_hosts(&self) -> Rule {
        rule("invalid-tool", is_valid_tool(&self.body))?;
        for root in ["inputSchema", "outputSchema"].into_iter().filter_map(|m| self.body.get(m)) {
            rule("root", root["type"] == "object")?;
            rule("boolean-schema", inside(&root["properties"]).all(Value::is_object))?;
        }
        Ok(())
    }

    fn strict_mode(&self, all: &[&Value]) -> Rule {
        all.iter().copied().filter(|at| at.is_object()).try_for_each(strict)?;
        let total = |count: fn(&Value) -> usize| all.iter().copied().map(count).sum::<usize>();
        let names = |at: &Value| keys(at, "properties").chain(keys(at, "$defs")).map(length).sum();
        rule("size", total(|at| keys(at, "properties").count()) <= 5_000)?;
        rule("size", total(|at| inside(&at["enum"]).count()) <= 1_000)?;
        rule("size", total(names) + total(enum_chars) <= 120_000)?;
        rule("depth", nesting(&self.schema, false) <= 10)
    }
}

fn openai(at: &Value) -> Rule {
    rule("items", !may_be(at, "array") || has(at, "items"))?;
    let escapes = |pattern: &str| {
        let pattern = pattern.replace(r"\\", "");
        [r"\p{", r"\P{", r"\u{"].iter().any(|escape| pattern.contains(escape))
    };
    rule("pattern", !schema::patterns(at).any(escapes))
}

fn strict(at: &Value) -> Rule {
    rule("keyword", !STRICT_REFUSES.iter().any(|keyword| has(at, keyword)))?;
    rule("type", ["type", "anyOf", "$ref"].iter().any(|keyword| has(at, keyword)))?;
    rule("format", at["format"].as_str().is_none_or(|format| STRICT_FORMATS.contains(&format)))?;
    rule("size", inside(&at["enum"]).count() <= 250 || enum_chars(at) <= 15_000)?;
    let closed = at["additionalProperties"] == false;
    let requires_all = required(at) == keys(at, "properties").collect();
    rule("object", !may_be(at, "object") || (closed && requires_all))
}

fn claude(at: &Value) -> Rule {
    rule("key", keys(at, "properties").all(is_claudes_key))?;
    let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
    rule("bound", bounds.iter().filter_map(|b| at[b].as_f64()).all(|bound| bound.abs() < 9e18))
}

fn gemini(at: &Value) -> Rule {
    let keywords = at.as_object().ok_or("type")?.keys();
    rule(
        "keyword",
        keywords.map(String::as_str).all(|keyword| GEMINI_KEYWORDS.contains(&keyword)),
    )?;
    let typed = at["type"].as_str().is_some_and(|name| name != "null");
    rule("type", typed != has(at, "anyOf"))?;
    rule("items", at["type"] != "array" || has(at, "items"))?;
    let strings = inside(&at["enum"]).all(|member| member.as_str().is_some_and(|m| !m.is_empty()));
    rule("enum", !has(at, "enum") || (at["type"] == "string" && strings))?;
    rule("object", at["type"] == "object" || !(has(at, "properties") || has(at, "required")))?;
    rule("object", required(at).is_subset(&keys(at, "properties").collect()))?;
    rule("key", keys(at, "properties").all(is_geminis_key))
}

/// The deepest run of schemas, with or without the branches of unions.
fn nesting(at: &Value, count_branches: bool) -> usize {
    let deepest = |keyword| inside(&at[keyword]).map(|inner| nesting(inner, count_branches)).max();
    let items = at.get("items").map(|items| nesting(items, count_branches));
    let below = deepest("properties").max(items).unwrap_or(0) + 1;
    let beside = deepest("anyOf").max(deepest("$defs")).unwrap_or(0);
    below.max(beside + usize::from(count_branches))
}

fn has(at: &Value, keyword: &str) -> bool {
    at.get(keyword).is_some()
}

fn may_be(at: &Value, name: &str) -> bool {
    at["type"] == name || inside(&at["type"]).any(|listed| listed == name)
}

pub(super) fn keys<'a>(at: &'a Value, keyword: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    at[keyword].as_object().into_iter().flatten().map(|(key, _)| key.as_str())
}

pub(super) fn required(at: &Value) -> BTreeSet<&str> {
    inside(&at["required"]).filter_map(Value::as_str).collect()
}

fn enum_chars(at: &Value) -> usize {
    inside(&at["enum"]).filter_map(Value::as_str).map(length).sum()
}

fn length(text: &str) -> usize {
    text.chars().count()
}

pub(super) fn takes_key(provider: Provider, key: &str) -> bool {
    terms(provider).is_ok_and(|terms| (terms.takes_key)(key))
}

fn is_claudes_key(key: &str) -> bool {
    is_word(key, "_.-")
}

fn is_geminis_key(key: &str) -> bool {
    is_identifier(key, "_")
}

fn is_word(text: &str, others: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

fn is_identifier(text: &str, others: &str) -> bool {
    is_word(text, others) && text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn broken(provider: Provider, name: &str, property: Value) -> String {
        let schema = json!({
            "type": "object", "properties": property, "required": [], "additionalProperties": false,
        });
        let mut open_api = schema.clone();
        open_api.as_object_mut().unwrap().remove("additionalProperties");
        let function = |strict| json!({"name": name, "parameters": schema, "strict": strict});
        let request = match provider {
            Provider::Mcp => json!({"tools": [{"name": name, "inputSchema": schema}]}),
            Provider::OpenAi => json!([{"type": "function", "function": function(false)}]),
            Provider::OpenAiStrict => json!([{"type": "function", "function": function(true)}]),
            Provider::Anthropic => json!([{"name": name, "input_schema": schema}]),
            Provider::Gemini => json!([{"functionDeclarations": [
                {"name": name, "description": "d", "parameters": open_api},
            ]}]),
            Provider::Bedrock => {
                json!([{"toolSpec": {"name": name, "inputSchema": {"json": schema}}}])
            }
            _ => json!([]),
        };
        check(provider, &request).err().map(|violation| violation.cause()).unwrap_or_default()
    }

    #[test]
    fn a_plain_tool_passes_everywhere() {
        for &provider in Provider::ALL {
            assert_eq!(broken(provider, "a", json!({})), "", "{provider}");
        }
    }

    #[test]
    fn a_tool_that_was_not_fitted_trips_it() {
        let cases = [
            (Provider::Mcp, json!({"a": true}), "/boolean-schema"),
            (Provider::OpenAi, json!({"a": {"type": ["array", "null"]}}), "/items"),
            (Provider::OpenAi, json!({"a": {"pattern": r"\p{L}"}}), "/pattern"),
            (Provider::OpenAi, json!({"a": {"$ref": "#/$defs/a"}}), "/dangling-reference"),
            (Provider::OpenAiStrict, json!({"a": {"type": "string"}}), "/object"),
            (Provider::Anthropic, json!({"a[0]": {}}), "/key"),
            (Provider::Anthropic, json!({"a": {"type": "int"}}), "/invalid-schema"),
            (Provider::Bedrock, json!({"a": {"maximum": u64::MAX}}), "/bound"),
            (Provider::Gemini, json!({"a": {"type": "string", "const": "a"}}), "/keyword"),
            (Provider::Gemini, json!({"a": {"type": "integer", "enum": [1]}}), "/enum"),
            (Provider::Gemini, json!({"a": {}}), "/type"),
        ];
        for (provider, properties, cause) in cases {
            assert_eq!(broken(provider, "a", properties), cause, "{provider}");
        }
        assert_eq!(broken(Provider::Bedrock, "a.b", json!({})), "/name");
        assert_eq!(broken(Provider::Gemini, "1a", json!({})), "/name");
    }
}
