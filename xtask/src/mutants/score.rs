//! What became of each mutant, and the sums for each part.

use std::collections::BTreeMap;
use std::fmt;

use clap::ValueEnum;

use super::mutant::part_of;
use crate::part::Part;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Caught,
    TimedOut,
    Unviable,
    Survived,
    /// It survived the oracles, but changed an outcome or a report that is on record.
    CaughtByRecords,
    /// It survived the corpus and the oracles, but not core's own tests.
    CaughtByOwnTests,
}

impl Fate {
    pub(super) fn label(self) -> &'static str {
        match self {
            Fate::Caught => "Killed",
            Fate::TimedOut => "Timed out",
            Fate::Unviable => "Not built",
            Fate::Survived => "Survived",
            Fate::CaughtByRecords => "Records",
            Fate::CaughtByOwnTests => "Own tests",
        }
    }
}

const BY_ORACLES: &[Fate] = &[Fate::Caught, Fate::TimedOut];
const KILLED: &[Fate] = &[Fate::Caught, Fate::TimedOut, Fate::CaughtByRecords];
const VIABLE: &[Fate] =
    &[Fate::Caught, Fate::TimedOut, Fate::CaughtByRecords, Fate::CaughtByOwnTests, Fate::Survived];

#[derive(Default)]
pub(super) struct Score(BTreeMap<String, Fate>);

impl Score {
    pub(super) fn add(&mut self, name: &str, fate: Fate) {
        self.0.insert(name.to_owned(), fate);
    }

    pub(super) fn viable(&self) -> usize {
        self.with(VIABLE).count()
    }

    /// The share that the corpus and the oracles kill.
    pub(super) fn percent(&self) -> f64 {
        100.0 * self.with(KILLED).count() as f64 / self.viable() as f64
    }

    fn with(&self, fates: &[Fate]) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, fate)| fates.contains(fate)).map(|(name, _)| name.as_str())
    }

    fn row(&self, f: &mut fmt::Formatter<'_>, part: Option<Part>) -> fmt::Result {
        let is_within = |name: &&str| part.is_none_or(|part| part_of(name) == part);
        let count = |fates| self.with(fates).filter(is_within).count();
        let (killed, viable, more) =
            (count(KILLED), count(VIABLE), count(&[Fate::CaughtByOwnTests]));
        if viable == 0 {
            return Ok(());
        }
        let name = part.map_or("all".to_owned(), |part| part.to_string());
        let percent = 100.0 * killed as f64 / viable as f64;
        write!(f, "{name:8}  {killed} of {viable} mutants are killed: {percent:.1}%")?;
        let by_oracles = count(BY_ORACLES);
        write!(f, ", {by_oracles} by oracles and {} by records only", killed - by_oracles)?;
        writeln!(f, "; core's own tests kill {more} more")
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for name in self.with(&[Fate::CaughtByRecords]) {
            writeln!(f, "killed by records only: {name}")?;
        }
        for name in self.with(&[Fate::CaughtByOwnTests]) {
            writeln!(f, "killed by core's own tests only: {name}")?;
        }
        self.with(&[Fate::Survived]).try_for_each(|name| writeln!(f, "survived: {name}"))?;
        Part::value_variants().iter().try_for_each(|&part| self.row(f, Some(part)))?;
        self.row(f, None)?;
        let [timed_out, unviable] =
            [Fate::TimedOut, Fate::Unviable].map(|it| self.with(&[it]).count());
        writeln!(f, "{timed_out} were killed by a timeout, and {unviable} more did not compile.")
    }
}

#[test]
fn a_timeout_kills_and_neither_a_failed_build_nor_cores_own_tests_raise_the_score() {
    use Fate::{Caught, CaughtByOwnTests, CaughtByRecords, Survived, TimedOut, Unviable};
    let mut score = Score::default();
    let names = ["a.rs", "b.rs", "c.rs", "call/d.rs", "call/e.rs", "f.rs"];
    for (name, fate) in
        names.iter().zip([Caught, TimedOut, Unviable, CaughtByOwnTests, Survived, CaughtByRecords])
    {
        score.add(&format!("core/src/{name}"), fate);
    }
    assert_eq!(score.percent(), 60.0);
    let wanted = "killed by records only: core/src/f.rs\n\
        killed by core's own tests only: core/src/call/d.rs\n\
        survived: core/src/call/e.rs\n\
        intake    3 of 3 mutants are killed: 100.0%, 2 by oracles and 1 by records only; core's own tests kill 0 more\n\
        calls     0 of 2 mutants are killed: 0.0%, 0 by oracles and 0 by records only; core's own tests kill 1 more\n\
        all       3 of 5 mutants are killed: 60.0%, 2 by oracles and 1 by records only; core's own tests kill 1 more\n\
        1 were killed by a timeout, and 1 more did not compile.\n";
    assert_eq!(score.to_string(), wanted);
}
