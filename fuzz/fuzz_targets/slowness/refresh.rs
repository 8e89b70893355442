//! Hunts for the list that costs the most per byte to refresh with drift, and to lock.

#![no_main]

mod cost;
mod feedback;
mod mutate;
mod work;

/// The work once the list is known, for the same list with a change in every tool.
fn steps_for(list: &[u8]) -> usize {
    let mut drifting = toolsieve_benches::Drifting::new(list);
    work::steps(|| drifting.refresh())
}

toolsieve_fuzz::target!(
    |input, run| run.counts.run("time", |tally| cost::check(input, tally)),
    |buffer, size, max_size, seed| {
        mutate::in_place(mutate::mutate, buffer, size, max_size, seed)
    }
);
