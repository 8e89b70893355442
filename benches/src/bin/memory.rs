//! Measures each family's peak use of the heap for `cargo xtask bench`.
//!
//! It is a program of its own because an allocator that counts would distort the timings.

use toolsieve_benches::figures::Peak;
use toolsieve_benches::{Family, SIZES, Selection};

/// Just under the default limit on a list, where a fixed allowance hides the least.
const FULL_LIST: usize = 16_384_000;
/// A family that needs more than this many times its input is measured on a full list too.
const HUNGRY: usize = 6;

fn main() -> std::io::Result<()> {
    for family in Selection::from_env().families()? {
        let Some(&largest) = family.sizes().last() else { continue };
        let mut peak = measure(&family, largest);
        if family.sizes() == SIZES && peak.peak_bytes > HUNGRY * peak.bytes {
            peak = measure(&family, FULL_LIST);
        }
        println!("{}", serde_json::to_string(&peak)?);
    }
    Ok(())
}

fn measure(family: &Family, size: usize) -> Peak {
    let job = family.prepare(size);
    let peak_bytes = allocation_counter::measure(|| job.run()).bytes_max as usize;
    Peak { family: family.name().to_owned(), bytes: job.bytes(), peak_bytes }
}
