//! From a failure to its find: repeat, shrink, identify, remember.

use std::sync::PoisonError;
use std::time::Duration;

use anyhow::Result;

use super::explain::{Doubt, Waiting, has_all};
use super::{Search, State};
use crate::find::free_id;
use crate::probe::Shrunk;
use crate::{Budget, Cost, Example, Find, Identity, Mode, Probe, Role, Saved, Status, Subject};

/// A find keeps no more failing inputs of one kind than this.
const MOST_INPUTS: usize = 48;
/// The same for those that take seconds to replay, or cannot be.
const MOST_COSTLY: usize = 3;

type Case = (Example, Identity);

impl Search {
    /// Takes a failure to its find at once, outside the time for shrinking. Gives the find's id,
    /// unless the failure was noise.
    pub fn settle(&self, subject: &mut dyn Subject, example: Example) -> Result<Option<String>> {
        // Until a find is shrunk, it seems to explain all that fail alike.
        let explaining = self.explain(subject, &example);
        let find =
            self.state().finds.iter().find(|it| Some(&it.id) == explaining.as_ref()).cloned();
        if let Some(saved) = find.iter().flat_map(Find::cases).find(|it| it.role == Role::Unshrunk)
        {
            let waiting = Waiting::new(subject, saved.example.clone(), explaining);
            self.settle_waiting(subject, waiting, Duration::MAX)?;
        }
        if let Some(id) = self.explain(subject, &example) {
            return Ok(Some(id));
        }
        let waiting = Waiting::new(subject, example, None);
        self.settle_waiting(subject, waiting, Duration::MAX)
    }

    /// Records an input that the front has itself made as small as it can be.
    pub fn record(&self, subject: &dyn Subject, example: Example) -> Result<String> {
        let identity = subject.identify(&example);
        self.file(None, Role::Shrunk, vec![(example, identity)], None, Doubt::Unheard)
    }

    pub(super) fn settle_waiting(
        &self,
        subject: &mut dyn Subject,
        waiting: Waiting,
        time: Duration,
    ) -> Result<Option<String>> {
        let settled = self.shrink_and_file(subject, &waiting, time);
        self.state().in_hand.retain(|it| !it.is_like(&waiting.example.failure));
        if settled.is_err() {
            // After an interrupt, the next run takes it up.
            self.state().wait(waiting);
        }
        settled
    }

    fn shrink_and_file(
        &self,
        subject: &mut dyn Subject,
        waiting: &Waiting,
        time: Duration,
    ) -> Result<Option<String>> {
        let Example { input, failure } = &waiting.example;
        let mut comes_again = |mode| {
            (mode == Mode::Alone).then(|| subject.restart());
            anyhow::Ok(subject.run(input, mode)?.failures.iter().any(|it| it.is_like(failure)))
        };
        // A hang takes too long to be tried again before it is confirmed. A cache may hide any other
        // failure from the process that has had it.
        let is_cached = failure.cost != Cost::Deadline && !comes_again(Mode::Search)?;
        let is_fickle = self.state().fickle.contains(&failure.symptom);
        if is_cached && (is_fickle || !comes_again(Mode::Alone)?) {
            return self.file_unrepeatable(subject, waiting.example.clone());
        }
        let example = subject.prepare(waiting.example.clone())?;
        let budget = Budget { time: time.min(self.limits.each.time), ..self.limits.each };
        let pool = || self.remembered.lock().unwrap_or_else(PoisonError::into_inner);
        let mut remembered = pool().pop().unwrap_or_default();
        let mut shrunk = Probe::shrink(subject, &mut remembered, example, budget)?;
        pool().push(remembered);
        // An input that has had all the time that any gets is as small as it will be.
        shrunk.is_finished |= time >= self.limits.each.time;

        let state = self.state();
        let (doubt, has_news) = (state.doubt(waiting), state.has_news_of(failure.kind()));
        drop(state);
        if !shrunk.is_finished && waiting.find.is_none() && (doubt < Doubt::Unheard || has_news) {
            // As it is, it would most likely be a second find for one bug.
            let smallest = shrunk.cases().into_iter().take(1);
            self.state().left_over.extend(smallest.filter(|_| doubt >= Doubt::Untriggered));
            return Ok(None);
        }
        // A new process can take seconds, and is not spent on what is known.
        let is_known = self.state().same_bug(&identify(subject, &shrunk)[0], self.now).is_some();
        if !is_known && !shrunk.confirm(subject, is_cached)? {
            return self.file_unrepeatable(subject, waiting.example.clone());
        }
        let role = if shrunk.is_finished { Role::Shrunk } else { Role::Unshrunk };
        let (cases, original) = (identify(subject, &shrunk), shrunk.original().clone());
        let id = self.file(waiting.find.as_deref(), role, cases, Some(original.clone()), doubt)?;

        // The original may meet a second bug, which shrinking has cut away.
        if doubt >= Doubt::Untriggered && self.explain(subject, &original).is_some() {
            self.meet(subject, original.input, vec![original.failure])?;
        }
        Ok(Some(id))
    }

