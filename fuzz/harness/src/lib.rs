//! libFuzzer targets that a toolsieve campaign can direct, with a mutator that edits tool lists as
//! JSON.
//!
//! ```no_run
//! #![no_main]
//!
//! use serde_json::Value;
//! use toolsieve_harness::Guarantee;
//!
//! fn normalise(list: &[u8]) -> Vec<Value> {
//!     let list: Value = serde_json::from_slice(list).unwrap_or_default();
//!     list["tools"].as_array().cloned().unwrap_or_default()
//! }
//!
//! toolsieve_harness::target!(json: |list, run| run.counts.hold(&normalise, Guarantee::ALL, list));
//! ```
//!
//! Such a target counts what its oracles check, passes over known causes, and saves the input of a
//! stack overflow. Its package must also depend on `libfuzzer-sys`. `toolsieve-campaign` builds and
//! runs it, and so does plain `cargo fuzz`.

mod edges;
mod mutate;
mod plain;
mod run;
mod seeds;
mod signals;
mod turns;

pub use edges::unseen;
pub use mutate::{crossover, mutate, redraw, scramble};
pub use run::{Run, between_inputs, choice, execute, start};
pub use toolsieve_generators::learn;
pub use toolsieve_oracles::{Guarantee, Violation};

/// Declares a fuzz target, from a function of the input and the [`Run`].
///
/// Put `json:` before the function to have inputs mutated and crossed as JSON, or `choices:` if
/// they are streams of choices for a generator. Any other mutator follows the function. It has
/// libFuzzer's signature: the buffer, the input's size, the largest size and a seed.
///
/// If the build sets `TOOLSIEVE_CONSTANTS`, the grammar will [`learn`] from it. A tab ends a line.
#[macro_export]
macro_rules! target {
    (json: $judge:expr) => {
        $crate::target!($judge, |buffer, size, max_size, seed| {
            $crate::mutate(buffer, size, max_size, seed, libfuzzer_sys::fuzzer_mutate)
        });

        #[cfg(not(test))]
        libfuzzer_sys::fuzz_crossover!(|host: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
            $crate::crossover(host, donor, out, seed)
        });
    };
    (choices: $judge:expr) => {
        $crate::target!($judge, |buffer, size, max_size, seed| {
            $crate::redraw(buffer, size, max_size, seed, libfuzzer_sys::fuzzer_mutate)
        });
    };
    ($judge:expr) => {
        $crate::target!($judge, |buffer, size, max_size, _| {
            libfuzzer_sys::fuzzer_mutate(buffer, size, max_size)
        });
    };
    ($judge:expr, $mutate:expr) => {
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::between_inputs();
            let mutate: fn(&mut [u8], usize, usize, u32) -> usize = $mutate;
            mutate(buffer, size, max_size, seed)
        });

        #[cfg(not(test))]
        libfuzzer_sys::fuzz_target!(init: {
            $crate::start(env!("CARGO_MANIFEST_DIR"), option_env!("TOOLSIEVE_CONSTANTS"), $judge)
        }, |input: &[u8]| {
            $crate::execute(input, $judge)
        });

        // A build script can have the linker put this in place of callbacks that are not wanted.
        #[unsafe(no_mangle)]
        extern "C" fn toolsieve_do_nothing() {}

        // `cargo test --all-targets` runs every binary, and libFuzzer's `main` would never end.
        #[cfg(test)]
        #[unsafe(export_name = "main")]
        extern "C" fn run_nothing() -> std::ffi::c_int {
            let _: fn(&[u8], &mut $crate::Run) -> Result<(), $crate::Violation> = $judge;
            0
        }
    };
}
