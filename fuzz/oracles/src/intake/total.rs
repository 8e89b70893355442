//! Guarantee 1: any bytes give a result, with no panic and no overflow of a 512 KiB stack.
//!
//! A panic is caught by [`Counts::run`](crate::Counts::run). An overflow ends the process.

use std::hint::black_box;

use super::subject::{Reading, Setup};

const STACK_BYTES: usize = 512 * 1024;

/// Reads the list on the promised stack, along with all that intake builds on demand.
pub(super) fn read(subject: &Setup, list: &[u8]) -> Reading {
    // A second stack on this thread, where a thread for each input would wait for the scheduler.
    stacker::grow(STACK_BYTES, || {
        black_box(toolsieve_core::decode(list));
        let reading = subject.read(list);
        for entry in &reading.entries {
            black_box((entry.findings(), entry.fingerprint()));
            black_box(entry.tool.definition().map(|definition| definition.to_value()));
        }
        reading
    })
}

#[cfg(test)]
mod tests {
    use crate::Oracle;
    use crate::intake::wrong::*;

    #[test]
    fn a_cut_inside_a_character_trips_it() {
        let cause = trip(Oracle::Scanning, r#"["é"]"#, |subject, pages| {
            std::hint::black_box(&String::from_utf8_lossy(pages[0])[..3]);
            read_honestly(subject, pages)
        });
        assert!(cause.starts_with("total/panic@") && cause.contains("total.rs:"), "{cause}");
    }

    #[test]
    fn an_intake_that_needs_a_larger_stack_trips_it() {
        let cause = trip(Oracle::Scanning, "[]", |subject, pages| {
            // Says so, where a real overflow would take the other tests with it.
            assert!(stacker::remaining_stack().unwrap() > 520 * 1024);
            read_honestly(subject, pages)
        });
        assert!(cause.starts_with("total/"), "{cause}");
    }
}