    /// Adds `cases` to the find of their bug, or opens one.
    fn file(
        &self,
        id: Option<&str>,
        role: Role,
        cases: Vec<Case>,
        original: Option<Example>,
        doubt: Doubt,
    ) -> Result<String> {
        let mut state = self.state();
        let named = id.and_then(|id| state.finds.iter().position(|find| find.id == id));
        let known = named.or_else(|| state.same_bug(&cases[0], self.now));
        let index = known.unwrap_or_else(|| state.open(&cases[0].0, self.now));
        state.reopen(index);
        let State { finds, learnt, .. } = &mut *state;
        let find = &mut finds[index];
        if named.is_some() {
            let unshrunk = find.inputs.iter_mut().filter(|saved| saved.role == Role::Unshrunk);
            unshrunk.for_each(|saved| saved.role = Role::Original);
        }
        let before = find.inputs.len();
        for (example, identity) in cases {
            // What the next run would lay to this find anyway need not be saved.
            let most = match (known.is_some() && doubt <= Doubt::Triggered, example.failure.cost) {
                (true, _) => 1,
                (false, Cost::Run) => MOST_INPUTS,
                (false, _) => MOST_COSTLY,
            };
            let is_alike = |it: &&Saved| {
                it.still_fails() && it.example.failure.kind() == example.failure.kind()
            };
            let is_full = find.cases().filter(is_alike).count() >= most;
            if find.lacks(&example, &identity) {
                find.add(role, example, identity);
                learnt.extend(find.inputs.pop_if(|_| is_full).map(|it| (find.id.clone(), it)));
            }
        }
        find.weigh_needs();
        let is_worth_keeping =
            |it: &Example| known.is_none() && it.input != find.lead().example.input;
        if let Some(original) = original.filter(is_worth_keeping) {
            find.add(Role::Original, original, Identity::default());
        }
        if known.is_none() || find.inputs.len() > before {
            (self.store)(&state.finds, known.is_none().then(|| &state.finds[index]))?;
        }
        Ok(state.finds[index].id.clone())
    }

    /// Failures that their input does not repeat are one find if they are alike, or of one kind with no place.
    fn file_unrepeatable(
        &self,
        subject: &dyn Subject,
        mut example: Example,
    ) -> Result<Option<String>> {
        let mut state = self.state();
        if subject.may_be_noise(&example.failure) {
            *state.tally.set_aside.entry(example.failure.cause).or_default() += 1;
            return Ok(None);
        }
        let failure = &mut example.failure;
        state.fickle.insert(failure.symptom.clone());
        if failure.place.is_empty() {
            failure.cause = format!("{}/unrepeatable", failure.kind());
        }
        let is_it = |find: &Find| {
            let Example { input, failure: theirs } = &find.lead().example;
            // Between two runs the code may move, and the message then stays.
            let has_moved = find.met == 0
                && theirs.symptom == failure.symptom
                && theirs.gist(&input.bytes) == failure.gist(&example.input.bytes);
            let is_nowhere = theirs.place.is_empty() && failure.place.is_empty();
            find.unrepeatable.is_some()
                && theirs.kind() == failure.kind()
                && (is_nowhere || theirs.is_like(failure) || has_moved)
        };
        let known = state.finds.iter().position(is_it);
        let index = known.unwrap_or_else(|| state.open(&example, self.now));
        let find = &mut state.finds[index];
        let is_news = known.is_none() || !find.is_open();
        if !find.is_open() {
            (find.status, find.changed) = (Status::Regressed, self.now);
        }
        (find.unrepeatable, find.met) = (find.unrepeatable.max(Some(1)), find.met + 1);
        if find.met == 1 {
            let places = find.inputs.iter_mut().map(|saved| &mut saved.example.failure.place);
            places.for_each(|place| place.clone_from(&example.failure.place));
        }
        if find.inputs.len() < MOST_COSTLY {
            find.add(Role::Unshrunk, example, Identity::default());
        }
        (self.store)(&state.finds, is_news.then(|| &state.finds[index]))?;
        Ok(Some(state.finds[index].id.clone()))
    }
}

