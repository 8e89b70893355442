//! A search that is remembered from night to night.
//!
//! A find is on disk before anyone is told of it, so even a kill loses nothing.

mod accepted;
mod folder;
mod merge;
mod state;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail};

pub use self::folder::Folder;
pub use self::state::{CorpusSize, Night, State};
use crate::duration::now;
use crate::find::free_id;
use crate::{Example, Find, Form, Input, Limits, Mode, Search, Status, Subject, files, step};

/// A folder's finds during one night. Jobs may share it; other processes are kept out.
pub struct Memory {
    /// The night's search, which saves each find as it comes.
    pub search: Search,
    folder: Folder,
    started: u64,
    /// What is on disk.
    state: Arc<Mutex<State>>,
    /// Files of the inbox that the search has taken over.
    taken: Mutex<Vec<PathBuf>>,
    _lock: File,
}

impl Memory {
    /// Begins a night. What the last night reported as news is known from now on, and what the
    /// file `accepted` names is accepted.
    pub fn open(folder: &Folder, accepted: Option<&Path>, limits: Limits) -> Result<Self> {
        let (lock, mut state) = (folder.lock()?, State::load(folder)?);
        let started = now().max(state.latest() + 1);
        state.begin_night();
        // So that a find which is saved before the night's figures are still counts as untold.
        state.set_night(Night { started, ..Night::default() });
        Self::resume(folder, lock, state, started, accepted, limits)
    }

    fn resume(
        folder: &Folder,
        _lock: File,
        mut state: State,
        started: u64,
        accepted: Option<&Path>,
        limits: Limits,
    ) -> Result<Self> {
        accepted.map_or(Ok(()), |file| accepted::apply(file, &mut state.finds))?;
        let finds = state.finds.clone();
        let state = Arc::new(Mutex::new(state));
        let (on_disk, folder_of_store) = (Arc::clone(&state), folder.clone());
        let store = move |finds: &[Find], news: Option<&Find>| {
            let mut state = lock(&on_disk);
            state.finds = finds.to_vec();
            state.save(&folder_of_store)?;
            if let Some(find) = news.map(Find::shared) {
                let verb = if find.status == Status::New { "Found" } else { "Regressed" };
                step(verb, format_args!("{}: {}", find.failure().cause, find.failure().detail));
            }
            Ok(())
        };
        let search = Search::resume(finds, started, limits, Box::new(store));
        Ok(Self { search, folder: folder.clone(), started, state, taken: Mutex::default(), _lock })
    }

    /// Where it is kept.
    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// When this night began, in seconds since 1970.
    pub fn started(&self) -> u64 {
        self.started
    }

    /// Every night, this one last.
    pub fn nights(&self) -> Vec<Night> {
        lock(&self.state).nights.clone()
    }

    /// The id of the one find that has this id or cause, or an id that starts so.
    pub fn named(&self, name: &str) -> Result<String> {
        named(&lock(&self.state).finds, name).map(|find| find.id.clone())
    }

    /// Runs the failing inputs for `target` that earlier runs had no time for. One that cannot be
    /// judged stays.
    pub fn empty_inbox(&self, subject: &mut dyn Subject, target: &str) -> Result<()> {
        for private in [false, true] {
            for path in files::list(&self.folder.side(private).inbox(target))? {
                if self.search.is_over() {
                    break;
                }
                let is_json = path.extension().is_some_and(|it| it == "json");
                let form = if is_json { Form::Json } else { Form::Bytes };
                let input = Input { form, private, ..Input::new(target, files::read(&path)?) };
                let outcome = subject.run(&input, Mode::Search)?;
                if outcome.has_judged("") || !outcome.failures.is_empty() {
                    self.search.meet(subject, input, outcome.failures)?;
                    self.take(path);
                }
            }
        }
        Ok(())
    }

    /// Has a file of the inbox removed at the night's end, when the search has dealt with it.
    pub fn take(&self, path: PathBuf) {
        lock(&self.taken).push(path);
    }

    /// Saves the finds, and tonight's figures so far. Set `finished` only once the report is written.
    pub fn save(&self, night: Night) -> Result<()> {
        lock(&self.state).set_night(Night { started: self.started, ..night });
        self.search.save()
    }

    /// Leaves the failures that there was no time for in the inbox, in place of those that were there.
    pub fn refill_inbox(&self) -> Result<()> {
        let mut taken = std::mem::take(&mut *lock(&self.taken));
        for Example { input, .. } in self.search.unexplained() {
            let path = self.folder.hand_in(&input)?;
            taken.retain(|other| *other != path);
        }
        taken.iter().try_for_each(|path| files::remove(path))
    }

    /// Refills the inbox and saves, once the report is written.
    pub fn end_night(&self, runs: u64, finished: bool) -> Result<()> {
        self.refill_inbox()?;
        self.save(Night { finished, runs, ..Night::default() })
    }

    /// Records in the file `accepted` that the find `name` stays, and gives its id.
    pub fn accept(folder: &Folder, accepted: &Path, name: &str, reason: &str) -> Result<String> {
        let (_lock, mut state) = (folder.lock()?, State::load(folder)?);
        accepted::apply(accepted, &mut state.finds)?;
        let find = named(&state.finds, name)?;
        accepted::add(accepted, find, reason).map(|()| find.id.clone())
    }
}

impl Find {
    /// Whether the two have an input that fails in one way, and so are one bug.
    fn shares_an_input(&self, other: &Find) -> bool {
        self.cases().any(|ours| other.cases().any(|theirs| ours.is_twin_of(theirs)))
    }

    /// Adds a find from elsewhere to `finds`, under another id if its own is taken. Gives its place.
    fn join(mut self, finds: &mut Vec<Find>) -> usize {
        if finds.iter().any(|find| find.id == self.id) {
            self.id = free_id(&self.failure().cause, finds);
        }
        finds.push(self);
        finds.len() - 1
    }
}

fn named<'a>(finds: &'a [Find], name: &str) -> Result<&'a Find> {
    if let Some(find) = finds.iter().find(|find| find.id == name) {
        return Ok(find);
    }
    let is_meant = |find: &&Find| find.id.starts_with(name) || find.failure().cause == name;
    let mut meant: Vec<_> = finds.iter().filter(is_meant).collect();
    if meant.iter().any(|find| find.is_open()) {
        meant.retain(|find| find.is_open());
    }
    let ids = |finds: &[&Find]| finds.iter().map(|it| &*it.id).collect::<Vec<_>>().join(", ");
    match meant[..] {
        [find] => Ok(find),
        [] if finds.is_empty() => bail!("no find is called {name:?}: this folder has none"),
        [] => bail!("no find is called {name:?}; there are {}", ids(&Vec::from_iter(finds))),
        _ => bail!("{name:?} could be any of {}", ids(&meant)),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
