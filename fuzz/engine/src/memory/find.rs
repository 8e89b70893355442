//! One cause of failure, and the files that show it.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Folder;
use crate::{Failure, files};

/// One cause of failure, however many inputs meet it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Find {
    /// A name that is safe in a path, a page and a command.
    pub id: String,
    /// See [`Failure::cause`].
    pub cause: String,
    /// What happens on its smallest input.
    pub detail: String,
    /// Where it stands.
    pub status: Status,
    /// The name of the subject in which it was found.
    pub target: String,
    /// Whether its input derives from other people's lists.
    pub private: bool,
    /// Seconds since 1970, as all times here are.
    pub first_seen: u64,
    /// When it was last found, fixed or regressed.
    pub changed: u64,
    /// See [`Failure::evidence`].
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub evidence: Value,
}

/// Where a find stands, in the order in which they deserve attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It was fixed, and fails again.
    Regressed,
    /// No finished night has reported it before.
    New,
    /// It has been reported, and still fails.
    Known,
    /// Its inputs pass.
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
        f.pad(match self {
            Self::Regressed => "regressed",
            Self::New => "new",
            Self::Known => "known",
            Self::Fixed => "fixed",
        })
    }
}

/// What a saved input is, which its file's extension tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A document that a person can read: `*.json`.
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

impl Find {
    /// The folder of its inputs.
    pub fn dir(&self, folder: &Folder) -> PathBuf {
        folder.side(self.private).join("finds").join(&self.id)
    }

    /// Its shrunk input in that form, if there is one. Where there are both, the bytes are what
    /// fails, and the document is what they stand for.
    pub fn case(&self, folder: &Folder, form: Form) -> Option<PathBuf> {
        Some(self.dir(folder).join(form.file("case"))).filter(|path| path.exists())
    }

    /// The files that should fail, smallest first.
    pub fn inputs(&self, folder: &Folder) -> Vec<PathBuf> {
        let case = self.case(folder, Form::Bytes).or_else(|| self.case(folder, Form::Json));
        let originals =
            [Form::Json, Form::Bytes].map(|it| self.dir(folder).join(it.file("original")));
        case.into_iter().chain(originals).filter(|path| path.exists()).collect()
    }

    /// Whether `failure` is this bug. An edit above a panic moves it to another line; the file and
    /// the message stay.
    pub fn is(&self, failure: &Failure) -> bool {
        fn place(cause: &str) -> Option<&str> {
            let (place, line) = cause.rsplit_once(':')?;
            (place.contains('@') && line.parse::<u32>().is_ok()).then_some(place)
        }
        let same_place =
            place(&self.cause).is_some() && place(&self.cause) == place(&failure.cause);
        self.cause == failure.cause || (same_place && self.detail == failure.detail)
    }

    pub(super) fn describe(&mut self, failure: &Failure) {
        let Failure { cause, detail, evidence, .. } = failure.clone();
        (self.cause, self.detail, self.evidence) = (cause, detail, evidence);
    }
}

/// A name for `text` that is safe in a path, a page and a command.
pub fn id_of(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words: String = words.take(3).collect::<Vec<_>>().join("-").chars().take(48).collect();
    format!("{words}-{}", &files::hash(text.as_bytes())[..6])
}
