//! `--against` and `--profile`: one small program runs the same families on any revision of core.
//! So only core differs between the two sides.

mod callgrind;
mod difference;
mod git;
mod probe;
mod report;

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toolsieve_benches::verdict::Verdict;
use toolsieve_benches::{SIZES, Selection};

use self::difference::Difference;
use self::git::Revision;
use super::threshold::Comparison;
use super::{Args, history};
use crate::support::{Outcome, step};

/// Even counts vary a little, since hash tables are seeded at random.
const MOST_TURNS: usize = 5;
const FUNCTIONS_IN_A_PROFILE: usize = 20;

/// The two sides take turns. A family that seems worse is measured again and again: noise goes away
/// under that, and a regression does not.
fn differences(
    probes: [&Path; 2],
    selection: &Selection,
    past: &[Comparison],
) -> Result<Vec<Difference>> {
    step("Comparing", "instructions");
    let (mut differences, mut open) = (Vec::<Difference>::new(), Some(selection.clone()));
    for _ in 0..MOST_TURNS {
        let Some(selection) = open else { break };
        for (side, probe) in probes.into_iter().enumerate() {
            for sample in callgrind::sample(probe, &selection, SIZES[1])? {
                let family = sample.heap.family.clone();
                let known = differences.iter().position(|it| it.family == family);
                let index = known.unwrap_or_else(|| {
                    let threshold = Comparison::threshold(past, &family);
                    differences.push(Difference { family, threshold, sides: Default::default() });
                    differences.len() - 1
                });
                differences[index].sides[side].push(sample);
            }
        }
        ensure!(!differences.is_empty(), "no family was measured");
        open = narrow(&selection, &differences, |it| it.verdict() != Verdict::Within);
    }
    Ok(differences)
}

/// The families of some differences, unless there are none.
fn narrow(
    selection: &Selection,
    differences: &[Difference],
    is_wanted: impl Fn(&Difference) -> bool,
) -> Option<Selection> {
    let wanted = differences.iter().filter(|it| is_wanted(it));
    let only: Vec<_> = wanted.map(|it| it.family.clone()).collect();
    (!only.is_empty()).then(|| Selection { only, ..selection.clone() })
}

pub(super) fn compare(name: &str, selection: Selection, args: &Args) -> Result<Outcome> {
    callgrind::require()?;
    let base = Revision::named(name)?;
    let past = args.history.as_deref().map(history::read).transpose()?.unwrap_or_default();
    let (before, after) = (probe::build(&base)?, probe::build(&Revision::working_tree())?);
    let against_base =
        |probe: &Path, selection: &_| differences([&before, probe], selection, &past);
    let differences = against_base(&after, &selection)?;
    print!("{}", report::text(&differences));
    if let Some(path) = &args.summary {
        let summary = report::markdown(&differences, &base.title);
        let file = OpenOptions::new().create(true).append(true).open(path);
        file.and_then(|mut file| file.write_all(summary.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    // A program against itself says nothing of how far a harmless edit moves a family.
    if let Some(path) = args.history.as_ref().filter(|_| before != after) {
        let changes = differences.iter().map(|it| (&*it.family, it.cost().share()));
        history::append(path, &Comparison::new(changes))?;
    }
    let is_worse = |it: &Difference| it.verdict() == Verdict::Over;
    let Some(worse) = narrow(&selection, &differences, is_worse) else { return Ok(Outcome::Clean) };
    if args.bisect {
        let suspects = git::since(&base)?;
        let culprits = first_slow(&suspects, |revision| {
            // One that does not build cannot be judged, but the search goes on.
            let Ok(probe) = probe::build(revision) else { return Ok(None) };
            Ok(Some(against_base(&probe, &worse)?.iter().any(is_worse)))
        })?;
        let lead = if culprits.len() == 1 { "" } else { " one of these, not all of which build" };
        println!("\nThe regression came with{lead}:");
        culprits.iter().for_each(|revision| println!("  {}", revision.title));
    }
    Ok(Outcome::found_if(true))
}

/// Bisects `suspects`, of which the last is slow. Several remain if some cannot be judged.
fn first_slow<T>(
    suspects: &[T],
    mut is_slow: impl FnMut(&T) -> Result<Option<bool>>,
) -> Result<&[T]> {
    let (mut first, mut last) = (0, suspects.len() - 1);
    let mut untried: Vec<_> = (first..last).collect();
    while !untried.is_empty() {
        let middle = untried.remove(untried.len() / 2);
        match is_slow(&suspects[middle])? {
            Some(true) => last = middle,
            Some(false) => first = middle + 1,
            None => {}
        }
        untried.retain(|index| (first..last).contains(index));
    }
    Ok(&suspects[first..=last])
}

pub(super) fn profile(selection: Selection) -> Result<Outcome> {
    callgrind::require()?;
    let probe = probe::build(&Revision::working_tree())?;
    for sample in callgrind::sample(&probe, &selection, SIZES[2])? {
        let per_byte = sample.instructions() / sample.heap.bytes as f64;
        println!("{}: {per_byte:.1} instructions per byte", sample.heap.family);
        println!("{}", report::shares(&sample.functions, FUNCTIONS_IN_A_PROFILE));
    }
    Ok(Outcome::Clean)
}

#[test]
fn bisection_finds_the_first_slow_commit_and_keeps_neighbours_that_do_not_build() {
    let commits: Vec<_> = (0..9).collect();
    for culprit in 0..9 {
        assert_eq!(first_slow(&commits, |commit| Ok(Some(*commit >= culprit))).unwrap(), [culprit]);
    }
    let judge = |commit: &i32| Ok((![1, 4].contains(commit)).then_some(*commit >= 5));
    assert_eq!(first_slow(&commits, judge).unwrap(), [4, 5]);
}
