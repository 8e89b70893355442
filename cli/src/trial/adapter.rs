//! The contract with an adapter: a job on one line in, an answer on one line out.

use std::path::Path;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::process::Process;
use super::{Trial, pool};

/// How long a new process may take to start the server, on top of the time for its job.
const STARTUP: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(20);

/// What came of a job.
pub(super) enum Answer {
    /// The whole line, which need not be sound JSON.
    Tools(Vec<u8>),
    Result(Value),
    Error(String),
    Crashed(String),
    Hung,
}

/// A client's adapter. Its process serves job after job, and is started again when it ends.
pub(super) struct Adapter<'a> {
    trial: &'a Trial,
    process: Option<Process>,
}

impl<'a> Adapter<'a> {
    pub(super) fn new(trial: &'a Trial) -> Adapter<'a> {
        Adapter { trial, process: None }
    }

    /// Makes the next job meet a new process.
    pub(super) fn retire(&mut self) {
        self.process = None;
    }

    /// Hands over a job whose server creates `journal` when it starts.
    pub(super) fn ask(&mut self, job: &Value, journal: &Path) -> Result<Answer> {
        if let Some(used) = self.process.take() {
            // An adapter may do one job only, and a crash may be the last job's doing.
            match self.attempt(used, job, journal, self.trial.timeout)? {
                Answer::Crashed(_) => {}
                Answer::Hung if !journal.exists() => {}
                answer => return Ok(answer),
            }
        }
        self.attempt(Process::start(&self.trial.client)?, job, journal, STARTUP)
    }

    fn attempt(
        &mut self,
        mut process: Process,
        job: &Value,
        journal: &Path,
        startup: Duration,
    ) -> Result<Answer> {
        process.send(&job.to_string());
        let mut deadline = Instant::now() + startup;
        let mut started = false;
        while Instant::now() < deadline {
            ensure!(!pool::is_interrupted(), "interrupted");
            match process.lines.recv_timeout(POLL).map(read_answer) {
                Ok(Some(answer)) => {
                    self.process = Some(process);
                    return Ok(answer);
                }
                Ok(None) => {}
                Err(RecvTimeoutError::Timeout) => process.sweep()?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Ok(Answer::Crashed(process.epitaph()?));
                }
            }
            // The clock starts with the server, so that a slow start is not taken for a hang.
            if !started && journal.exists() {
                (started, deadline) = (true, Instant::now() + self.trial.timeout);
            }
        }
        Ok(Answer::Hung)
    }
}

/// The answer in a line of the adapter's output. Any other line is its own business.
fn read_answer(line: Vec<u8>) -> Option<Answer> {
    let members = line.trim_ascii_start().strip_prefix(b"{")?.trim_ascii_start();
    if members.starts_with(b"\"tools\"") {
        return Some(Answer::Tools(line));
    }
    let parsed = serde_json::from_slice::<Value>(&line);
    if members.starts_with(b"\"error\"") {
        // A message that quotes a broken list can be broken itself.
        let message = parsed.ok().and_then(|line| line["error"].as_str().map(str::to_owned));
        return Some(Answer::Error(
            message.unwrap_or_else(|| String::from_utf8_lossy(&line).into()),
        ));
    }
    Some(Answer::Result(
        parsed.ok().filter(|_| members.starts_with(b"\"result\""))?["result"].take(),
    ))
}
