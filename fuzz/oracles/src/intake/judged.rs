//! What every oracle is given: a list, what intake said about it, and the entries worth a look.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use toolsieve_generators::Choices;

use super::Oracle;
use super::subject::{Entry, Reading, Setup};
use crate::Tally;
use crate::reference::PASSED_BEFORE;

/// Entries looked at closely, at each end of a list.
const EACH_END: usize = 8;
const MOST_REMEMBERED: usize = 1 << 20;

/// The entries that have passed, each with its setting, its oracles and all that intake said.
///
/// A mutation changes one entry of several, so most of what a fuzzer tries is nothing new.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Passed(HashSet<u64>);

impl Passed {
    pub(super) fn add(&mut self, judged: &Judged<'_>) {
        if self.0.len() > MOST_REMEMBERED {
            self.0.clear();
        }
        self.0.extend(judged.fresh.iter().map(|(_, key)| key));
    }
}

pub(super) struct Judged<'a> {
    pub(super) subject: &'a Setup,
    pub(super) list: &'a [u8],
    pub(super) reading: Reading,
    /// Each position that has not [`Passed`], with its key there.
    fresh: Vec<(usize, u64)>,
}

impl<'a> Judged<'a> {
    pub(super) fn new(
        subject: &'a Setup,
        list: &'a [u8],
        reading: Reading,
        oracles: &[Oracle],
        passed: &Passed,
    ) -> Self {
        let key = |entry: &Entry| {
            let mut hasher = DefaultHasher::new();
            (subject.setting, oracles, entry.raw(), entry.outcome(), entry.words())
                .hash(&mut hasher);
            hasher.finish()
        };
        let keyed = ends(&reading.entries).map(|at| (at, key(&reading.entries[at])));
        let fresh = keyed.filter(|(_, key)| !passed.0.contains(key)).collect();
        Judged { subject, list, reading, fresh }
    }

    /// The first and last entries, without those that have passed before. Counts the others.
    pub(super) fn fresh(&self, tally: &mut Tally) -> impl Iterator<Item = &Entry> + use<'_> {
        let entries = &self.reading.entries;
        let at_the_ends = ends(entries).count();
        // Once for the list, or one of 10,000 empty entries would outweigh a night's other inputs.
        tally.skip_many("the middle of a long list", usize::from(entries.len() > at_the_ends));
        tally.skip_many(PASSED_BEFORE, at_the_ends - self.fresh.len());
        self.fresh.iter().map(|&(at, _)| &entries[at])
    }

    /// For an oracle that makes inputs of its own. They follow from the list, so a find comes again.
    pub(super) fn choices(&self) -> Choices<'static> {
        let mut hasher = DefaultHasher::new();
        self.list.hash(&mut hasher);
        Choices::from_seed(hasher.finish())
    }

    /// Whether this is the default setting, for checks that no setting bears on.
    pub(super) fn is_by_default(&self) -> bool {
        self.subject.setting == Setup::standard().setting
    }
}

fn ends(entries: &[Entry]) -> impl Iterator<Item = usize> + use<> {
    let first = entries.len().min(EACH_END);
    (0..first).chain(entries.len().saturating_sub(EACH_END).max(first)..entries.len())
}
