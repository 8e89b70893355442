//! What is started to serve a subject.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde_json::Value;
use toolsieve_engine::Adapter;

/// What an adapter's answer may open with. One that sorts its members has `at` first.
const ANSWERS: &[&str] =
    &["schema", "tool", "accepts", "arguments", "error", "refused", "at", "invalid", "call"];

/// `MODULE:NAME`.
#[derive(Clone)]
pub(super) struct Function {
    module: String,
    name: String,
}

impl FromStr for Function {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Function, Self::Err> {
        let parts = text.rsplit_once(':').filter(|(a, b)| !a.is_empty() && !b.is_empty());
        let (module, name) = parts.ok_or(
            "expected a module and a function with a colon between them, as in app:convert",
        )?;
        Ok(Function { module: module.into(), name: name.into() })
    }
}

impl Function {
    /// A folder for the module path, or `""`, and the name to import, also where a file's was given.
    fn python_module(&self) -> (&str, String) {
        let path = self.module.trim_start_matches("./");
        let path = path.strip_suffix(".py").unwrap_or(path);
        match path.rsplit_once('/') {
            Some((folder, name)) if !path.split('/').all(is_identifier) => (folder, name.into()),
            _ => ("", path.replace('/', ".")),
        }
    }
}

/// A relative path is looked for in `dir` first, which may have an environment of its own.
fn located(path: &Path, dir: Option<&Path>) -> PathBuf {
    if path.components().count() == 1 {
        return path.into();
    }
    let own = dir.map(|dir| dir.join(path)).filter(|path| path.exists()).unwrap_or(path.into());
    std::path::absolute(&own).unwrap_or(own)
}

fn is_identifier(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit())
        && !name.is_empty()
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

pub(super) enum Program {
    Python(Function),
    Node(Function),
    Adapter(Vec<String>),
}

impl Program {
    pub(super) fn is_function(&self) -> bool {
        !matches!(self, Program::Adapter(_))
    }

    /// One that runs in `dir`, or else in the current folder.
    pub(super) fn adapter(&self, interpreter: Option<&Path>, dir: Option<&Path>) -> Adapter {
        let interpreter = |usual: &str| located(interpreter.unwrap_or(usual.as_ref()), dir);
        let adapter = match self {
            Program::Python(function) => {
                let script = &*with_subject(include_str!("subject.py"), include_str!("adapter.py"));
                let (folder, module) = function.python_module();
                let args = ["-c", script, folder, &module, &function.name].map(PathBuf::from);
                let command = [interpreter("python3")].into_iter().chain(args);
                // The order of a set must not differ between the run and its replay.
                Adapter::new(command, ANSWERS).env("PYTHONHASHSEED", "0")
            }
            Program::Node(Function { module, name }) => {
                let script =
                    &*with_subject(include_str!("subject.mjs"), include_str!("adapter.mjs"));
                let args = ["--input-type=module", "-e", script, "--", module, name];
                Adapter::new([interpreter("node")].into_iter().chain(args.map(Into::into)), ANSWERS)
            }
            Program::Adapter(command) => Adapter::new(command, ANSWERS),
        };
        adapter.dir(dir.map(Path::to_owned))
    }

    /// The lines that bring a Python function into scope.
    pub(super) fn imports(&self) -> String {
        let Program::Python(function) = self else { return String::new() };
        let (folder, module) = function.python_module();
        let name = function.name.split('.').next().unwrap_or_default();
        let path = format!("import sys; sys.path.insert(0, {})\n", Value::from(folder));
        let path = if folder.is_empty() { "" } else { &path };
        match module.split('.').all(is_identifier) {
            true => format!("{path}from {module} import {name}\n"),
            false => format!("{path}{name} = __import__({}).{name}\n", Value::from(module)),
        }
    }
}

/// One script, with the text of `subject` in place of its import of that.
pub(super) fn with_subject(subject: &str, script: &str) -> String {
    let is_import = |line: &&str| {
        ["from subject ", "from __future__ "].iter().any(|it| line.starts_with(it))
            || line.ends_with(r#""./subject.mjs";"#)
    };
    let lines: Vec<_> = script.lines().filter(|line| !is_import(line)).collect();
    format!("{subject}\n\n{}\n", lines.join("\n"))
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Program::Python(it) | Program::Node(it) => write!(f, "{}:{}", it.module, it.name),
            Program::Adapter(command) => {
                f.write_str(&command.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

pub(super) fn quoted(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}
