//! Hunts for the input that costs the most per byte.
//!
//! An input is a [recipe](toolsieve_benches::recipe), so a find can be scaled to any size. A word
//! before it, such as `export:`, says whose work is counted. Without one, that is intake's.

#![no_main]

mod calls;
mod cost;
mod families;
mod feedback;
mod mutate;
mod work;

use toolsieve_benches::{Drifting, export_to, judge, view_of};
use toolsieve_core::export::Provider;
use toolsieve_core::{Intake, Profile, intake};
use toolsieve_fuzz::Run;
use toolsieve_oracles::Violation;

use crate::work::steps;

/// Whose work is counted.
#[derive(Clone, Copy, PartialEq)]
enum Quarry {
    Calls,
    Export,
    Refresh,
    View,
    Intake,
}

const QUARRIES: [(&str, Quarry); 5] = [
    ("calls:", Quarry::Calls),
    ("export:", Quarry::Export),
    ("refresh:", Quarry::Refresh),
    ("view:", Quarry::View),
    ("", Quarry::Intake),
];

impl Quarry {
    fn split(input: &[u8]) -> (Quarry, &[u8]) {
        let split =
            |&(word, quarry): &(&str, _)| Some((quarry, input.strip_prefix(word.as_bytes())?));
        QUARRIES.iter().find_map(split).expect("the last word is empty")
    }

    /// The work for a list. What comes after intake is counted without it.
    fn steps_for(self, list: &[u8]) -> usize {
        match self {
            Quarry::Intake | Quarry::Calls => {
                let in_profile = |profile| steps(|| judge(&Intake::new().profile(profile), list));
                in_profile(Profile::Standard).max(in_profile(Profile::Strict))
            }
            Quarry::Export => {
                let list = intake(list);
                steps(|| Provider::ALL.iter().for_each(|&provider| export_to(&list, provider)))
            }
            Quarry::Refresh => {
                let mut drifting = Drifting::new(list);
                steps(|| drifting.refresh())
            }
            Quarry::View => {
                let lists = vec![intake(list)];
                steps(|| view_of(lists))
            }
        }
    }
}

fn hunt(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    families::count_if_asked();
    match Quarry::split(input) {
        (Quarry::Calls, recipe) => run.counts.run("call-time", |tally| calls::check(recipe, tally)),
        (quarry, recipe) => run.counts.run("time", |tally| cost::check(quarry, recipe, tally)),
    }
}

/// Mutates the recipe, and now and then turns it on another quarry.
fn next(input: &[u8], seed: u32) -> Option<Vec<u8>> {
    let ((quarry, recipe), mut rng) = (Quarry::split(input), fastrand::Rng::with_seed(seed.into()));
    let (word, quarry) = QUARRIES[if rng.u8(..4) == 0 { rng.usize(..5) } else { quarry as usize }];
    let mutate = if quarry == Quarry::Calls { calls::mutate } else { mutate::mutate };
    Some([word.as_bytes(), &mutate(recipe, rng.u32(..))?].concat())
}

toolsieve_fuzz::target!(hunt, |buffer, size, max_size, seed| {
    match next(&buffer[..size], seed).filter(|recipe| recipe.len() <= max_size) {
        Some(recipe) => {
            buffer[..recipe.len()].copy_from_slice(&recipe);
            recipe.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(buffer, size, max_size),
    }
});
