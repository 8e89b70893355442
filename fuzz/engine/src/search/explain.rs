//! Whether a known bug accounts for a failure, and the failures for which none does.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;

use super::settle::share;
use super::{Search, State};
use crate::{Cost, Example, Failure, Input, Mode, Saved, Subject};

/// How many known triggers are taken out of one input, one after the other.
pub(super) const MOST_LOOKS: usize = 4;
/// Of the failures that are alike, only so many wait: the smallest.
const MOST_ALIKE: usize = 48;
/// An input of this size is quick to shrink.
const SMALL_BYTES: usize = 800;

/// How likely a failure is to be a bug that has no find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    /// A find fails alike, and the input has what that needs.
    Explained,
    /// The input has what a find of this kind needs, but fails in another way.
    Triggered,
    /// A find fails alike, but the input lacks what that needs.
    Untriggered,
    /// Nothing is like it.
    Unheard,
}

/// A failure that has yet to be shrunk.
pub(super) struct Waiting {
    pub(super) example: Example,
    /// The find that it is known to belong to.
    pub(super) find: Option<String>,
    features: Vec<String>,
    /// As it was when last looked at.
    doubt: Doubt,
    /// Whether it has a mark of some find before it is shrunk, and so most likely ends there.
    is_marked: bool,
}

impl Waiting {
    pub(super) fn new(subject: &dyn Subject, example: Example, find: Option<String>) -> Self {
        Self {
            features: subject.features(&example.input),
            example,
            find,
            doubt: Doubt::Unheard,
            is_marked: false,
        }
    }

    fn doubt_beside(&self, saved: &Saved) -> Doubt {
        let (ours, theirs) = (&self.example.failure, &saved.example.failure);
        let needs = &saved.identity.needs;
        let is_akin = ours.kind() == theirs.kind() && ours.place.is_empty();
        match (ours.is_like(theirs), has_all(&self.features, needs)) {
            (true, true) => Doubt::Explained,
            (true, false) => Doubt::Untriggered,
            (false, true) if is_akin && !needs.is_empty() => Doubt::Triggered,
            (false, _) => Doubt::Unheard,
        }
    }

    fn urgency(&self) -> impl Ord + use<> {
        let Example { input, failure } = &self.example;
        // A place that no find has is all but sure to be another bug.
        let is_elsewhere = self.doubt == Doubt::Unheard && !failure.place.is_empty();
        (
            !self.is_marked,
            self.doubt,
            is_elsewhere,
            Reverse(failure.cost),
            Reverse(input.bytes.len()),
        )
    }
}

impl State {
    /// The saved inputs that speak for a bug that is still there, each with the id of its find.
    /// What a missing one needs is not known, so it explains nothing.
    fn failing(&self) -> impl Iterator<Item = (&str, &Saved)> {
        let open = self.finds.iter().filter(|find| find.is_open() && find.unrepeatable.is_none());
        let saved = open.flat_map(|find| find.cases().map(|it| (&*find.id, it)));
        let all = saved.chain(self.learnt.iter().map(|(id, it)| (&**id, it)));
        all.filter(|(_, it)| it.still_fails())
    }

    pub(super) fn doubt(&self, waiting: &Waiting) -> Doubt {
        let doubts = self.failing().map(|(_, saved)| waiting.doubt_beside(saved));
        let is_fickle = self.fickle.contains(&waiting.example.failure.symptom);
        let doubts = doubts.chain(is_fickle.then_some(Doubt::Triggered));
        doubts.min().filter(|_| waiting.find.is_none()).unwrap_or(Doubt::Unheard)
    }

    pub(super) fn wait(&mut self, waiting: Waiting) {
        let failure = waiting.example.failure.clone();
        self.waiting.push(waiting);
        let all = self.waiting.iter().enumerate();
        let alike = all.filter(|(_, it)| it.example.failure.is_like(&failure) && it.find.is_none());
        if alike.clone().count() > MOST_ALIKE {
            let last = alike.min_by_key(|(_, it)| it.urgency()).map(|(index, _)| index);
            last.map(|index| self.waiting.remove(index));
        }
    }

    /// Another bug may need all that a known one does, and more. So ever fewer of the inputs that
    /// are explained are shrunk all the same.
    fn is_worth_a_check(&mut self, Example { input, failure }: &Example) -> bool {
        if input.bytes.len() > SMALL_BYTES || failure.cost != Cost::Run {
            return false;
        }
        let times = self.explained.entry(failure.symptom.clone()).or_default();
        *times += 1;
        *times >= 8 && times.is_power_of_two()
    }
}

pub(super) fn has_all(features: &[String], needs: &[String]) -> bool {
    needs.iter().all(|need| features.contains(need))
}

impl Search {
    /// Takes up the failures of one input. Those that no find explains wait to be shrunk. If one
    /// does, the input is run again without that bug's trigger, to see what lies behind it.
    pub fn meet(
        &self,
        subject: &mut dyn Subject,
        input: Input,
        failures: Vec<Failure>,
    ) -> Result<()> {
        self.look_behind(subject, input, failures, MOST_LOOKS)
    }

