//! Stopping in good order when the user asks.
//!
//! Subjects have process groups of their own, which Ctrl-C does not reach. So a signal only raises
//! a flag, work that sees it ends with [`Interrupted`], and what was found is still reported.
//! A second signal does no more than the first, because `timeout` sends each signal twice.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
use signal_hook::consts;

use crate::Interrupted;

#[cfg(unix)]
const SIGNALS: &[i32] = &[consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
#[cfg(not(unix))]
const SIGNALS: &[i32] = &[consts::SIGINT, consts::SIGTERM];

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on, a signal to end raises the flag.
pub fn watch() -> Result<()> {
    for &signal in SIGNALS {
        let watched = signal_hook::flag::register(signal, Arc::clone(&REQUESTED));
        watched.context("cannot watch for signals")?;
    }
    Ok(())
}

/// Whether a signal has come.
pub fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

pub(crate) fn check() -> Result<()> {
    ensure!(!is_requested(), Interrupted);
    Ok(())
}