pub(super) fn share(ours: &[String], theirs: &[String]) -> bool {
    ours.iter().any(|it| theirs.contains(it))
}

fn identify(subject: &dyn Subject, shrunk: &Shrunk) -> Vec<Case> {
    let identify = |(place, example): (usize, Example)| {
        let identity = match shrunk.is_finished {
            true if place == 0 => subject.identify(&example),
            // One that was kept on the way may still meet other bugs, and must not draw those here.
            true => Identity { needs: subject.identify(&example).needs, ..Identity::default() },
            false => Identity::of(&example.failure),
        };
        (example, identity)
    };
    shrunk.cases().into_iter().enumerate().map(identify).collect()
}

impl Find {
    /// Three inputs that fail alike, and that only a hint holds together, show that the bug needs
    /// nothing in particular.
    pub(super) fn weigh_needs(&mut self) {
        for index in 0..self.inputs.len() {
            let Saved { example, identity, .. } = &self.inputs[index];
            let is_akin = |it: &&Saved| {
                !it.passes
                    && it.example.failure.is_like(&example.failure)
                    && share(&it.identity.hints, &identity.hints)
            };
            let mut apart: Vec<&Saved> = Vec::new();
            for saved in self.cases().filter(is_akin) {
                if !apart.iter().any(|other| share(&other.identity.marks, &saved.identity.marks)) {
                    apart.push(saved);
                }
            }
            if apart.len() >= 3 {
                self.inputs[index].identity.needs.clear();
            }
        }
    }

    /// Whether this input would tell anything that those which still fail do not.
    fn lacks(&self, example: &Example, identity: &Identity) -> bool {
        let Example { input, failure } = example;
        !self.cases().filter(|saved| saved.still_fails()).any(|saved| {
            saved.example.failure.is_like(failure)
                && has_all(&identity.needs, &saved.identity.needs)
                && (input.private || !saved.example.input.private)
        })
    }
}

impl State {
    /// The find of a shrunk input with this identity. One that this run has fixed was not, after all.
    fn same_bug(&self, (Example { failure, .. }, ours): &Case, now: u64) -> Option<usize> {
        let is_among = |them: &[String]| share(&ours.marks, them) || share(&ours.hints, them);
        let is_it = |saved: &Saved| match saved.is_missing {
            // Only its cause is left, which counts if it names a place or a trigger.
            true => {
                saved.example.failure.cause == failure.cause && failure.cause != failure.symptom
            }
            false => is_among(&saved.identity.marks),
        };
        self.finds.iter().position(|find| {
            // The hints of further inputs would draw in what has nothing in common with the first.
            let first = find.cases().next().filter(|_| find.first_seen >= now);
            (find.is_open() || self.before_fix.contains_key(&find.id))
                && (find.cases().any(is_it)
                    || first.is_some_and(|saved| is_among(&saved.identity.hints)))
        })
    }

    fn open(&mut self, example: &Example, now: u64) -> usize {
        self.finds.push(Find::new(free_id(&example.failure.cause, &self.finds), Status::New, now));
        self.finds.len() - 1
    }

    /// Takes back this run's verdict that a find is fixed.
    pub(super) fn reopen(&mut self, index: usize) {
        let find = &mut self.finds[index];
        if let Some(before) = self.before_fix.remove(&find.id) {
            (find.status, find.changed) = before;
        }
    }

    /// Whether the user hears of this kind of failure anyway.
    pub(super) fn has_news_of(&self, kind: &str) -> bool {
        self.finds.iter().any(|find| find.status.is_news() && find.failure().kind() == kind)
    }
}
