//! The life of a find: recorded, shrunk, and tried again every night.
//!
//! A find is on disk before anyone is told of it, so even a kill loses nothing.

mod find;
mod folder;
mod merge;
mod state;

use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

pub use self::find::{Find, Form, Status, id_of};
pub use self::folder::Folder;
pub use self::state::{CorpusSize, Night, State};
use crate::duration::now;
use crate::shrink::Shrinker;
use crate::{Budget, Example, Failure, Interrupted, Subject, files};

/// A folder's finds during one night. Jobs may share it; other processes are kept out.
pub struct Memory {
    folder: Folder,
    started: u64,
    state: Mutex<State>,
    _lock: File,
}

impl Memory {
    /// Begins a night. What the last night reported as news is known from now on.
    pub fn open(folder: &Folder) -> Result<Self> {
        let (_lock, mut state) = (folder.lock()?, State::load(folder)?);
        let started = now().max(state.nights.last().map_or(0, |night| night.started + 1));
        state.begin_night();
        // So that a find which is saved before the night's figures are still counts as untold.
        state.set_night(Night { started, ..Night::default() });
        Ok(Self { folder: folder.clone(), started, state: Mutex::new(state), _lock })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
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
        self.state().nights.clone()
    }

    /// The finds to report, news first: those that are open, and those fixed tonight.
    pub fn finds(&self) -> Vec<Find> {
        let is_told = |find: &&Find| find.status != Status::Fixed || find.changed >= self.started;
        self.state().finds.iter().filter(is_told).cloned().collect()
    }

    /// The causes of the finds that are not fixed.
    pub fn known(&self) -> Vec<String> {
        let state = self.state();
        let open = state.finds.iter().filter(|find| find.status != Status::Fixed);
        open.map(|find| find.cause.clone()).collect()
    }

    /// Whether this cause has a find that is not fixed.
    pub fn is_open(&self, cause: &str) -> bool {
        self.state().find(cause).is_some_and(|find| find.status != Status::Fixed)
    }

    /// Whether a find is new or has regressed.
    pub fn has_news(&self) -> bool {
        self.state().finds.iter().any(|find| find.status.is_news())
    }

    /// A find's smallest input.
    pub fn input(&self, find: &Find) -> Result<Option<Vec<u8>>> {
        find.inputs(&self.folder).first().map(|path| files::read(path)).transpose()
    }

    /// Saves tonight's figures so far. Call it with `finished` only once the report is written.
    pub fn end_night(&self, runs: u64, finished: bool) -> Result<()> {
        self.save_night(Night { started: self.started, finished, runs, ..Night::default() })
    }

    /// Like [`end_night`](Self::end_night), with all the figures.
    pub fn save_night(&self, night: Night) -> Result<()> {
        let mut state = self.state();
        state.set_night(night);
        state.save(&self.folder)
    }

    /// Opens or reopens the find of this example's cause. Gives `None` if it is open already.
    pub fn record(
        &self,
        target: &str,
        example: &Example,
        form: Form,
        private: bool,
    ) -> Result<Option<Find>> {
        let (mut state, changed) = (self.state(), self.now());
        let Failure { cause, detail, evidence, .. } = example.failure.clone();
        let (status, id, first_seen) = match state.find(&cause) {
            Some(old) if old.status != Status::Fixed => return Ok(None),
            Some(old) => (Status::Regressed, old.id.clone(), old.first_seen),
            None => (Status::New, state.free_id(&cause), changed),
        };
        let target = target.to_owned();
        let find =
            Find { id, cause, detail, status, target, private, first_seen, changed, evidence };
        if private {
            self.folder.side(true).mark_private()?;
        }
        // A regression's new input takes the place of the old ones, which may be another target's.
        files::clear_dir(&find.dir(&self.folder))?;
        files::write(&find.dir(&self.folder).join(form.file("original")), &example.input)?;
        state.set_find(find.clone());
        state.save(&self.folder)?;
        Ok(Some(find))
    }

    /// Saves a find's shrunk input in each form that it has, and how that input fails.
    pub fn set_case(
        &self,
        mut find: Find,
        failure: &Failure,
        forms: &[(Form, impl AsRef<[u8]>)],
    ) -> Result<Find> {
        for (form, input) in forms {
            files::write(&find.dir(&self.folder).join(form.file("case")), input)?;
        }
        find.describe(failure);
        self.update(find)
    }

    fn update(&self, find: Find) -> Result<Find> {
        let mut state = self.state();
        state.set_find(find.clone());
        state.save(&self.folder)?;
        Ok(find)
    }

