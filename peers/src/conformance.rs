//! The client under the official conformance suite.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::install;
use crate::support::{Outcome, files, process};

/// No stable release has the scenarios of 2026-07-28.
const SUITE: &str = "@modelcontextprotocol/conformance@0.2.0-alpha.12";
const OLDEST_NODE: u32 = 22;

pub(super) fn run() -> Result<Outcome> {
    let version = process::read(process::command("node").arg("--version"))?;
    let major = version.trim_start_matches('v').split('.').next().and_then(|it| it.parse().ok());
    ensure!(
        major >= Some(OLDEST_NODE),
        "the suite needs Node.js {OLDEST_NODE} or later, not {}",
        version.trim()
    );
    let suite = install::npm("conformance", &[SUITE])?.join("node_modules/.bin/conformance");
    let client = install::example("conformance")?;
    let listing = process::read(process::command(&suite).args(["list", "--client"]))?;
    let scenarios = scenarios(&listing);
    ensure!(!scenarios.is_empty(), "the suite lists no client scenario");

    println!(
        "| Scenario | Revision | Result | Checks passed | Failed | Warnings | Skipped |\n|---|---|---|---|---|---|---|"
    );
    let mut failed = false;
    for (scenario, revision) in scenarios {
        let (passed, statuses) = run_scenario(&suite, &client, scenario, revision)?;
        let counts = ["SUCCESS", "FAILURE", "WARNING", "SKIPPED"]
            .map(|status| statuses.iter().filter(|it| *it == status).count().to_string());
        let result = if passed { "passed" } else { "FAILED" };
        println!("| `{scenario}` | {revision} | {result} | {} |", counts.join(" | "));
        failed |= !passed;
    }
    Ok(Outcome::found_if(failed))
}

/// Each scenario with each of its revisions, but for authorisation and extensions.
fn scenarios(listing: &str) -> Vec<(&str, &str)> {
    let rows = listing.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split_once(" ["));
    rows.filter(|(name, _)| !name.starts_with("auth/"))
        .flat_map(|(name, tags)| tags.trim_end_matches(']').split(',').map(move |tag| (name, tag)))
        .filter(|(_, tag)| tag.starts_with("20"))
        .collect()
}

/// The suite's own verdict, and the status of each check. Its output stays in the results folder.
fn run_scenario(
    suite: &Path,
    client: &Path,
    scenario: &str,
    revision: &str,
) -> Result<(bool, Vec<String>)> {
    let dir = install::home().join("conformance-results").join(format!("{scenario}-{revision}"));
    let _ = std::fs::remove_dir_all(&dir);
    files::create_dir(&dir)?;
    let output = File::create(dir.join("output.txt"))?;
    let mut command = process::command(suite);
    command.args(["client", "--scenario", scenario, "--spec-version", revision]);
    command.arg("--command").arg(client).arg("--output-dir").arg(&dir);
    let passed = process::status(command.stderr(output.try_clone()?).stdout(output))?.success();

    let runs = std::fs::read_dir(&dir)?.flatten().map(|run| run.path().join("checks.json"));
    let checks = runs.into_iter().find(|checks| checks.exists());
    let checks =
        checks.with_context(|| format!("the suite left no checks in {}", dir.display()))?;
    let checks: Vec<Value> = serde_json::from_slice(&files::read(&checks)?)?;
    Ok((
        passed,
        checks.iter().filter_map(|check| Some(check["status"].as_str()?.to_owned())).collect(),
    ))
}
