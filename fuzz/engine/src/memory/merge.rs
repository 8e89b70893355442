//! One night that ran on several machines.

use std::path::Path;

use anyhow::Result;

use super::{Folder, Memory, State};
use crate::{Find, Limits, Status};

impl Memory {
    /// Opens `folder` for the night that began at `started`, with the finds and the earlier nights
    /// of these shards.
    pub fn merge(
        folder: &Folder,
        shards: &[Folder],
        started: u64,
        accepted: Option<&Path>,
        limits: Limits,
    ) -> Result<Self> {
        let (lock, mut state) = (folder.lock()?, State::load(folder)?);
        // Merging the same night again must not make its news old.
        if state.nights.last().is_none_or(|night| night.started != started) {
            state.begin_night();
        }
        let mut tonight: Vec<Find> = Vec::new();
        for shard in shards {
            let State { nights, finds } = State::load(shard)?;
            nights.into_iter().filter(|it| it.started < started).for_each(|it| state.set_night(it));
            for find in finds {
                absorb(&mut tonight, find, |ours, theirs| ours.min(theirs));
            }
        }
        for find in tonight {
            // A shard that began with an empty folder takes every find for new.
            absorb(&mut state.finds, find, |ours, theirs| match (ours, theirs) {
                (Status::Fixed, Status::New) => Status::Regressed,
                (_, Status::New) => ours,
                _ => theirs,
            });
        }
        Self::resume(folder, lock, state, started, accepted, limits)
    }
}

/// Adds `theirs` to `finds`, or its inputs to the find that it is.
fn absorb(finds: &mut Vec<Find>, theirs: Find, status: impl Fn(Status, Status) -> Status) {
    // Two machines that meet one bug shrink it to one input, or at least give it one name.
    let is_it = |ours: &Find| {
        let is_one_line = ours.first_seen == theirs.first_seen
            || (ours.status.is_news() && theirs.status.is_news());
        ours.shares_an_input(&theirs) || (ours.id == theirs.id && is_one_line)
    };
    let Some(ours) = finds.iter_mut().find(|ours| is_it(ours)) else {
        theirs.join(finds);
        return;
    };
    let status = status(ours.status, theirs.status);
    let has_the_say = status == theirs.status || theirs.status == Status::New;
    if has_the_say {
        (ours.changed, ours.unrepeatable) = (theirs.changed, theirs.unrepeatable);
    }
    (ours.status, ours.first_seen) = (status, ours.first_seen.min(theirs.first_seen));
    for saved in theirs.inputs {
        let same = ours.inputs.iter_mut().find(|it| {
            let is_same_file = (it.is_missing || saved.is_missing) && it.file == saved.file;
            is_same_file || (it.example.input == saved.example.input && it.is_twin_of(&saved))
        });
        match same {
            Some(same) if has_the_say => (same.passes, same.role) = (saved.passes, saved.role),
            Some(_) => {}
            None => {
                let added = ours.add(saved.role, saved.example, saved.identity);
                (added.passes, added.is_missing) = (saved.passes, saved.is_missing);
            }
        }
    }
}
