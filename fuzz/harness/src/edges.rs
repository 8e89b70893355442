//! The counters that the compiler keeps for each edge of the code under test, which libFuzzer
//! reads after an input. We read them in the middle of one, to learn how rare it is.

/// How many of the inputs that were examined reached each edge.
#[derive(Debug, Default)]
pub(crate) struct Edges(Vec<i16>);

impl Edges {
    /// That number for the rarest edge of the current input. Without counters, any may be new.
    pub(crate) fn rarity(&mut self) -> u32 {
        with_counters(|counters| {
            self.0.resize(counters.len(), 0);
            // Signed and without a branch, so that it becomes SSE2.
            let reached = |(&hits, &count): (&u8, &i16)| count | (i16::MAX * i16::from(hits == 0));
            counters.iter().zip(&self.0).map(reached).reduce(i16::min).unwrap_or(0) as u32
        })
    }

    /// Counts the current input as examined.
    pub(crate) fn count(&mut self) {
        with_counters(|counters| {
            for (&hits, count) in counters.iter().zip(&mut self.0) {
                *count = count.saturating_add(i16::from(hits > 0));
            }
        });
    }
}

/// Runs `work`, and keeps the edges that it reaches from steering the fuzzer.
pub fn unseen<T>(work: impl FnOnce() -> T) -> T {
    let (before, outcome) = (with_counters(|counters| counters.to_vec()), work());
    with_counters(|counters| counters.copy_from_slice(&before));
    outcome
}

#[cfg(all(fuzzing, target_os = "linux"))]
#[expect(unsafe_code, reason = "the linker gives the bounds of the counters' section")]
fn with_counters<T>(visit: impl FnOnce(&mut [u8]) -> T) -> T {
    unsafe extern "C" {
        static mut __start___sancov_cntrs: u8;
        static mut __stop___sancov_cntrs: u8;
    }
    let (start, stop) = (&raw mut __start___sancov_cntrs, &raw mut __stop___sancov_cntrs);
    // SAFETY: the section is one array of bytes, and no other thread runs between two oracles. During
    // `visit`, at most its own counters change, by instructions that the optimiser has not seen.
    visit(unsafe { std::slice::from_raw_parts_mut(start, stop.addr() - start.addr()) })
}

#[cfg(not(all(fuzzing, target_os = "linux")))]
fn with_counters<T>(visit: impl FnOnce(&mut [u8]) -> T) -> T {
    visit(&mut [])
}
