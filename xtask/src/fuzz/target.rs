//! The fuzz targets, as `fuzz/Cargo.toml` declares them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::instrument::Instrument;
use crate::support::{files, root};

/// All committed fuzzer inputs together stay under this many bytes, on disk too.
const COMMITTED_BUDGET: u64 = 4_800_000;

/// One entry of `[package.metadata.targets]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Target {
    #[serde(skip)]
    pub(crate) name: String,
    pub(crate) about: String,
    pub(crate) input: Input,
    dictionary: Option<PathBuf>,
    pub(crate) max_len: usize,
    /// Whether it is a hunter, which counts work to climb toward the slowest inputs.
    #[serde(default)]
    pub(crate) counts_work: bool,
    /// Whether an input is also kept for running a known edge a new number of times. That pays
    /// where runs are quick. Elsewhere it fills the corpus with inputs that are all much alike.
    #[serde(default)]
    pub(crate) hit_counts: bool,
    /// The target's share of the committed bytes.
    #[serde(default = "one")]
    pub(crate) weight: u32,
    #[serde(skip)]
    pub(crate) committed_budget: u64,
}

/// What a target's input stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Input {
    /// It is a list, as a server would send it.
    List,
    /// It is the choices from which the target builds a list.
    Structured,
    /// It is no list: a history, a stream of frames, a recipe.
    Other,
}

fn one() -> u32 {
    1
}

impl Target {
    pub(crate) fn all() -> Result<Vec<Self>> {
        let path = root().join("fuzz/Cargo.toml");
        let manifest = String::from_utf8(files::read(&path)?)?;
        declared(&manifest).with_context(|| format!("in {}", path.display()))
    }

    /// The targets with these names; all of them for no names.
    pub(crate) fn select(names: &[String]) -> Result<Vec<Self>> {
        let mut targets = Self::all()?;
        let choice: Vec<_> = targets.iter().map(|target| target.name.as_str()).collect();
        for name in names {
            let exists = choice.contains(&name.as_str());
            ensure!(exists, "there is no target {name:?}; the targets are {}", choice.join(", "));
        }
        targets.retain(|target| names.is_empty() || names.contains(&target.name));
        Ok(targets)
    }

    pub(crate) fn dictionary(&self) -> Option<PathBuf> {
        self.dictionary.as_ref().map(|path| root().join("fuzz").join(path))
    }

    pub(crate) fn committed_inputs(&self) -> PathBuf {
        root().join("corpus/inputs").join(&self.name)
    }
}

pub(super) fn instrument() -> Result<Instrument> {
    let path = root().join("fuzz/Cargo.toml");
    let manifest: toml::Value = toml::from_slice(&files::read(&path)?)?;
    let table = metadata(&manifest, "instrument").and_then(|table| Ok(table.clone().try_into()?));
    table.with_context(|| format!("in {}", path.display()))
}

fn metadata<'m>(manifest: &'m toml::Value, name: &str) -> Result<&'m toml::Value> {
    let table = ["package", "metadata", name].iter().try_fold(manifest, |at, key| at.get(key));
    table.with_context(|| format!("there is no [package.metadata.{name}]"))
}

fn declared(manifest: &str) -> Result<Vec<Target>> {
    let manifest: toml::Value = toml::from_str(manifest)?;
    let table: BTreeMap<String, Target> = metadata(&manifest, "targets")?.clone().try_into()?;

    let bins = manifest.get("bin").and_then(toml::Value::as_array).into_iter().flatten();
    for name in bins.filter_map(|bin| bin.get("name")?.as_str()) {
        ensure!(table.contains_key(name), "{name} has no [package.metadata.targets.{name}]");
    }
    let total: u64 = table.values().map(|target| u64::from(target.weight)).sum();
    let complete = |(name, target): (String, Target)| {
        ensure!(target.weight > 0, "{name} has a weight of 0, so it could keep no input");
        let committed_budget = COMMITTED_BUDGET * u64::from(target.weight) / total;
        Ok(Target { name, committed_budget, ..target })
    };
    table.into_iter().map(complete).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::prune::size_on_disk;

    #[test]
    fn a_binary_that_no_campaign_would_run_is_refused() {
        let manifest = "[[bin]]\nname = 'stray'\n[package.metadata.targets]";
        let error = declared(manifest).unwrap_err().to_string();
        assert_eq!(error, "stray has no [package.metadata.targets.stray]");
    }

    #[test]
    fn committed_inputs_stay_under_five_megabytes() {
        let targets = Target::all().unwrap();
        let inputs = targets.iter().flat_map(|it| files::list(&it.committed_inputs()).unwrap());
        let size: u64 = inputs.map(|path| size_on_disk(path.metadata().unwrap().len())).sum();
        assert!(size < 5_000_000, "{size} bytes: run `cargo xtask corpus minimize`");
    }
}
