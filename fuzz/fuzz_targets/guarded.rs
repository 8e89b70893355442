//! Histories of guards, their hosts, their servers and their lock, against a model.

#![no_main]

toolsieve_fuzz::target!(toolsieve_fuzz::wire::guarded, |buffer, size, max_size, seed| {
    toolsieve_fuzz::renew(buffer, size, max_size, seed, libfuzzer_sys::fuzzer_mutate)
});
