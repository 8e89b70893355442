//! Criterion's view of every family at every size, with the peers beside it.
//!
//! `cargo bench --bench families -- huge/tools`

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use toolsieve_benches::{SIZES, Selection, peers};

fn main() -> std::io::Result<()> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(5_000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .configure_from_args();
    for family in Selection::from_env().families()? {
        let mut group = criterion.benchmark_group(family.name());
        group.sampling_mode(SamplingMode::Flat);
        let peers_size = SIZES[1];
        let ours = family.sizes().iter().map(|&size| ("toolsieve", size, family.prepare(size)));
        let peers = peers::on(&family, peers_size);
        let theirs = peers.into_iter().map(|(name, job)| (name, peers_size, job));
        for (name, size, job) in ours.chain(theirs) {
            group.throughput(Throughput::Bytes(job.bytes() as u64));
            group.bench_function(BenchmarkId::new(name, size), |b| b.iter(|| job.run()));
        }
        group.finish();
    }
    criterion.final_summary();
    Ok(())
}
