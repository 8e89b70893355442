//! What a front tells the loop about the code under test and its inputs.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{Cost, Failure, Outcome, Probe};

/// The code under test, together with the oracles that judge it.
///
/// Only [`run`](Self::run) is needed. With the defaults, nothing is shrunk, and each symptom at
/// each place is one bug.
pub trait Subject {
    /// Runs one input. An error means that the search cannot go on.
    fn run(&mut self, input: &Input, mode: Mode) -> Result<Outcome>;

    /// Runs a find's saved input, to see whether it still fails as it did.
    fn replay(&mut self, saved: &Example) -> Result<Outcome> {
        self.run(&saved.input, Mode::Search)
    }

    /// Drops what earlier runs have left behind, before runs in [`Mode::Alone`].
    fn restart(&mut self) {}

    /// Puts a failing input into the form in which it is shrunk and saved.
    fn prepare(&mut self, example: Example) -> Result<Example> {
        Ok(example)
    }

    /// What makes a failing input smaller.
    fn shrinker(&self) -> Shrinker {
        Box::new(|_| {})
    }

    /// What tells the bug of a shrunk input from others.
    fn identify(&self, shrunk: &Example) -> Identity {
        Identity::of(&shrunk.failure)
    }

    /// All that an input has of what a bug may [need](Identity::needs).
    fn features(&self, _input: &Input) -> Vec<String> {
        Vec::new()
    }

    /// The input without at least one of `needs`, and otherwise as whole as it can be.
    fn without(&self, _input: &Input, _needs: &[String]) -> Option<Vec<u8>> {
        None
    }

    /// Whether a failure that does not come again may be the machine's doing, and is no find.
    fn may_be_noise(&self, failure: &Failure) -> bool {
        failure.cost == Cost::Deadline
    }
}

/// Tries smaller inputs on a [`Probe`], until it has no more or the probe is over.
pub type Shrinker = Box<dyn Fn(&mut Probe<'_>)>;

/// How an input is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// After whatever ran before, with the full deadline.
    Search,
    /// As a step in shrinking. It need not be sound, and the subject may decline to judge it.
    Shrink,
    /// As a step in shrinking a hang, with a short deadline.
    ShrinkHang,
    /// Where the search has left nothing behind, as someone would reproduce it.
    Alone,
}

/// What a subject is given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// They are stored in a file of their own.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// The part of the subject that takes it, such as one fuzzer.
    pub target: String,
    /// Whether a person can read it.
    pub form: Form,
    /// Whether it derives from other people's lists.
    pub private: bool,
}

/// What an input is, which its file's extension tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// A document that a person can read: `*.json`.
    #[default]
    Json,
    /// Bytes that only their target understands: `*.input`.
    Bytes,
}

impl Form {
    /// The name of a file of this form.
    pub fn file(self, stem: &str) -> String {
        format!("{stem}.{}", if self == Self::Json { "json" } else { "input" })
    }
}

impl Input {
    /// A public document for `target`.
    pub fn new(target: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), target: target.into(), ..Self::default() }
    }

    /// Other bytes, which derive from these.
    #[must_use]
    pub fn with(&self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), target: self.target.clone(), ..*self }
    }
}

/// An input, and how it fails.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    /// What the subject was given.
    #[serde(flatten)]
    pub input: Input,
    /// What came of it.
    #[serde(flatten)]
    pub failure: Failure,
}

/// What tells one bug from others. It is worked out anew each run, so the code may move.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    /// The features without which the input would pass. A failure that is alike, but whose input
    /// lacks one of them, may be another bug.
    pub needs: Vec<String>,
    /// Two shrunk inputs that share a mark show one bug.
    pub marks: Vec<String>,
    /// These count as marks, but they draw others to their find only in the run that has found it.
    pub hints: Vec<String>,
}

impl Identity {
    /// Of a bug that is all there is to this symptom at this place.
    pub fn of(failure: &Failure) -> Self {
        Self { marks: vec![format!("{}@{}", failure.symptom, failure.place)], ..Self::default() }
    }
}
