//! Hunts for the list that costs intake the most per byte.
//!
//! An input is a [recipe](toolsieve_benches::recipe), so a find can be scaled to any size.

#![no_main]

mod cost;
mod families;
mod feedback;
mod mutate;
mod work;

use toolsieve_benches::work::judge;
use toolsieve_core::{Intake, Profile};

/// The work in the costlier profile.
fn steps_for(list: &[u8]) -> usize {
    let in_profile = |profile| work::steps(|| judge(&Intake::new().profile(profile), list));
    in_profile(Profile::Standard).max(in_profile(Profile::Strict))
}

toolsieve_fuzz::target!(
    |input, run| {
        families::count_if_asked();
        run.counts.run("time", |tally| cost::check(input, tally))
    },
    |buffer, size, max_size, seed| {
        mutate::in_place(mutate::mutate, buffer, size, max_size, seed)
    }
);
