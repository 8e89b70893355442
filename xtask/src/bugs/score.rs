//! The table of known bugs, and the time to find each.

use std::fmt;
use std::time::Duration;

use super::trial::Catch;

/// The trials of each bug, by its name. A miss is `None`.
pub(super) struct Score(pub(super) Vec<(String, Vec<Option<Catch>>)>);

/// The middle trial, or the later of the two in the middle. A miss is later than any catch.
fn median(trials: &[Option<Catch>]) -> Option<&Catch> {
    let mut catches: Vec<_> = trials.iter().flatten().collect();
    catches.sort_by_key(|catch| catch.time);
    catches.get(trials.len() / 2).copied()
}

impl Score {
    fn found(&self) -> Vec<Duration> {
        self.0.iter().filter_map(|(_, trials)| Some(median(trials)?.time)).collect()
    }

    pub(super) fn percent(&self) -> f64 {
        100.0 * self.found().len() as f64 / self.0.len() as f64
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.0.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        writeln!(f, "{:width$}  {:>8}  trials  found as", "bug", "median")?;
        for (name, trials) in &self.0 {
            let (time, how) = match median(trials) {
                Some(it) => (
                    format!("{:.1} s", it.time.as_secs_f64()),
                    format!("{} in {}", it.cause, it.target),
                ),
                None => ("missed".into(), String::new()),
            };
            let share = format!("{} of {}", trials.iter().flatten().count(), trials.len());
            writeln!(f, "{}", format!("{name:width$}  {time:>8}  {share:6}  {how}").trim_end())?;
        }
        let (mut times, all) = (self.found(), self.0.len());
        times.sort();
        write!(f, "\n{} of {all} known bugs are found: {:.0}%.", times.len(), self.percent())?;
        match times.get(all / 2) {
            Some(time) => {
                writeln!(f, " Half are found within {:.1} s of CPU time.", time.as_secs_f64())
            }
            None => writeln!(f),
        }
    }
}

#[test]
fn a_bug_is_found_if_most_of_its_trials_find_it() {
    let catch = |seconds| {
        let (target, cause) = ("json".into(), format!("clean/{seconds}"));
        Some(Catch { time: Duration::from_secs(seconds), target, cause })
    };
    let score = Score(vec![
        ("a/often".into(), vec![catch(9), None, catch(2)]),
        ("a/always".into(), vec![catch(1), catch(5), catch(3)]),
        ("b/once".into(), vec![None, catch(1), None]),
    ]);
    let wanted = "bug         median  trials  found as\n\
        a/often      9.0 s  2 of 3  clean/9 in json\n\
        a/always     3.0 s  3 of 3  clean/3 in json\n\
        b/once      missed  1 of 3\n\n\
        2 of 3 known bugs are found: 67%. Half are found within 9.0 s of CPU time.\n";
    assert_eq!(score.to_string(), wanted);
}
