//! Lists mutated as JSON, exported to every provider, with calls mapped back.

#![no_main]

toolsieve_fuzz::target!(json: |input, run| {
    let list = run.list(|| input.to_vec());
    toolsieve_oracles::portable::judge(&list, &mut run.counts)
});
