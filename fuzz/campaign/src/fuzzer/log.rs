//! What a fuzzer says on standard error.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use toolsieve_engine::{Cost, Failure};
use toolsieve_text::inert;

const TIMEOUT: &str = "linear/timeout";
const OUT_OF_MEMORY: &str = "linear/out-of-memory";
pub(super) const CRASH: &str = "total/crash";
const LAST_LINES: usize = 4;

/// A cause is `ORACLE/KIND`.
pub(crate) fn failure(cause: &str, detail: &str) -> Failure {
    Failure::new(cause, detail).costing(match cause {
        TIMEOUT => Cost::Deadline,
        _ if ends_the_process(cause) => Cost::Process,
        _ => Cost::Run,
    })
}

/// Whether a busy machine, or what earlier inputs left behind, could be all there is to a cause.
pub(crate) fn needs_confirming(cause: &str) -> bool {
    [TIMEOUT, OUT_OF_MEMORY].contains(&cause)
}

/// Whether a cause is a hang, or a crash that unlike a panic cannot be caught.
pub fn ends_the_process(cause: &str) -> bool {
    let is_crash = cause.starts_with("total/") && !cause.starts_with("total/panic");
    is_crash || needs_confirming(cause)
}

/// What one process has said so far.
#[derive(Debug, Default)]
pub struct Log {
    pub(crate) runs: u64,
    pub(crate) edges: u64,
    /// How often it has waited for a turn, and its figures when it last did.
    pub(crate) turns: u64,
    pub(crate) glanced: u64,
    pub(crate) cpu: Duration,
    /// The edges that the seeds reach; `None` until they have all been run.
    pub(crate) seed_edges: Option<u64>,
    /// How an input ended the process.
    pub failure: Option<Failure>,
    /// Where the failing input was saved.
    pub artifact: Option<PathBuf>,
    /// How many of the files named on the command line passed.
    pub(crate) files_passed: usize,
    last_lines: VecDeque<String>,
}

impl Log {
    pub(crate) fn read_line(&mut self, line: &[u8]) {
        let line = String::from_utf8_lossy(line);
        let line = line.trim_end();
        if let Some(status) = line.strip_prefix('#') {
            self.read_status(status);
        } else if let Some((event @ ("toolsieve-turn" | "toolsieve-failed"), figures)) =
            line.split_once(": ")
        {
            let mut figures = figures.split(' ').map(|figure| figure.parse().unwrap_or(0));
            let [runs, glanced, millis] = [(); 3].map(|()| figures.next().unwrap_or(0));
            (self.runs, self.glanced, self.cpu) = (runs, glanced, Duration::from_millis(millis));
            self.turns += u64::from(event == "toolsieve-turn");
        } else if let Some(runs) = line.strip_prefix("stat::number_of_executed_units:") {
            self.runs = runs.trim().parse().unwrap_or(self.runs);
        } else if line.starts_with("artifact_prefix=") {
            self.artifact = line.split_once("Test unit written to ").map(|(_, path)| path.into());
        } else if self.failure.is_none() {
            // The first word on a failure is the most exact; the engine's own comes after it.
            self.failure = read_failure(line);
            self.files_passed += usize::from(line.starts_with("Executed "));
        }
        if self.last_lines.len() == LAST_LINES {
            self.last_lines.pop_front();
        }
        self.last_lines.push_back(line.to_owned());
    }

    /// Reads `4096 pulse cov: 812 ft: 2200 ...`. Without `cov`, each feature is an edge.
    fn read_status(&mut self, status: &str) {
        let mut words = status.split_whitespace();
        let Some(Ok(runs)) = words.next().map(str::parse) else { return };
        self.runs = runs;
        let event = words.next();
        if let (Some("cov:" | "ft:"), Some(Ok(edges))) =
            (words.next(), words.next().map(str::parse))
        {
            self.edges = edges;
        }
        if event == Some("INITED") {
            self.seed_edges = Some(self.edges);
        }
    }

    pub(crate) fn last_words(&self) -> String {
        let lines: Vec<_> = self.last_lines.iter().map(String::as_str).collect();
        inert::terminal(&lines.join(" | ")).into()
    }
}

fn read_failure(line: &str) -> Option<Failure> {
    if let Some(violation) = line.strip_prefix("toolsieve-violation: ") {
        let (cause, detail) = violation.split_once(": ").unwrap_or((violation, ""));
        return Some(failure(cause, detail));
    }
    if let Some(summary) = line.strip_prefix("SUMMARY: AddressSanitizer: ") {
        let kind = if summary.contains("leaked") { "leak" } else { summary.split(' ').next()? };
        return Some(failure(&format!("total/{kind}"), summary));
    }
    let (_, error) = line.strip_prefix("==")?.split_once("ERROR: libFuzzer: ")?;
    Some(match error.split(' ').next()? {
        "timeout" => failure(TIMEOUT, error),
        "out-of-memory" => failure(OUT_OF_MEMORY, error),
        _ => failure(CRASH, error),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Log {
        let mut log = Log::default();
        text.lines().for_each(|line| log.read_line(line.as_bytes()));
        log
    }

    #[test]
    fn progress_is_followed() {
        let log = read(
            "#64\tpulse  cov: 70 ft: 90 corp: 9/99b exec/s: 0 rss: 30Mb\n\
             #81\tINITED cov: 75 ft: 99 corp: 9/99b exec/s: 0 rss: 30Mb\n\
             #900\tNEW    cov: 80 ft: 120 corp: 10/130b lim: 4 exec/s: 9 rss: 31Mb L: 4/4 MS: 1\n\
             ###### Recommended dictionary. ######\n\
             stat::number_of_executed_units: 1234",
        );
        assert_eq!((log.runs, log.seed_edges, log.edges), (1234, Some(75), 80));
        assert_eq!(log.failure, None);
    }

    #[test]
    fn each_way_to_fail_has_its_cause() {
        for (text, cause) in [
            ("toolsieve-violation: total/panic@a.rs:7: x: y", "total/panic@a.rs:7"),
            ("toolsieve-violation: a/b: c\n==1== ERROR: libFuzzer: deadly signal", "a/b"),
            ("==1== ERROR: libFuzzer: deadly signal", CRASH),
            ("==1== ERROR: libFuzzer: timeout after 11 seconds", TIMEOUT),
            ("==1== ERROR: libFuzzer: out-of-memory (used: 9Mb; limit: 8Mb)", OUT_OF_MEMORY),
            ("SUMMARY: AddressSanitizer: stack-overflow a.rs:1 in f", "total/stack-overflow"),
            ("SUMMARY: AddressSanitizer: 8 byte(s) leaked in 1 allocation(s).", "total/leak"),
        ] {
            assert_eq!(read(text).failure.unwrap().cause, cause);
        }
    }
}
