//! An allocator that measures each thread's peak use of the heap.

#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

thread_local! {
    // The live bytes and their peak. Signed, because a thread can free what another one allocated.
    static BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

/// The system's allocator, metered. Without it, the memory oracle skips every input.
///
/// ```
/// #[global_allocator]
/// static METER: toolsieve_oracles::Meter = toolsieve_oracles::Meter;
///
/// let peak = toolsieve_oracles::Meter::peak(|| vec![0u8; 5_000]);
/// assert_eq!(peak, Some(5_000));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Meter;

impl Meter {
    /// The most bytes that `work` held at once on this thread, its result included.
    ///
    /// `None` if this is not the global allocator.
    pub fn peak<T>(work: impl FnOnce() -> T) -> Option<usize> {
        (rise(|| Box::new(0u8)) > 0).then(|| rise(work))
    }
}

fn rise<T>(work: impl FnOnce() -> T) -> usize {
    let (start, outer_peak) = BYTES.get();
    BYTES.set((start, start));
    drop(black_box(work()));
    let (live, peak) = BYTES.get();
    BYTES.set((live, peak.max(outer_peak)));
    peak.abs_diff(start)
}

#[inline]
fn record(freed: usize, allocated: usize) {
    // Unlike `get` and `set`, this is inlined in an incremental build.
    let _ = BYTES.try_with(|bytes| {
        let (live, peak) = bytes.get();
        let live = live.wrapping_sub_unsigned(freed).wrapping_add_unsigned(allocated);
        bytes.set((live, peak.max(live)));
    });
}

// SAFETY: every call goes to `System` unchanged, and `record` neither allocates nor unwinds.
unsafe impl GlobalAlloc for Meter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        // SAFETY: the caller's promises are those that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(layout.size(), 0);
        // SAFETY: the block came from `System`, with this layout.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(layout.size(), size);
        // SAFETY: the block came from `System`, with this layout.
        unsafe { System.realloc(block, layout, size) }
    }
}
