//! Puts each client on trial, alone and behind the guard, and writes `docs/scoreboard.md`.

mod clients;
mod experiment;
mod page;

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use self::clients::Client;
use super::install;
use crate::support::{Outcome, files, process, root, step};

const GENERATED_LISTS: usize = 100;
const TIMEOUT_SECONDS: u64 = 10;
/// More than there are cores, since most of the time goes on waiting for clients that hang.
const JOBS: usize = 6;

/// One client's trial.
struct Column {
    client: Client,
    guarded: bool,
    runs: Vec<Run>,
}

/// A run in a trial's JSON report.
#[derive(Deserialize, Serialize)]
struct Run {
    name: String,
    suite: String,
    outcome: String,
    detail: String,
    tools: Vec<String>,
}

pub(super) fn run(toolsieve: &Path, reuse: bool) -> Result<Outcome> {
    let clients = clients::all()?;
    let mut columns = Vec::new();
    for guarded in [false, true] {
        for client in &clients {
            let runs = hold_trial(toolsieve, client, guarded, reuse)?;
            columns.push(Column { client: client.clone(), guarded, runs });
        }
    }
    files::write(&root().join("docs/scoreboard.md"), page::render(&columns)?)?;
    step("Wrote", "docs/scoreboard.md");
    let mut found = false;
    for column in columns.iter().filter(|column| column.is_ours()) {
        // Other people's failures are only reported. These are the cases that we promise.
        let promised =
            |run: &&Run| ["classic/", "reported/"].iter().any(|group| run.name.starts_with(group));
        for run in column.runs.iter().filter(promised).filter(|run| run.failed()) {
            step("Failed", format_args!("{}: {}: {}", column.title(), run.name, run.outcome));
            found = true;
        }
    }
    Ok(Outcome::found_if(found))
}

fn hold_trial(toolsieve: &Path, client: &Client, guarded: bool, reuse: bool) -> Result<Vec<Run>> {
    #[derive(Deserialize)]
    struct Report {
        runs: Vec<Run>,
    }

    let name = format!("{}{}", client.name, if guarded { "-guarded" } else { "" });
    let out = install::home().join("scoreboard").join(&name);
    let report = out.join("report.json");
    if !(reuse && report.exists()) {
        let adapter = client.prepare()?;
        step("Trying", &name);
        let status = process::status(
            process::command(toolsieve)
                .args(["trial", "--shrink=0", "--fail-on=crashed,hung,lost,dangerous"])
                .args([format!("--runs={GENERATED_LISTS}"), format!("--jobs={JOBS}")])
                .arg(format!("--timeout={TIMEOUT_SECONDS}"))
                .args(guarded.then_some("--guard"))
                .args([
                    "--suite",
                    if client.lists { "corpus,generated,results" } else { "results" },
                ])
                .arg("--out")
                .arg(&out)
                .arg("--")
                .args(adapter)
                .stdout(Stdio::null()),
        )?;
        ensure!(matches!(status.code(), Some(0 | 1)), "the trial of {name} could not be held");
    }
    let parsed = serde_json::from_slice::<Report>(&files::read(&report)?);
    Ok(parsed.with_context(|| format!("cannot read {}", report.display()))?.runs)
}

impl Column {
    /// Whether toolsieve answers for the outcomes.
    fn is_ours(&self) -> bool {
        self.guarded || self.client.name == "toolsieve"
    }

    fn title(&self) -> String {
        format!("{}{}", self.client.name, if self.guarded { " behind the guard" } else { "" })
    }

    fn run(&self, name: &str) -> Option<&Run> {
        self.runs.iter().find(|run| run.name == name)
    }
}

impl Run {
    /// Whether the client ended without the healthy tools.
    fn lost(&self) -> bool {
        ["lost", "hung", "crashed"].contains(&self.outcome.as_str())
    }

    fn failed(&self) -> bool {
        self.lost() || self.outcome == "dangerous"
    }
}
