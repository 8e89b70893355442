//! What toolsieve's own fuzz targets do with an input. The oracles are in `toolsieve-oracles`.

mod chores;
pub mod drawn;
pub mod lists;
pub mod registry;
#[cfg(test)]
mod replay;
pub mod wire;

pub use toolsieve_harness::{Run, choice, target};

/// A mutator for histories. Mostly it also changes the bytes from which all their tools, text and
/// settings follow, or the part before the change would be played again just as it was.
pub fn renew(
    buffer: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    mutate_bytes: impl FnOnce(&mut [u8], usize, usize) -> usize,
) -> usize {
    let size = toolsieve_harness::redraw(buffer, size, max_size, seed, mutate_bytes);
    if size > 2 && !seed.is_multiple_of(8) {
        buffer[1..3].copy_from_slice(&seed.to_le_bytes()[1..3]);
    }
    size
}

#[global_allocator]
static METER: toolsieve_oracles::Meter = toolsieve_oracles::Meter;
