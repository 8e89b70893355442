//! `--merge`: the shards of one night, as one campaign.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use toolsieve_engine::{Folder, files, jobs, step};

use super::Campaign;
use super::instance::Instance;
use crate::report::Report;

pub(super) fn open_all(dirs: &[PathBuf], into: &Folder) -> Result<(Vec<Folder>, Vec<Report>)> {
    let (mut shards, mut reports) = (Vec::<Folder>::new(), Vec::new());
    for dir in dirs.iter().flat_map(|dir| shards_in(dir)) {
        let folder = Folder::at(&dir)?;
        reports.push(Report::read(&folder)?);
        ensure!(!folder.is(into), "{} is the folder to merge into", dir.display());
        ensure!(!shards.iter().any(|shard| shard.is(&folder)), "{} is named twice", dir.display());
        shards.push(folder);
    }
    Ok((shards, reports))
}

/// The campaigns' folders inside `dir`, or else `dir` itself. A download of several shards has a
/// folder for each, and a download of one has not.
fn shards_in(dir: &Path) -> Vec<PathBuf> {
    let entries = dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut inside: Vec<_> = entries.filter(|path| Report::is_in(path)).collect();
    inside.sort();
    if inside.is_empty() || Report::is_in(dir) { vec![dir.to_owned()] } else { inside }
}

/// Joins the shards' inputs. Their finds and reports are joined already.
pub(super) fn merge(campaign: &Campaign, shards: &[Folder]) -> Result<()> {
    step("Merging", "the shards");
    let folder = campaign.folder();
    campaign.extension.merge(shards, folder)?;
    for shard in shards {
        for name in campaign.fuzzers.iter().map(|fuzzer| &fuzzer.target.name) {
            files::copy_all(&shard.inputs(name), &folder.inputs(name))?;
            files::copy_all(&Instance::held(shard, name), &folder.inputs(name))?;
            files::copy_all(&shard.inbox(name), &folder.inbox(name))?;
        }
    }
    let instances: Vec<_> =
        campaign.fuzzers.iter().map(|it| Instance::new(folder, it, None)).collect();
    jobs::for_each(campaign.args.jobs(), &instances, |instance| {
        campaign.attempt(&instance.name, instance.prepare(!campaign.args.unseeded));
    });
    super::prune(campaign, &instances);
    Ok(())
}
