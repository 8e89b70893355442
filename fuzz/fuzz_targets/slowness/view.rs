//! Hunts for the list that costs the guard the most per byte to show to a host.

#![no_main]

mod cost;
mod feedback;
mod mutate;
mod work;

/// The work once intake is done.
fn steps_for(list: &[u8]) -> usize {
    let lists = vec![toolsieve_core::intake(list)];
    work::steps(|| toolsieve_benches::view_of(lists))
}

toolsieve_fuzz::target!(
    |input, run| run.counts.run("time", |tally| cost::check(input, tally)),
    |buffer, size, max_size, seed| {
        mutate::in_place(mutate::mutate, buffer, size, max_size, seed)
    }
);
