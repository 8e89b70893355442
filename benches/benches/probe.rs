//! Runs the selected families, for `cargo xtask bench --against` and `--profile`.
//!
//! `probe SIZE RUNS` prints a line for each family: its bytes, its peak of the heap, the least cost
//! of a run, and its name. The cost is in nanoseconds, or in basic blocks if it was built to count.

use std::{env, io};

use toolsieve_benches::{Job, Selection};

fn main() -> io::Result<()> {
    let numbers: Vec<usize> = env::args().filter_map(|arg| arg.parse().ok()).collect();
    // `cargo bench` and `cargo test --all-targets` start this program too.
    let [size, runs] = numbers[..] else { return Ok(()) };
    for family in Selection::from_env().families()? {
        let job = family.prepare(size);
        // Whatever is set up on first use is not counted.
        job.run();
        let peak = allocation_counter::measure(|| job.run()).bytes_max;
        let least = |job| (0..runs).map(|_| measured(job)).min().unwrap_or_default();
        let cost = least(Some(&job)).saturating_sub(least(job.base()));
        println!("{} {peak} {cost} {}", job.bytes(), family.name());
    }
    Ok(())
}

/// Callgrind counts inside this function, by its name, and writes a file after each call.
#[inline(never)]
fn measured(job: Option<&Job>) -> u64 {
    let start = meter::read();
    if let Some(job) = job {
        job.run();
    }
    meter::read() - start
}

#[cfg(not(counts_blocks))]
mod meter {
    use std::sync::LazyLock;
    use std::time::Instant;

    pub(super) fn read() -> u64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_nanos() as u64
    }
}

#[cfg(counts_blocks)]
mod meter {
    use std::sync::atomic::AtomicU64;
    use std::sync::atomic::Ordering::Relaxed;

    static BLOCKS: AtomicU64 = AtomicU64::new(0);

    pub(super) fn read() -> u64 {
        BLOCKS.load(Relaxed)
    }

    /// The compiler's coverage instrumentation calls this in each basic block.
    #[expect(unsafe_code, reason = "the compiler calls it by this name")]
    #[unsafe(no_mangle)]
    extern "C" fn __sanitizer_cov_trace_pc() {
        BLOCKS.store(BLOCKS.load(Relaxed) + 1, Relaxed);
    }
}
