//! Counts the work of the bench's families at each size, for `cargo xtask bench`.

use std::sync::Once;

use toolsieve_benches::Selection;
use toolsieve_benches::figures::Work;

use crate::work::steps;

/// With `TOOLSIEVE_FUZZ_COUNT_FAMILIES=1`, prints a line of [`Work`] for each family that is
/// selected.
pub(crate) fn count_if_asked() {
    static ONCE: Once = Once::new();
    if std::env::var_os("TOOLSIEVE_FUZZ_COUNT_FAMILIES").is_some() {
        ONCE.call_once(count_all);
    }
}

fn count_all() {
    for family in Selection::from_env().families().expect("the bench has checked the selection") {
        let count = |&size| {
            let job = family.prepare(size);
            job.warm_up();
            (job.bytes, job.measure(1, |work| steps(work)) as f64 / job.bytes.max(1) as f64)
        };
        let work: Work = (family.name().to_owned(), family.sizes.iter().map(count).collect());
        // Where nothing is counted, the clock's figure has to stand.
        if work.1.iter().all(|&(_, steps)| steps > 0.0) {
            println!("{}", serde_json::json!(work));
        }
    }
}
