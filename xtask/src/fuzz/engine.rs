//! Driving one libFuzzer binary.

use std::ffi::OsString;
use std::fs;
use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;
use toolsieve_oracles::Counts;

use super::{Failure, Input, Log, Target};
use crate::support::{files, process};

/// An input that takes longer than this is a find.
const TIMEOUT: Duration = Duration::from_secs(10);
const MEMORY_LIMIT_MB: u32 = 2048;
const FILES_PER_PROCESS: usize = 200;

/// A target and its binary.
#[derive(Clone)]
pub(crate) struct Fuzzer {
    pub(crate) target: Target,
    pub(super) binary: PathBuf,
    pub(super) scratch: PathBuf,
    pub(super) variable: Option<(&'static str, String)>,
}

/// The folders that one fuzzing process works in.
pub(crate) struct Ground {
    /// Read at the start; gets the inputs that add coverage.
    pub(crate) inputs: PathBuf,
    /// Only read.
    pub(crate) seeds: PathBuf,
    /// Gets the input that fails.
    pub(crate) inbox: PathBuf,
}

/// How inputs are judged.
#[derive(Clone, Copy)]
pub(crate) struct Judging<'a> {
    /// Take the input as a list's bytes, even if the target builds its lists itself.
    pub(crate) as_list: bool,
    /// Causes to pass over, so that what lies behind them shows.
    pub(crate) known: &'a [String],
    pub(crate) timeout: Duration,
}

impl Default for Judging<'_> {
    fn default() -> Self {
        Self { as_list: false, known: &[], timeout: TIMEOUT }
    }
}

impl Fuzzer {
    /// The command that fuzzes until the first failure.
    pub(super) fn fuzz_command(&self, ground: &Ground, known: &[String]) -> Result<Command> {
        [&ground.inputs, &ground.seeds, &ground.inbox]
            .into_iter()
            .try_for_each(|dir| files::create_dir(dir))?;
        let mut command = self.command(Judging { known, ..Judging::default() }, &ground.inbox);
        command.arg(format!("-max_len={}", self.target.max_len)).arg("-print_final_stats=1");
        command.args(self.target.dictionary().map(|path| flag("-dict=", &path)));
        // Working out which inputs have rare features takes much of a fast fuzzer's time. A hunter
        // is slow, and needs it: its rare features are the highest costs.
        command.arg(format!("-entropic={}", u8::from(self.target.counts_work)));
        command.args([&ground.inputs, &ground.seeds]);
        Ok(command)
    }

    /// The same fuzzer, run with a variable set.
    pub(crate) fn with(&self, name: &'static str, value: &str) -> Fuzzer {
        Fuzzer { variable: Some((name, value.to_owned())), ..self.clone() }
    }

    /// How a file is judged: one named `*.json` is a list, whatever the target.
    pub(crate) fn judging_of(&self, path: &Path) -> Judging<'static> {
        let as_list = is_list(path) && self.target.input == Input::Structured;
        Judging { as_list, ..Judging::default() }
    }

    /// Runs one input in a process of its own.
    pub(crate) fn replay(&self, input: &[u8], judging: Judging) -> Result<Option<Failure>> {
        let temp = self.temp_dir()?;
        let path = temp.path().join("input");
        fs::write(&path, input)?;
        Ok(self.finish(self.command(judging, temp.path()).arg(path))?.failure)
    }

    /// Runs whole files, and goes on after each failure for as long as `failed` says so.
    pub(crate) fn replay_all(
        &self,
        mut paths: &[PathBuf],
        judging: Judging,
        mut failed: impl FnMut(&Path, Failure) -> Result<ControlFlow<()>>,
    ) -> Result<Counts> {
        let mut total = Counts::default();
        while !paths.is_empty() {
            let batch = &paths[..paths.len().min(FILES_PER_PROCESS)];
            let temp = self.temp_dir()?;
            let counts = temp.path().join("counts");
            let mut command = self.command(judging, temp.path());
            let log = self.finish(command.env("TOOLSIEVE_FUZZ_COUNTS", &counts).args(batch))?;
            total.merge(&read_counts(&counts)?);
            let last = if log.failure.is_some() { log.files_passed } else { batch.len() };
            let last = last.min(batch.len() - 1);
            paths = &paths[last + 1..];
            if let Some(failure) = log.failure
                && failed(&batch[last], failure)?.is_break()
            {
                break;
            }
        }
        Ok(total)
    }

    /// The list that an input stands for, unless the target fails before it has built one.
    pub(crate) fn list_of(&self, input: &[u8]) -> Result<Option<Vec<u8>>> {
        let temp = self.temp_dir()?;
        let [path, list] = ["input", "list"].map(|name| temp.path().join(name));
        fs::write(&path, input)?;
        let mut command = self.command(Judging::default(), temp.path());
        self.finish(command.env("TOOLSIEVE_FUZZ_DUMP", &list).arg(path))?;
        list.exists().then(|| files::read(&list)).transpose()
    }

    pub(crate) fn command(&self, judging: Judging, inbox: &Path) -> Command {
        let mut command = process::command(&self.binary);
        command.arg(format!("-timeout={}", judging.timeout.as_secs()));
        command.arg(format!("-rss_limit_mb={MEMORY_LIMIT_MB}"));
        // A slow input is left to the timeout, so that the inbox holds failures only.
        command.arg("-report_slow_units=3600").arg(flag("-artifact_prefix=", &inbox.join("")));
        command.env("TOOLSIEVE_FUZZ_KNOWN", judging.known.join(",")).env("RUST_BACKTRACE", "0");
        command.env_remove("TOOLSIEVE_FUZZ_DUMP").env_remove("TOOLSIEVE_FUZZ_AS_LIST");
        let uses_counts = self.target.hit_counts || self.target.counts_work;
        command.arg(format!("-use_counters={}", u8::from(uses_counts)));
        command.envs(self.variable.clone());
        if judging.as_list {
            command.env("TOOLSIEVE_FUZZ_AS_LIST", "1");
        }
        if std::env::var_os("ASAN_OPTIONS").is_none() {
            command.env("ASAN_OPTIONS", "detect_odr_violation=0");
        }
        command
    }

    /// Runs a command that ends by itself. Ending badly without a failure to show is an error.
    pub(crate) fn finish(&self, command: &mut Command) -> Result<Log> {
        let mut running = process::spawn(command.stdout(Stdio::null()).stderr(Stdio::piped()))?;
        let mut log = Log::default();
        let output = running.child.stderr.take().context("no standard error")?;
        for line in BufReader::new(output).split(b'\n') {
            log.read_line(&line?);
        }
        let status = running.child.wait()?;
        if log.failure.is_none() && !status.success() {
            if !crashed(status) {
                bail!("the fuzzer {} ended ({status}): {}", self.target.name, log.last_words());
            }
            log.failure = Some(Failure::crash(&status.to_string()));
        }
        Ok(log)
    }

    pub(super) fn temp_dir(&self) -> Result<TempDir> {
        let context = || format!("cannot write in {}", self.scratch.display());
        tempfile::tempdir_in(&self.scratch).with_context(context)
    }
}

pub(crate) fn is_list(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// A process that a signal ended has no exit code.
fn crashed(status: ExitStatus) -> bool {
    status.code().is_none()
}

pub(super) fn read_counts(path: &Path) -> Result<Counts> {
    if !path.exists() {
        return Ok(Counts::default());
    }
    serde_json::from_slice(&files::read(path)?).context("cannot read the oracles' counts")
}

pub(super) fn flag(name: &str, path: &Path) -> OsString {
    let mut flag = OsString::from(name);
    flag.push(path);
    flag
}
