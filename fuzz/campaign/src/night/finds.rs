//! From a fuzzer's failing inputs to the engine's finds.

use std::path::Path;

use anyhow::Result;
use toolsieve_engine::{Example, Failure, Find, Form, Status, files};

use super::Campaign;
use crate::fuzzer::{Fuzzer, RunOptions, needs_confirming};

/// An input that has just failed.
pub(super) struct Crash<'a> {
    pub(super) fuzzer: &'a Fuzzer,
    pub(super) path: &'a Path,
    pub(super) failure: Failure,
    pub(super) private: bool,
}

/// Records a crash, and says whether it was news.
pub(super) fn record(campaign: &Campaign, crash: Crash) -> Result<bool> {
    let Crash { fuzzer, path, mut failure, private } = crash;
    let (name, known) = (&fuzzer.target.name, campaign.known());
    if known.contains(&failure.cause) {
        return Ok(false);
    }
    let input = files::read(path)?;
    let options = RunOptions { known: &known, ..fuzzer.options_for(path) };
    if fuzzer.replay(&input, options)?.is_none_or(|again| again.cause != failure.cause) {
        if needs_confirming(&failure.cause) {
            let kept = campaign.folder().side(private).join("unconfirmed").join(name);
            let kept = kept.join(files::hash(&input));
            files::write(&kept, input)?;
            let shown = files::as_argument(&kept);
            campaign.note(format!("{} in {name} did not happen again: {shown}", failure.cause));
            return Ok(false);
        }
        failure.detail += " (the input passes when it runs alone)";
    }
    let form = if options.as_list { Form::Json } else { Form::Bytes };
    let find = campaign.memory.record(name, &Example { input, failure }, form, private)?;
    Ok(find.inspect(|find| campaign.announce(find)).is_some())
}

/// Settles what earlier campaigns left: their finds, and failures they had no time to record.
pub(super) fn look_back(campaign: &Campaign) -> Result<()> {
    for fuzzer in campaign.fuzzers {
        let run = |find: &Find, path: &Path| {
            first_failure(campaign, fuzzer, find, path).map(Vec::from_iter)
        };
        let told = campaign.memory.recheck(&fuzzer.target.name, run)?;
        told.iter().for_each(|find| campaign.announce(find));
    }
    for fuzzer in campaign.fuzzers {
        empty_inbox(campaign, fuzzer, false)?;
        empty_inbox(campaign, fuzzer, true)?;
    }
    Ok(())
}

/// Records the failing inputs that an interrupted campaign, or the task `fuzz`, has left.
fn empty_inbox(campaign: &Campaign, fuzzer: &Fuzzer, private: bool) -> Result<()> {
    let side = campaign.folder().side(private);
    for path in files::list(&side.inbox(&fuzzer.target.name))? {
        let known = campaign.known();
        let options = RunOptions { known: &known, ..RunOptions::default() };
        if let Some(failure) = fuzzer.replay(&files::read(&path)?, options)? {
            record(campaign, Crash { fuzzer, path: &path, failure, private })?;
            files::remove(&path)?;
        } else {
            files::move_into(&path, &side.inputs(&fuzzer.target.name))?;
        }
    }
    Ok(())
}

/// How a find's input fails once every other bug that can be passed over is.
fn first_failure(
    campaign: &Campaign,
    fuzzer: &Fuzzer,
    find: &Find,
    path: &Path,
) -> Result<Option<Failure>> {
    let bytes = files::read(path)?;
    loop {
        let options = RunOptions { known: &others(campaign, find), ..fuzzer.options_for(path) };
        let Some(failure) = fuzzer.replay(&bytes, options)? else { return Ok(None) };
        let crash = Crash { fuzzer, path, failure: failure.clone(), private: find.private };
        if find.is(&failure) || !record(campaign, crash)? {
            return Ok(Some(failure));
        }
    }
}

fn others(campaign: &Campaign, find: &Find) -> Vec<String> {
    campaign.known().into_iter().filter(|cause| *cause != find.cause).collect()
}

/// Gives an open find its small case, unless it has one or its target is not at hand.
pub(super) fn shrink(campaign: &Campaign, find: &Find) -> Result<()> {
    let has_case =
        [Form::Json, Form::Bytes].iter().any(|&it| find.case(campaign.folder(), it).is_some());
    let fuzzer = campaign.fuzzers.iter().find(|fuzzer| fuzzer.target.name == find.target);
    let path = find.inputs(campaign.folder()).into_iter().next();
    let is_due = !has_case && find.status != Status::Fixed;
    let (Some(fuzzer), Some(path), true) = (fuzzer, path, is_due) else { return Ok(()) };
    let (input, failure) = (files::read(&path)?, crate::fuzzer::failure(&find.cause, &find.detail));
    campaign.say("Shrinking", format_args!("{} ({} bytes)", find.cause, input.len()));
    let options = RunOptions { known: &others(campaign, find), ..fuzzer.options_for(&path) };
    let shrunk = fuzzer.shrink(Example { input, failure }, options)?;
    campaign.memory.set_case(find.clone(), &shrunk.failure, &shrunk.forms)?;
    campaign.save().map(drop)
}
