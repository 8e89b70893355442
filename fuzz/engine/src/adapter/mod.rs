//! A subject in another process: a request on one line in, an answer on one line out.

mod pipes;
mod usage;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use indicatif::DecimalBytes;

use self::pipes::{LONGEST_LINE, Process};
use crate::{excerpt, interrupt, process};

/// How long a new process may take before it turns to its first request.
const STARTUP: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(20);

/// What came of a request. Each way to fail carries a description.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The answer, whole. It need not be sound JSON.
    Line(Vec<u8>),
    /// The process ended.
    Crashed(String),
    /// The deadline passed.
    Hung(String),
    /// The process passed its limit of memory, or its answer was longer than 64 MiB.
    OutOfMemory(String),
}

/// A process that serves request after request, and is started again when it has failed.
///
/// Neither it nor anything that it starts outlives this value, or this program.
pub struct Adapter {
    command: Command,
    answers: &'static [&'static str],
    greeting: Option<Vec<u8>>,
    timeout: Duration,
    memory: u64,
    process: Option<Process>,
    /// Whether the process has yet to answer its greeting.
    is_launched: bool,
    /// Whether the last process to end had only finished its work, as one for a single job does.
    was_done: bool,
}

impl Adapter {
    /// An adapter with ten seconds for each request and 2 GiB of memory. Nothing is started yet.
    ///
    /// An answer is a line that opens a JSON object with one of the keys in `answers`. Any other
    /// line is the process's own business.
    pub fn new(
        words: impl IntoIterator<Item = impl Into<OsString>>,
        answers: &'static [&'static str],
    ) -> Self {
        let mut words = words.into_iter().map(Into::into);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words);
        Self {
            command,
            answers,
            greeting: None,
            timeout: Duration::from_secs(10),
            memory: 2 << 30,
            process: None,
            is_launched: false,
            was_done: false,
        }
    }

    /// Sets the time for each request.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets the resident bytes that the process and its children may hold. Only Linux tells them.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: bytes, ..self }
    }

    /// Adds a variable to the process's environment.
    #[must_use]
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.command.env(name.into(), value.into());
        self
    }

    /// Sets the process's current folder.
    #[must_use]
    pub fn dir(mut self, dir: Option<PathBuf>) -> Self {
        dir.map(|dir| self.command.current_dir(dir));
        self
    }

    /// Sets a harmless request that each new process gets first, with a minute to answer it.
    /// A slow start is then never taken for a hang, nor a failed start for a crash.
    #[must_use]
    pub fn greeting(self, line: impl Into<Vec<u8>>) -> Self {
        Self { greeting: Some(line.into()), ..self }
    }

    /// Starts a process unless there is one, and does not wait for it.
    pub fn launch(&mut self) -> Result<()> {
        if self.process.is_none() {
            let mut process = Process::start(&mut self.command)?;
            self.greeting.iter().for_each(|greeting| process.send(greeting));
            (self.process, self.is_launched) = (Some(process), true);
        }
        Ok(())
    }

    /// Waits for a process that has just started, and gives its answer to the greeting, if there is one.
    pub fn start(&mut self) -> Result<Vec<u8>> {
        self.launch()?;
        if !std::mem::take(&mut self.is_launched) || self.greeting.is_none() {
            return Ok(Vec::new());
        }
        match self.exchange(None, STARTUP, STARTUP, &|| true)? {
            Reply::Line(answer) => Ok(answer),
            Reply::Crashed(how) | Reply::Hung(how) | Reply::OutOfMemory(how) => {
                bail!("`{}` did not start: {how}", process::show(&self.command))
            }
        }
    }

    /// Ends the process, so that the next request meets a new one.
    pub fn restart(&mut self) {
        (self.process, self.is_launched) = (None, false);
    }

    /// The most memory that the present process and its children have held. Only Linux tells it.
    pub fn peak_memory(&self) -> Option<u64> {
        usage::peak(self.process.as_ref()?.id())
    }

    /// The processor time that the present process and its children have used, in steps of 10 ms.
    /// Only Linux tells it.
    pub fn cpu_time(&self) -> Option<Duration> {
        usage::cpu_time(self.process.as_ref()?.id())
    }

    /// Sends `line`, which must hold no line end, and waits for the answer.
    ///
    /// # Errors
    /// If no process can be started, or with [`Interrupted`](crate::Interrupted).
    pub fn ask(&mut self, line: &[u8]) -> Result<Reply> {
        self.ask_within(line, self.timeout, &|| true)
    }

    /// Like [`ask`](Self::ask), with another deadline, whose clock starts when `has_begun` says that
    /// the work has. That serves in place of a greeting, for a process that may do one job only.
    pub fn ask_within(
        &mut self,
        line: &[u8],
        timeout: Duration,
        has_begun: &dyn Fn() -> bool,
    ) -> Result<Reply> {
        if self.process.is_some() && !self.is_launched {
            match self.exchange(Some(line), timeout, timeout, has_begun)? {
                // It has ended, or is stuck, after the last request, and never saw this one.
                Reply::Crashed(_) if self.was_done => {}
                Reply::Hung(_) if !has_begun() => {}
                reply => return Ok(reply),
            }
        }
        self.start()?;
        self.exchange(Some(line), STARTUP, timeout, has_begun)
    }

    /// One request to the present process, which is kept only if it answers.
    fn exchange(
        &mut self,
        line: Option<&[u8]>,
        to_begin: Duration,
        mut timeout: Duration,
        has_begun: &dyn Fn() -> bool,
    ) -> Result<Reply> {
        let mut process = self.process.take().context("the adapter is not running")?;
        line.into_iter().for_each(|line| process.send(line));
        let (mut since, mut polled) = (Instant::now(), Instant::now());
        let (mut begun, mut stray) = (false, None);
        loop {
            interrupt::check()?;
            if !begun && has_begun() {
                (begun, since) = (true, Instant::now());
            }
            match process.lines.recv_timeout(POLL) {
                Ok(line) if !self.is_answer(&line) => {
                    // Most likely an answer of the wrong shape: the start is over.
                    if timeout == STARTUP && line.starts_with(b"{") {
                        timeout = timeout.min(since.elapsed() + self.timeout);
                    }
                    stray = Some(line);
                }
                Ok(line) if line.len() >= LONGEST_LINE => {
                    return Ok(Reply::OutOfMemory("the answer is longer than 64 MiB".into()));
                }
                Ok(line) => {
                    process.answers += 1;
                    process.gave_up = line.split(|&it| it == b'"').nth(1) == Some(b"error");
                    self.process = Some(process);
                    return Ok(Reply::Line(line));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let could_be_done = self.greeting.is_none() && process.answers > 0;
                    let gave_up = process.answers == 1 && process.gave_up;
                    let (status, how) = process.ending()?;
                    self.was_done = could_be_done && (status.success() || gave_up);
                    return Ok(Reply::Crashed(how));
                }
            }
            if polled.elapsed() >= POLL {
                polled = Instant::now();
                process.close_if_ended()?;
                if usage::resident(process.id()).is_some_and(|bytes| bytes > self.memory) {
                    let limit = DecimalBytes(self.memory);
                    return Ok(Reply::OutOfMemory(format!("it took more than {limit} of memory")));
                }
            }
            let allowed = if begun { timeout } else { to_begin };
            if since.elapsed() > allowed {
                return Ok(Reply::Hung(self.silence(allowed, stray.as_deref())));
            }
        }
    }

    fn is_answer(&self, line: &[u8]) -> bool {
        let members = line.trim_ascii_start().strip_prefix(b"{").unwrap_or_default();
        let key = members.trim_ascii_start().strip_prefix(b"\"").unwrap_or_default();
        let key = key.split(|&byte| byte == b'"').next().unwrap_or_default();
        self.answers.iter().any(|answer| answer.as_bytes() == key)
    }

    /// Stray text with no line end spoils the answer that follows it, so the last line is shown.
    fn silence(&self, waited: Duration, stray: Option<&[u8]>) -> String {
        let silence = format!("no answer in {} s", waited.as_millis() as f64 / 1e3);
        let Some(line) = stray.map(<[u8]>::trim_ascii) else { return silence };
        let (keys, line) = (self.answers.join(" or "), excerpt(&line[..line.len().min(200)]));
        format!("{silence}; its last line does not open an object with {keys}: {line}")
    }
}
