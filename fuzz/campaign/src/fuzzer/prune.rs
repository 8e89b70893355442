//! Keeping the inputs that earn their place.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toolsieve_engine::{CorpusSize, files};

use super::{Fuzzer, RunOptions, flag};

/// With hit counts, libFuzzer gives each edge eight features. Without, these are eight neighbours.
const FEATURES_PER_EDGE: usize = 8;

/// One pruning of the folder `into`, whose own inputs compete with those offered.
pub struct Pruning<'a> {
    /// The folder that is left with the chosen inputs.
    pub into: &'a Path,
    /// Folders of inputs to choose from. They are only read.
    pub offered: &'a [PathBuf],
    /// Folders whose coverage is had anyway, and need not be kept again.
    pub given: &'a [PathBuf],
    /// Bytes on disk.
    pub budget: u64,
    /// Causes to pass over.
    pub known: &'a [String],
}

struct Candidate {
    path: PathBuf,
    size: u64,
    /// `None` for an input that fails.
    features: Option<Vec<usize>>,
}

#[derive(Clone, Copy)]
enum Features {
    /// Those that no earlier input had: quick to write and to read.
    New = 1,
    All = 2,
}

impl Fuzzer {
    /// Leaves the smallest inputs that keep all coverage or, past the budget, those that keep
    /// the most. Inputs are added before any is removed, so a kill loses none.
    pub fn prune(&self, pruning: &Pruning) -> Result<CorpusSize> {
        let given = candidates(pruning.given.iter().map(PathBuf::as_path))?;
        let offered = pruning.offered.iter().map(PathBuf::as_path);
        let mut pool = candidates(offered.chain([pruning.into]))?;
        let own = files::list(pruning.into)?;

        let given_count = given.len();
        pool.splice(..0, given);
        self.measure(&mut pool, Features::New, pruning.known)?;
        let mut seen = Seen::default();
        let adds: Vec<bool> = pool.iter().map(|input| seen.add(input, 1) > 0).collect();
        // What a failing input covers is unknown until the bug is fixed, so it stays for now.
        let useful = pool.into_iter().zip(adds).skip(given_count);
        let mut kept: Vec<_> =
            useful.filter(|(it, adds)| *adds || it.features.is_none()).map(|(it, _)| it).collect();

        if kept.iter().map(|input| size_on_disk(input.size)).sum::<u64>() > pruning.budget {
            self.measure(&mut kept, Features::All, pruning.known)?;
            let best = best_within(&kept, pruning.budget);
            let chosen = kept.into_iter().enumerate().filter(|(at, _)| best.contains(at));
            kept = chosen.map(|(_, input)| input).collect();
        }
        replace(pruning.into, &own, &kept)?;
        CorpusSize::of(pruning.into)
    }

    /// Runs the worker of libFuzzer's `-merge` directly. `-merge` itself knows no budget, and
    /// passes paths through a shell unquoted.
    fn measure(&self, pool: &mut [Candidate], features: Features, known: &[String]) -> Result<()> {
        let temp = self.temp_dir()?;
        let control = temp.path().join("control");
        let mut done = 0;
        while done < pool.len() {
            let rest = &mut pool[done..];
            let paths: String = rest.iter().map(|it| format!("{}\n", it.path.display())).collect();
            files::write(&control, format!("{}\n0\n{paths}", rest.len()))?;
            let mut command =
                self.command(RunOptions { known, ..RunOptions::default() }, temp.path());
            command.arg(format!("-max_len={}", self.target.max_len));
            command.arg(format!("-merge_inner={}", features as u8));
            let log = self.finish(command.arg(flag("-merge_control_file=", &control)))?;
            let started = read_features(&fs::read_to_string(&control)?, rest)?;
            ensure!(started > 0, "{} ran no input: {}", self.target.name, log.last_words());
            done += started;
        }
        Ok(())
    }
}

/// Reads the lines `STARTED INDEX SIZE` and `FT INDEX FEATURE...`; says how many inputs began.
fn read_features(control: &str, pool: &mut [Candidate]) -> Result<usize> {
    let mut started = 0;
    for line in control.lines().skip(2 + pool.len()) {
        let mut words = line.split(' ');
        let marker = words.next();
        let index: usize = words.next().unwrap_or_default().parse()?;
        let input = pool.get_mut(index).context("libFuzzer names an input it was not given")?;
        match marker {
            Some("STARTED") => (started, input.features) = (index + 1, None),
            Some("FT") => input.features = Some(words.map(str::parse).collect::<Result<_, _>>()?),
            _ => {}
        }
    }
    Ok(started)
}

