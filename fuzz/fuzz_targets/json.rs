//! Raw bytes, mutated and crossed as JSON.

#![no_main]

toolsieve_fuzz::target!(toolsieve_fuzz::intake::list);

#[cfg(not(test))]
libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    toolsieve_fuzz::mutate(buffer, size, max_size, seed, libfuzzer_sys::fuzzer_mutate)
});

#[cfg(not(test))]
libfuzzer_sys::fuzz_crossover!(|host: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
    toolsieve_fuzz::crossover(host, donor, out, seed)
});
