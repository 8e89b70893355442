//! `cargo xtask mutants`: do the corpus and the oracles notice when core is changed?

mod mutant;
mod sandbox;
mod score;

use anyhow::{Result, ensure};

use self::sandbox::Sandbox;
use self::score::Score;
use crate::part::Part;
use crate::support::{Outcome, step};

/// Change core in small ways, and count the changes that corpus replay and the oracles notice
///
/// Kills by an oracle are counted apart from kills by a recorded report, which shows only that
/// something has changed. Mutants that both miss are then put to core's own tests, which are counted apart. Exits 1 if
/// the corpus and the oracles notice too few. Works on a copy under `target/mutants`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask mutants --part export --sample 20 --seed 7")]
pub(crate) struct Args {
    /// How many mutants that compile to try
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
    let mut sandbox = Sandbox::fresh()?;
    let mut mutants = sandbox.mutants()?;
    mutants.retain(|mutant| args.part.is_empty() || args.part.contains(&mutant.part()));
    mutants
        .retain(|it| args.only.is_empty() || args.only.iter().any(|text| it.name.contains(text)));
    fastrand::Rng::with_seed(args.seed).shuffle(&mut mutants);
    step("Mutating", format_args!("{} of {} mutants", args.sample, mutants.len()));

    let mut score = Score::default();
    for mutant in mutants {
        let fate = sandbox.try_out(&mutant)?;
        score.add(&mutant.name, fate);
        step(fate.label(), format_args!("[{}/{}] {}", score.viable(), args.sample, mutant.name));
        if score.viable() == args.sample as usize {
            break;
        }
    }
    ensure!(score.viable() > 0, "no mutant that compiles was chosen");
    print!("{score}");
    Ok(Outcome::found_if(score.percent() < args.at_least))
}
