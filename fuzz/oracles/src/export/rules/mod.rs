//! What each provider accepts, written from the evidence and apart from the exporter.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value, json};
use toolsieve_core::export::Provider;

use crate::{Violation, ensure, is_valid_tool};
use toolsieve_judge::schema::{self, inside};
use toolsieve_judge::with_ample_stack;

pub(super) const LONGEST_NAME: usize = 64;
pub(super) const LONGEST_DESCRIPTION: usize = 1024;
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
#[rustfmt::skip]
const CLAUDE_STRICT_KEYWORDS: &[&str] = &[
    "$defs", "$ref", "additionalProperties", "anyOf", "const", "default", "description", "enum",
    "format", "items", "minItems", "pattern", "properties", "required", "title", "type",
];
const STRICT_FORMATS: &[&str] =
    &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

/// A tool, out of its provider's wrapper.
#[derive(Clone)]
pub(super) struct Shown {
    pub(super) name: String,
    pub(super) schema: Value,
    /// Whether every object is closed.
    pub(super) strict: bool,
    /// Whether a null stands for an absent property.
    pub(super) null_is_absent: bool,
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
        Provider::OpenAiResponses => {
            Terms { most_tools: 128, ..any(["", "", "/parameters"], Shown::responses) }
        }
        Provider::GeminiJsonSchema => Terms {
            most_tools: 128,
            ..any(["/0/functionDeclarations", "", "/parametersJsonSchema"], Shown::gemini_json)
        },
        Provider::AnthropicStrict => Terms {
            takes_key: is_claudes_key,
            ..any(["", "", "/input_schema"], Shown::claude_strict)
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
    if provider == Provider::AnthropicStrict {
        ensure!(is_within_claudes_quota(&shown), "quota", "{provider}: {request}");
    }
    Ok(shown)
}

/// Whether the provider is known to take `tool` with this schema in place of its own.
pub(super) fn would_take(provider: Provider, tool: &Shown, schema: &Value) -> bool {
    // No refusal of these is on record, but no acceptance either.
    let is_doubtful = |at: &Value| {
        let counts = at["pattern"].as_str().into_iter().flat_map(|it| it.split(['{', ',', '}']));
        let mut counts = counts.filter_map(|count| count.parse::<f64>().ok());
        // Converters on the way to a provider lose the target of any other reference.
        let is_definition = |to: &str| {
            to == "#"
                || (to.matches('/').count() == 2
                    && (to.starts_with("#/$defs/") || to.starts_with("#/definitions/")))
        };
        at["$ref"].as_str().is_some_and(|to| !is_definition(to))
            || (tool.null_is_absent && (has(at, "minLength") || has(at, "maxLength")))
            || (provider == Provider::AnthropicStrict && counts.any(|count| count > 100.0))
            || (!takes_key(provider, " ")
                && inside(at).filter_map(Value::as_f64).any(|it| it.abs() >= 9e15))
    };
    let Ok(terms) = terms(provider) else { return false };
    let other = Shown { schema: schema.clone(), ..tool.clone() };
    (terms.rules)(&other).is_ok()
        && !has(schema, "$ref")
        // An export keeps room to spell out any value at the deepest place.
        && (provider != Provider::Gemini || nesting(schema, true) <= 26)
        && !schema::all(schema).into_iter().any(is_doubtful)
}

pub(super) fn takes_name(provider: Provider, tool: &Shown, name: &str) -> bool {
    let other = Shown { name: name.into(), ..tool.clone() };
    terms(provider).is_ok_and(|terms| (terms.rules)(&other).is_ok())
}

pub(super) fn most_tools(provider: Provider) -> usize {
    terms(provider).map_or(usize::MAX, |terms| terms.most_tools)
}

pub(super) fn is_within_claudes_quota(tools: &[Shown]) -> bool {
    let strict = || tools.iter().filter(|tool| tool.strict);
    let all = || strict().flat_map(|tool| schema::all(&tool.schema));
    let optional = |at| {
        let required = required(at);
        keys(at, "properties").filter(|key| !required.contains(key)).count()
    };
    strict().count() <= 20
        && all().map(optional).sum::<usize>() <= 24
        && all().filter(|at| has(at, "anyOf") || at["type"].is_array()).count() <= 16
}

pub(super) fn unwrap(provider: Provider, tool: &Value) -> Result<Shown, Violation> {
    let [_, to_body, to_schema] = terms(provider)?.places;
    let body = tool.pointer(to_body).cloned().unwrap_or_default();
    let no_arguments = (provider == Provider::Gemini).then(|| json!({"type": "object"}));
    let schema = body.pointer(to_schema).cloned().or(no_arguments).unwrap_or_default();
    let name = body["name"].as_str().unwrap_or_default().to_owned();
    ensure!(!name.is_empty() && schema["type"] == "object", "wrapper", "{provider}: {tool}");
    let is_function = tool["type"] == "function";
    let strict = body["strict"] == true;
    let null_is_absent = strict && provider != Provider::AnthropicStrict;
    Ok(Shown { name, schema, strict, null_is_absent, is_function, body })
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
        rule(
            "description",
            self.description_chars().is_none_or(|chars| chars <= LONGEST_DESCRIPTION),
        )?;
        rule("root", has(&self.schema, "properties"))?;
        // A constant is an enum of one.
        self.root_lacks(&["oneOf", "anyOf", "allOf", "enum", "const", "not"])?;
        self.everywhere(openai)?;
        if self.strict { self.strict_mode(&schema::all(&self.schema)) } else { Ok(()) }
    }

    fn claude(&self) -> Rule {
        rule("name", is_word(&self.name, "_-"))?;
        self.root_lacks(&["oneOf", "anyOf", "allOf"])?;
        self.everywhere(claude)
    }

