//! Raw bytes, with a dictionary.

#![no_main]

toolsieve_fuzz::target!(toolsieve_fuzz::lists::raw, |buffer, size, max_size, seed| {
    toolsieve_harness::scramble(buffer, size, max_size, seed, libfuzzer_sys::fuzzer_mutate)
});
