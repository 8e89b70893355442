//! `state.json`: every night and every find. Its twin in `private/` has the finds that quote
//! other people's lists, in full.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Folder;
use crate::{Cost, Example, Failure, Find, Form, Identity, Input, Role, Status, files, versioned};

pub(super) const FILE: &str = "state.json";
const FORMAT: u64 = 2;

/// What a folder remembers.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct State<F = Find> {
    /// The oldest first.
    pub nights: Vec<Night>,
    /// The oldest first. A fixed find stays for ever, so that it can regress.
    pub finds: Vec<F>,
}

/// One run from start to end, in figures.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Night {
    /// Seconds since 1970. No two nights share a start.
    pub started: u64,
    /// False while it runs, and for good if it was interrupted.
    pub finished: bool,
    /// How many inputs were tried.
    pub runs: u64,
    /// The edges of the subjects' code that were reached, where that is measured.
    pub edges: u64,
    /// The inputs that were kept for their coverage.
    pub corpus: CorpusSize,
}

/// What is in a folder of inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CorpusSize {
    /// The number of files.
    pub inputs: u64,
    /// Their size together.
    pub bytes: u64,
}

impl CorpusSize {
    /// Measures the files directly in `dir`.
    pub fn of(dir: &Path) -> Result<Self> {
        let paths = files::list(dir)?;
        let sizes = paths.iter().filter_map(|path| Some(path.metadata().ok()?.len()));
        Ok(Self { inputs: paths.len() as u64, bytes: sizes.sum() })
    }
}

impl State {
    /// Reads a folder's state with the finds' inputs, and changes nothing.
    pub fn load(folder: &Folder) -> Result<Self> {
        let mut state = Self::read(&folder.join(FILE), folder)?;
        let private = Self::read(&folder.side(true).join(FILE), folder)?.finds;
        for find in &mut state.finds {
            let whole = private.iter().filter(|it| it.id == find.id).flat_map(|it| &it.inputs);
            let whole: Vec<_> = whole.filter(|it| it.example.input.private).collect();
            for saved in &mut find.inputs {
                if let Some(whole) = whole.iter().find(|it| it.file == saved.file) {
                    saved.example = whole.example.clone();
                }
                let path = folder.file_of(&find.id, saved);
                saved.is_missing = !path.exists();
                saved.example.input.bytes =
                    if path.exists() { files::read(&path)? } else { vec![] };
                // Until a subject has looked at it, it stands for all that fail alike.
                saved.identity = Identity::of(&saved.example.failure);
            }
            // The file of accepted finds has the say.
            if find.status == Status::Accepted {
                find.status = Status::Known;
            }
        }
        Ok(state)
    }

