//! One run: a server is prepared, the client meets it, and the answer is judged.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tempfile::TempDir;
use toolsieve_wire::serve::{Fault, Record};

use super::Trial;
use super::adapter::{Adapter, Answer};
use super::exhibit::Exhibit;
use super::outcome::{self, Judgement, Outcome};
use super::subject::{Call, Task};

/// A place where one run at a time is held.
pub(super) struct Bench<'a> {
    trial: &'a Trial,
    pub(super) adapter: Adapter<'a>,
    toolsieve: PathBuf,
}

impl<'a> Bench<'a> {
    pub(super) fn new(trial: &'a Trial) -> Result<Bench<'a>> {
        let toolsieve = std::env::current_exe().context("cannot find toolsieve's own path")?;
        Ok(Bench { trial, adapter: Adapter::new(trial), toolsieve })
    }

    pub(super) fn run(&mut self, task: &Task) -> Result<Judgement> {
        match task {
            Task::List(exhibit) => self.list(exhibit, None),
            Task::Paging(exhibit, fault) => self.list(exhibit, Some(*fault)),
            Task::Call(call) => self.call(*call),
        }
    }

    pub(super) fn list(&mut self, exhibit: &Exhibit, fault: Option<Fault>) -> Result<Judgement> {
        let folder = folder()?;
        let (list, journal) = (folder.path().join("list.json"), folder.path().join("journal"));
        fs::write(&list, &exhibit.bytes).context("cannot write a list to the temporary folder")?;
        let job = self.job(&journal, fault, &[&list.to_string_lossy()]);
        Ok(match self.adapter.ask(&job, &journal)? {
            Answer::Tools(printed) => exhibit.judge(Ok(&printed)),
            Answer::Error(error) => exhibit.judge(Err(&error)),
            Answer::Crashed(how) => exhibit.blame(Judgement::new(Outcome::Crashed, &how)),
            Answer::Hung => exhibit.blame(self.hung(&journal)),
            Answer::Result(_) => bail!("the adapter printed `result` for a job that has no `call`"),
        })
    }

    fn call(&mut self, Call { fault, published }: Call) -> Result<Judgement> {
        let folder = folder()?;
        let journal = folder.path().join("journal");
        let schema = if published { "publish" } else { "hide" };
        let mut job = self.job(&journal, fault, &["--output-schema", schema]);
        job["call"] =
            json!({"name": "get_account_balance", "arguments": {"account_id": "ACC-4471"}});
        let got = match self.adapter.ask(&job, &journal)? {
            Answer::Result(result) => Ok(result),
            Answer::Error(error) => Err(error),
            Answer::Crashed(how) => return Ok(Judgement::new(Outcome::Crashed, &how)),
            Answer::Hung => return Ok(self.hung(&journal)),
            Answer::Tools(_) => bail!(
                "the adapter printed `tools` for a job that has a `call`; \
                 if it only lists, pass `--suite corpus,generated`"
            ),
        };
        // The journal is the proof that the fault was delivered.
        let journal = fs::read_to_string(&journal).unwrap_or_default();
        let Some(record) = journal.lines().last().map(Record::from_json).transpose()? else {
            let error = got.err().unwrap_or_default();
            return Ok(Judgement::new(Outcome::Lost, &format!("the server got no call. {error}")));
        };
        let sent: Value =
            record.sent.as_deref().and_then(|sent| sent.parse().ok()).unwrap_or_default();
        Ok(outcome::judge_call(&sent["result"], record.sent == Some(record.truth), got))
    }

    fn job(&self, journal: &Path, fault: Option<Fault>, options: &[&str]) -> Value {
        let log = journal.with_file_name("guard.log");
        let [toolsieve, journal, log] = [&self.toolsieve, journal, &log].map(Path::to_string_lossy);
        let mut args = Vec::new();
        if self.trial.behind_guard {
            args.extend(["guard", "--log", &log, "--", &toolsieve]);
        }
        args.extend(["serve", "--journal", &journal]);
        args.extend(fault.into_iter().flat_map(|fault| ["--fault", fault.name()]));
        args.extend(options);
        json!({"command": toolsieve, "args": args})
    }

    fn hung(&self, journal: &Path) -> Judgement {
        if !journal.exists() {
            return Judgement::new(Outcome::Hung, "the server was never started");
        }
        Judgement::new(Outcome::Hung, &format!("no answer in {} s", self.trial.timeout.as_secs()))
    }
}

fn folder() -> Result<TempDir> {
    TempDir::with_prefix("toolsieve-trial-").context("cannot create a temporary folder")
}
