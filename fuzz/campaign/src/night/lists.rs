//! `--lists`: other people's lists, which the campaign may use but never commit.

use std::hash::{BuildHasher, RandomState};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use toolsieve_engine::{Folder, files, lists, step};

use super::Campaign;
use crate::fuzzer::{Fuzzer, RunOptions, Target};
use crate::report::Verdicts;

/// Every seed is put before all the oracles, so each night takes a sample.
const MOST_SEEDS: usize = 400;

pub(super) struct Lists {
    /// Copies, decoded.
    paths: Vec<PathBuf>,
    /// Each tool as a list of its own, in a random order: few whole lists are small enough to
    /// be mutated.
    tools: Vec<Vec<u8>>,
}

impl Lists {
    pub(super) fn copy(originals: &[PathBuf], folder: &Folder) -> Result<Self> {
        folder.writable(true)?;
        let paths = lists::copy(originals, &folder.scratch().join("lists"))?;
        Ok(Self { paths, tools: Vec::new() })
    }

    /// Runs each list whole through a target's oracles, and then takes its tools apart.
    pub(super) fn judge(&mut self, campaign: &Campaign, fuzzer: &Fuzzer) -> Result<()> {
        step("Judging", format_args!("{} lists", self.paths.len()));
        let (known, mut failed) = (campaign.passed_over(), Vec::new());
        let options = RunOptions { known: &known, ..RunOptions::default() };
        let counts = fuzzer.replay_all(&self.paths, options, |path, failure| {
            failed.push(path.to_owned());
            campaign.meet(fuzzer, path, failure, true)?;
            Ok(ControlFlow::Continue(()))
        })?;

        let passed: Vec<_> = self.paths.iter().filter(|it| !failed.contains(it)).cloned().collect();
        let mut verdicts = Verdicts { lists: passed.len() as u64, ..Verdicts::default() };
        for (verdict, list) in fuzzer.split(&passed)? {
            match verdict.as_str() {
                "usable" => verdicts.usable += 1,
                "degraded" => verdicts.degraded += 1,
                _ => verdicts.unusable += 1,
            }
            self.tools.push(list);
        }
        let order = RandomState::new();
        self.tools.sort_by_cached_key(|tool| order.hash_one(tool));
        let mut report = campaign.report();
        report.oracles.merge(&counts);
        report.lists = Some(verdicts);
        Ok(())
    }

    pub(super) fn stage_seeds(&self, target: &Target, dir: &Path) -> Result<()> {
        let mut sample = self.tools.iter().filter(|it| it.len() <= target.max_len).take(MOST_SEEDS);
        sample.try_for_each(|list| files::write(&dir.join(files::hash(list)), list))
    }
}
