//! What campaigns remember from night to night.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::fuzz::{Failure, Folder, Stock};
use crate::support::files;
use crate::triage::{self, CaseFiles};

const FILE: &str = "state.json";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct State {
    pub(super) nights: Vec<Night>,
    pub(super) finds: Vec<Find>,
}

/// One campaign, in figures.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Night {
    /// Seconds since 1970, as all times here are.
    pub(super) started: u64,
    pub(super) finished: bool,
    pub(super) runs: u64,
    pub(super) edges: u64,
    pub(super) corpus: Stock,
}

/// One cause of failure, however many inputs meet it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Find {
    pub(super) id: String,
    pub(super) cause: String,
    pub(super) detail: String,
    pub(super) status: Status,
    pub(super) target: String,
    /// Whether its input derives from `--lists`.
    pub(super) private: bool,
    pub(super) first_seen: u64,
    /// When it was last found, fixed or regressed.
    pub(super) changed: u64,
}

/// In the order in which they deserve attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Regressed,
    New,
    Known,
    Fixed,
}

impl Status {
    pub(super) fn is_news(self) -> bool {
        matches!(self, Self::New | Self::Regressed)
    }
}

impl State {
    pub(super) fn load(folder: &Folder) -> Result<Self> {
        let path = folder.join(FILE);
        let state: Self = if path.exists() { read_versioned(&path)? } else { Self::default() };
        for Find { id, .. } in &state.finds {
            // An id names a folder, and the state may come from another machine.
            let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
            ensure!(is_plain && !id.is_empty(), "{}: {id:?} is no id", path.display());
        }
        Ok(state)
    }

    pub(super) fn save(&self, folder: &Folder) -> Result<()> {
        write_versioned(&folder.join(FILE), self)
    }

    /// News stays news until a campaign has run to its end and told it.
    pub(super) fn begin_night(&mut self) {
        if self.nights.last().is_some_and(|night| night.finished) {
            let told = self.finds.iter_mut().filter(|find| find.status.is_news());
            told.for_each(|find| find.status = Status::Known);
        }
    }

    pub(super) fn set_night(&mut self, night: Night) {
        self.nights.retain(|other| other.started != night.started);
        self.nights.push(night);
        self.nights.sort_by_key(|night| night.started);
    }

    pub(super) fn open_causes(&self) -> Vec<String> {
        let open = self.finds.iter().filter(|find| find.status != Status::Fixed);
        open.map(|find| find.cause.clone()).collect()
    }

    pub(super) fn find(&self, cause: &str) -> Option<&Find> {
        self.finds.iter().find(|find| find.cause == cause)
    }

    /// Adds a find, or replaces the one with its id or its cause.
    pub(super) fn set_find(&mut self, find: Find) {
        self.finds.retain(|other| other.id != find.id && other.cause != find.cause);
        self.finds.push(find);
        self.finds.sort_by_key(|find| (find.status, std::cmp::Reverse(find.changed)));
    }

    /// The find that a failure opens or reopens; `None` if it is open already.
    pub(super) fn news(&self, failure: &Failure, target: &str, private: bool) -> Option<Find> {
        let now = super::now();
        let (status, id, first_seen) = match self.find(&failure.cause) {
            Some(old) if old.status == Status::Fixed => {
                (Status::Regressed, old.id.clone(), old.first_seen)
            }
            Some(_) => return None,
            // A panic that has moved to another line keeps its id, so the plain one may be taken.
            None => (Status::New, self.free_id(&failure.cause), now),
        };
        let Failure { cause, detail } = failure.clone();
        let target = target.to_owned();
        Some(Find { id, cause, detail, status, target, private, first_seen, changed: now })
    }

    fn free_id(&self, cause: &str) -> String {
        let mut id = triage::id_of(cause);
        while self.finds.iter().any(|find| find.id == id) {
            id = triage::id_of(&id);
        }
        id
    }
}

impl Find {
    pub(super) fn dir(&self, folder: &Folder) -> PathBuf {
        folder.side(self.private).find(&self.id)
    }

    pub(super) fn case(&self, folder: &Folder) -> CaseFiles {
        CaseFiles::in_dir(&self.dir(folder))
    }

    /// Where the input goes as it was found.
    pub(super) fn original(&self, folder: &Folder, as_list: bool) -> PathBuf {
        self.dir(folder).join(if as_list { "original.json" } else { "original.input" })
    }

    /// The files that should fail, smallest first.
    pub(super) fn inputs(&self, folder: &Folder) -> Vec<PathBuf> {
        let originals = [true, false].map(|as_list| self.original(folder, as_list));
        let paths = self.case(folder).failing().cloned().into_iter().chain(originals);
        paths.filter(|path| path.exists()).collect()
    }
}

/// The version of `state.json` and of `report.json`.
const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u64,
    #[serde(flatten)]
    body: T,
}

pub(super) fn write_versioned(path: &Path, body: &impl Serialize) -> Result<()> {
    files::write(path, serde_json::to_string_pretty(&Versioned { format: FORMAT, body })? + "\n")
}

pub(super) fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = files::read(path)?;
    let bytes = toolsieve_core::decode(&bytes);
    let context = || format!("cannot read {}", path.display());
    let Versioned { format, body: () } = serde_json::from_slice(&bytes).with_context(context)?;
    ensure!(
        format <= FORMAT,
        "{} has format {format}; this version reads {FORMAT}",
        path.display()
    );
    serde_json::from_slice(&bytes).with_context(context)
}
