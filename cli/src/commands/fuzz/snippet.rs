//! A find as code in its subject's own language: a few lines that show it, or a test that fails on it.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;
use toolsieve_engine::{Failure, Status, files};
use toolsieve_judge::json::nearest;
use toolsieve_oracles::converter::{Kind, Promise};

use super::Setup;
use super::program::{Program, quoted, with_subject};
use super::roles::Role;

/// A reproducer reads a longer schema from its file.
const LONGEST_LITERAL: usize = 1_500;
const TOOL: &str = r#"{"name": "sample", "description": "A sample.", "inputSchema": schema}"#;
const MARK: &str = "Written by `toolsieve fuzz --tests`. Run it from the folder in which that ran.";

/// A find, with what is needed to call its subject.
pub(super) struct Snippet<'a> {
    pub(super) setup: &'a Setup,
    /// The expression that calls the subject, with `{}` for the arguments.
    pub(super) call: &'a str,
    pub(super) kind: Kind,
    pub(super) schema: &'a Value,
    pub(super) output: &'a Value,
    pub(super) failure: &'a Failure,
}

impl Snippet<'_> {
    /// What stands in Python, or else what does in JavaScript.
    fn either<T>(&self, python: T, javascript: T) -> T {
        if matches!(self.setup.program, Program::Python(_)) { python } else { javascript }
    }

    fn value(&self) -> &Value {
        &self.failure.evidence["value"]
    }

    /// `json` as a literal, unless that would lose the order of its members or a `__proto__`.
    fn literal(&self, json: &str) -> String {
        let (value, text) = (nearest(json).unwrap_or_default(), Value::from(json));
        let written = value.to_string();
        match self.either(written == json, !json.contains("__proto__")) {
            true => self.either(python(&value), json.to_owned()),
            false => format!("{}({text})", self.either("json.loads", "JSON.parse")),
        }
    }

    fn define(&self, name: &str, expression: &str) -> String {
        self.either(format!("{name} = {expression}"), format!("const {name} = {expression};"))
    }

    /// The lines that define the subject's arguments, and the expression that calls it with them.
    fn inputs(&self, schema: &str, python_tool: &str) -> (Vec<String>, String) {
        let (args, value) = (&self.setup.args, self.setup.value_for(self.schema, self.value()));
        let mut lines = vec![self.define("schema", schema)];
        lines.extend(args.tool.then(|| self.define("tool", self.either(python_tool, TOOL))));
        let has_value =
            (!value.is_null() || self.kind == Kind::Loosened) && self.kind != Kind::Lost;
        lines.extend(has_value.then(|| self.define("value", &self.literal(&value.to_string()))));
        let first = if args.tool { "tool" } else { "schema" };
        let second = if args.role == Role::Call { ", value" } else { "" };
        (lines, self.call.replace("{}", &[first, second].concat()))
    }

    /// A few lines that show the find. A long schema is read from the saved case in `file`.
    pub(super) fn reproducer(&self, file: &Path) -> String {
        let (setup @ Setup { args, program, .. }, text) =
            (self.setup, self.setup.spell(self.schema));
        let is_short = text.len() <= LONGEST_LITERAL || setup.keeps(Promise::Order);
        let path = Value::from(file.to_string_lossy());
        let schema = match program {
            Program::Adapter(_) if is_short || args.tool || args.role != Role::Converter => {
                let request = quoted(&setup.request(self.schema, self.value()));
                return format!("printf '%s\\n' {request} | {program}");
            }
            Program::Adapter(_) => {
                return format!("(cat {}; echo) | {program}", files::as_argument(file));
            }
            _ if is_short => self.literal(&text),
            Program::Python(_) => format!("json.load(open({path}, \"rb\"))[\"schema\"]"),
            _ => format!("JSON.parse((await import(\"node:fs\")).readFileSync({path})).schema"),
        };
        let tool =
            format!(r#"type("Tool", (dict,), {{**{TOOL}, "input_schema": schema}})({TOOL})"#);
        let (mut lines, mut shown) = self.inputs(&schema, &tool);
        if let Some(check) = self.failure.evidence["check"].as_str().filter(|it| !it.is_empty()) {
            lines.push(self.define("validator", &std::mem::replace(&mut shown, check.into())));
        } else if self.failure.cause == "lost/input" {
            lines.push(self.define("output", &std::mem::replace(&mut shown, "schema".into())));
        }
        lines.push(
            self.either(
                format!("print({shown})"),
                format!("console.log(JSON.stringify({shown}));"),
            ),
        );
        if matches!(self.kind, Kind::Narrowed | Kind::Loosened) {
            let verb = if self.kind == Kind::Narrowed { "accepts" } else { "refuses" };
            let remark = format!("The schema {verb} this value, and what was made of it does not.");
            lines.push(format!("{} {remark}", self.either("#", "//")));
        }
        let body = lines.join("\n");
        let modules = self.either(&["asyncio", "json", "pydantic"][..], &[]).iter();
        let imports = modules.filter(|it| body.contains(&format!("{it}.")));
        let imports: String = imports.map(|module| format!("import {module}\n")).collect();
        imports + &program.imports() + &body
    }

    /// What holds of the function `call` once the bug is fixed, in terms of the helpers.
    fn assertions(&self) -> Vec<String> {
        let args = &self.setup.args;
        let (not, wait) = self.either(("not ", ""), ("!", "await "));
        let of = |value: &Value| self.literal(&value.to_string());
        let (output, value, recorded) =
            (format!("data({wait}call())"), of(self.value()), of(self.output));
        let returns = format!("{wait}returns(call, {})", of(&args.refusals.clone().into()));
        let differs = format!("{not}same({output}, {recorded})");
        let unless = if self.kind == Kind::Loosened { not } else { "" };
        vec![match (self.kind, self.failure.cause.split('/').nth(1).unwrap_or_default()) {
            (kind, _) if kind.is_costly() => format!("{wait}cheap(call, {})", args.timeout),
            (Kind::Narrowed | Kind::Loosened, _) if args.role == Role::Validator => {
                format!("{unless}{output}")
            }
            (kind, _) if kind == Kind::Raised || args.role == Role::Validator => returns,
            // What a provider's rules allow in place of the value is more than a test can say.
            (Kind::Narrowed | Kind::Loosened, _) if args.provider.is_none() && !args.tool => {
                format!("{unless}({wait}fits({output}, value))")
            }
            (Kind::Altered, _) => return vec![format!("holds({output}, {value})"), differs],
            (Kind::Lost, "input") => {
                return vec![returns, format!("same(schema, {})", of(self.schema))];
            }
            (Kind::Lost, "order") => format!("ordered({output}, {value})"),
            (Kind::Lost, "description" | "default" | "format") => {
                format!("mentions({output}, {value}) > mentions({recorded}, {value})")
            }
            _ => differs,
        }]
    }

    /// One test, which is skipped if the find is accepted.
    pub(super) fn test(&self, id: &str, status: Status) -> String {
        let schema = self.literal(&self.setup.spell(self.schema));
        let (mut lines, call) = self.inputs(&schema, &format!("Tool({TOOL})"));
        let mut call =
            self.either(format!("settled({call})"), call.replacen("import(", "load(", 1));
        // A validator that cannot be built is not asked about anything.
        if self.setup.args.role == Role::Validator
            && (self.kind == Kind::Invalid || !self.value().is_null())
        {
            call =
                format!("accepts({call}, {})", if self.value().is_null() { "{}" } else { "value" });
        }
        lines.push(
            self.define("call", &format!("{} {call}", self.either("lambda:", "async () =>"))),
        );
        let (message, is_skipped) =
            (Value::from(&*self.failure.detail), status == Status::Accepted);
        lines.extend(self.assertions().iter().map(|it| {
            self.either(format!("assert {it}, {message}"), format!("assert.ok({it}, {message});"))
        }));
        let skip = if is_skipped { "@pytest.mark.skip(reason=\"accepted\")\n" } else { "" };
        let (name, body) = (id.replace('-', "_"), lines.join(self.either("\n    ", "\n  ")));
        self.either(
            format!("\n\n{skip}def test_{name}():\n    {body}\n"),
            format!("\ntest(\"{id}\", {{ skip: {is_skipped} }}, async () => {{\n  {body}\n}});\n"),
        )
    }
}

