//! A fuzzer that works in turns, so that a campaign can share out time without restarting it.
//!
//! When a turn is over, the fuzzer says `toolsieve-turn: RUNS GLANCED MILLISECONDS` on standard
//! error: its runs so far, those that had only a glance, and its CPU time. It then reads the next
//! turn's milliseconds of CPU time from standard input. When that ends, so does the fuzzer.
//! Before a violation it gives the same figures as `toolsieve-failed:`.

use std::time::{Duration, Instant};
use std::{io, process};

use cpu_time::ProcessTime;

#[derive(Debug, Default)]
pub(crate) struct Turns {
    runs: u64,
    /// The CPU time at which this turn ends.
    end: Duration,
    /// The earliest that it can have come. This clock takes no system call to read.
    not_before: Option<Instant>,
}

impl Turns {
    pub(crate) fn count_run(&mut self) {
        self.runs += 1;
    }

    pub(crate) fn is_over(&mut self) -> bool {
        if self.not_before.is_some_and(|earliest| Instant::now() < earliest) {
            return false;
        }
        let left = self.end.saturating_sub(ProcessTime::now().as_duration());
        self.not_before = Some(Instant::now() + left);
        left.is_zero()
    }

    pub(crate) fn report(&self, event: &str, glanced: u64) -> Duration {
        let used = ProcessTime::now().as_duration();
        eprintln!("toolsieve-{event}: {} {glanced} {}", self.runs, used.as_millis());
        used
    }

    pub(crate) fn wait(&mut self, glanced: u64) {
        let used = self.report("turn", glanced);
        let line = io::stdin().lines().next().and_then(Result::ok);
        match line.and_then(|line| line.parse().ok()) {
            Some(millis) => self.end = used + Duration::from_millis(millis),
            None => process::exit(0),
        }
    }
}