    fn responses(&self) -> Rule {
        // Without it, the API tries strict mode.
        rule("wrapper", self.body["strict"] == false)?;
        self.openai()
    }

    fn claude_strict(&self) -> Rule {
        self.claude()?;
        if !self.strict {
            return Ok(());
        }
        rule(
            "recursion",
            !leads_back(&self.schema, &self.schema, &mut Vec::new(), &mut BTreeSet::new()),
        )?;
        self.everywhere(|at| if at.is_object() { claude_strict(at) } else { Ok(()) })
    }

    fn gemini_json(&self) -> Rule {
        rule("name", is_identifier(&self.name, "_.-"))?;
        rule("description", self.description_chars().is_some_and(|chars| chars > 0))?;
        rule("wrapper", !has(&self.body, "parameters"))?;
        self.everywhere(|at| {
            let mut keywords = at.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
            let is_alone = keywords.all(|it| matches!(it, "$ref" | "description" | "default"));
            rule("beside-reference", !has(at, "$ref") || is_alone)
        })
    }

    fn bedrock(&self) -> Rule {
        rule("description", self.description_chars() != Some(0))?;
        self.claude()
    }

    fn gemini(&self) -> Rule {
        rule("name", is_identifier(&self.name, "_.-"))?;
        rule("description", self.description_chars().is_some_and(|chars| chars > 0))?;
        let has_arguments = keys(&self.schema, "properties").next().is_some();
        rule("empty-parameters", has_arguments == has(&self.body, "parameters"))?;
        rule("depth", nesting(&self.schema, true) <= 32)?;
        self.everywhere(gemini)
    }

    pub(super) fn description(&self) -> Option<&str> {
        self.body["description"].as_str()
    }

    fn description_chars(&self) -> Option<usize> {
        self.description().map(length)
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
    let refused = |pattern: &str| {
        let (outside, has_bare_bracket) = outside_classes(pattern);
        escapes(pattern) || has_bare_bracket || looks_around(&outside)
    };
    rule("pattern", !schema::patterns(at).any(refused))
}

/// A pattern with `_` for each class and each escaped sign, and whether a class holds a bare `[`.
fn outside_classes(pattern: &str) -> (String, bool) {
    static PARTS: LazyLock<[regress::Regex; 2]> = LazyLock::new(|| {
        [r"\\[^a-zA-Z0-9]", r"\[[^\]]*\]"].map(|it| regress::Regex::new(it).expect("it is valid"))
    });
    let plain = PARTS[0].replace_all(pattern, "_");
    let is_bare = PARTS[1].find_iter(&plain).any(|class| plain[class.range()][1..].contains('['));
    (PARTS[1].replace_all(&plain, "_"), is_bare)
}

fn looks_around(outside: &str) -> bool {
    ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|opener| outside.contains(opener))
}

fn claude_strict(at: &Value) -> Rule {
    let keywords = at.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    rule("keyword", { keywords }.all(|keyword| CLAUDE_STRICT_KEYWORDS.contains(&keyword)))?;
    rule("type", ["type", "anyOf", "$ref"].iter().filter(|keyword| has(at, keyword)).count() == 1)?;
    let format = at["format"].as_str();
    rule("format", format.is_none_or(|it| it == "uri" || STRICT_FORMATS.contains(&it)))?;
    rule("bound", at["minItems"].as_f64().is_none_or(|least| least <= 1.0))?;
    rule("enum", inside(&at["enum"]).all(|member| !member.is_array() && !member.is_object()))?;
    let is_of_the_type = |member: &Value| match at["type"].as_str() {
        Some("string") => member.is_string(),
        Some("boolean") => member.is_boolean(),
        Some("null") => member.is_null(),
        Some("integer" | "number") => member.is_number(),
        _ => false,
    };
    rule("enum-type", inside(&at["enum"]).all(is_of_the_type))?;
    rule("object", !may_be(at, "object") || at["additionalProperties"] == false)?;
    let (outside, _) = outside_classes(at["pattern"].as_str().unwrap_or_default());
    let is_refused = |it: &str| it.starts_with(|c| matches!(c, 'b' | 'B' | 'k' | '1'..='9'));
    rule("pattern", !looks_around(&outside) && !outside.split('\\').skip(1).any(is_refused))
}

/// Whether a schema that is reached from `at` lies on the `path` to it.
fn leads_back<'v>(
    root: &'v Value,
    at: &'v Value,
    path: &mut Vec<*const Value>,
    done: &mut BTreeSet<*const Value>,
) -> bool {
    if path.contains(&std::ptr::from_ref(at)) {
        return true;
    }
    if !done.insert(at) {
        return false;
    }
    path.push(at);
    let mut next = schema::children(at).map(|(_, it)| it).chain(schema::target(root, at));
    let found = next.any(|next| with_ample_stack(|| leads_back(root, next, path, done)));
    path.pop();
    found
}

fn strict(at: &Value) -> Rule {
    rule("keyword", !STRICT_REFUSES.iter().any(|keyword| has(at, keyword)))?;
    rule("type", ["type", "anyOf", "$ref"].iter().any(|keyword| has(at, keyword)))?;
    rule("format", at["format"].as_str().is_none_or(|format| STRICT_FORMATS.contains(&format)))?;
    rule("size", inside(&at["enum"]).count() <= 250 || enum_chars(at) <= 15_000)?;
    let mut members = inside(&at["enum"]).filter_map(Value::as_str);
    rule("enum", !members.any(|member| member.contains(['"', '\n', '\r'])))?;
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
    rule("beside-union", typed || at.as_object().is_some_and(|fields| fields.len() == 1))?;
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
    (1..=LONGEST_NAME).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

fn is_identifier(text: &str, others: &str) -> bool {
    is_word(text, others) && text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

#[cfg(test)]
mod tests;
