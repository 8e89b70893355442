//! Oracles for the wire: framing, and the guard between a host and its servers.

pub mod conversation;
pub mod framing;
pub mod guarded;
mod peer;

use toolsieve_wire::guard::Guard;

/// Changes a guard behind an oracle's back, to show that the oracle notices.
type Tamper = fn(Guard) -> Guard;

/// Runs an oracle on a paused clock, so a deadline costs no time and a run depends on its input
/// alone.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time().start_paused(true).build().expect("it needs no resources").block_on(work)
}
