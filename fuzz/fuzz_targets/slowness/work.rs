//! Counts work without a clock, and without counters placed by hand.
//!
//! For libFuzzer's sake, the compiler calls a function at each comparison of integers. `build.rs`
//! sends those calls here, with the C library's copies, comparisons and allocations. So a step
//! that nobody thought of as costly is counted like any other.

use std::hint::black_box;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

static STEPS: AtomicUsize = AtomicUsize::new(0);

/// The steps that `work` takes, in units of about one comparison. Zero where nothing is wrapped.
pub(crate) fn steps<T>(work: impl FnOnce() -> T) -> usize {
    let before = STEPS.load(Relaxed);
    drop(black_box(work()));
    STEPS.load(Relaxed).wrapping_sub(before)
}

#[cfg(counts_work)]
#[expect(unsafe_code, reason = "these functions stand in for C symbols")]
mod wrappers {
    use std::ffi::{c_int, c_void};

    use super::{Relaxed, STEPS};

    const BYTES_IN_A_STEP: usize = 32;
    const ALLOCATION: usize = 20;

    /// Only one thread runs intake, so a load and a store do what a locked addition would.
    #[inline(always)]
    fn count(steps: usize) {
        STEPS.store(STEPS.load(Relaxed).wrapping_add(steps), Relaxed);
    }

    // libFuzzer would use the operands to guess magic values, which do not make intake slow.
    macro_rules! replace {
        ($($name:ident)*) => {$(
            #[unsafe(export_name = concat!("__wrap___sanitizer_cov_trace_", stringify!($name)))]
            extern "C" fn $name(_: usize, _: usize) {
                count(1);
            }
        )*};
    }
    replace!(cmp1 cmp2 cmp4 cmp8 const_cmp1 const_cmp2 const_cmp4 const_cmp8 switch);

    macro_rules! forward {
        ($($name:ident($($arg:ident: $type:ty),*) -> $result:ty, $fixed:expr, $bytes:expr;)*) => {$(
            #[unsafe(export_name = concat!("__wrap_", stringify!($name)))]
            unsafe extern "C" fn $name($($arg: $type),*) -> $result {
                unsafe extern "C" {
                    #[link_name = concat!("__real_", stringify!($name))]
                    fn real($($arg: $type),*) -> $result;
                }
                count(($bytes / BYTES_IN_A_STEP).wrapping_add($fixed));
                // SAFETY: the arguments go unchanged to the function that the caller meant.
                unsafe { real($($arg),*) }
            }
        )*};
    }
    type Address = *mut c_void;
    forward! {
        bcmp(a: Address, b: Address, bytes: usize) -> c_int, 2, bytes;
        memcmp(a: Address, b: Address, bytes: usize) -> c_int, 2, bytes;
        memcpy(to: Address, from: Address, bytes: usize) -> Address, 2, bytes;
        memmove(to: Address, from: Address, bytes: usize) -> Address, 2, bytes;
        memset(to: Address, byte: c_int, bytes: usize) -> Address, 2, bytes;
        malloc(bytes: usize) -> Address, ALLOCATION, bytes;
        calloc(items: usize, size: usize) -> Address, ALLOCATION, items.wrapping_mul(size);
        realloc(block: Address, bytes: usize) -> Address, ALLOCATION, bytes;
    }
}
