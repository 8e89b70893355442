//! Guarantee 7, for memory: the heap holds at most a constant plus a multiple of the input.

use super::judged::Judged;
use crate::{Meter, Tally, Violation, ensure};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// The promise is 16 MiB and 8 times the input. No input of a fuzzer's size could break that, so a
/// steeper line with a small constant holds as well.
fn budget(bytes: usize, entries: usize) -> usize {
    (16 * MIB + 8 * bytes).min(MIB + 64 * bytes + 2 * KIB * entries)
}

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    let Some(peak) = Meter::peak(|| judged.subject.read(judged.list)) else {
        return tally.skip("the global allocator is not `Meter`");
    };
    let (bytes, entries) = (judged.list.len(), judged.reading.entries.len());
    let budget = budget(bytes, entries);
    ensure!(peak <= budget, "peak", "{bytes} bytes of input took {peak}, and may take {budget}");
    tally.pass()
}

#[cfg(test)]
mod tests {
    use crate::intake::wrong::*;
    use crate::{Meter, Oracle};

    #[global_allocator]
    static METER: Meter = Meter;

    #[test]
    fn quadratic_scratch_space_trips_it() {
        let cause = trip(Oracle::Memory, &format!("[{:2000}]", ""), |subject, pages| {
            std::hint::black_box(vec![1u8; pages[0].len().pow(2)]);
            read_honestly(subject, pages)
        });
        assert_eq!(cause, "memory/peak");
    }
}
