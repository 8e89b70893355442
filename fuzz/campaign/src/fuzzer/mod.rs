//! Driving one libFuzzer binary that was built with `toolsieve-harness`.

mod counts;
mod log;
mod prune;
mod schedule;
mod subject;
mod worker;

use std::fs;
use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
pub use toolsieve_engine::manifest::{Input, Target};
use toolsieve_engine::manifest::{TIMEOUT, flag};
use toolsieve_engine::{Failure, files, process, sealed};

pub(crate) use self::counts::Counts;
pub use self::log::{Log, ends_the_process};
use self::log::{failure, needs_confirming};
pub use self::prune::{Pruning, size_on_disk};
pub use self::schedule::Schedule;
pub use self::subject::Fuzzers;
pub(crate) use self::subject::{SHRINKING, passing_over};
pub use self::worker::{Turn, Worker};

const MEMORY_LIMIT_MB: u32 = 2048;
const FILES_PER_PROCESS: usize = 200;

/// A target and its binary.
#[derive(Clone)]
pub struct Fuzzer {
    /// What the manifest says of it.
    pub target: Target,
    binary: PathBuf,
    scratch: PathBuf,
    variable: Option<(&'static str, String)>,
}

/// The folders that one fuzzing process works in.
pub struct Dirs {
    /// Read at the start; gets the inputs that add coverage.
    pub inputs: PathBuf,
    /// Only read.
    pub seeds: PathBuf,
    /// Gets the input that fails.
    pub inbox: PathBuf,
}

/// How inputs are judged.
#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    /// Take the input as a list's bytes, even if the target builds its lists itself.
    pub as_list: bool,
    /// Causes to pass over, so that what lies behind them shows.
    pub known: &'a [String],
    /// An input that takes longer has hung.
    pub timeout: Duration,
}

impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self { as_list: false, known: &[], timeout: TIMEOUT }
    }
}

impl Fuzzer {
    /// A target that has been built.
    pub fn new(target: Target, binary: PathBuf) -> Result<Self> {
        ensure!(binary.is_file(), "there is no fuzzer at {}", binary.display());
        Ok(Self { target, binary, scratch: std::env::temp_dir(), variable: None })
    }

    /// Works from a copy in `dir` from now on, which a later build cannot swap under us.
    pub fn move_to(&mut self, dir: &Path) -> Result<()> {
        let copy = dir.join(&self.target.name);
        let is_same = copy.canonicalize().ok() == self.binary.canonicalize().ok();
        ensure!(!is_same, "{} is where the fuzzers are built", dir.display());
        files::remove(&copy)?;
        // A linker replaces its output rather than writing into it, so a hard link is as good.
        fs::hard_link(&self.binary, &copy)
            .or_else(|_| fs::copy(&self.binary, &copy).map(drop))
            .with_context(|| format!("cannot write {}", copy.display()))?;
        (self.binary, self.scratch) = (copy, dir.to_owned());
        Ok(())
    }

    /// The command that fuzzes until the first failure.
    pub(crate) fn fuzz_command(&self, dirs: &Dirs, known: &[String]) -> Result<Command> {
        [&dirs.inputs, &dirs.seeds, &dirs.inbox]
            .into_iter()
            .try_for_each(|dir| files::create_dir(dir))?;
        let mut command = self.command(RunOptions { known, ..RunOptions::default() }, &dirs.inbox);
        command.args(self.target.flags()).arg("-print_final_stats=1");
        command.args([&dirs.inputs, &dirs.seeds]);
        Ok(command)
    }

    /// The same fuzzer, run with a variable set.
    pub fn with(&self, name: &'static str, value: &str) -> Fuzzer {
        Fuzzer { variable: Some((name, value.to_owned())), ..self.clone() }
    }

    /// Runs one input in a process of its own.
    pub fn replay(&self, input: &[u8], options: RunOptions) -> Result<Option<Failure>> {
        let (_folder, mut command) = self.command_for(input, options)?;
        Ok(self.finish(&mut command)?.failure)
    }

    /// Whether `oracle` has to pass over all of an input that it should judge.
    pub(crate) fn skips(&self, oracle: &str, input: &[u8], options: RunOptions) -> Result<bool> {
        let (folder, mut command) = self.command_for(input, options)?;
        let counts = folder.path().join("counts");
        self.finish(command.env("TOOLSIEVE_FUZZ_COUNTS", &counts))?;
        Ok(Counts::read(&counts)?.oracles.get(oracle).is_some_and(counts::Tally::is_undecided))
    }

    /// The list that an input stands for, unless the target fails before it has built one.
    pub(crate) fn list_of(&self, input: &[u8]) -> Result<Option<Vec<u8>>> {
        let (folder, mut command) = self.command_for(input, RunOptions::default())?;
        let list = folder.path().join("list");
        self.finish(command.env("TOOLSIEVE_FUZZ_DUMP", &list))?;
        list.exists().then(|| files::read(&list)).transpose()
    }

    /// An input of choices as it is saved: with the constants that give it its meaning.
    pub(crate) fn seal(&self, input: Vec<u8>) -> Result<Vec<u8>> {
        let draws = matches!(self.target.input, Input::Structured | Input::Choices);
        if !draws || sealed::split(&input).1.is_some() {
            return Ok(input);
        }
        let folder = self.temp_dir()?;
        let (file, mut command) =
            (folder.path().join("constants"), self.command(RunOptions::default(), folder.path()));
        self.finish(command.env("TOOLSIEVE_FUZZ_CONSTANTS", &file))?;
        Ok(sealed::join(&input, file.exists().then(|| files::read(&file)).transpose()?.as_deref()))
    }

