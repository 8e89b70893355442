//! Work spread over threads, each with a worker of its own, such as an [`Adapter`](crate::Adapter).

use std::num::{NonZeroU16, NonZeroUsize};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use anyhow::Result;

use crate::{Interrupted, interrupt};

/// How many jobs this machine runs at once.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// The number of jobs that was asked for, or one for each core.
pub fn count(asked: Option<NonZeroU16>) -> usize {
    asked.map_or_else(cores, |jobs| jobs.get().into())
}

/// Does `work` on every item, with that many jobs.
pub fn for_each<T: Sync>(jobs: usize, items: &[T], work: impl Fn(&T) + Sync) {
    let work = |(): &mut (), item| {
        work(item);
        Ok(())
    };
    map(&mut vec![(); jobs], items, work).expect("the work has no way to fail");
}

/// Does `work` once with each worker, side by side. Being interrupted is no error.
pub fn each<W: Send>(workers: &mut [W], work: impl Fn(&mut W) -> Result<()> + Sync) -> Result<()> {
    thread::scope(|scope| {
        let jobs: Vec<_> = workers.iter_mut().map(|worker| scope.spawn(|| work(worker))).collect();
        jobs.into_iter().try_for_each(|job| match job.join() {
            Err(payload) => panic::resume_unwind(payload),
            Ok(Err(error)) if error.is::<Interrupted>() => Ok(()),
            Ok(outcome) => outcome,
        })
    })
}

/// Does `work` on every item, and gives the results in order.
///
/// The first error stops the rest. After an interrupt, the results are those that were done.
pub fn map<'a, W: Send, T: Sync, R: Send>(
    workers: &mut [W],
    items: &'a [T],
    work: impl Fn(&mut W, &'a T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    each(workers, |worker| {
        loop {
            interrupt::check()?;
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return Ok(()) };
            let stop = |_: &_| next.store(items.len(), Ordering::Relaxed);
            let result = work(worker, item).inspect_err(stop)?;
            done.lock().unwrap_or_else(PoisonError::into_inner).push((index, result));
        }
    })?;
    let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}
