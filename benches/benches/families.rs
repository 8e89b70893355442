//! Criterion's view of every family at every size, with the peers beside it.
//!
//! `cargo bench --bench families -- huge/tools`

#[path = "shared/peers.rs"]
mod peers;

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use toolsieve_benches::{SIZES, Selection};

fn main() -> std::io::Result<()> {
    let selection = Selection::from_env();
    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(5_000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .configure_from_args();
    for family in selection.families()? {
        let mut group = criterion.benchmark_group(family.name());
        group.sampling_mode(SamplingMode::Flat);
        let peers_size = SIZES[1];
        let sizes = if selection.quick { &[peers_size] } else { family.sizes() };
        let ours = sizes.iter().map(|&size| ("toolsieve", size, family.prepare(size)));
        let peers = if selection.quick { Vec::new() } else { peers::on(&family, peers_size) };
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
