//! Prints each family's peak of the heap. It stands apart because counting would distort the times.
//!
//! `probe SIZE` runs each family at that size, for callgrind. Without a size it takes the largest.

use peak_alloc::PeakAlloc;
use toolsieve_benches::figures::Peak;
use toolsieve_benches::{Family, SIZES, Selection};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Just under the default limit on a list, where a fixed allowance hides the least.
const FULL_LIST: usize = 16_384_000;
/// A family that needs more than this many times its input is measured on a full list too.
const HUNGRY: usize = 6;

fn main() -> std::io::Result<()> {
    let size = std::env::args().nth(1).and_then(|size| size.parse().ok());
    for family in Selection::from_env().families()? {
        let mut peak = peak_of(&family, size.unwrap_or(family.sizes[family.sizes.len() - 1]));
        if size.is_none() && family.sizes == SIZES && peak.peak_bytes > HUNGRY * peak.bytes {
            peak = peak_of(&family, FULL_LIST);
        }
        println!("{}", serde_json::to_string(&peak)?);
    }
    Ok(())
}

fn peak_of(family: &Family, size: usize) -> Peak {
    let job = family.prepare(size);
    job.warm_up();
    let peak_bytes = job.measure(1, |work| {
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        measured(work);
        HEAP.peak_usage().saturating_sub(before)
    });
    Peak { family: family.name().to_owned(), bytes: job.bytes, peak_bytes }
}

/// Callgrind counts inside this function, by its name, and writes a file after each call.
#[inline(never)]
fn measured(work: &dyn Fn()) {
    work();
    // Without this, the call above would be a jump out of the function.
    std::hint::black_box(work);
}
