//! One trial: a campaign from an empty corpus with all bugs switched on, each until it is found.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result};
use toolsieve_campaign::fuzzer::{Dirs, Fuzzer, Fuzzers, Schedule, Worker};
use toolsieve_engine::{Failure, Form, Input, Mode, Subject};

use super::patch::SWITCH;
use crate::support::{files, step, target_dir};

/// How a bug was found.
#[derive(Clone, Debug)]
pub(super) struct Catch {
    /// The CPU time of all fuzzers together.
    pub(super) time: Duration,
    pub(super) target: String,
    pub(super) cause: String,
}

/// Runs the campaign's workers by the campaign's schedule, for `time` of CPU time in all.
pub(super) fn run<'b>(
    bugs: &[&'b str],
    healthy: &[Fuzzer],
    time: Duration,
) -> Result<BTreeMap<&'b str, Catch>> {
    let temp = tempfile::tempdir()?;
    let mut workers: Vec<Option<Worker>> = healthy.iter().map(|_| None).collect();
    // Turns are as long as in a campaign that has this time on two jobs.
    let mut schedule = Schedule::new(healthy.len(), time / 2);
    let (mut open, mut caught) = (bugs.to_vec(), BTreeMap::new());
    let (mut spent, mut known) = (Duration::ZERO, Vec::new());
    while let Some(index) = schedule.take(false).filter(|_| spent < time && !open.is_empty()) {
        let (fuzzer, target) = (&healthy[index], healthy[index].target.name.clone());
        // A start is not charged for: with one bug alone, a worker would not have to start again.
        let start = || {
            let dir = |name| temp.path().join(&target).join(name);
            let dirs = Dirs { inputs: dir("inputs"), seeds: dir("seeds"), inbox: dir("inbox") };
            Worker::start(&fuzzer.with(SWITCH, &open.join(",")), &dirs, &known, true)
        };
        let mut worker = workers[index].take().map_or_else(start, Ok)?;
        let turn = worker.take_turn(schedule.turn)?;
        spent += turn.cpu;
        schedule.give_back(index, turn);
        if !worker.has_failed() {
            workers[index] = Some(worker);
            continue;
        }
        let bytes = files::read(worker.log.artifact.as_ref().context("no input was saved")?)?;
        let input = Input { form: Form::Bytes, ..Input::new(&target, bytes) };
        let run = |on: &[&str]| {
            Fuzzers::new(&[fuzzer.with(SWITCH, &on.join(","))]).run(&input, Mode::Search)
        };
        let off = run(&[])?;
        let shows = |on: &[&str]| Ok(run(on)?.since(&off).failures.into_iter().next());
        if let Some((bug, Failure { cause, .. })) = blame(&open, &shows)? {
            let seconds = spent.as_secs_f64();
            step("Found", format_args!("{bug} after {seconds:.1} s: {cause} in {target}"));
            open.retain(|it| *it != bug);
            caught.insert(bug, Catch { time: spent, target, cause });
        }
        for Failure { cause, .. } in off.failures.iter().filter(|it| !known.contains(&it.cause)) {
            let kept = target_dir().join("bugs/unplanned").join(&input.target);
            let kept = kept.join(files::hash(&input.bytes));
            files::write(&kept, &input.bytes)?;
            let kept = files::as_argument(&kept);
            step("Passing over", format_args!("{cause}, which is no known bug's doing: {kept}"));
        }
        known.extend(off.failures.into_iter().map(|failure| failure.cause));
    }
    Ok(caught)
}

/// A bug that shows when it alone is switched on. It is searched for by halves.
fn blame<'b, T>(
    bugs: &[&'b str],
    shows: &impl Fn(&[&str]) -> Result<Option<T>>,
) -> Result<Option<(&'b str, T)>> {
    let Some(failure) = shows(bugs)? else { return Ok(None) };
    let (first, second) = match bugs {
        [bug] => return Ok(Some((bug, failure))),
        _ => bugs.split_at(bugs.len() / 2),
    };
    blame(first, shows)?.map_or_else(|| blame(second, shows), |found| Ok(Some(found)))
}

#[test]
fn only_a_bug_that_shows_by_itself_is_blamed() {
    let blamed = |needed: &[&[&str]]| {
        let shows = |on: &[&str]| {
            Ok(needed.iter().find(|all| all.iter().all(|it| on.contains(it))).map(drop))
        };
        blame(&["a", "b", "c", "d", "e"], &shows).unwrap().map(|(bug, ())| bug)
    };
    assert_eq!(blamed(&[&["a", "b"], &["d"]]), Some("d"));
    assert_eq!(blamed(&[&["a", "e"]]), None);
}