/// Fails unless tests for this subject can be written to `path` without a loss.
pub(super) fn may_write_tests(program: &Program, path: &Path) -> Result<()> {
    ensure!(program.is_function(), "--tests needs --python or --node");
    let text = if path.exists() { files::read(path)? } else { Vec::new() };
    let is_ours = String::from_utf8_lossy(&text).lines().take(1).all(|it| it.ends_with(MARK));
    ensure!(is_ours, "{} was not written by --tests: name a new file", path.display());
    Ok(())
}

/// A whole file of `tests`, for pytest or `node:test`.
pub(super) fn test_file(program: &Program, tests: &str) -> String {
    if let Program::Python(_) = program {
        let helpers = with_subject(include_str!("subject.py"), include_str!("helpers.py"));
        return format!("# {MARK}\n{helpers}\n\nimport pytest\n{}{tests}", program.imports());
    }
    let helpers = with_subject(include_str!("subject.mjs"), include_str!("helpers.mjs"));
    let imports = "import assert from \"node:assert\";\nimport test from \"node:test\";";
    format!("// {MARK}\n{imports}\n\n{helpers}{tests}")
}

/// `value` as a Python literal. JSON's strings and numbers are Python's too.
fn python(value: &Value) -> String {
    let list = |items: Vec<String>| items.join(", ");
    match value {
        Value::Null => "None".into(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Value::Array(items) => format!("[{}]", list(items.iter().map(python).collect())),
        Value::Object(members) => {
            let member =
                |(key, value): (&String, _)| format!("{}: {}", Value::from(&**key), python(value));
            format!("{{{}}}", list(members.iter().map(member).collect()))
        }
        other => other.to_string(),
    }
}
