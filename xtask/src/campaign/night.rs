//! One campaign on one machine, from start to end.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::lane::Lane;
use super::ledger::Ledger;
use super::lists::Lists;
use super::report::Report;
use super::shard::Shard;
use super::state::{Find, State, Status};
use super::{Args, cases, finds, latency, turns};
use crate::bench::hunter;
use crate::fuzz::{Folder, Fuzzer, Input, ends_the_process};
use crate::support::{duration, files, jobs};

pub(super) fn run(
    args: &Args,
    lists: &[PathBuf],
    folder: &Folder,
    mut state: State,
    fuzzers: &[Fuzzer],
) -> Result<Ledger> {
    let report = Report::begin(args, &state, folder)?;
    state.begin_night();
    let ledger = Ledger::new(folder.clone(), state, report);
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    // What need be done only once a night falls to the first shard.
    let is_first = shard.index == 1;
    if is_first && !args.fuzz_only {
        ledger.attempt("replaying the corpus", cases::replay(&ledger));
    }
    ledger.attempt("checking earlier finds", look_back(&ledger, fuzzers));
    let lists = (!lists.is_empty()).then(|| judge_lists(&ledger, lists, fuzzers)).transpose()?;

    let lanes = lanes(folder, fuzzers, lists.as_ref());
    fuzz(args, &ledger, &lanes)?;
    jobs::for_each(args.jobs(), &with_fuzzers(&ledger, fuzzers), |(fuzzer, find)| {
        if find.status != Status::Fixed {
            ledger.attempt(&find.cause, finds::shrink(&ledger, fuzzer, find.clone()));
        }
    });
    super::prune(&ledger, &lanes, args.jobs());
    ledger.save()?;

    if !args.fuzz_only && is_intake_steady(&ledger) {
        ledger.attempt("proposing cases", cases::propose(&ledger, &lanes));
        if is_first {
            ledger.attempt("the bench", latency::bench(&ledger, args.lists.as_deref()));
        }
        if let Some(lane) = lanes.iter().find(|lane| lane.name == hunter::TARGET) {
            ledger.attempt("scaling the hunter's finds", latency::scale_up(&ledger, lane.fuzzer));
        }
    }
    Ok(ledger)
}

fn fuzz(args: &Args, ledger: &Ledger, lanes: &[Lane]) -> Result<()> {
    for lane in lanes {
        lane.prepare(!args.unseeded)?;
        ledger.books().report.targets.push(lane.progress()?);
    }
    ledger.save()?;
    ledger.say("Starting", format_args!("{} fuzzers on their seeds", lanes.len()));
    jobs::for_each(args.jobs(), lanes, |lane| {
        ledger.attempt(&lane.name, lane.start(ledger));
    });
    let page = files::as_argument(&ledger.folder.join("report.html"));
    let (time, jobs) = (duration::show(args.time), args.jobs());
    ledger.say("Fuzzing", format_args!("for {time}, {jobs} at once; follow it in {page}"));
    turns::fuzz(ledger, lanes, jobs, args.time);
    ledger.save()
}

/// Proposals and the bench run intake with no timeout, and the former in this very process.
fn is_intake_steady(ledger: &Ledger) -> bool {
    let deadly = ledger.known().into_iter().find(|cause| ends_the_process(cause));
    let note =
        deadly.as_ref().map(|cause| format!("no proposals and no bench while {cause} is open"));
    ledger.books().report.notes.extend(note);
    deadly.is_none()
}

/// Settles what earlier campaigns left: their finds, and failures they had no time to record.
fn look_back(ledger: &Ledger, fuzzers: &[Fuzzer]) -> Result<()> {
    for (fuzzer, find) in with_fuzzers(ledger, fuzzers) {
        // Checking one find can reopen another.
        let current = ledger.books().state.find(&find.cause).cloned();
        if let Some(current) = current.filter(|current| current.status == find.status) {
            finds::recheck(ledger, fuzzer, current)?;
        }
    }
    for fuzzer in fuzzers {
        finds::empty_inbox(ledger, fuzzer, false)?;
        finds::empty_inbox(ledger, fuzzer, true)?;
    }
    Ok(())
}

/// Each find whose target is at hand.
fn with_fuzzers<'a>(ledger: &Ledger, fuzzers: &'a [Fuzzer]) -> Vec<(&'a Fuzzer, Find)> {
    let fuzzer_of = |find: &Find| fuzzers.iter().find(|fuzzer| fuzzer.target.name == find.target);
    let finds = ledger.books().state.finds.clone();
    finds.into_iter().filter_map(|find| Some((fuzzer_of(&find)?, find))).collect()
}

fn judge_lists(ledger: &Ledger, paths: &[PathBuf], fuzzers: &[Fuzzer]) -> Result<Lists> {
    let fuzzer = fuzzers.iter().find(|fuzzer| fuzzer.target.input == Input::List);
    let fuzzer = fuzzer.context("--lists: none of the chosen targets reads lists")?;
    let mut lists = Lists::copy(paths, &ledger.folder)?;
    lists.judge(ledger, fuzzer)?;
    Ok(lists)
}

fn lanes<'a>(folder: &Folder, fuzzers: &'a [Fuzzer], lists: Option<&'a Lists>) -> Vec<Lane<'a>> {
    let mut lanes = Vec::new();
    for fuzzer in fuzzers {
        lanes.push(Lane::new(folder, fuzzer, None));
        if lists.is_some() && fuzzer.target.input == Input::List {
            lanes.push(Lane::new(folder, fuzzer, lists));
        }
    }
    lanes
}
