//! Calls and results, against an independent validator.

#![no_main]

toolsieve_fuzz::target!(toolsieve_fuzz::registry::calls);

#[cfg(not(test))]
libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    toolsieve_fuzz::mutate(buffer, size, max_size, seed, libfuzzer_sys::fuzzer_mutate)
});
