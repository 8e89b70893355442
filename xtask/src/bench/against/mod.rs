//! `--against` and `--profile`: one small program, built on any revision of core, runs today's
//! inputs. So only core differs between the two sides.

mod callgrind;
mod git;
mod probe;
mod wall;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;
use toolsieve_benches::{Family, SIZES};

use self::callgrind::Functions;
use self::git::Revision;
use super::table::aligned;
use crate::support::{Outcome, files, step};

const FUNCTIONS_SHOWN: usize = 8;
const FUNCTIONS_IN_A_PROFILE: usize = 20;

/// A family's lists, as files that the probe reads.
#[derive(Clone)]
struct Input {
    family: String,
    dir: PathBuf,
    bytes: usize,
}

/// What a family costs before and after, in instructions or nanoseconds.
struct Difference {
    input: Input,
    before: u64,
    after: u64,
    /// The instructions that each function gained. Wall times have none.
    gains: Vec<(String, u64)>,
}

impl Difference {
    fn percent(&self) -> f64 {
        (self.after as f64 / self.before.max(1) as f64 - 1.0) * 100.0
    }
}

#[derive(Clone, Copy)]
enum Method {
    Instructions,
    WallTime,
}

impl Method {
    /// The growth, in percent, that counts as a regression.
    fn tolerance(self) -> f64 {
        match self {
            Method::Instructions => 2.0,
            Method::WallTime => 4.0,
        }
    }

    fn is_slower(self, difference: &Difference) -> bool {
        difference.percent() > self.tolerance()
    }

    fn compare(self, before: &Path, after: &Path, inputs: &[Input]) -> Result<Vec<Difference>> {
        step("Comparing", format_args!("{} families", inputs.len()));
        match self {
            Method::Instructions => callgrind::compare(before, after, inputs),
            Method::WallTime => wall::compare(before, after, inputs),
        }
    }
}

