//! What has become of the finds of earlier runs.

use anyhow::Result;

use super::Search;
use super::explain::Waiting;
use super::settle::share;
use crate::{Cost, Example, Failure, Find, Identity, Input, Mode, Role, Saved, Status, Subject};

impl Search {
    /// Runs the saved inputs that are `wanted`, to learn which finds are fixed and which are back.
    /// Whatever else they meet is taken up as any failure is.
    pub fn replay(
        &self,
        subject: &mut dyn Subject,
        wanted: impl Fn(&Find, &Saved) -> bool,
    ) -> Result<()> {
        let (mut others, all) = (Vec::new(), self.state().finds.len());
        for index in 0..all {
            let mut find = self.state().finds[index].clone();
            let before = find.clone();
            let is_wanted = |saved: &Saved| !saved.is_missing && wanted(&before, saved);
            if find.unrepeatable.is_some() {
                let is_sought = before.cases().any(|saved| wanted(&before, saved));
                self.state().finds[index].is_sought |= is_sought;
                continue;
            }
            let (mut fails, is_in_time) = (false, self.elapsed() <= self.limits.time / 2);
            let cases = find.inputs.iter_mut().filter(|it| it.role != Role::Original);
            for (place, saved) in cases.enumerate() {
                // One hang is enough to know, and costs seconds.
                let is_spared = fails && saved.example.failure.cost != Cost::Run;
                if is_wanted(saved) && !is_spared && is_in_time {
                    fails |=
                        self.judge(subject, saved, before.is_open(), place > 0, &mut others)?;
                }
                saved.identity = match saved.role {
                    Role::Shrunk if !saved.is_missing => subject.identify(&saved.example),
                    _ => Identity::of(&saved.example.failure),
                };
            }
            find.weigh_needs();
            let is_fixed = find.is_open() && find.cases().all(|saved| saved.passes);
            if is_fixed || (fails && !find.is_open()) {
                find.status = if is_fixed { Status::Fixed } else { Status::Regressed };
                find.changed = self.now;
            }
            let originals = find.inputs.iter().filter(|it| it.role == Role::Original);
            for Saved { example, .. } in originals.filter(|it| is_fixed && is_wanted(it)) {
                others.push((example.input.clone(), subject.replay(example)?.failures));
            }
            let unshrunk = find.cases().find(|it| it.role == Role::Unshrunk && fails && !it.passes);
            let unshrunk = unshrunk.filter(|it| is_wanted(it));
            let id = Some(find.id.clone());
            let unshrunk = unshrunk.map(|it| Waiting::new(subject, it.example.clone(), id));

            let mut state = self.state();
            state.waiting.extend(unshrunk);
            state
                .before_fix
                .extend(is_fixed.then_some((before.id, (before.status, before.changed))));
            let is_back = find.status == Status::Regressed && before.status == Status::Fixed;
            state.finds[index] = find;
            if is_back {
                (self.store)(&state.finds, Some(&state.finds[index]))?;
            }
        }
        // Only now is it known where each bug has moved.
        others.into_iter().try_for_each(|(input, failures)| self.meet(subject, input, failures))
    }

    /// Runs one saved input, and says whether it fails in the same way.
    fn judge(
        &self,
        subject: &mut dyn Subject,
        saved: &mut Saved,
        is_open: bool,
        is_further: bool,
        others: &mut Vec<(Input, Vec<Failure>)>,
    ) -> Result<bool> {
        let mut outcome = subject.replay(&saved.example)?;
        let Example { input, failure: was } = &saved.example;
        // A further input may also meet another bug with this symptom, which shows once this one is gone.
        let marks = |it: &Failure| {
            subject.identify(&Example { input: input.clone(), failure: it.clone() }).marks
        };
        let can_differ = is_further && saved.role == Role::Shrunk && was.place.is_empty();
        let likeness = |it: &Failure| {
            let is_close = it.place == was.place || it.detail == was.detail;
            let is_same = it.has_symptom_of(was)
                && (!can_differ || it.symptom != was.symptom || share(&marks(it), &marks(was)));
            (is_same && (is_open || is_close)).then_some((it.cause == was.cause, is_close))
        };
        let all = outcome.failures.iter().enumerate();
        let same = all.filter_map(|(index, it)| Some((likeness(it)?, index))).max();
        let mut same = same.map(|(_, index)| outcome.failures.remove(index));
        if let Some(failure) = same.clone().filter(|it| !is_open && subject.may_be_noise(it)) {
            subject.restart();
            let again = subject.run(input, Mode::Alone)?.failures;
            same = same.filter(|_| again.iter().any(|it| it.is_like(&failure)));
        }
        let is_judged = same.is_some() || outcome.has_judged(&was.symptom);
        self.state().tally.replayed += u64::from(is_judged);
        self.state().tally.tested += u64::from(outcome.is_a_test());
        others.push((input.clone(), outcome.failures));
        saved.passes = if is_judged { same.is_none() } else { !is_open };
        Ok(same.map(|failure| saved.example.failure = failure).is_some())
    }

    /// Takes back this run's verdict on the fixed finds that are `doubtful`.
    pub fn doubt_fixes(&self, doubtful: impl Fn(&Find) -> bool) {
        let mut state = self.state();
        for index in 0..state.finds.len() {
            if state.before_fix.contains_key(&state.finds[index].id)
                && doubtful(&state.finds[index])
            {
                state.reopen(index);
                // Else a run that does not look at it would take it for fixed.
                state.finds[index].inputs.iter_mut().for_each(|saved| saved.passes = false);
            }
        }
    }
}
