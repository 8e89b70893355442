//! The campaign's side of the corpus: replaying its cases, and proposing more. The fuzzer `json`
//! does both, so a broken intake that crashes or hangs takes only that process with it.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use toolsieve_campaign::Campaign;
use toolsieve_campaign::fuzzer::RunOptions;
use toolsieve_engine::Folder;

use super::PROPOSALS;
use crate::support::{files, fuzzer, root, step};

const TARGET: &str = "json";
const TIME: Duration = Duration::from_secs(300);
const MOST_LINES: usize = 40;

#[derive(Serialize, Deserialize)]
pub(super) struct Replay {
    pub(super) cases: usize,
    /// What `corpus check` would say, if it failed.
    pub(super) changes: Vec<String>,
}

pub(super) fn replay(campaign: &Campaign) -> Result<Replay> {
    step("Replaying", "the cases");
    let (said, ending) = ask(campaign, None)?;
    let mut lines = said.lines();
    let cases = lines.next().and_then(|count| count.parse().ok());
    let cases =
        cases.with_context(|| ending.clone().unwrap_or_else(|| "it said nothing".into()))?;
    Ok(Replay { cases, changes: lines.take(MOST_LINES).map(str::to_owned).chain(ending).collect() })
}

/// Proposes cases from the working corpus, never from its private side. Names all that wait.
pub(super) fn propose(campaign: &Campaign) -> Result<BTreeSet<String>> {
    step("Proposing", "cases");
    if let (_, Some(ending)) = ask(campaign, Some(campaign.folder()))? {
        bail!(ending);
    }
    let paths = files::list(&campaign.folder().join(PROPOSALS))?;
    Ok(paths.iter().filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned())).collect())
}

/// What the fuzzer prints, and how it failed if it did.
fn ask(campaign: &Campaign, propose_in: Option<&Folder>) -> Result<(String, Option<String>)> {
    let built = campaign.fuzzers().iter().find(|it| it.target.name == TARGET);
    let fuzzer = built.cloned().map_or_else(|| fuzzer(TARGET), Ok)?;
    let temp = tempfile::tempdir()?;
    let answer = temp.path().join("answer");
    let mut command =
        fuzzer.command(RunOptions { timeout: TIME, ..Default::default() }, temp.path());
    command.arg("-runs=0").env("TOOLSIEVE_FUZZ_CORPUS", root().join("corpus"));
    command.env("TOOLSIEVE_FUZZ_ANSWER", &answer);
    command.envs(propose_in.map(|folder| ("TOOLSIEVE_FUZZ_PROPOSE", folder.path())));
    let failure = fuzzer.finish(&mut command)?.failure;
    let said = String::from_utf8_lossy(&files::read(&answer).unwrap_or_default()).into_owned();
    Ok((said, failure.map(|failure| format!("it failed: {}", failure.detail))))
}
