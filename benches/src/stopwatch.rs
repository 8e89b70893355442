//! Takes samples in a way that holds on a busy machine, for criterion and the budgets alike.
//!
//! Noise only ever adds time. So the clock is the process's CPU time, a benchmark counts with its
//! best sample, and the yardstick runs after each sample, to meet the same conditions.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ProcessTime;
use toolsieve_core::{Intake, Profile, ToolList};

use crate::figures::{Timing, Timings};
use crate::verdict::best_and_noise;
use crate::{Family, Job, SIZES, judge, peers, typical_list};

/// How many samples of a benchmark count: the latest. The ones before have warmed it up.
pub const SAMPLES: usize = 10;
const YARDSTICK_BYTES: usize = 128 << 10;

/// One thing that is timed.
pub struct Benchmark {
    /// What else is done with the family's input, such as `strict` or `rmcp`. `None` for its own work.
    pub beside: Option<&'static str>,
    /// The size that was asked for.
    pub size: usize,
    /// The work.
    pub job: Job,
    /// In nanoseconds per byte.
    samples: Vec<f64>,
}

impl Benchmark {
    fn new(beside: Option<&'static str>, size: usize, job: Job) -> Benchmark {
        Benchmark { beside, size, job, samples: Vec::new() }
    }

    fn sample(&mut self, runs: u64) -> Duration {
        let spent: Duration = self.job.measure(runs, |work| {
            let start = ProcessTime::now();
            work();
            start.elapsed()
        });
        self.samples.push(spent.as_nanos() as f64 / runs as f64 / self.job.bytes.max(1) as f64);
        spent
    }

    fn timing(&self, latest: usize) -> Timing {
        let (ns_per_byte, noise) = best_and_noise(self.samples.iter().rev().take(latest).copied());
        Timing { bytes: self.job.bytes, ns_per_byte, noise }
    }
}

/// The benchmarks of one family.
pub struct Stopwatch {
    /// Its own work at each size. Then, at 40 KiB, the strict profile, a full report and the peers.
    pub benchmarks: Vec<Benchmark>,
    yardstick: Benchmark,
}

impl Stopwatch {
    /// Prepares the input of each benchmark.
    pub fn new(family: &Family) -> Stopwatch {
        // glibc gives a large block back to the kernel until it has seen a larger one freed. Only
        // the largest size would pay for fresh pages in each run, which would look like growth.
        drop(black_box(Vec::<u8>::with_capacity(31 << 20)));
        let own = |&size| Benchmark::new(None, size, family.prepare(size));
        let mut benchmarks = Vec::from_iter(family.sizes.iter().map(own));
        if let Some(lists) = family.input(SIZES[1]) {
            let ours = [
                (
                    "strict",
                    Job::intake(lists.clone(), Intake::new().profile(Profile::Strict), judge),
                ),
                ("report", Job::intake(lists.clone(), Intake::new(), report)),
            ];
            let beside = ours.into_iter().chain(peers::on(&lists, family.chokes_validators));
            benchmarks.extend(beside.map(|(name, job)| Benchmark::new(Some(name), SIZES[1], job)));
        }
        let typical = || peers::yardstick(&[typical_list(YARDSTICK_BYTES)]);
        let yardstick = (family.yardstick)(&(family.lists)(family.sizes[0])).or_else(typical);
        let yardstick = Benchmark::new(None, 0, yardstick.expect("rmcp reads a typical list"));
        Stopwatch { benchmarks, yardstick }
    }

    /// The time of so many runs of the benchmark at `index`.
    pub fn sample(&mut self, index: usize, runs: u64) -> Duration {
        // One run of a small job would meet only the caches that the yardstick has left.
        let benchmark = &mut self.benchmarks[index];
        let made = runs.max((YARDSTICK_BYTES / benchmark.job.bytes.max(SIZES[0])) as u64);
        let spent = benchmark.sample(made).mul_f64(runs as f64 / made as f64);
        // The job has emptied the caches.
        self.yardstick.job.warm_up();
        self.yardstick.sample(1);
        spent
    }

    /// The figures of the benchmarks that have samples, if any of the family's own has.
    pub fn timings(&self, family: &Family) -> Option<Timings> {
        let sampled = || self.benchmarks.iter().filter(|it| !it.samples.is_empty());
        let own = sampled().filter(|it| it.beside.is_none());
        let sizes = Vec::from_iter(own.map(|it| it.timing(SAMPLES)));
        let beside = sampled().filter_map(|it| Some((it.beside?.to_owned(), it.timing(SAMPLES))));
        let yardstick = sizes.first().map(|_| self.yardstick.timing(usize::MAX))?;
        Some(Timings { family: family.name().into(), yardstick, sizes, beside: beside.collect() })
    }
}

/// Intake with every finding and fingerprint built.
fn report(intake: &Intake, list: &[u8]) -> ToolList {
    let list = judge(intake, list);
    list.tools().iter().for_each(|tool| _ = black_box((tool.findings(), tool.fingerprint())));
    list
}
