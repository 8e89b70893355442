//! Shrinking a case so that it keeps to its bug.
//!
//! First it is only cut, and may gain no feature. Then its parts are exchanged for more ordinary
//! ones, so that a bug which any keyword shows is not reported once for each.

use serde_json::Value;
use toolsieve_engine::{Failure, Probe};
use toolsieve_oracles::converter::{Edits, STAND_INS, Shape, simpler, stand_ins};

use super::case::Case;

/// A larger case is cut as JSON before anything else.
const LARGE_BYTES: usize = 2_000;
const MOST_CUTS: usize = 5_000;

pub(super) fn shrink(probe: &mut Probe<'_>) {
    descend(probe, |probe, from, to| to.is_within(from) && probe.attempt(&to.case.to_bytes()));
    probe.keep();
    descend(probe, exchange);
}

/// A case on the way down.
struct Step {
    case: Case,
    shape: Shape,
}

impl Step {
    fn new(case: Case) -> Step {
        Step { shape: Shape::of(&case.schema), case }
    }

    fn is_within(&self, other: &Step) -> bool {
        self.shape.is_within(&other.shape)
    }
}

/// Goes from step to step until `takes` likes none.
fn descend(probe: &mut Probe<'_>, takes: fn(&mut Probe<'_>, &Step, &Step) -> bool) {
    let Ok(mut at) = Case::read(&probe.smallest().input.bytes).map(Step::new) else { return };
    let attempt = |probe: &mut Probe<'_>, at: &mut Step, to: Step| {
        // Once the probe is over, the quickest way to an end is to take all.
        (probe.is_over() || takes(probe, at, &to)).then(|| *at = to).is_some()
    };
    let cut = |probe: &mut Probe<'_>, at: &mut Step| {
        let before = at.case.to_bytes();
        let after = toolsieve_generators::shrink(&before, MOST_CUTS, |json| {
            let Ok(to) = Case::read(json).map(Step::new) else { return false };
            // An empty name is odder than any.
            let empty =
                |step: &Step| step.case.to_bytes().windows(2).filter(|it| it == b"\"\"").count();
            let is_plainer = to.shape.oddness() <= at.shape.oddness() && empty(&to) <= empty(at);
            is_plainer && to.is_within(at) && attempt(probe, at, to)
        });
        after != before
    };
    if probe.smallest().input.bytes.len() > LARGE_BYTES {
        cut(probe, &mut at);
    }
    while !probe.is_over() {
        let case = at.case.clone();
        let mut steps = simpler(case.schema.clone()).map(|it| Step::new(case.with_schema(it)));
        if !steps.any(|to| attempt(probe, &mut at, to)) && !cut(probe, &mut at) {
            return;
        }
    }
}

fn exchange(probe: &mut Probe<'_>, from: &Step, to: &Step) -> bool {
    let (ours, bytes) = (probe.smallest().failure.clone(), to.case.to_bytes());
    let mut failures = probe.peek(&bytes);
    if failures.is_empty() {
        return false;
    }
    failures.sort_by_key(|theirs| !theirs.is_like(&ours));
    let (before, after) = (&from.case.schema, &to.case.schema);
    let (done, is_raised) = (Edits::of(before, &ours), ours.kind() == "raised");
    let gist = |schema: &Value, it: &Failure| it.gist(schema.to_string().as_bytes());
    // A converter may overlook what many keywords hold, but what it drops it has visited.
    let is_loss =
        ours.kind() == "loosened" && done.harmful.iter().any(|it| it.starts_with(['-', '^']));
    let same = failures.into_iter().find(|theirs| {
        let edits = Edits::of(after, theirs);
        // One edit is one bug, whatever comes of it: under `not`, a loss shows as its opposite.
        // So is one output, which can lack several keywords that each refuse the value.
        let is_same_edit = !edits.harmful.is_disjoint(&done.harmful)
            || (!ours.evidence["output"].is_null() && theirs.evidence == ours.evidence);
        let blames_a_stand_in = |it: &&str| theirs.symptom == format!("{} by {it}", ours.kind());
        let is_akin = match theirs.is_like(&ours) {
            true => !is_raised || gist(after, theirs) == gist(before, &ours),
            // What fails in this way only in its dialect has that for a part of its bug.
            false if before["$schema"] != after["$schema"] => false,
            false => is_same_edit || STAND_INS.iter().any(blames_a_stand_in),
        };
        is_akin
            && edits.telling.is_subset(&done.telling)
            && !(is_loss && to.shape.gains_a_holder(&from.shape))
            && ((is_same_edit && to.is_within(from)) || !is_slip(probe, from, to, &ours, theirs))
    });
    same.map(|theirs| probe.take(&bytes, theirs)).is_some()
}

/// Whether something that the step brings in fails so by itself.
fn is_slip(
    probe: &mut Probe<'_>,
    from: &Step,
    to: &Step,
    ours: &Failure,
    theirs: &Failure,
) -> bool {
    let alone = stand_ins().map(|schema| Step::new(Case::new(schema, Vec::new())));
    let alone: Vec<_> = alone.map(|step| (probe.peek(&step.case.to_bytes()), step)).collect();
    // A converter that keeps nothing has one bug, not one for each keyword.
    let is_lost = |(keyword, (failures, _)): (&str, &(Vec<Failure>, Step))| {
        failures.iter().any(|failure| failure.symptom == format!("loosened by {keyword}"))
    };
    if theirs.kind() == "loosened" && STAND_INS.into_iter().zip(&alone).all(is_lost) {
        return false;
    }
    // Every schema has a `type`, so to have had that says nothing.
    let mut had = from.shape.features().filter(|feature| *feature != "type");
    let had_the_blamed = had.any(|feature| ours.symptom.ends_with(&format!(" by {feature}")));
    alone.iter().any(|(failures, part)| {
        let is_in = |step: &Step| {
            part.shape.needs().into_iter().all(|need| step.shape.features().any(|it| it == need))
        };
        let is_new = !theirs.is_like(ours) || (is_in(to) && !had_the_blamed && !is_in(from));
        is_new && failures.iter().any(|it| it.is_like(theirs))
    })
}
