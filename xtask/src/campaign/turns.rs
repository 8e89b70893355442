//! The jobs that hand out turns to the fuzzers.

use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressDrawTarget, ProgressStyle};

use super::lane::Lane;
use super::ledger::Ledger;
use crate::fuzz::Schedule;
use crate::support::duration;

const REDRAW: Duration = Duration::from_millis(100);
const SAVE_INTERVAL: Duration = Duration::from_secs(15);

/// Keeps each job fuzzing for `time`, and meanwhile the progress bar and the report up to date.
pub(super) fn fuzz(ledger: &Ledger, lanes: &[Lane], jobs: usize, time: Duration) {
    let schedule = Mutex::new(Schedule::new(lanes.len(), time));
    let style = ProgressStyle::with_template("     Fuzzing [{bar:16}] {wide_msg}");
    ledger.bar.set_style(style.expect("the template is valid").progress_chars("=> "));
    ledger.bar.set_length(time.as_millis() as u64);
    ledger.bar.set_draw_target(ProgressDrawTarget::stderr());

    let (started, mut saved) = (Instant::now(), Instant::now());
    thread::scope(|scope| {
        let job = || take_turns(ledger, lanes, &schedule, time);
        let jobs: Vec<_> = (0..jobs).map(|_| scope.spawn(job)).collect();
        while !jobs.iter().all(|job| job.is_finished()) {
            thread::sleep(REDRAW);
            draw(ledger, started.elapsed(), time);
            if saved.elapsed() >= SAVE_INTERVAL {
                saved = Instant::now();
                // If the cause lasts, the last save reports it.
                let _ = ledger.save();
            }
        }
    });
    ledger.bar.finish_and_clear();
    lanes.iter().for_each(Lane::stop);
}

fn take_turns(ledger: &Ledger, lanes: &[Lane], schedule: &Mutex<Schedule>, mut spare: Duration) {
    let schedule = || schedule.lock().unwrap_or_else(PoisonError::into_inner);
    let cpu = schedule().turn;
    loop {
        let Some(index) = schedule().take(spare.is_zero()) else { return };
        let (lane, started) = (&lanes[index], Instant::now());
        let turn = ledger.attempt(&lane.name, lane.take_turn(ledger, cpu)).flatten();
        spare = spare.saturating_sub(started.elapsed());
        schedule().give_back(index, turn.unwrap_or_default());
        if turn.is_none() {
            schedule().close(index);
        }
    }
}

fn draw(ledger: &Ledger, elapsed: Duration, time: Duration) {
    let books = ledger.books();
    let (night, open) = (books.report.night(), books.state.open_causes().len());
    drop(books);
    let left = duration::show(time.saturating_sub(elapsed));
    let (runs, edges) = (HumanCount(night.runs), HumanCount(night.edges));
    ledger.bar.set_position(elapsed.min(time).as_millis() as u64);
    ledger.bar.set_message(format!("{left} left, {runs} runs, {edges} edges, {open} finds"));
}
