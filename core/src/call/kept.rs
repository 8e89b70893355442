//! Keeps compiled schemas, within one bound over all of them.
//!
//! A schema of 50 bytes can compile to megabytes. What is out of proportion to its tool draws on a
//! reserve that the whole process shares. Once that is used up, such a schema is compiled for each
//! check and then dropped, which costs time and changes no answer.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// A compiled schema may hold this many times the bytes of its tool without drawing on the reserve.
const IN_PROPORTION: u64 = 32;

/// The bytes that are left of the reserve.
static RESERVE: AtomicU64 = AtomicU64::new(32 << 20);

/// Bytes of the reserve, which return to it when their schema is dropped.
struct Share(u64);

impl Share {
    fn take(bytes: u64) -> Option<Share> {
        RESERVE.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).ok()?;
        Some(Share(bytes))
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        RESERVE.fetch_add(self.0, Relaxed);
    }
}

pub(super) struct Kept<T>(OnceLock<Box<(T, Share)>>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Kept(OnceLock::new())
    }
}

impl<T> Kept<T> {
    /// The schema that is kept, or else the one from `compile`, which also says how many bytes it
    /// holds. If that cannot be kept, it lives in `passing`.
    #[inline]
    pub(super) fn get<'k>(
        &'k self,
        passing: &'k mut Option<Box<T>>,
        tool_bytes: usize,
        compile: impl FnOnce() -> (T, u64),
    ) -> &'k T {
        if let Some(kept) = self.0.get() {
            return &kept.0;
        }
        let (compiled, bytes) = compile();
        match Share::take(bytes.saturating_sub(IN_PROPORTION * tool_bytes as u64)) {
            Some(share) => &self.0.get_or_init(|| Box::new((compiled, share))).0,
            None => passing.insert(Box::new(compiled)),
        }
    }
}