pub(super) fn compare(
    name: &str,
    families: &[Family],
    wall: bool,
    bisect: bool,
) -> Result<Outcome> {
    let base = Revision::named(name)?;
    let method =
        if wall || !callgrind::is_present() { Method::WallTime } else { Method::Instructions };
    let (_scratch, inputs) = write_inputs(families, SIZES[1])?;
    let before = probe::build(&base)?;
    let after = probe::build(&Revision::WorkingTree)?;
    let differences = method.compare(&before, &after, &inputs)?;
    print!("{}", report(&differences, method));
    let slower = differences.into_iter().filter(|difference| method.is_slower(difference));
    let slower: Vec<_> = slower.map(|difference| difference.input).collect();
    if bisect && !slower.is_empty() {
        let suspects = git::since(&base)?;
        let culprits = first_slow(&suspects, |revision| {
            // One that does not build cannot be judged, but the search goes on.
            let Ok(probe) = probe::build(revision) else { return Ok(None) };
            Ok(Some(method.compare(&before, &probe, &slower)?.iter().any(|d| method.is_slower(d))))
        })?;
        let lead = if culprits.len() == 1 { "" } else { " one of these, not all of which build" };
        println!("\nThe regression came with{lead}:");
        culprits.iter().for_each(|revision| println!("  {revision}"));
    }
    Ok(Outcome::found_if(!slower.is_empty()))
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

fn report(differences: &[Difference], method: Method) -> String {
    let unit = match method {
        Method::Instructions => "instructions per byte",
        Method::WallTime => "nanoseconds per byte",
    };
    let mut rows = vec![[unit, "before", "after", "change", ""].map(str::to_owned).to_vec()];
    let mut gains = Functions::new();
    for difference in differences {
        let per_byte = |cost| format!("{:.2}", cost as f64 / difference.input.bytes as f64);
        let is_slower = method.is_slower(difference);
        rows.push(vec![
            difference.input.family.clone(),
            per_byte(difference.before),
            per_byte(difference.after),
            format!("{:+.1}%", difference.percent()),
            if is_slower { "SLOWER" } else { "" }.into(),
        ]);
        for (function, gain) in difference.gains.iter().filter(|_| is_slower) {
            *gains.entry(function.clone()).or_default() += gain;
        }
    }
    let slower = differences.iter().filter(|difference| method.is_slower(difference)).count();
    let (count, tolerance) = (differences.len(), method.tolerance());
    let mut text = aligned(&rows);
    text += &format!("\n{slower} of {count} families are more than {tolerance}% slower.\n");
    if !gains.is_empty() {
        text += "\nThe functions that grew in them, with their share of the growth:\n";
        text += &shares(&gains, FUNCTIONS_SHOWN);
    }
    text
}

pub(super) fn profile(families: &[Family]) -> Result<Outcome> {
    ensure!(callgrind::is_present(), "--profile needs valgrind");
    let (_scratch, inputs) = write_inputs(families, SIZES[2])?;
    let probe = probe::build(&Revision::WorkingTree)?;
    for (input, functions) in inputs.iter().zip(callgrind::count(&probe, &inputs)?) {
        let per_byte = functions.values().sum::<u64>() as f64 / input.bytes as f64;
        println!("{}: {per_byte:.1} instructions per byte", input.family);
        println!("{}", shares(&functions, FUNCTIONS_IN_A_PROFILE));
    }
    Ok(Outcome::Clean)
}

fn shares(functions: &Functions, at_most: usize) -> String {
    let total = functions.values().sum::<u64>() as f64;
    let mut ranked: Vec<_> = functions.iter().collect();
    ranked.sort_by_key(|(_, count)| Reverse(**count));
    let shares = ranked.into_iter().map(|(name, count)| (name, *count as f64 / total * 100.0));
    let shown = shares.take(at_most).filter(|(_, share)| *share >= 0.5);
    shown.map(|(name, share)| format!("{share:7.1}%  {name}\n")).collect()
}

fn write_inputs(families: &[Family], size: usize) -> Result<(TempDir, Vec<Input>)> {
    let scratch = tempfile::tempdir()?;
    let mut inputs = Vec::new();
    for family in families {
        let Some(lists) = family.input(size) else { continue };
        let dir = scratch.path().join(inputs.len().to_string());
        for (index, list) in lists.iter().enumerate() {
            files::write(&dir.join(format!("{index}.json")), list)?;
        }
        let bytes = lists.iter().map(Vec::len).sum();
        inputs.push(Input { family: family.name().to_owned(), dir, bytes });
    }
    ensure!(!inputs.is_empty(), "only families of plain intake can be compared or profiled");
    Ok((scratch, inputs))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_finds_the_first_slow_commit_wherever_it_is() {
        let commits: Vec<_> = (0..9).collect();
        for culprit in 0..9 {
            let found = first_slow(&commits, |commit| Ok(Some(*commit >= culprit))).unwrap();
            assert_eq!(found, [culprit]);
        }
    }

    #[test]
    fn commits_that_do_not_build_stay_suspects_only_beside_the_culprit() {
        let commits: Vec<_> = (0..9).collect();
        let judge = |commit: &i32| Ok((![1, 4].contains(commit)).then_some(*commit >= 5));
        assert_eq!(first_slow(&commits, judge).unwrap(), [4, 5]);
    }

    #[test]
    fn a_slowdown_of_five_percent_is_reported_with_the_function_that_grew() {
        let difference = |family: &str, after| Difference {
            input: Input { family: family.into(), dir: PathBuf::new(), bytes: 100 },
            before: 1_000,
            after,
            gains: vec![(format!("core::{family}"), after - 1_000)],
        };
        let text = report(&[difference("a", 1_050), difference("b", 1_010)], Method::Instructions);
        assert!(text.contains("+5.0%  SLOWER\n") && text.contains("+1.0%\n"), "{text}");
        assert!(text.ends_with("  100.0%  core::a\n"), "{text}");
    }
}
