//! Hunts for the list that costs the most per byte to export.

#![no_main]

mod cost;
mod feedback;
mod mutate;
mod work;

/// The work for all providers together, once intake is done.
fn steps_for(list: &[u8]) -> usize {
    let list = toolsieve_core::intake(list);
    work::steps(|| toolsieve_benches::export_to_all(&list))
}

toolsieve_fuzz::target!(
    |input, run| run.counts.run("time", |tally| cost::check(input, tally)),
    |buffer, size, max_size, seed| {
        mutate::in_place(mutate::mutate, buffer, size, max_size, seed)
    }
);
