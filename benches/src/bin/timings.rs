//! The short bench: takes the samples itself, so that a campaign need not build criterion.

use std::time::Duration;

use toolsieve_benches::Selection;
use toolsieve_benches::stopwatch::{SAMPLES, Stopwatch};

/// A sample repeats a quick job for about this long.
const SAMPLE: Duration = Duration::from_millis(2);
/// A slow job gets two samples, and more until it has used this much.
const TIME_FOR_A_JOB: Duration = Duration::from_millis(60);

fn main() -> std::io::Result<()> {
    for family in Selection::from_env().families()? {
        if std::env::args().any(|arg| arg == "--list") {
            println!("{}", family.name());
            continue;
        }
        let mut stopwatch = Stopwatch::new(&family);
        for index in 0..stopwatch.benchmarks.len() {
            let once = stopwatch.sample(index, 1).as_secs_f64().max(1e-6);
            let samples = ((TIME_FOR_A_JOB.as_secs_f64() / once) as usize).clamp(2, SAMPLES);
            for _ in 0..samples {
                stopwatch.sample(index, (SAMPLE.as_secs_f64() / once).ceil() as u64);
            }
        }
        println!("{}", serde_json::to_string(&stopwatch.timings(&family))?);
    }
    Ok(())
}