    fn read(path: &Path, folder: &Folder) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        let state: Self = match path.exists().then(|| versioned::read(path, FORMAT)).transpose()? {
            None => Self { nights: Vec::new(), finds: Vec::new() },
            Some(Header { format: FORMAT }) => versioned::read(path, FORMAT)?,
            Some(_) => {
                let State { nights, finds }: State<First> = versioned::read(path, FORMAT)?;
                Self { nights, finds: finds.into_iter().map(|it| it.migrate(folder)).collect() }
            }
        };
        for Find { id, inputs, .. } in &state.finds {
            // These name files, and the state may come from another machine.
            let mut names = inputs.iter().map(|saved| saved.file.replacen('.', "-", 1));
            let is_sound = is_plain(id) && !inputs.is_empty() && names.all(|it| is_plain(&it));
            ensure!(is_sound, "{}: {id:?} is no id of a find with inputs", path.display());
        }
        Ok(state)
    }

    /// Writes the inputs that are not on disk yet, and then the state that names them.
    pub(super) fn save(&self, folder: &Folder) -> Result<()> {
        let mut private = Vec::new();
        for find in &self.finds {
            for saved in find.inputs.iter().filter(|saved| !saved.is_missing) {
                let (path, input) = (folder.file_of(&find.id, saved), &saved.example.input);
                let there = path.exists().then(|| files::read(&path)).transpose()?;
                if there.as_ref() != Some(&input.bytes) {
                    // A kill, or a state that git has put back, leaves files that no find names.
                    there.map(|bytes| folder.hand_in(&input.with(bytes))).transpose()?;
                    folder.writable(input.private)?;
                    files::write(&path, &input.bytes)?;
                }
            }
            let is_private =
                find.inputs.iter().any(|it| it.example.input.private && !it.is_missing);
            private.extend(is_private.then_some(find));
        }
        if !private.is_empty() {
            let state = State { nights: Vec::new(), finds: private };
            versioned::write(&folder.writable(true)?.join(FILE), FORMAT, &state)?;
        }
        let finds = self.finds.iter().map(Find::shared).collect();
        versioned::write(&folder.join(FILE), FORMAT, &State { nights: self.nights.clone(), finds })
    }

    /// News stays news until a night has run to its end and told it.
    pub(super) fn begin_night(&mut self) {
        if self.nights.last().is_some_and(|night| night.finished) {
            let told = self.finds.iter_mut().filter(|find| find.status.is_news());
            told.for_each(|find| find.status = Status::Known);
        }
    }

    /// The last time that it has. A night must begin later, to tell its own news from older ones.
    pub(super) fn latest(&self) -> u64 {
        let starts = self.nights.iter().map(|night| night.started);
        starts.chain(self.finds.iter().map(|find| find.changed)).max().unwrap_or(0)
    }

    pub(super) fn set_night(&mut self, night: Night) {
        self.nights.retain(|other| other.started != night.started);
        self.nights.push(night);
        self.nights.sort_by_key(|night| night.started);
    }
}

pub(super) fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// A find in format 1, where its cause was its identity and its files had fixed names.
#[derive(Deserialize)]
struct First {
    id: String,
    cause: String,
    detail: String,
    status: Status,
    target: String,
    private: bool,
    first_seen: u64,
    changed: u64,
    #[serde(default)]
    evidence: Value,
}

impl First {
    fn migrate(self, folder: &Folder) -> Find {
        let mut failure = Failure::new(&self.cause, &self.detail).with_evidence(self.evidence);
        let dir = folder.side(self.private).find_dir(&self.id);
        // Beside a case in bytes, the document only shows what they stand for.
        let stored = |stem| {
            [Form::Bytes, Form::Json].into_iter().find(|it| dir.join(it.file(stem)).exists())
        };
        let (case, original) = (stored("case"), stored("original"));
        // `toolsieve fuzz` had a kind for a target, a cause that named the input, and only the
        // shrunk input, under the name of an original.
        let is_of_a_converter =
            self.target == failure.kind() && case.is_none() && original != Some(Form::Bytes);
        if is_of_a_converter && failure.place.is_empty() {
            failure.symptom.clone_from(&self.target);
        }
        if ["hung", "linear/timeout"].contains(&&*failure.symptom) {
            failure.cost = Cost::Deadline;
        }
        let target = if is_of_a_converter { "cases".to_owned() } else { self.target.clone() };
        let mut find = Find {
            changed: self.changed,
            ..Find::new(self.id.clone(), self.status, self.first_seen)
        };
        let inputs = match case {
            Some(_) => {
                [("case", case, Role::Shrunk), ("original", original, Role::Original)].into()
            }
            None if is_of_a_converter => vec![("original", Some(Form::Json), Role::Shrunk)],
            None => vec![("original", original.or(Some(Form::Bytes)), Role::Unshrunk)],
        };
        for (stem, form, role) in inputs {
            let Some(form) = form else { continue };
            let input = Input { form, private: self.private, ..Input::new(&target, []) };
            let saved =
                find.add(role, Example { input, failure: failure.clone() }, Identity::default());
            (saved.file, saved.passes) = (form.file(stem), self.status == Status::Fixed);
        }
        find
    }
}
