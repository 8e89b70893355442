//! One bug, and the inputs that show it.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Example, Failure, Identity};

const WITHHELD: &str = "It derives from private lists, so only private/report.html shows it.";

/// One bug, however many inputs meet it. Its saved inputs are its identity.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Find {
    /// A name that is safe in a path, a page and a command. It never changes.
    pub id: String,
    /// Where it stands.
    pub status: Status,
    /// Seconds since 1970, as all times here are.
    pub first_seen: u64,
    /// When it was last found, fixed or regressed.
    pub changed: u64,
    /// Set if its input alone does not repeat it: after how many runs without it it is fixed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unrepeatable: Option<u64>,
    /// Never empty. None is ever replaced or dropped.
    pub inputs: Vec<Saved>,
    /// Why it stays, if it is accepted.
    #[serde(skip)]
    pub reason: Option<String>,
    /// How often this run has met it, if it is unrepeatable.
    #[serde(skip)]
    pub(crate) met: u64,
    /// Whether this run would have met it, if it is unrepeatable and still there.
    #[serde(skip)]
    pub(crate) is_sought: bool,
}

/// One of a find's inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Saved {
    /// Its name in the find's folder.
    pub file: String,
    /// What it is kept for.
    pub role: Role,
    /// How it last failed.
    #[serde(flatten)]
    pub example: Example,
    /// Whether it was judged when it last ran, and passed.
    pub passes: bool,
    /// Its bytes are not at hand, as when a folder is copied without its private side.
    #[serde(skip)]
    pub is_missing: bool,
    #[serde(skip)]
    pub(crate) identity: Identity,
}

impl Saved {
    /// Whether it is at hand, and has not been seen to pass.
    pub(crate) fn still_fails(&self) -> bool {
        !self.passes && !self.is_missing
    }

    /// Whether the two are at hand, and are one input that fails in one way.
    #[cfg(feature = "runner")]
    pub(crate) fn is_twin_of(&self, other: &Saved) -> bool {
        let (ours, theirs) = (&self.example.failure, &other.example.failure);
        !(self.is_missing || other.is_missing)
            && self.example.input.bytes == other.example.input.bytes
            && (ours.has_symptom_of(theirs) || theirs.has_symptom_of(ours))
    }
}

/// What a saved input is kept for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It shows the bug and nothing else.
    Shrunk,
    /// It stands for the bug until a later run has the time to shrink it.
    Unshrunk,
    /// A shrunk one comes from it. It may meet other bugs too, so it decides no status.
    Original,
}

/// Where a find stands, in the order in which they deserve attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It was fixed, and one of its inputs fails again in the same way.
    Regressed,
    /// No open find explained it, and no finished run has reported it before.
    New,
    /// One of its inputs still fails in the same way, or could not be judged.
    Known,
    /// It is known, and a person has recorded why it stays.
    Accepted,
    /// Each of its inputs was judged, and passed.
    Fixed,
}

impl Status {
    /// Whether someone has to act.
    pub fn is_news(self) -> bool {
        matches!(self, Self::New | Self::Regressed)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Find {
    pub(crate) fn new(id: String, status: Status, now: u64) -> Self {
        let (inputs, unrepeatable, reason, met, is_sought) = Default::default();
        let (first_seen, changed) = (now, now);
        Self { id, status, first_seen, changed, unrepeatable, inputs, reason, met, is_sought }
    }

    /// Whether it is not fixed.
    pub fn is_open(&self) -> bool {
        self.status != Status::Fixed
    }

    /// The inputs that decide its status.
    pub fn cases(&self) -> impl Iterator<Item = &Saved> {
        self.inputs.iter().filter(|saved| saved.role != Role::Original)
    }

    /// The input to show: the first that still fails, and a public one if there is any.
    pub fn lead(&self) -> &Saved {
        let rank = |it: &&Saved| (it.passes, it.example.input.private, it.role != Role::Shrunk);
        self.cases().min_by_key(rank).unwrap_or(&self.inputs[0])
    }

    /// How its [`lead`](Self::lead) fails.
    pub fn failure(&self) -> &Failure {
        &self.lead().example.failure
    }

    /// One input for each other cause that it still has.
    pub fn others(&self) -> Vec<&Saved> {
        let mut causes = BTreeSet::from([&self.failure().cause]);
        self.cases().filter(|it| !it.passes && causes.insert(&it.example.failure.cause)).collect()
    }

    /// The find with nothing in it that quotes other people's lists.
    #[must_use]
    pub fn shared(&self) -> Self {
        let mut find = self.clone();
        for saved in find.inputs.iter_mut().filter(|saved| saved.example.input.private) {
            let Example { input, failure } = &mut saved.example;
            (input.bytes, saved.is_missing) = (Vec::new(), true);
            (failure.detail, failure.evidence) = (WITHHELD.to_owned(), Value::Null);
        }
        find
    }

    /// Adds an input under a name that no other has.
    pub(crate) fn add(&mut self, role: Role, example: Example, identity: Identity) -> &mut Saved {
        let stem = if role == Role::Shrunk { "case" } else { "original" };
        let stems = (1..).map(|n| if n == 1 { stem.to_owned() } else { format!("{stem}-{n}") });
        let is_taken = |stem: &String| {
            self.inputs.iter().any(|saved| saved.file.split('.').next() == Some(stem))
        };
        let stem = stems.into_iter().find(|stem| !is_taken(stem)).unwrap_or_default();
        let file = example.input.form.file(&stem);
        self.inputs.push(Saved { file, role, example, passes: false, is_missing: false, identity });
        self.inputs.last_mut().expect("it has just been added")
    }
}

/// Forty hexadecimal digits that stand for these bytes, fit for a file's name.
pub fn hash(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..20].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A name for `text` that is safe in a path, a page and a command.
pub fn id_of(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words: String = words.take(3).collect::<Vec<_>>().join("-").chars().take(48).collect();
    format!("{words}-{}", &hash(text.as_bytes())[..6])
}

/// An id for `cause` that none of `finds` has. Two bugs can have one cause.
pub(crate) fn free_id(cause: &str, finds: &[Find]) -> String {
    let others = (2..).map(|number| format!("{}-{number}", id_of(cause)));
    let mut ids = [id_of(cause)].into_iter().chain(others);
    ids.find(|id| finds.iter().all(|find| find.id != *id)).unwrap_or_default()
}
