//! The campaign's side of the corpus: replaying its cases, and proposing more.

use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use toolsieve_campaign::Campaign;
use toolsieve_campaign::fuzzer::Input;

use super::PROPOSALS;
use crate::corpus;
use crate::support::{files, own_path, process};

const TIME_TO_REPLAY: Duration = Duration::from_secs(300);
const MOST_LINES: usize = 40;
const PROPOSALS_A_NIGHT: usize = 5;

#[derive(Serialize, Deserialize)]
pub(super) struct Replay {
    pub(super) cases: usize,
    /// What `corpus check` said, if it failed.
    pub(super) changes: Vec<String>,
}

/// Runs `corpus check` in a process of its own, since a broken intake may crash or hang.
pub(super) fn replay(campaign: &Campaign) -> Result<Replay> {
    let cases = toolsieve_corpus::cases().len();
    campaign.say("Replaying", format_args!("{cases} cases"));
    let path = campaign.folder().scratch().join("replay.log");
    let log = File::create(&path)?;
    let mut command = process::command(own_path()?);
    command.args(["corpus", "check"]).stdout(log.try_clone()?).stderr(log);
    let (mut check, deadline) = (process::spawn(&mut command)?, Instant::now() + TIME_TO_REPLAY);
    let ending = loop {
        match check.child.try_wait()? {
            Some(status) if status.success() => break None,
            Some(status) => break Some(format!("the replay failed ({status})")),
            None if Instant::now() > deadline => break Some("the replay hangs".to_owned()),
            None => thread::sleep(Duration::from_millis(50)),
        }
    };
    let mut changes = Vec::new();
    if let Some(ending) = ending {
        let said = String::from_utf8_lossy(&files::read(&path)?).into_owned();
        changes.extend(said.lines().take(MOST_LINES).map(str::to_owned).chain([ending]));
    }
    Ok(Replay { cases, changes })
}

/// Proposes cases from the working corpus, never from its private side.
pub(super) fn propose(campaign: &Campaign) -> Result<Vec<String>> {
    campaign.say("Proposing", "cases");
    let mut lists = Vec::new();
    for fuzzer in campaign.fuzzers().iter().filter(|it| it.target.input == Input::List) {
        for path in files::list(&campaign.folder().inputs(&fuzzer.target.name))? {
            lists.push(files::read(&path)?);
        }
    }
    let into = campaign.folder().join(PROPOSALS);
    let propose = || corpus::propose(lists, &into, PROPOSALS_A_NIGHT);
    panic::catch_unwind(AssertUnwindSafe(propose)).map_err(|_| anyhow!("intake panicked"))?
}
