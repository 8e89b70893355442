//! A fuzzer that stays alive for a whole campaign, and works in the turns that it is given.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use toolsieve_engine::{files, process};

use super::{Counts, Dirs, Fuzzer, Log};

/// How long a fuzzer may say nothing beyond its turn, which it does while it runs its seeds.
const SILENCE: Duration = Duration::from_secs(600);

/// One process of a fuzzer.
pub struct Worker {
    /// What it has said so far.
    pub log: Log,
    running: process::Running,
    turns: ChildStdin,
    lines: Receiver<Vec<u8>>,
    temp: TempDir,
}

/// What one turn, or the start, has brought.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    /// The CPU time that it took.
    pub cpu: Duration,
    pub(crate) runs: u64,
    /// Runs that only the cheap checks saw.
    pub(crate) glanced: u64,
    /// Edges that were new.
    pub(crate) edges: u64,
    /// All the edges that the fuzzer has reached.
    pub(crate) reach: u64,
}

impl Worker {
    /// Starts a fuzzer and waits until it has run its seeds, or failed on one. If it `resumes`, an
    /// earlier worker has put those before the costly oracles.
    pub fn start(fuzzer: &Fuzzer, dirs: &Dirs, known: &[String], resumes: bool) -> Result<Worker> {
        let temp = fuzzer.temp_dir()?;
        let mut command = fuzzer.fuzz_command(dirs, known)?;
        // Workers of one target learn of each other's inputs by reading the whole folder again.
        command.arg("-reload=60").env("TOOLSIEVE_FUZZ_TURNS", "1");
        command.env("TOOLSIEVE_FUZZ_COUNTS", temp.path().join("counts"));
        command.envs(resumes.then_some(("TOOLSIEVE_FUZZ_RESUMED", "1")));
        command.stdout(Stdio::null()).stderr(Stdio::piped());
        let mut running = process::spawn_with_input(&mut command, Stdio::piped())?;
        let turns = running.child.stdin.take().context("no standard input")?;
        let output = BufReader::new(running.child.stderr.take().context("no standard error")?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output.split(b'\n').map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        let mut worker = Worker { log: Log::default(), running, turns, lines, temp };
        worker.follow(Duration::ZERO)?;
        Ok(worker)
    }

    /// Whether it has ended on an input, which the log then names.
    pub fn has_failed(&self) -> bool {
        self.log.failure.is_some()
    }

    /// Fuzzes for `cpu` of CPU time, or until the first failure.
    pub fn take_turn(&mut self, cpu: Duration) -> Result<Turn> {
        if self.has_failed() {
            return Ok(Turn::default());
        }
        let (before, started) = (self.so_far(), Instant::now());
        // If the fuzzer is gone, its log says why.
        let _ = writeln!(self.turns, "{}", cpu.as_millis());
        self.follow(cpu)?;
        let after = self.so_far();
        // A fuzzer that crashes does not say how long it took.
        let (at_most, is_silent) =
            (cpu.min(started.elapsed()), self.has_failed() && after.cpu == before.cpu);
        Ok(Turn {
            cpu: if is_silent { at_most } else { after.cpu.saturating_sub(before.cpu) },
            runs: after.runs.saturating_sub(before.runs),
            glanced: after.glanced.saturating_sub(before.glanced),
            edges: after.edges.saturating_sub(before.edges),
            reach: after.edges,
        })
    }

    /// All its turns together, and its start.
    fn so_far(&self) -> Turn {
        let Log { cpu, runs, glanced, edges, .. } = self.log;
        Turn { cpu, runs, glanced, edges, reach: edges }
    }

    /// What the oracles have counted since this was last asked.
    pub(crate) fn take_counts(&self) -> Result<Counts> {
        let path = self.temp.path().join("counts");
        let counts = Counts::read(&path)?;
        files::remove(&path)?;
        Ok(counts)
    }

    /// Reads the log until the fuzzer waits for a turn, or ends.
    fn follow(&mut self, cpu: Duration) -> Result<()> {
        let turns = self.log.turns;
        while self.log.turns == turns {
            match self.lines.recv_timeout(cpu + SILENCE) {
                Ok(line) => self.log.read_line(&line),
                Err(RecvTimeoutError::Timeout) => {
                    bail!("it does not stop: {}", self.log.last_words())
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let status = self.running.child.wait()?;
                    let has_find = self.has_failed() && self.log.artifact.is_some();
                    ensure!(has_find, "it ended ({status}): {}", self.log.last_words());
                    break;
                }
            }
        }
        Ok(())
    }
}
