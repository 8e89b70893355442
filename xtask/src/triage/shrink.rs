//! From a failing input to a small case.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use toolsieve_core::inert;

use crate::fuzz::{Failure, Fuzzer, Input, Judging, TIMEOUT};
use crate::support::files;

const TIME_TO_SHRINK: Duration = Duration::from_secs(30);
/// Each step that keeps a hang costs a second, so hangs get longer.
const TIME_TO_SHRINK_A_HANG: Duration = Duration::from_secs(90);
const MOST_STEPS: usize = 50_000;
const LONGEST_EXCERPT: usize = 1200;

/// A failing input at its smallest.
pub(crate) struct Shrunk {
    pub(crate) failure: Failure,
    /// The list a server would send, where there is one.
    list: Option<Vec<u8>>,
    /// The target's own input, where the list alone does not fail.
    input: Option<Vec<u8>>,
}

/// The files that keep a [`Shrunk`], in one folder.
pub(crate) struct CaseFiles {
    pub(crate) list: PathBuf,
    pub(crate) input: PathBuf,
}

impl CaseFiles {
    pub(crate) fn in_dir(dir: &Path) -> Self {
        Self { list: dir.join("case.json"), input: dir.join("case.input") }
    }

    pub(crate) fn write(&self, shrunk: &Shrunk) -> Result<()> {
        for (path, bytes) in [(&self.input, &shrunk.input), (&self.list, &shrunk.list)] {
            bytes
                .as_ref()
                .map_or_else(|| files::remove(path), |bytes| files::write(path, bytes))?;
        }
        Ok(())
    }

    /// The file that fails.
    pub(crate) fn failing(&self) -> Option<&PathBuf> {
        [&self.input, &self.list].into_iter().find(|path| path.exists())
    }

    /// The file that a person reads best.
    pub(crate) fn readable(&self) -> Option<&PathBuf> {
        [&self.list, &self.input].into_iter().find(|path| path.exists())
    }
}

/// Shrinks as JSON where a list alone gives the same cause, and as the target's input otherwise.
pub(crate) fn shrink(
    fuzzer: &Fuzzer,
    input: &[u8],
    failure: &Failure,
    judging: Judging,
) -> Result<Shrunk> {
    let as_list = Goal { fuzzer, failure, judging: Judging { as_list: true, ..judging } };
    let list = match fuzzer.target.input {
        Input::Other => None,
        Input::Structured if !judging.as_list => fuzzer.list_of(input)?,
        Input::Structured | Input::List => Some(input.to_vec()),
    };
    if let Some(list) = list
        && (list == input || as_list.is_met_by(&list)?)
    {
        let (list, failure) = as_list.shrink(&list)?;
        return Ok(Shrunk { failure, list: Some(list), input: None });
    }
    let (input, failure) = Goal { fuzzer, failure, judging }.shrink(input)?;
    let list = if fuzzer.target.input == Input::Other { None } else { fuzzer.list_of(&input)? };
    Ok(Shrunk { failure, list, input: Some(input) })
}

/// To fail for the same cause.
#[derive(Clone, Copy)]
struct Goal<'a> {
    fuzzer: &'a Fuzzer,
    failure: &'a Failure,
    judging: Judging<'a>,
}

impl Goal<'_> {
    fn failure_of(&self, bytes: &[u8]) -> Result<Option<Failure>> {
        let failure = self.fuzzer.replay(bytes, self.judging)?;
        Ok(failure.filter(|failure| failure.cause == self.failure.cause))
    }

    fn is_met_by(&self, bytes: &[u8]) -> Result<bool> {
        Ok(self.failure_of(bytes)?.is_some())
    }

    fn shrink(&self, bytes: &[u8]) -> Result<(Vec<u8>, Failure)> {
        let smallest = if self.failure.cause == TIMEOUT {
            self.shrink_hang(bytes)?
        } else {
            self.steps(bytes, TIME_TO_SHRINK)?.pop()
        };
        let smallest = smallest.unwrap_or_else(|| bytes.to_vec());
        let failure = self.failure_of(&smallest)?.unwrap_or_else(|| self.failure.clone());
        Ok((smallest, failure))
    }

    /// Shrinks against a timeout of one second, then backs up to a step that meets the real one.
    fn shrink_hang(&self, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        let judging = Judging { timeout: Duration::from_secs(1), ..self.judging };
        let mut steps = Goal { judging, ..*self }.steps(bytes, TIME_TO_SHRINK_A_HANG)?;
        let hangs = |step: &Vec<u8>| self.is_met_by(step).unwrap_or(false);
        if !steps.last().is_some_and(hangs) {
            steps.truncate(steps.partition_point(hangs));
        }
        Ok(steps.pop())
    }

    /// Ever smaller inputs that meet the goal.
    fn steps(&self, bytes: &[u8], time: Duration) -> Result<Vec<Vec<u8>>> {
        let deadline = Instant::now() + time;
        let (mut steps, mut error) = (Vec::new(), None);
        toolsieve_generators::shrink(bytes, MOST_STEPS, |candidate| {
            if error.is_some() || Instant::now() > deadline {
                return false;
            }
            let is_met = self.is_met_by(candidate).map_err(|it| error = Some(it)).unwrap_or(false);
            steps.extend(is_met.then(|| candidate.to_vec()));
            is_met
        });
        error.map_or(Ok(steps), Err)
    }
}

/// The start of a case as one inert line. Bytes that are not UTF-8 show as `\xNN`.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes[..bytes.len().min(LONGEST_EXCERPT)].utf8_chunks() {
        text += &inert::terminal(chunk.valid());
        text += &chunk.invalid().escape_ascii().to_string();
    }
    if bytes.len() > LONGEST_EXCERPT { text + " …" } else { text }
}
