//! Histories of refreshes, approvals and restarts, and the files that they leave.

#![no_main]

toolsieve_fuzz::target!(toolsieve_fuzz::registry::registry, |buffer, size, max_size, seed| {
    toolsieve_fuzz::renew(buffer, size, max_size, seed, libfuzzer_sys::fuzzer_mutate)
});
