//! Shares time among fuzzers by what they have lately yielded.

use std::time::Duration;

use super::Turn;

/// This much of the time is shared by how much code each fuzzer reaches: a bug need not lie on a new
/// edge, and a fuzzer that has stalled may break through.
const FIXED_SHARE: f64 = 0.5;
/// How much of a fuzzer's record is left after each of its turns.
const MEMORY: f64 = 0.7;
const TURNS_FOR_A_JOB: u32 = 240;
const SHORTEST_TURN: Duration = Duration::from_millis(100);
const LONGEST_TURN: Duration = Duration::from_secs(10);

/// Whose turn it is, among fuzzers that are known by their index.
pub struct Schedule {
    /// The CPU time of one turn.
    pub turn: Duration,
    records: Vec<Record>,
}

#[derive(Clone, Default)]
struct Record {
    /// Its time so far, each turn divided by its share at the time. The lowest goes next.
    due: f64,
    reach: u64,
    edges: f64,
    seconds: f64,
    running: usize,
    has_run: bool,
    is_closed: bool,
}

impl Record {
    fn rate(&self) -> f64 {
        if self.seconds > 0.0 { self.edges / self.seconds } else { 0.0 }
    }
}

impl Schedule {
    /// For `count` fuzzers, and jobs that each have `time`.
    pub fn new(count: usize, time: Duration) -> Self {
        let turn = (time / TURNS_FOR_A_JOB).clamp(SHORTEST_TURN, LONGEST_TURN);
        Self { turn, records: vec![Record::default(); count] }
    }

    /// The fuzzer whose turn it is. When the time is up, only one that has had none gets one.
    pub fn take(&mut self, is_time_up: bool) -> Option<usize> {
        let open = self.records.iter_mut().enumerate().filter(|(_, it)| !it.is_closed);
        let order = |it: &Record| (it.has_run, it.running);
        let (index, record) = open
            .filter(|(_, it)| !(is_time_up && it.has_run))
            .min_by(|(_, a), (_, b)| order(a).cmp(&order(b)).then(a.due.total_cmp(&b.due)))?;
        (record.running, record.has_run) = (record.running + 1, true);
        Some(index)
    }

    /// Ends a turn that [`take`](Self::take) gave.
    pub fn give_back(&mut self, index: usize, turn: Turn) {
        // A fuzzer that fails at once must not keep its place at the front.
        let seconds = turn.cpu.max(self.turn).as_secs_f64();
        let record = &mut self.records[index];
        record.running -= 1;
        record.reach = record.reach.max(turn.reach);
        record.edges = MEMORY * record.edges + turn.edges as f64;
        record.seconds = MEMORY * record.seconds + seconds;
        self.records[index].due += seconds / self.share(index);
    }

    /// Gives up on a fuzzer.
    pub fn close(&mut self, index: usize) {
        self.records[index].is_closed = true;
    }

    fn share(&self, index: usize) -> f64 {
        let open = || self.records.iter().filter(|it| !it.is_closed);
        let part = |of: fn(&Record) -> f64| match open().map(of).sum::<f64>() {
            0.0 => 1.0 / self.records.len() as f64,
            total => of(&self.records[index]) / total,
        };
        // One that has only ever failed has reached nothing, and must not starve.
        let reach = part(|it| it.reach as f64).max(0.25 / self.records.len() as f64);
        FIXED_SHARE * reach + (1.0 - FIXED_SHARE) * part(Record::rate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of so many turns each fuzzer gets, if it yields that much in each.
    fn share_out(schedule: &mut Schedule, turns: usize, yields: [u64; 3]) -> [usize; 3] {
        let mut got = [0; 3];
        for _ in 0..turns {
            let index = schedule.take(false).unwrap();
            got[index] += 1;
            schedule.give_back(index, Turn { edges: yields[index], ..Turn::default() });
        }
        got
    }

    #[test]
    fn time_follows_the_yield_as_it_moves_and_nobody_starves() {
        let mut schedule = Schedule::new(3, Duration::from_secs(60));
        let [busy, idle, _] = share_out(&mut schedule, 600, [50, 0, 0]);
        assert!((390..=410).contains(&busy) && (95..=105).contains(&idle), "{busy}, {idle}");
        let [stalled, woken, _] = share_out(&mut schedule, 600, [0, 50, 0]);
        assert!(woken > 3 * stalled, "{stalled}, {woken}");
    }

    #[test]
    fn without_any_yield_half_of_the_time_follows_the_reach() {
        let (mut schedule, mut got) = (Schedule::new(2, Duration::from_secs(60)), [0, 0]);
        for _ in 0..800 {
            let index = schedule.take(false).unwrap();
            got[index] += 1;
            schedule.give_back(index, Turn { reach: [300, 100][index], ..Turn::default() });
        }
        assert!((490..=510).contains(&got[0]), "{got:?}");
    }

    #[test]
    fn every_fuzzer_gets_a_turn_however_short_the_time_and_a_closed_one_gets_none() {
        let mut schedule = Schedule::new(3, Duration::ZERO);
        schedule.close(1);
        let turns = [(); 3].map(|()| schedule.take(true));
        assert_eq!(turns, [Some(0), Some(2), None]);
    }
}
