//! `cargo bench`: criterion takes the samples, and the budgets judge the same samples.
//!
//! Without a filter it runs the [`USUAL`] groups: each family at 40 KiB, and one of each group at
//! every size, beside its peers. A filter such as `export/typical` runs those families in full.

use std::env;
use std::process::ExitCode;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use toolsieve_benches::budgets::Budgets;
use toolsieve_benches::run::{Row, Run};
use toolsieve_benches::stopwatch::{Benchmark, SAMPLES, Stopwatch};
use toolsieve_benches::verdict::Verdict;
use toolsieve_benches::{Family, HEADLINES, SIZES, Selection, group};

const USUAL: [&str; 4] = ["typical", "huge", "deep", "recursive"];

fn main() -> anyhow::Result<ExitCode> {
    let mut criterion = Criterion::default()
        .sample_size(SAMPLES)
        .nresamples(2_000)
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(200))
        .configure_from_args();
    // `cargo xtask bench` chooses the families, and adds memory and counted work to the figures.
    let figures = env::var_os("TOOLSIEVE_BENCH_FIGURES");
    let mut families = Selection::from_env().families()?;
    let is_named = |family: &Family| {
        let mut filters = env::args().skip(1).filter(|arg| !arg.is_empty());
        filters.any(|it| it.starts_with(family.name()) || family.name().starts_with(&it))
    };
    let is_usual = figures.is_none() && !families.iter().any(is_named);
    if figures.is_none() {
        families
            .retain(|it| if is_usual { USUAL.contains(&group(it.name())) } else { is_named(it) });
    }

    let mut timings = Vec::new();
    for families in families.chunk_by_mut(|one, next| group(one.name()) == group(next.name())) {
        let prefix = group(families[0].name()).to_owned();
        let mut group = criterion.benchmark_group(&prefix);
        group.sampling_mode(SamplingMode::Flat);
        for family in families {
            let is_brief = is_usual && !HEADLINES.contains(&family.name());
            if is_brief {
                family.sizes = &SIZES[1..2];
            }
            let mut stopwatch = Stopwatch::new(family);
            for index in 0..if is_brief { 1 } else { stopwatch.benchmarks.len() } {
                let Benchmark { beside, size, job, .. } = &stopwatch.benchmarks[index];
                let name = [&family.name()[prefix.len() + 1..]].into_iter().chain(*beside);
                let id = BenchmarkId::new(Vec::from_iter(name).join("/"), size);
                group.throughput(Throughput::Bytes(job.bytes as u64));
                group.bench_function(id, |it| it.iter_custom(|runs| stopwatch.sample(index, runs)));
            }
            timings.extend(stopwatch.timings(family));
        }
    }
    criterion.final_summary();

    if let Some(path) = figures {
        std::fs::write(path, serde_json::to_vec(&timings)?)?;
    // `cargo test` runs each benchmark once, and unoptimised times say nothing.
    } else if !cfg!(debug_assertions) && !timings.is_empty() {
        let budgets = Budgets::load()?;
        let run = Run::new(timings.iter().map(|it| Row::new(it, &budgets)).collect());
        print!("{}", run.table());
        return Ok(u8::from(!run.lines(Verdict::Over).is_empty()).into());
    }
    Ok(ExitCode::SUCCESS)
}
