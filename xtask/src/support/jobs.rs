//! Work spread over `--jobs` threads.

use std::num::NonZeroU16;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// The number that was asked for, or one for each core.
pub(crate) fn count(asked: Option<NonZeroU16>) -> usize {
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    asked.map_or_else(cores, |jobs| jobs.get().into())
}

pub(crate) fn for_each<T: Sync>(jobs: usize, items: &[T], work: impl Fn(&T) + Sync) {
    let next = AtomicUsize::new(0);
    let take = || items.get(next.fetch_add(1, Ordering::Relaxed));
    thread::scope(|scope| {
        for _ in 0..jobs.min(items.len()) {
            scope.spawn(|| std::iter::from_fn(take).for_each(&work));
        }
    });
}
