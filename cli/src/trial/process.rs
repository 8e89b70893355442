//! An adapter's process, which never outlives this value.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

/// A longer line is read in pieces, so an endless one fills no memory.
const LINE_BYTES: u64 = 64 << 20;
const STDERR_BYTES: usize = 4096;
/// How long the last of a dead process's standard error is waited for.
const LAST_WORDS: Duration = Duration::from_secs(1);

pub(super) struct Process {
    child: Child,
    /// The lines of its standard output.
    pub(super) lines: Receiver<Vec<u8>>,
    stderr: Arc<Mutex<Vec<u8>>>,
    stderr_closed: Receiver<()>,
    killed: bool,
}

impl Process {
    pub(super) fn start(words: &[String]) -> Result<Process> {
        let (program, args) = words.split_first().context("no client was given")?;
        let mut command = Command::new(program);
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().with_context(|| format!("cannot start `{program}`"))?;
        let lines = read_lines(child.stdout.take().context("no standard output")?);
        let stderr = Arc::default();
        let stderr_closed =
            keep_tail(child.stderr.take().context("no standard error")?, Arc::clone(&stderr));
        Ok(Process { child, lines, stderr, stderr_closed, killed: false })
    }

    /// Writes a line. A process that cannot take it shows as one that gives no answer.
    pub(super) fn send(&mut self, line: &str) {
        self.stderr.lock().unwrap_or_else(PoisonError::into_inner).clear();
        if let Some(stdin) = &mut self.child.stdin {
            let _ = stdin.write_all(format!("{line}\n").as_bytes());
        }
    }

    /// Once the process has exited, ends what it started, which may hold its pipes open.
    pub(super) fn sweep(&mut self) -> io::Result<()> {
        if self.child.try_wait()?.is_some() {
            self.kill();
        }
        Ok(())
    }

    /// Ends the process. Gives its exit status and the most telling line of its standard error.
    pub(super) fn epitaph(mut self) -> io::Result<String> {
        let _ = self.stderr_closed.recv_timeout(LAST_WORDS);
        self.kill();
        let status = self.child.wait()?;
        let stderr = self.stderr.lock().unwrap_or_else(PoisonError::into_inner);
        let stderr = String::from_utf8_lossy(&stderr);
        let mut lines = stderr.lines().rev().filter(|line| !line.trim().is_empty());
        let is_telling = |line: &&str| {
            let line = line.to_lowercase();
            !line.starts_with(' ') && (line.contains("error") || line.contains("panic"))
        };
        Ok(match lines.clone().find(is_telling).or(lines.next()) {
            Some(line) => format!("{status}: {line}"),
            None => status.to_string(),
        })
    }

    fn kill(&mut self) {
        if std::mem::replace(&mut self.killed, true) {
            return;
        }
        // Each fails only if there is nothing left to kill.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        let _ = self.child.kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}

fn read_lines(stream: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, lines) = mpsc::sync_channel(1);
    let mut stream = BufReader::new(stream);
    thread::spawn(move || {
        loop {
            let mut line = Vec::new();
            let read = (&mut stream).take(LINE_BYTES).read_until(b'\n', &mut line);
            if !read.is_ok_and(|length| length > 0) || sender.send(line).is_err() {
                break;
            }
        }
    });
    lines
}

/// Keeps the end of `stream` in `tail`. The channel closes when the stream does.
fn keep_tail(mut stream: impl Read + Send + 'static, tail: Arc<Mutex<Vec<u8>>>) -> Receiver<()> {
    let (open, closed) = mpsc::channel();
    thread::spawn(move || {
        let _open = open;
        let mut chunk = [0; STDERR_BYTES];
        while let Ok(length @ 1..) = stream.read(&mut chunk) {
            let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
            tail.extend_from_slice(&chunk[..length]);
            let excess = tail.len().saturating_sub(STDERR_BYTES);
            tail.drain(..excess);
        }
    });
    closed
}