    /// Takes a failing JSON input all the way: confirms, shrinks and records it. Gives the find if
    /// it is news.
    ///
    /// Where the cause holds only for the shrunk input, an interrupt leaves the input for the next
    /// [`replay`](Self::replay).
    pub fn triage(
        &self,
        target: &str,
        subject: &mut impl Subject,
        example: Example,
        budget: Budget,
        private: bool,
    ) -> Result<Option<Find>> {
        let Failure { cause, symptom, is_hang, .. } = &example.failure;
        if cause == symptom && self.is_open(cause) {
            return Ok(None);
        }
        if *is_hang {
            subject.restart();
            if !subject.run(&example.input)?.iter().any(|again| again.symptom == *symptom) {
                return Ok(None);
            }
        }
        if cause == symptom {
            let recorded = self.record(target, &example, Form::Json, private)?;
            let Some(find) = recorded else { return Ok(None) };
            let Example { input, failure } = crate::shrink(subject, example, budget)?;
            return self.set_case(find, &failure, &[(Form::Json, &input)]).map(Some);
        }
        let mut shrinker = Shrinker::new(subject, example, budget);
        let is_open = |shrinker: &Shrinker<_>| self.is_open(&shrinker.smallest().failure.cause);
        // A restart can take seconds, and is not spent on what is known.
        let shrunk = shrinker
            .search()
            .and_then(|()| if is_open(&shrinker) { Ok(()) } else { shrinker.confirm() });
        let smallest = shrinker.smallest();
        if !private && shrunk.as_ref().is_err_and(anyhow::Error::is::<Interrupted>) {
            let name = files::hash(&smallest.input);
            files::write(&self.folder.inbox(&id_of(target)).join(name), &smallest.input)?;
        }
        shrunk?;
        self.record(target, smallest, Form::Json, private)
    }

    /// Runs the saved inputs of a target, to learn which finds are fixed and which have come back.
    /// Gives the other failures that it meets, for [`triage`](Self::triage).
    pub fn replay(&self, target: &str, subject: &mut impl Subject) -> Result<Vec<Example>> {
        let mut met = Vec::new();
        let mut run = |path: &Path, find: Option<&Find>| {
            let input = files::read(path)?;
            let failures = subject.run(&input)?;
            // A private input must not come back as a public one.
            let is_other = |it: &&Failure| find.is_none_or(|find| !find.private && !find.is(it));
            let others = failures.iter().filter(is_other).cloned();
            met.extend(others.map(|failure| Example { input: input.clone(), failure }));
            Ok(failures)
        };
        self.recheck(target, |find, path| run(path, Some(find)))?;
        for path in files::list(&self.folder.inbox(&id_of(target)))? {
            run(&path, None)?;
            files::remove(&path)?;
        }
        Ok(met)
    }

    /// Like [`replay`](Self::replay), for a caller that runs the files itself. Gives the finds
    /// that are open or have just been fixed.
    pub fn recheck(
        &self,
        target: &str,
        mut run: impl FnMut(&Find, &Path) -> Result<Vec<Failure>>,
    ) -> Result<Vec<Find>> {
        let (earlier, mut told) = (self.state().finds.clone(), Vec::new());
        for mut find in earlier.into_iter().filter(|find| find.target == target) {
            // Checking one find can reopen another.
            if self.state().find(&find.cause).is_none_or(|now| now.status != find.status) {
                continue;
            }
            let inputs = find.inputs(&self.folder);
            // With no input, or with one that another bug may stop first, there is no telling.
            let mut status = if inputs.is_empty() { find.status } else { Status::Fixed };
            for (index, path) in inputs.iter().enumerate() {
                let failures = run(&find, path)?;
                if let Some(failure) = failures.iter().find(|failure| find.is(failure)) {
                    // The detail and the evidence are those of the smallest input.
                    if index == 0 {
                        find.describe(failure)
                    } else {
                        find.cause.clone_from(&failure.cause)
                    }
                    status =
                        if find.status == Status::Fixed { Status::Regressed } else { find.status };
                    break;
                }
                status = if failures.is_empty() { status } else { find.status };
            }
            if status != find.status {
                (find.status, find.changed) = (status, self.now());
            } else if status == Status::Fixed {
                continue;
            }
            told.push(self.update(find)?);
        }
        Ok(told)
    }

    /// Never before the night's start, which can lie a second ahead of the clock.
    fn now(&self) -> u64 {
        now().max(self.started)
    }
}