/// The files of `dirs`, smallest first, and each name once.
fn candidates<'a>(dirs: impl Iterator<Item = &'a Path>) -> Result<Vec<Candidate>> {
    let mut by_name = BTreeMap::new();
    for dir in dirs {
        for path in files::list(&std::path::absolute(dir)?)? {
            let size = path.metadata()?.len();
            by_name.insert(stored_name(&path)?, Candidate { path, size, features: None });
        }
    }
    let mut pool: Vec<_> = by_name.into_values().filter(|input| input.size > 0).collect();
    pool.sort_by_key(|input| input.size);
    Ok(pool)
}

/// Inputs are named by a hash of their bytes. Those that libFuzzer wrote are so already.
pub(crate) fn stored_name(path: &Path) -> Result<String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_hash = name.len() == 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    Ok(if is_hash { name.into() } else { files::hash(&files::read(path)?) })
}

fn replace(dir: &Path, own: &[PathBuf], kept: &[Candidate]) -> Result<()> {
    let mut wanted = BTreeSet::new();
    for input in kept {
        let path = dir.join(stored_name(&input.path)?);
        if !path.exists() {
            files::write(&path, files::read(&input.path)?)?;
        }
        wanted.insert(path);
    }
    own.iter().filter(|path| !wanted.contains(*path)).try_for_each(|path| files::remove(path))
}

/// A file takes whole blocks.
pub fn size_on_disk(bytes: u64) -> u64 {
    bytes.next_multiple_of(4096)
}

/// A greedy cover by gain per byte: first of the edges, then of their hit counts.
fn best_within(pool: &[Candidate], mut budget: u64) -> BTreeSet<usize> {
    let mut chosen = BTreeSet::new();
    for grain in [FEATURES_PER_EDGE, 1] {
        let mut seen = Seen::default();
        for &index in &chosen {
            seen.add(&pool[index], grain);
        }
        // An input's worth only falls, so a stale one that is still the highest is the best.
        let mut queue: BinaryHeap<_> = (0..pool.len()).map(|at| (u64::MAX, Reverse(at))).collect();
        while let Some((_, Reverse(index))) = queue.pop() {
            let cost = size_on_disk(pool[index].size);
            let worth = (seen.gain(&pool[index], grain) << 24) / cost;
            if worth == 0 || cost > budget {
                continue;
            }
            if queue.peek().is_some_and(|&(next, _)| worth < next) {
                queue.push((worth, Reverse(index)));
                continue;
            }
            seen.add(&pool[index], grain);
            budget -= cost;
            chosen.insert(index);
        }
    }
    chosen
}

/// Features, or with a `grain` above 1 groups of them, that some input has.
#[derive(Default)]
struct Seen(Vec<bool>);

impl Seen {
    fn gain(&self, input: &Candidate, grain: usize) -> u64 {
        let features = input.features.iter().flatten();
        features.filter(|&feature| self.0.get(feature / grain) != Some(&true)).count() as u64
    }

    fn add(&mut self, input: &Candidate, grain: usize) -> u64 {
        let gain = self.gain(input, grain);
        for feature in input.features.iter().flatten() {
            self.0.resize(self.0.len().max(feature / grain + 1), false);
            self.0[feature / grain] = true;
        }
        gain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input(size: u64, features: &[usize]) -> Candidate {
        Candidate { path: PathBuf::new(), size, features: Some(features.to_vec()) }
    }

    #[test]
    fn under_a_tight_budget_edges_come_before_hit_counts() {
        let pool = [
            input(10, &[0]),
            input(20, &[1, 9]),
            input(30, &[0, 8, 16]),
            input(40, &[24]),
            input(9000, &[32]),
        ];
        assert_eq!(best_within(&pool, 4096), [2].into());
        assert_eq!(best_within(&pool, 2 * 4096), [2, 3].into());
        assert_eq!(best_within(&pool, 5 * 4096), [2, 3, 4].into());
        assert_eq!(best_within(&pool, 99 * 4096), [1, 2, 3, 4].into());
    }
}
