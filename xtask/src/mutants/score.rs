//! What became of each mutant, and the sums for each part.

use std::collections::BTreeMap;
use std::fmt;

use clap::ValueEnum;

use super::part_of;
use crate::part::Part;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Caught,
    TimedOut,
    Unviable,
    Survived,
    /// It survived the corpus and the oracles, but not core's own tests.
    CaughtByOwnTests,
}

const KILLED: &[Fate] = &[Fate::Caught, Fate::TimedOut];
const VIABLE: &[Fate] = &[Fate::Caught, Fate::TimedOut, Fate::Survived, Fate::CaughtByOwnTests];

#[derive(Default)]
pub(super) struct Score(BTreeMap<String, Fate>);

impl Score {
    pub(super) fn add(&mut self, fates: Vec<(String, Fate)>) {
        self.0.extend(fates);
    }

    /// Takes what core's own tests made of the survivors.
    pub(super) fn add_second_chance(&mut self, fates: Vec<(String, Fate)>) {
        let killed = fates.into_iter().filter(|(_, fate)| KILLED.contains(fate));
        self.0.extend(killed.map(|(name, _)| (name, Fate::CaughtByOwnTests)));
    }

    pub(super) fn survivors(&self) -> Vec<&str> {
        self.with(&[Fate::Survived]).collect()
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
        writeln!(f, "; core's own tests kill {more} more")
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for name in self.with(&[Fate::CaughtByOwnTests]) {
            writeln!(f, "killed by core's own tests only: {name}")?;
        }
        self.survivors().iter().try_for_each(|name| writeln!(f, "survived: {name}"))?;
        Part::value_variants().iter().try_for_each(|&part| self.row(f, Some(part)))?;
        self.row(f, None)?;
        let [timed_out, unviable] =
            [Fate::TimedOut, Fate::Unviable].map(|it| self.with(&[it]).count());
        writeln!(f, "{timed_out} were killed by a timeout, and {unviable} more did not compile.")
    }
}

#[test]
fn a_timeout_kills_and_neither_a_failed_build_nor_cores_own_tests_raise_the_score() {
    let fates = |fates: &[(&str, Fate)]| {
        fates.iter().map(|&(name, fate)| (format!("core/src/{name}"), fate)).collect()
    };
    let mut score = Score::default();
    score.add(fates(&[("a.rs", Fate::Caught), ("b.rs", Fate::TimedOut), ("c.rs", Fate::Unviable)]));
    score.add(fates(&[("call/d.rs", Fate::Survived), ("call/e.rs", Fate::Survived)]));
    score.add_second_chance(fates(&[("call/d.rs", Fate::Caught), ("call/e.rs", Fate::Survived)]));
    assert_eq!(score.percent(), 50.0);
    let wanted = "killed by core's own tests only: core/src/call/d.rs\n\
        survived: core/src/call/e.rs\n\
        intake    2 of 2 mutants are killed: 100.0%; core's own tests kill 0 more\n\
        calls     0 of 2 mutants are killed: 0.0%; core's own tests kill 1 more\n\
        all       2 of 4 mutants are killed: 50.0%; core's own tests kill 1 more\n\
        1 were killed by a timeout, and 1 more did not compile.\n";
    assert_eq!(score.to_string(), wanted);
}
