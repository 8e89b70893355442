//! One trial: a campaign from an empty corpus, with one bug switched on, until it finds that bug.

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
pub(super) fn run(bug: &str, healthy: &[Fuzzer], time: Duration) -> Result<Option<Catch>> {
    let temp = tempfile::tempdir()?;
    let fuzzers: Vec<_> = healthy.iter().map(|fuzzer| fuzzer.with(SWITCH, bug)).collect();
    let mut workers: Vec<Option<Worker>> = fuzzers.iter().map(|_| None).collect();
    // Turns are as long as in a campaign that has this time on two jobs.
    let mut schedule = Schedule::new(fuzzers.len(), time / 2);
    let (mut spent, mut known) = (Duration::ZERO, Vec::new());
    while let Some(index) = schedule.take(false).filter(|_| spent < time) {
        let fuzzer = &fuzzers[index];
        let mut worker = match workers[index].take() {
            Some(worker) => worker,
            None => {
                let dir = |name| temp.path().join(&fuzzer.target.name).join(name);
                let dirs = Dirs { inputs: dir("inputs"), seeds: dir("seeds"), inbox: dir("inbox") };
                let worker = Worker::start(fuzzer, &dirs, &known, true)?;
                spent += worker.so_far().cpu;
                worker
            }
        };
        let turn = if worker.has_failed() {
            Default::default()
        } else {
            worker.take_turn(schedule.turn)?
        };
        spent += turn.cpu.max(schedule.turn);
        schedule.give_back(index, turn);
        let Some(failure) = worker.log.failure.clone() else {
            workers[index] = Some(worker);
            continue;
        };
        // It is this bug only if the input fails with the switch on, and passes with it off.
        let bytes = files::read(worker.log.artifact.as_ref().context("no input was saved")?)?;
        let input = Input { form: Form::Bytes, ..Input::new(&fuzzer.target.name, bytes) };
        let run = |fuzzers| Fuzzers::new(fuzzers).run(&input, Mode::Search);
        let (on, off) = (run(&fuzzers)?, run(healthy)?);
        if let Some(Failure { cause, .. }) = on.since(&off).failures.into_iter().next() {
            return Ok(Some(Catch { time: spent, target: input.target, cause }));
        }
        let kept =
            target_dir().join("bugs/unplanned").join(&input.target).join(files::hash(&input.bytes));
        files::write(&kept, &input.bytes)?;
        let (cause, kept) = (failure.cause, files::as_argument(&kept));
        step("Passing over", format_args!("{cause}, which is not the bug's doing: {kept}"));
        known.extend(off.failures.into_iter().map(|failure| failure.cause));
    }
    Ok(None)
}