    pub(super) fn look_behind(
        &self,
        subject: &mut dyn Subject,
        mut input: Input,
        mut failures: Vec<Failure>,
        looks: usize,
    ) -> Result<()> {
        let mut seen: Vec<Failure> = Vec::new();
        for looks_left in (0..=looks).rev() {
            let mut triggers = BTreeSet::new();
            failures.retain(|failure| !seen.iter().any(|it| it.is_like(failure)));
            for failure in failures {
                let example = Example { input: input.clone(), failure };
                let mut waiting = Waiting::new(subject, example, None);
                let mut state = self.state();
                waiting.doubt = state.doubt(&waiting);
                let known =
                    state.failing().filter(|it| waiting.doubt_beside(it.1) <= Doubt::Triggered);
                let needs = known.map(|(_, saved)| saved.identity.needs.clone());
                let needs: Vec<_> = needs.filter(|needs| !needs.is_empty()).collect();
                seen.extend(needs.is_empty().then(|| waiting.example.failure.clone()));
                if waiting.doubt != Doubt::Explained
                    || (!needs.is_empty() && state.is_worth_a_check(&waiting.example))
                {
                    state.wait(waiting);
                }
                triggers.extend(needs);
            }
            triggers.retain(|_| looks_left > 0);
            let Some(without) = take_out(subject, &input, &triggers) else { break };
            self.state().tally.looks += 1;
            failures = subject.run(&without, Mode::Shrink)?.failures;
            input = without;
        }
        Ok(())
    }

    /// The find that explains a failure, if there is one.
    pub(super) fn explain(&self, subject: &dyn Subject, example: &Example) -> Option<String> {
        let (waiting, state) = (Waiting::new(subject, example.clone(), None), self.state());
        let known = state.failing().filter(|it| waiting.doubt_beside(it.1) == Doubt::Explained);
        known.max_by_key(|(_, saved)| saved.identity.needs.len()).map(|it| it.0.to_owned())
    }

    /// What a driver may pass over, as causes with their needs: all that is known, and all that waits.
    pub fn known(&self) -> Vec<(String, Vec<String>)> {
        let state = self.state();
        let saved = state.failing().map(|(_, it)| (&it.example, it.identity.needs.clone()));
        let waiting = state.waiting.iter().map(|it| &it.example).chain(&state.left_over);
        let all = saved.chain(waiting.map(|example| (example, Vec::new())));
        let known: BTreeSet<_> = all.map(|(it, needs)| (it.failure.cause.clone(), needs)).collect();
        known.into_iter().collect()
    }

    /// The input without the triggers of the known bugs that cost a process or a deadline.
    pub(super) fn spare(&self, subject: &dyn Subject, input: Input) -> Input {
        let (features, state) = (subject.features(&input), self.state());
        let costly = state.failing().filter(|(_, it)| it.example.failure.cost != Cost::Run);
        let needs = costly.map(|(_, saved)| saved.identity.needs.clone());
        let triggers = needs.filter(|it| !it.is_empty() && has_all(&features, it)).collect();
        drop(state);
        take_out(subject, &input, &triggers).unwrap_or(input)
    }

    /// The failure that is most worth shrinking, and whether a find's trigger has been found in it meanwhile.
    pub(super) fn next_waiting(&self, subject: &dyn Subject) -> Option<(Waiting, bool)> {
        let mut state = self.state();
        loop {
            let all = state.waiting.iter().enumerate().rev();
            let is_free =
                |it: &Waiting| !state.in_hand.iter().any(|held| held.is_like(&it.example.failure));
            let (index, _) =
                all.filter(|(_, it)| is_free(it)).max_by_key(|(_, it)| it.urgency())?;
            let waiting = state.waiting.remove(index);
            match state.doubt(&waiting) {
                doubt if doubt >= waiting.doubt => {
                    let is_open =
                        !waiting.is_marked && waiting.find.is_none() && doubt > Doubt::Explained;
                    let marks =
                        if is_open { subject.identify(&waiting.example).marks } else { Vec::new() };
                    if state.failing().any(|(_, it)| share(&it.identity.marks, &marks)) {
                        state.waiting.push(Waiting { is_marked: true, ..waiting });
                        continue;
                    }
                    state.in_hand.push(waiting.example.failure.clone());
                    return Some((waiting, false));
                }
                Doubt::Explained | Doubt::Triggered => return Some((waiting, true)),
                doubt => state.waiting.push(Waiting { doubt, ..waiting }),
            }
        }
    }

    /// A failure that nothing is like, of a kind that is not yet among `kinds` and has no news.
    pub(super) fn take_unheard_of(&self, kinds: &mut BTreeSet<String>) -> Option<Waiting> {
        let mut state = self.state();
        let is_due = |it: &Waiting| {
            let kind = it.example.failure.kind();
            it.find.is_none()
                && !kinds.contains(kind)
                && !state.has_news_of(kind)
                && state.doubt(it) == Doubt::Unheard
        };
        let due = state.waiting.iter().enumerate().filter(|(_, it)| is_due(it));
        let (index, _) = due.min_by_key(|(_, it)| it.example.input.bytes.len())?;
        let waiting = state.waiting.remove(index);
        kinds.insert(waiting.example.failure.kind().to_owned());
        Some(waiting)
    }
}

/// `None` if none of the triggers can be taken out.
fn take_out(
    subject: &dyn Subject,
    input: &Input,
    triggers: &BTreeSet<Vec<String>>,
) -> Option<Input> {
    triggers.iter().fold(None, |done: Option<Input>, needs| {
        let without = subject.without(done.as_ref().unwrap_or(input), needs);
        without.map(|bytes| input.with(bytes)).or(done)
    })
}
