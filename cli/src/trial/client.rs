//! One run: a server is prepared, the client meets it, and the answer is judged.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tempfile::TempDir;
use toolsieve_engine::{Adapter, Reply};
use toolsieve_wire::serve::{Fault, Record};

use super::Trial;
use super::case::{Call, Pages, Task};
use super::list::List;
use super::outcome::{self, Blame, Judgement, Outcome};

/// A client, by way of its adapter.
pub(super) struct Client<'a> {
    pub(super) trial: &'a Trial,
    pub(super) adapter: Adapter,
    pub(super) timeout: Duration,
    toolsieve: PathBuf,
}

/// What came of a job.
enum Answer {
    /// The whole line, which need not be sound JSON.
    Tools(Vec<u8>),
    Result(Value),
    Error(String),
    None(Judgement),
}

impl<'a> Client<'a> {
    pub(super) fn new(trial: &'a Trial) -> Result<Client<'a>> {
        let toolsieve = std::env::current_exe().context("cannot find toolsieve's own path")?;
        let adapter = Adapter::new(&trial.client, &["tools", "result", "error"]);
        Ok(Client { trial, adapter, timeout: Duration::from_secs(trial.timeout), toolsieve })
    }

    /// Of several outcomes, the run's is the first that fails the trial.
    pub(super) fn meet(&mut self, task: &Task) -> Result<Judgement> {
        let mut all = match task {
            Task::List(list) => self.list(list, Pages::One, self.timeout)?,
            Task::Paging(list, pages) => self.list(list, *pages, self.timeout)?,
            Task::Call(call) => vec![self.call(*call)?],
        };
        Ok(all.swap_remove(all.iter().position(|it| self.trial.fails(it)).unwrap_or(0)))
    }

    /// At least one judgement.
    pub(super) fn list(
        &mut self,
        list: &List,
        pages: Pages,
        timeout: Duration,
    ) -> Result<Vec<Judgement>> {
        let folder = folder()?;
        let (path, journal) = (folder.path().join("list.json"), folder.path().join("journal"));
        fs::write(&path, &list.bytes).context("cannot write a list to the temporary folder")?;
        let path = path.to_string_lossy();
        let (fault, options): (_, &[&str]) = match pages {
            Pages::One => (None, &[&path]),
            Pages::Sound => (None, &["--page-size", "1", &path]),
            Pages::Faulty(fault) => (Some(fault), &[&path]),
        };
        let job = self.job(&journal, fault, options);
        // Giving up is a sound answer to pages that never end.
        let is_endless = fault.is_some_and(Fault::is_endless);
        let mut all = match self.ask(&job, &journal, timeout)? {
            Answer::Tools(printed) if is_endless => {
                List::new(b"[]".into()).judge(&printed, &self.trial.fail_on)
            }
            Answer::Tools(printed) => list.judge(&printed, &self.trial.fail_on),
            Answer::Error(error) if is_endless || !list.has_usable_tool() => {
                vec![Judgement::new(Outcome::Refused, &error)]
            }
            Answer::Error(error) => vec![Judgement::new(Outcome::Lost, &error)],
            Answer::None(judgement) => vec![judgement],
            Answer::Result(_) => bail!("the adapter printed `result` for a job that has no `call`"),
        };
        // Of the paging faults, only an empty cursor is within the specification.
        let is_rubbish = fault.is_some_and(|fault| fault != Fault::CursorEmpty);
        for it in all.iter_mut().filter(|it| it.outcome != Outcome::Kept) {
            it.blame = Some(if is_rubbish { Blame::Server } else { list.blame(it.outcome) });
        }
        Ok(all)
    }

    fn call(&mut self, Call { fault, published }: Call) -> Result<Judgement> {
        let folder = folder()?;
        let journal = folder.path().join("journal");
        let schema = if published { "publish" } else { "hide" };
        let mut job = self.job(&journal, fault, &["--output-schema", schema]);
        job["call"] =
            json!({"name": "get_account_balance", "arguments": {"account_id": "ACC-4471"}});
        let mut judgement = match self.ask(&job, &journal, self.timeout)? {
            Answer::Result(result) => judge_call(&journal, Ok(result))?,
            Answer::Error(error) => judge_call(&journal, Err(error))?,
            Answer::None(judgement) => judgement,
            Answer::Tools(_) => bail!(
                "the adapter printed `tools` for a job that has a `call`; \
                 if it only lists, pass `--suite corpus,generated`"
            ),
        };
        let blame = if fault.is_some() { Blame::Server } else { Blame::Client };
        judgement.blame = (judgement.outcome != Outcome::Kept).then_some(blame);
        Ok(judgement)
    }

    fn job(&self, journal: &Path, fault: Option<Fault>, options: &[&str]) -> Value {
        let log = journal.with_file_name("guard.log");
        let [toolsieve, journal, log] = [&self.toolsieve, journal, &log].map(Path::to_string_lossy);
        let mut args = Vec::new();
        if self.trial.guard {
            args.extend(["guard", "--log", &log, "--", &toolsieve]);
        }
        args.extend(["serve", "--journal", &journal]);
        args.extend(fault.into_iter().flat_map(|fault| ["--fault", fault.name()]));
        args.extend(options);
        json!({"command": toolsieve, "args": args})
    }

    /// The clock starts when the server creates its journal, so that a slow start is no hang.
    fn ask(&mut self, job: &Value, journal: &Path, timeout: Duration) -> Result<Answer> {
        let none = |outcome, detail: &str| Answer::None(Judgement::new(outcome, detail));
        let job = job.to_string();
        Ok(match self.adapter.ask_within(job.as_bytes(), timeout, &|| journal.exists())? {
            Reply::Line(line) => read_answer(line),
            Reply::Crashed(how) | Reply::OutOfMemory(how) => none(Outcome::Crashed, &how),
            Reply::Hung(_) if !journal.exists() => {
                none(Outcome::Hung, "the server was never started")
            }
            Reply::Hung(how) => none(Outcome::Hung, &how),
        })
    }
}

fn read_answer(line: Vec<u8>) -> Answer {
    let key = line.split(|&byte| byte == b'"').nth(1).unwrap_or_default();
    if key == b"tools" {
        return Answer::Tools(line);
    }
    let mut answer = serde_json::from_slice::<Value>(&line).unwrap_or_default();
    match (answer.get_mut("result").map(Value::take), answer["error"].as_str()) {
        (Some(result), _) if key == b"result" => Answer::Result(result),
        (_, Some(message)) => Answer::Error(message.to_owned()),
        // A message that quotes a broken list can be broken itself.
        _ => Answer::Error(String::from_utf8_lossy(&line).into()),
    }
}

/// The journal is the proof that the fault was delivered.
fn judge_call(journal: &Path, got: Result<Value, String>) -> Result<Judgement> {
    let journal = fs::read_to_string(journal).unwrap_or_default();
    let Some(record) = journal.lines().last().map(Record::from_json).transpose()? else {
        let error = got.err().unwrap_or_default();
        return Ok(Judgement::new(Outcome::Lost, &format!("the server got no call. {error}")));
    };
    let sent: Value = record.sent.as_deref().and_then(|sent| sent.parse().ok()).unwrap_or_default();
    Ok(outcome::judge_call(&sent["result"], record.sent == Some(record.truth), got))
}

fn folder() -> Result<TempDir> {
    TempDir::with_prefix("toolsieve-trial-").context("cannot create a temporary folder")
}
