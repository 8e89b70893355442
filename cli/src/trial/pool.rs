//! Runs side by side, with a progress bar.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::Trial;
use super::bench::Bench;
use crate::{live, output};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// One bench for each job; at least one.
pub(super) struct Pool<'a>(Vec<Bench<'a>>);

impl<'a> Pool<'a> {
    pub(super) fn new(trial: &'a Trial) -> Result<Pool<'a>> {
        watch_for_signals();
        Ok(Pool((0..trial.jobs.max(1)).map(|_| Bench::new(trial)).collect::<Result<_>>()?))
    }

    pub(super) fn first(&mut self) -> &mut Bench<'a> {
        &mut self.0[0]
    }

    /// Does `work` on every item, and gives the results in order. The first error stops the rest.
    pub(super) fn map<T: Sync, R: Send>(
        &mut self,
        verb: &'static str,
        items: &[T],
        work: impl Fn(&mut Bench, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let bar = progress(verb, items.len())?;
        let next = AtomicUsize::new(0);
        let take = || {
            let index = next.fetch_add(1, Ordering::Relaxed);
            items.get(index).map(|item| (index, item))
        };
        let drain = |bench: &mut Bench| -> Vec<(usize, Result<R>)> {
            let done = std::iter::from_fn(take).map(|(index, item)| {
                let result = work(bench, item);
                if result.is_err() {
                    next.store(items.len(), Ordering::Relaxed);
                }
                bar.inc(1);
                (index, result)
            });
            done.collect()
        };
        let mut results: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> =
                self.0.iter_mut().map(|bench| scope.spawn(|| drain(bench))).collect();
            let joined = workers.into_iter().map(|worker| worker.join());
            joined
                .flat_map(|done| done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        bar.finish_and_clear();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

fn progress(verb: &'static str, total: usize) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{prefix:>10} [{bar:30}] {pos}/{len}, {elapsed}")?;
    let bar =
        ProgressBar::new(total as u64).with_style(style.progress_chars("=> ")).with_prefix(verb);
    if bar.is_hidden() && total > 0 {
        output::note(format_args!("{}: {total} to do", verb.to_lowercase()));
    }
    bar.tick();
    Ok(bar)
}

pub(super) fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Adapters have process groups of their own, which Ctrl-C does not reach. So a signal only
/// stops the runs, and each ends its adapter on the way out.
fn watch_for_signals() {
    thread::spawn(|| {
        let signalled = live::run_until_done(live::interrupted()).is_ok();
        INTERRUPTED.store(signalled, Ordering::Relaxed);
    });
}
