//! What a campaign hands the engine's loop: its saved finds, and the inputs that end its fuzzers.

use std::path::Path;

use anyhow::Result;
use toolsieve_engine::{Example, Failure, Form, Input, files};

use super::Campaign;
use crate::fuzzer::{Fuzzer, Fuzzers};

impl Campaign<'_> {
    fn subject(&self) -> Fuzzers<'_> {
        Fuzzers::new(self.fuzzers)
    }

    /// Settles what earlier campaigns left: their finds, and failures they had no time for.
    pub(super) fn look_back(&self) -> Result<()> {
        let names: Vec<_> = self.fuzzers.iter().map(|fuzzer| &fuzzer.target.name).collect();
        let subject = &mut self.subject();
        self.memory.search.replay(subject, |_, it| names.contains(&&it.example.input.target))?;
        names.iter().try_for_each(|name| self.memory.empty_inbox(subject, name))?;
        self.catch_up()
    }

    /// Takes up the failure of the input in this file.
    pub(super) fn meet(
        &self,
        fuzzer: &Fuzzer,
        path: &Path,
        failure: Failure,
        private: bool,
    ) -> Result<()> {
        let input = Input::new(&fuzzer.target.name, fuzzer.seal(files::read(path)?)?);
        let input = Input { form: Form::Bytes, private, ..input };
        self.memory.search.meet(&mut self.subject(), input, vec![failure])
    }

    /// Shrinks and identifies the failures that wait.
    pub(super) fn catch_up(&self) -> Result<()> {
        self.memory.search.catch_up(&mut self.subject())
    }

    /// Deals with what still waits, and writes out the lists that cases in bytes stand for.
    pub(super) fn conclude(&self) -> Result<()> {
        let (search, subject) = (&self.memory.search, &mut self.subject());
        search.catch_up(subject)?;
        search.record_the_rest(subject)?;
        let runs =
            Vec::from_iter(self.report().targets.iter().map(|it| (it.name.clone(), it.runs)));
        search.conclude(|target| {
            let own = runs.iter().filter(|(name, _)| name.split('+').next() == Some(target));
            own.map(|(_, runs)| runs).sum()
        })?;
        self.memory.refill_inbox()?;
        for find in search.finds().iter().filter(|find| !find.lead().is_missing) {
            let Example { input, .. } = &find.lead().example;
            let path = self.folder().file_of(&find.id, find.lead()).with_extension("json");
            if !path.exists()
                && let Some(list) = subject.list_of(input)?
            {
                files::write(&path, list)?;
            }
        }
        Ok(())
    }
}
