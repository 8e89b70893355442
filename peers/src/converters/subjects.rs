//! Other people's converters, and how each is installed and fuzzed.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolsieve_core::export::Provider;
use toolsieve_oracles::converter::tool_with;

use crate::install;
use crate::support::{files, process, root};

/// A row of `subjects.toml` or `released.toml`, which explain the fields.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Subject {
    pub(super) name: String,
    language: Language,
    package: String,
    pub(super) version: String,
    pub(super) fixed: Option<String>,
    report: String,
    beside: Vec<String>,
    entry: String,
    flags: Vec<String>,
    pub(super) faults: Vec<Fault>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
enum Language {
    Python,
    JavaScript,
    #[default]
    Rust,
}

/// One mistake or limit in a converter's source, and what its finds look like.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fault {
    title: String,
    causes: Vec<String>,
    #[serde(default)]
    shows: Vec<String>,
    pub(super) documented: Option<String>,
}

impl Fault {
    pub(super) fn has(&self, find: &Value) -> bool {
        let text = format!("{} {}", find["schema"], find["message"]);
        self.causes.iter().any(|it| find["cause"] == **it || find["kind"] == **it)
            && self.shows.iter().all(|part| text.contains(part))
    }
}

pub(super) fn folder() -> PathBuf {
    root().join("peers/src/converters")
}

fn read<T: serde::de::DeserializeOwned>(file: &str) -> Result<BTreeMap<String, Vec<T>>> {
    toml::from_slice(&files::read(&folder().join(file))?).with_context(|| format!("in {file}"))
}

pub(super) fn released() -> Result<Vec<Subject>> {
    Ok(read("released.toml")?.into_values().flatten().collect())
}

/// Those of the scoreboard, with our own exports last.
pub(super) fn scoreboard() -> Result<Vec<Subject>> {
    let mut all: Vec<Subject> = read("subjects.toml")?.into_values().flatten().collect();
    let mut faults = read("faults.toml")?;
    all.iter_mut().for_each(|it| it.faults = faults.remove(&it.name).unwrap_or_default());
    ensure!(faults.is_empty(), "faults.toml has {:?}, and subjects.toml does not", faults.keys());
    all.extend(Provider::ALL.iter().map(|provider| Subject {
        name: format!("toolsieve-{provider}"),
        entry: provider.to_string(),
        flags: ["--tool", "--for", provider.as_str()].map(String::from).into(),
        ..Subject::default()
    }));
    Ok(all)
}

/// Installs the packages that the scoreboard has in one language, which share a folder.
fn install_shared(language: Language) -> Result<PathBuf> {
    let all = scoreboard()?;
    let theirs = all.iter().filter(|it| it.language == language && !it.is_ours());
    let folder = ["converters-python", "converters-node", "converters-rust"][language as usize];
    language.install(folder, &BTreeSet::from_iter(theirs.map(|it| it.pin(&it.version))))
}

impl Language {
    /// Gives the Python that has the packages, the folder for Node.js, or the Rust adapter.
    fn install(self, name: &str, pins: &BTreeSet<String>) -> Result<PathBuf> {
        let pins = Vec::from_iter(pins.iter().map(String::as_str));
        match self {
            Language::Python => Ok(install::pip(name, &pins)?.join("python")),
            Language::JavaScript => install::npm(name, &pins),
            Language::Rust => install::crates(name, &pins, &folder().join("adapter.rs.in")),
        }
    }
}

impl Subject {
    pub(super) fn is_ours(&self) -> bool {
        self.package.is_empty()
    }

    fn pin(&self, version: &str) -> String {
        let sign = if self.language == Language::Python { "==" } else { "@" };
        format!("{}{sign}{version}", self.package)
    }

    pub(super) fn dir(&self) -> PathBuf {
        install::home()
            .join(if self.fixed.is_some() { "released" } else { "converters" })
            .join(&self.name)
    }

    fn install(&self, version: &str) -> Result<PathBuf> {
        let pins = self.beside.iter().cloned().chain([self.pin(version)]).collect();
        match self.fixed {
            _ if self.is_ours() => install::binary("toolsieve-peers", "adapter-export"),
            Some(_) => self.language.install(&format!("released-{}-{version}", self.name), &pins),
            None => install_shared(self.language),
        }
    }

    /// The JSON report of one run on this version.
    pub(super) fn fuzz(&self, toolsieve: &Path, version: &str, flags: &[&str]) -> Result<Vec<u8>> {
        let (mut command, installed) = (process::command(toolsieve), self.install(version)?);
        command.args(["fuzz", "--jobs=1", "--timeout=2", "--format=json", "--dir"]);
        command.arg(self.dir()).args(flags).args(&self.flags);
        match self.language {
            Language::Python => {
                let cache = install::home().join("cache");
                command.current_dir(folder()).env("PYTHONPYCACHEPREFIX", cache);
                command.args(["--python", &self.entry, "--interpreter"]).arg(installed)
            }
            Language::JavaScript => {
                let glue = files::read(&folder().join("glue.mjs"))?;
                files::write(&installed.join("glue.mjs"), glue)?;
                command.current_dir(installed).args(["--node", &self.entry])
            }
            Language::Rust => command.arg("--").arg(installed).arg(&self.entry),
        };
        let report = command.stderr(Stdio::inherit()).output()?.stdout;
        ensure!(!report.is_empty(), "{} {version} could not be fuzzed", self.name);
        Ok(report)
    }

    /// For each find of the `report`, whether Python's `jsonschema` agrees, if it can tell.
    pub(super) fn confirm(&self, report: &Path) -> Result<Vec<Option<bool>>> {
        let mut confirm = process::command(install_shared(Language::Python)?);
        confirm.arg(folder().join("confirm.py")).arg(report).args(&self.flags);
        Ok(serde_json::from_str(&process::read(&mut confirm)?)?)
    }

    /// Whether our own export tells its caller of the very change that is found.
    pub(super) fn owns_up(&self, find: &Value) -> Result<bool> {
        let mut adapter = Command::new(self.install("")?);
        let mut adapter =
            adapter.arg(&self.entry).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let request = json!({"tool": tool_with(&find["schema"])});
        writeln!(adapter.stdin.take().context("no standard input")?, "{request}")?;
        let answer: Value = serde_json::from_slice(&adapter.wait_with_output()?.stdout)?;
        let told = |code: &str| {
            answer["findings"].as_array().is_some_and(|all| all.contains(&code.into()))
        };
        let kind = find["kind"].as_str().filter(|it| ["narrowed", "loosened"].contains(it));
        Ok(kind.is_some_and(|kind| told(&format!("export-{kind}")) || told("export-flattened")))
    }
}

#[test]
fn every_subject_is_pinned_and_a_label_needs_its_cause_and_its_texts() {
    let (released, scoreboard) = (released().unwrap(), scoreboard().unwrap());
    assert!(scoreboard.iter().all(|it| it.is_ours() || !it.version.is_empty()));
    assert!(released.iter().all(|it| it.fixed.is_some() && it.faults.len() == 1));
    let fault = &released.iter().find(|it| it.name == "pai").unwrap().faults[0];
    let has = |(kind, message)| fault.has(&json!({"kind": kind, "message": message}));
    assert_eq!(
        [("raised", "'bool'"), ("raised", "'list'"), ("hung", "'bool'")].map(has),
        [true, false, false]
    );
}
