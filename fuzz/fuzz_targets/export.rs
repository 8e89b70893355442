//! Lists mutated as JSON, exported to every provider, with calls mapped back.

#![no_main]

toolsieve_fuzz::target!(|input, run| {
    let list = run.list(|| input.to_vec());
    toolsieve_oracles::portable::judge(&list, &mut run.counts)
});

#[cfg(not(test))]
libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    toolsieve_fuzz::mutate(buffer, size, max_size, seed, libfuzzer_sys::fuzzer_mutate)
});

#[cfg(not(test))]
libfuzzer_sys::fuzz_crossover!(|host: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
    toolsieve_fuzz::crossover(host, donor, out, seed)
});
