//! One night that ran on several machines.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Find, Folder, Memory, State, Status};
use crate::files;

impl Memory {
    /// Opens `folder` for the night that began at `started`, with the finds and the earlier nights
    /// of these shards.
    pub fn merge(folder: &Folder, shards: &[Folder], started: u64) -> Result<Self> {
        let (_lock, mut state) = (folder.lock()?, State::load(folder)?);
        // Merging the same night again must not make its news old.
        if state.nights.last().is_none_or(|night| night.started != started) {
            state.begin_night();
        }
        let mut worst: BTreeMap<String, (Find, &Folder)> = BTreeMap::new();
        for shard in shards {
            let State { nights, finds } = State::load(shard)?;
            nights.into_iter().filter(|it| it.started < started).for_each(|it| state.set_night(it));
            for find in finds {
                let rank = |find: &Find| (find.status, find.private);
                if worst.get(&find.cause).is_none_or(|(other, _)| rank(&find) < rank(other)) {
                    worst.insert(find.cause.clone(), (find, shard));
                }
            }
        }
        for (mut find, shard) in worst.into_values() {
            // A shard that began with an empty folder takes every find for new.
            if let (Status::New, Some(ours)) = (find.status, state.find(&find.cause)) {
                find.first_seen = ours.first_seen;
                find.status =
                    if ours.status == Status::Fixed { Status::Regressed } else { ours.status };
            }
            if find.private {
                folder.side(true).mark_private()?;
            }
            if !find.inputs(shard).is_empty() {
                files::clear_dir(&find.dir(folder))?;
                files::copy_all(&find.dir(shard), &find.dir(folder))?;
            }
            state.set_find(find);
        }
        Ok(Self { folder: folder.clone(), started, state: state.into(), _lock })
    }
}
