//! `--merge`: the shards of one night, as one campaign.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::lane::Lane;
use super::ledger::Ledger;
use super::report::Report;
use super::state::{Find, State, Status};
use super::{Args, latency};
use crate::fuzz::{Folder, Fuzzer};
use crate::support::{files, jobs, step};

pub(super) struct ShardFolder {
    folder: Folder,
    state: State,
    report: Report,
}

impl ShardFolder {
    pub(super) fn open_all(dirs: &[PathBuf], into: &Folder) -> Result<Vec<Self>> {
        let mut shards: Vec<Self> = Vec::new();
        for dir in &dirs.iter().flat_map(|dir| shards_in(dir)).collect::<Vec<_>>() {
            let folder = Folder::at(dir)?;
            let report = Report::read(&folder)?;
            ensure!(!folder.is(into), "{} is the folder to merge into", dir.display());
            let is_repeat = shards.iter().any(|shard| shard.folder.is(&folder));
            ensure!(!is_repeat, "{} is named twice", dir.display());
            shards.push(Self { state: State::load(&folder)?, folder, report });
        }
        Ok(shards)
    }
}

/// The campaigns' folders inside `dir`, or else `dir` itself. A download of several shards has a
/// folder for each, and a download of one has not.
fn shards_in(dir: &Path) -> Vec<PathBuf> {
    let entries = dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut inside: Vec<_> = entries.filter(|path| Report::is_in(path)).collect();
    inside.sort();
    if inside.is_empty() || Report::is_in(dir) { vec![dir.to_owned()] } else { inside }
}

pub(super) fn merge(
    args: &Args,
    shards: &[ShardFolder],
    folder: &Folder,
    mut state: State,
    fuzzers: &[Fuzzer],
) -> Result<Ledger> {
    step("Merging", "the shards");
    let report = Report::of_shards(shards.iter().map(|shard| &shard.report));
    // Merging the same night again must not make its news old.
    if state.nights.last().is_none_or(|night| night.started != report.started) {
        state.begin_night();
    }
    merge_finds(shards, folder, &mut state)?;
    files::clear_dir(&folder.join("slowest"))?;
    for shard in shards {
        let earlier = shard.state.nights.iter().filter(|night| night.started < report.started);
        earlier.for_each(|night| state.set_night(night.clone()));
        latency::merge_history(&shard.folder, folder)?;
        files::copy_all(&shard.folder.proposals(), &folder.proposals())?;
        files::copy_all(&shard.folder.join("slowest"), &folder.join("slowest"))?;
        for name in fuzzers.iter().map(|fuzzer| &fuzzer.target.name) {
            files::copy_all(&shard.folder.inputs(name), &folder.inputs(name))?;
            files::copy_all(&shard.folder.held(name), &folder.inputs(name))?;
            files::copy_all(&shard.folder.inbox(name), &folder.inbox(name))?;
        }
    }

    let ledger = Ledger::new(folder.clone(), state, report);
    let lanes: Vec<_> = fuzzers.iter().map(|fuzzer| Lane::new(folder, fuzzer, None)).collect();
    jobs::for_each(args.jobs(), &lanes, |lane| {
        ledger.attempt(&lane.name, lane.prepare(!args.unseeded));
    });
    super::prune(&ledger, &lanes, args.jobs());
    Ok(ledger)
}

fn merge_finds(shards: &[ShardFolder], folder: &Folder, state: &mut State) -> Result<()> {
    let mut worst: BTreeMap<&str, (&Find, &Folder)> = BTreeMap::new();
    for shard in shards {
        for find in &shard.state.finds {
            let entry = worst.entry(&find.cause).or_insert((find, &shard.folder));
            if (find.status, find.private) < (entry.0.status, entry.0.private) {
                *entry = (find, &shard.folder);
            }
        }
    }
    for (theirs, from) in worst.into_values() {
        let mut find = theirs.clone();
        // A shard that began with an empty folder takes every find for new.
        if let (Status::New, Some(ours)) = (find.status, state.find(&find.cause)) {
            find.first_seen = ours.first_seen;
            find.status =
                if ours.status == Status::Fixed { Status::Regressed } else { ours.status };
        }
        if find.private {
            folder.side(true).mark_private()?;
        }
        if !theirs.inputs(from).is_empty() {
            files::clear_dir(&find.dir(folder))?;
            files::copy_all(&theirs.dir(from), &find.dir(folder))?;
        }
        state.set_find(find);
    }
    Ok(())
}
