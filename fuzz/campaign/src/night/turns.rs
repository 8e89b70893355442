//! The jobs that hand out turns to the fuzzers.

use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::HumanCount;
use toolsieve_engine::report::count;
use toolsieve_engine::{Progress, duration};

use super::Campaign;
use super::instance::Instance;
use crate::fuzzer::Schedule;

const REDRAW: Duration = Duration::from_millis(100);
const SAVE_INTERVAL: Duration = Duration::from_secs(15);

/// Keeps each job fuzzing for `time`, and meanwhile the progress bar and the report up to date.
pub(super) fn fuzz(campaign: &Campaign, instances: &[Instance], jobs: usize, time: Duration) {
    let schedule = Mutex::new(Schedule::new(instances.len(), time));
    let progress = &Progress::new("Fuzzing", time.as_secs());
    let mut saved = Instant::now();
    thread::scope(|scope| {
        let job = || take_turns(campaign, instances, &schedule, time);
        let jobs: Vec<_> = (0..jobs).map(|_| scope.spawn(job)).collect();
        while !jobs.iter().all(|job| job.is_finished()) {
            thread::sleep(REDRAW);
            draw(campaign, progress, time);
            if saved.elapsed() >= SAVE_INTERVAL {
                saved = Instant::now();
                // If the cause lasts, the last save reports it.
                let _ = campaign.save();
            }
        }
    });
    progress.finish();
    instances.iter().for_each(Instance::stop);
}

fn take_turns(
    campaign: &Campaign,
    instances: &[Instance],
    schedule: &Mutex<Schedule>,
    mut spare: Duration,
) {
    let schedule = || schedule.lock().unwrap_or_else(PoisonError::into_inner);
    // Shrinking may take a quarter. What a short campaign needs beyond that comes on top.
    let (cpu, mut for_shrinking) = (schedule().turn, spare / 4);
    loop {
        let Some(index) = schedule().take(spare.is_zero()) else { return };
        let (instance, started) = (&instances[index], Instant::now());
        let turn = campaign.attempt(&instance.name, instance.take_turn(campaign, cpu)).flatten();
        let fuzzing = started.elapsed();
        campaign.attempt("shrinking", campaign.catch_up());
        let shrinking = (started.elapsed() - fuzzing).min(for_shrinking);
        (spare, for_shrinking) =
            (spare.saturating_sub(fuzzing + shrinking), for_shrinking - shrinking);
        schedule().give_back(index, turn.unwrap_or_default());
        if turn.is_none() {
            schedule().close(index);
        }
    }
}

fn draw(campaign: &Campaign, progress: &Progress, time: Duration) {
    let (night, open) = (campaign.report().night(), campaign.memory.search.open_finds());
    let elapsed = progress.elapsed().min(time);
    let (left, runs, edges) =
        (duration::show(time - elapsed), HumanCount(night.runs), HumanCount(night.edges));
    progress.set(
        elapsed.as_secs(),
        format_args!("{left} left, {runs} runs, {edges} edges, {}", count(open as u64, "find")),
    );
}
