//! What the fuzz targets share: the harness that talks to the campaign, and the JSON mutator.

mod edges;
pub mod intake;
mod mutate;
pub mod outside;
mod overflow;
pub mod registry;
#[cfg(test)]
mod replay;
mod run;
mod turns;
pub mod wire;

pub use mutate::{crossover, mutate, redraw};
pub use run::{Run, between_inputs, choice, execute, start};

#[global_allocator]
static METER: toolsieve_oracles::Meter = toolsieve_oracles::Meter;

/// Declares a fuzz target, from a function of the input and the [`Run`].
///
/// Put `json:` before the function to have inputs mutated and crossed as JSON, or `choices:` if
/// they are streams of choices for a generator. Any other mutator follows the function. It has
/// libFuzzer's signature: the buffer, the input's size, the largest size and a seed.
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
        libfuzzer_sys::fuzz_target!(init: $crate::start(), |input: &[u8]| {
            $crate::execute(input, $judge)
        });

        // `build.rs` puts this in place of the callbacks that a target does not want.
        #[unsafe(no_mangle)]
        extern "C" fn toolsieve_do_nothing() {}

        // `cargo test --all-targets` runs every binary, and libFuzzer's `main` would never end.
        #[cfg(test)]
        #[unsafe(export_name = "main")]
        extern "C" fn run_nothing() -> std::ffi::c_int {
            let _: fn(&[u8], &mut $crate::Run) -> Result<(), toolsieve_oracles::Violation> = $judge;
            0
        }
    };
}