    /// The command that runs one input, and the folder that holds it.
    fn command_for(&self, input: &[u8], options: RunOptions) -> Result<(TempDir, Command)> {
        let folder = self.temp_dir()?;
        let (path, mut command) =
            (folder.path().join("input"), self.command(options, folder.path()));
        fs::write(&path, input)?;
        command.arg(path);
        Ok((folder, command))
    }

    /// Runs whole files, and goes on after each failure for as long as `failed` says so.
    pub(crate) fn replay_all(
        &self,
        mut paths: &[PathBuf],
        options: RunOptions,
        mut failed: impl FnMut(&Path, Failure) -> Result<ControlFlow<()>>,
    ) -> Result<Counts> {
        let mut total = Counts::default();
        while !paths.is_empty() {
            let batch = &paths[..paths.len().min(FILES_PER_PROCESS)];
            let temp = self.temp_dir()?;
            let counts = temp.path().join("counts");
            let mut command = self.command(options, temp.path());
            let log = self.finish(command.env("TOOLSIEVE_FUZZ_COUNTS", &counts).args(batch))?;
            total.merge(&Counts::read(&counts)?);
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

    /// Copies the target's committed inputs into `dir`, with the cases of toolsieve's corpus that
    /// fit it.
    pub fn copy_seeds(&self, dir: &Path) -> Result<()> {
        files::create_dir(dir)?;
        files::copy_all(&self.target.committed_inputs, dir)?;
        if self.target.input == Input::List {
            let mut command = self.command(RunOptions::default(), dir);
            self.finish(command.env("TOOLSIEVE_FUZZ_CASES", dir).args(self.target.flags()))?;
        }
        Ok(())
    }

    /// Each tool of these lists as a list of its own, with intake's verdict on it.
    pub(crate) fn split(&self, lists: &[PathBuf]) -> Result<Vec<(String, Vec<u8>)>> {
        let temp = self.temp_dir()?;
        for batch in lists.chunks(FILES_PER_PROCESS) {
            let mut command = self.command(RunOptions::default(), temp.path());
            self.finish(command.env("TOOLSIEVE_FUZZ_SPLIT", temp.path()).args(batch))?;
        }
        let tool = |path: PathBuf| {
            let verdict = path.extension().unwrap_or_default().to_string_lossy().into_owned();
            Ok((verdict, files::read(&path)?))
        };
        files::list(temp.path())?.into_iter().map(tool).collect()
    }

    /// The binary with its limits, for a caller to add flags and files to.
    pub fn command(&self, options: RunOptions, inbox: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.arg(format!("-timeout={}", options.timeout.as_secs()));
        command.arg(format!("-rss_limit_mb={MEMORY_LIMIT_MB}"));
        // A slow input is left to the timeout, so that the inbox holds failures only.
        command.arg("-report_slow_units=3600").arg(flag("-artifact_prefix=", &inbox.join("")));
        command.env("TOOLSIEVE_FUZZ_KNOWN", options.known.join(",")).env("RUST_BACKTRACE", "0");
        command.env_remove("TOOLSIEVE_FUZZ_DUMP").env_remove("TOOLSIEVE_FUZZ_AS_LIST");
        command.arg(self.target.counters_flag());
        // The oracles free many small blocks at once, which glibc's default cache is too small for.
        command.env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=4096");
        command.envs(self.variable.clone());
        if options.as_list {
            command.env("TOOLSIEVE_FUZZ_AS_LIST", "1");
        }
        if std::env::var_os("ASAN_OPTIONS").is_none() {
            // Every target has a live worker, and each would keep 256 MiB of freed memory.
            command.env("ASAN_OPTIONS", "detect_odr_violation=0:quarantine_size_mb=10");
        }
        command
    }

    /// Runs a command that ends by itself. Ending badly without a failure to show is an error.
    pub fn finish(&self, command: &mut Command) -> Result<Log> {
        let mut running = process::spawn(command.stdout(Stdio::null()).stderr(Stdio::piped()))?;
        let mut log = Log::default();
        let output = running.child.stderr.take().context("no standard error")?;
        for line in BufReader::new(output).split(b'\n') {
            log.read_line(&line?);
        }
        let status = running.child.wait()?;
        if log.failure.is_none() && !status.success() {
            // A process that a signal ended has no exit code.
            let (name, is_crash) = (&self.target.name, status.code().is_none());
            ensure!(is_crash, "the fuzzer {name} ended ({status}): {}", log.last_words());
            log.failure = Some(failure(log::CRASH, &status.to_string()));
        }
        Ok(log)
    }

    pub(crate) fn temp_dir(&self) -> Result<TempDir> {
        let context = || format!("cannot write in {}", self.scratch.display());
        tempfile::tempdir_in(&self.scratch).with_context(context)
    }
}

/// One field of `rustc -vV`.
pub fn rustc(field: &str) -> Result<String> {
    let text = process::read(Command::new("rustc").arg("-vV"))?;
    let value = text.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(": "));
    Ok(value.with_context(|| format!("`rustc -vV` names no {field}"))?.to_owned())
}

pub(crate) fn is_list(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}
