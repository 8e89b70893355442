//! `cargo xtask mutants`: do the corpus and the oracles notice when core is changed?

mod sandbox;
mod score;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use self::sandbox::{Sandbox, Tests};
use self::score::Score;
use crate::part::Part;
use crate::support::{Outcome, step};

/// Change core in small ways, and count the changes that corpus replay and the oracles notice
///
/// Those that they miss are then put to core's own tests, which are counted apart. Exits 1 if
/// the corpus and the oracles notice too few. Works on a copy under `target/mutants`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask mutants --part export --sample 20 --seed 7")]
pub(crate) struct Args {
    /// How many mutants that compile to try, at least
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,
    /// Chooses the sample
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Take the sample from this part of core; may be repeated [default: all]
    #[arg(long)]
    part: Vec<Part>,
    /// Take the sample from the mutants whose names hold this text, such as a file's name
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// The share that must be killed
    #[arg(long, value_name = "PERCENT", default_value_t = 90.0)]
    at_least: f64,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let sandbox = Sandbox::fresh()?;
    let mut names = sandbox.mutants()?;
    names.retain(|name| args.part.is_empty() || args.part.contains(&part_of(name)));
    names.retain(|name| args.only.is_empty() || args.only.iter().any(|it| name.contains(it)));
    fastrand::Rng::with_seed(args.seed).shuffle(&mut names);
    let all = names.len();

    // Which mutants compile shows only when they are tried, so the sample is topped up.
    let mut score = Score::default();
    while !names.is_empty() && score.viable() < args.sample as usize {
        // Each batch has a fixed cost, so it allows for the fifth or so that will not compile.
        let missing = args.sample as usize - score.viable();
        let batch = names.split_off(names.len().saturating_sub(missing + missing / 4));
        for &part in Part::value_variants() {
            let chosen: Vec<_> =
                batch.iter().map(String::as_str).filter(|name| part_of(name) == part).collect();
            if !chosen.is_empty() {
                step("Mutating", format_args!("{part}: {} of the {all} mutants", chosen.len()));
                score.add(sandbox.try_out(&chosen, Tests::Replay(part))?);
            }
        }
    }
    ensure!(score.viable() > 0, "no mutant that compiles was chosen");
    let survivors = score.survivors();
    if !survivors.is_empty() {
        step("Mutating", format_args!("{} survivors, for core's own tests", survivors.len()));
        let fates = sandbox.try_out(&survivors, Tests::Own)?;
        score.add_second_chance(fates);
    }
    print!("{score}");
    Ok(Outcome::found_if(score.percent() < args.at_least))
}

/// A mutant's name starts with its file.
fn part_of(mutant: &str) -> Part {
    Part::of(mutant.trim_start_matches("core/src/"))
}
