//! Who fuzzes what, for how long.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A process is restarted this often, so that targets take turns and counts reach the report.
const LONGEST_TURN: Duration = Duration::from_secs(300);
/// Less than this is not worth starting a process for.
const SHORTEST_TURN: Duration = Duration::from_millis(100);

/// Machine `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Shard {
    pub(super) index: u16,
    pub(super) count: u16,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { index: 1, count: 1 };

    /// The fraction of this shard's time that each weight gets.
    ///
    /// The weights are laid end to end and cut into equal parts, one for each shard. So every
    /// target gets its due in all, while each machine stays on few targets for long.
    pub(super) fn shares(self, weights: &[u32]) -> Vec<f64> {
        let total: u64 = weights.iter().copied().map(u64::from).sum();
        let (from, to) = (u64::from(self.index - 1) * total, u64::from(self.index) * total);
        let mut end = 0;
        let share = |&weight: &u32| {
            let start = end;
            end += u64::from(weight) * u64::from(self.count);
            end.min(to).saturating_sub(start.max(from)) as f64 / total as f64
        };
        weights.iter().map(share).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => {
                Ok(Self { index, count })
            }
            _ => Err("expected I/N with I from 1 to N, such as 2/4"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// Hands out each lane's time in turns.
pub(super) struct Schedule {
    left: Vec<Duration>,
    running: Vec<usize>,
}

pub(super) struct Turn {
    pub(super) lane: usize,
    pub(super) time: Duration,
}

impl Schedule {
    pub(super) fn new(times: Vec<Duration>) -> Self {
        let left: Vec<_> = times.into_iter().map(|time| time.max(SHORTEST_TURN)).collect();
        Self { running: vec![0; left.len()], left }
    }

    /// The next turn for a job that has `spare` time left: the idle lane that is owed the most.
    pub(super) fn take(&mut self, spare: Duration) -> Option<Turn> {
        let owed = (0..self.left.len()).filter(|&lane| self.left[lane] >= SHORTEST_TURN);
        let lane = owed.max_by_key(|&lane| (self.running[lane] == 0, self.left[lane]))?;
        let time = self.left[lane].min(spare).min(LONGEST_TURN);
        (time >= SHORTEST_TURN).then(|| {
            self.left[lane] -= time;
            self.running[lane] += 1;
            Turn { lane, time }
        })
    }

    /// Ends a turn. What a find left unused goes back to the lane.
    pub(super) fn give_back(&mut self, turn: &Turn, unused: Duration) {
        self.running[turn.lane] -= 1;
        self.left[turn.lane] += unused;
    }

    /// Gives up on a lane.
    pub(super) fn close(&mut self, lane: usize) {
        self.left[lane] = Duration::ZERO;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_together_give_each_target_its_weight() {
        let weights = [3, 1, 1, 2, 1];
        for count in 1..=12 {
            let shards: Vec<_> =
                (1..=count).map(|index| Shard { index, count }.shares(&weights)).collect();
            for shard in &shards {
                assert!((shard.iter().sum::<f64>() - 1.0).abs() < 1e-9);
            }
            for (target, weight) in weights.into_iter().enumerate() {
                let got: f64 = shards.iter().map(|shard| shard[target]).sum();
                assert!((got / f64::from(count) - f64::from(weight) / 8.0).abs() < 1e-9);
            }
        }
    }

    #[test]
    fn a_shard_is_one_of_its_count() {
        assert_eq!("2/4".parse(), Ok(Shard { index: 2, count: 4 }));
        for text in ["0/4", "5/4", "1/0", "2", "a/b", "1/2/3", ""] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }

    #[test]
    fn two_jobs_share_three_lanes_without_waste() {
        let seconds = Duration::from_secs;
        let mut schedule = Schedule::new(vec![seconds(40); 3]);
        let mut got = [Duration::ZERO; 3];
        for _job in 0..2 {
            let mut spare = seconds(60);
            while let Some(turn) = schedule.take(spare) {
                spare -= turn.time;
                got[turn.lane] += turn.time;
                schedule.give_back(&turn, Duration::ZERO);
            }
            assert_eq!(spare, Duration::ZERO);
        }
        assert_eq!(got, [seconds(40); 3]);
    }
}
