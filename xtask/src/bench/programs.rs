//! Builds and runs the measuring programs of `benches/`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;
use toolsieve_benches::Selection;
use toolsieve_benches::figures::Timings;

use crate::support::{files, process, project, root, step, target_dir};

/// The programs' paths, by name.
pub(super) struct Programs(HashMap<String, PathBuf>);

impl Programs {
    /// Those that time intake alone. They share the fuzzers' dependencies.
    pub(super) fn short() -> Result<Programs> {
        step("Building", "the short bench");
        let flags = ["--package=toolsieve-benches", "--features=programs", "--bins"];
        Programs::built_by(project()?.plain_build()?.args(flags))
    }

    /// Criterion, with every family and peer.
    pub(super) fn full() -> Result<Programs> {
        step("Building", "the bench, with every peer");
        Programs::built_by(process::cargo().args(["bench", "--no-run"]))
    }

    /// Runs a cargo command that builds programs, and asks it where they are.
    pub(super) fn built_by(cargo: &mut Command) -> Result<Programs> {
        let messages = process::read(cargo.arg("--message-format=json-render-diagnostics"))?;
        let program = |line| {
            let message: Value = serde_json::from_str(line).ok()?;
            let (name, path) = (&message["target"]["name"], &message["executable"]);
            Some((name.as_str()?.into(), path.as_str()?.into()))
        };
        Ok(Programs(messages.lines().filter_map(program).collect()))
    }

    pub(super) fn path(&self, name: &str) -> Result<&Path> {
        Ok(self.0.get(name).with_context(|| format!("cargo built no program `{name}`"))?)
    }

    pub(super) fn timings(&self, selection: &Selection) -> Result<Vec<Timings>> {
        step("Measuring", "times");
        let Ok(criterion) = self.path("families") else {
            return lines(&mut process::command(self.path("timings")?), selection);
        };
        let (figures, mut command) = (tempfile::NamedTempFile::new()?, process::command(criterion));
        selection.pass_to(command.current_dir(root()).args(["--bench", "--noplot", "--quiet"]))?;
        // Only the best sample counts here, and a short one is the likeliest to be left in peace.
        command.args(["--warm-up-time=0.01", "--measurement-time=0.03"]);
        command.env("CRITERION_HOME", target_dir().join("criterion"));
        command.env("TOOLSIEVE_BENCH_FIGURES", figures.path()).stdout(std::io::stderr());
        // Criterion warns of each job that takes longer than that.
        let log = target_dir().join("criterion.log");
        process::run(command.stderr(std::fs::File::create(&log)?))
            .with_context(|| format!("the bench failed; {} says why", log.display()))?;
        Ok(serde_json::from_slice(&files::read(figures.path())?)?)
    }
}

/// Runs a program that prints a line of figures for each family.
pub(super) fn lines<T: DeserializeOwned>(
    command: &mut Command,
    selection: &Selection,
) -> Result<Vec<T>> {
    selection.pass_to(command)?;
    process::read(command)?.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}
