//! Runs work that has child processes, so that a signal leaves none behind.
//!
//! A server has a process group of its own, which a terminal's Ctrl-C does not reach.

use anyhow::{Result, bail};
use tokio::runtime::{Builder, Runtime};

/// What a shell reports for a process that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// Runs `work`, unless a signal comes first.
pub(crate) fn run<T>(work: impl Future<Output = T>) -> Result<T> {
    let outcome = run_until_done(async {
        tokio::select! {
            biased;
            () = interrupted() => None,
            outcome = work => Some(outcome),
        }
    })?;
    let Some(outcome) = outcome else { bail!("interrupted") };
    // The handlers cannot be taken back, so signals must go on ending the process by way of them.
    let watcher = runtime()?;
    std::thread::spawn(move || {
        watcher.block_on(interrupted());
        std::process::exit(INTERRUPTED);
    });
    Ok(outcome)
}

/// Runs `work`, which watches for [`interrupted`] itself. What it leaves running is killed.
pub(crate) fn run_until_done<T>(work: impl Future<Output = T>) -> Result<T> {
    let runtime = runtime()?;
    let outcome = runtime.block_on(work);
    // A read of standard input cannot be cancelled, and so must not be waited for.
    runtime.shutdown_background();
    Ok(outcome)
}

fn runtime() -> Result<Runtime> {
    Ok(Builder::new_current_thread().enable_all().build()?)
}

/// Waits for a signal that asks the process to end.
#[cfg(unix)]
pub(crate) async fn interrupted() {
    use tokio::signal::unix::{SignalKind, signal};

    async fn arrives(kind: SignalKind) {
        match signal(kind) {
            Ok(mut signals) => drop(signals.recv().await),
            Err(_) => std::future::pending().await,
        }
    }
    tokio::select! {
        () = arrives(SignalKind::interrupt()) => {}
        () = arrives(SignalKind::terminate()) => {}
        () = arrives(SignalKind::hangup()) => {}
    }
}

/// Waits for Ctrl-C.
#[cfg(not(unix))]
pub(crate) async fn interrupted() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
