//! The oracles for toolsieve's own intake, one to a file.

mod accounted;
mod clean;
mod edges;
pub(crate) mod faithful;
mod flat;
mod founded;
mod inert;
mod intact;
mod isolated;
pub(crate) mod judged;
mod memory;
mod paged;
mod planted;
mod saved;
mod scanning;
mod settled;
pub(crate) mod subject;
mod total;
mod wording;

use toolsieve_core::{Code, Verdict};
use toolsieve_generators::List;

use crate::reference::with_ample_stack;
use crate::{Counts, Tally, Violation, ensure};
use judged::Judged;
use subject::Setup;

type Check = fn(&Judged<'_>, &mut Tally) -> Result<(), Violation>;

macro_rules! oracles {
    ($($variant:ident $module:ident $meaning:literal;)*) => {
        /// An oracle that needs nothing but a list's bytes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Oracle {
            $(#[doc = $meaning] $variant,)*
        }

        impl Oracle {
            /// Every oracle, in the order in which they run.
            pub const ALL: &[Oracle] = &[$(Oracle::$variant,)*];

            /// Its name in counts and causes.
            pub const fn name(self) -> &'static str {
                match self { $(Oracle::$variant => stringify!($module),)* }
            }

            /// What it checks.
            pub const fn meaning(self) -> &'static str {
                match self { $(Oracle::$variant => $meaning,)* }
            }

            fn check(self) -> Check {
                match self { $(Oracle::$variant => $module::check,)* }
            }
        }
    };
}

oracles! {
    Scanning scanning "Entries, their validity as JSON and their fingerprints agree with serde_json.";
    Isolated isolated "Guarantee 2: an entry is judged as it would be alone.";
    Paged paged "Guarantee 2: entries are judged the same on one page as on several.";
    Clean clean "Guarantee 6: a definition is a valid tool, within the limits and free of hidden text.";
    Inert inert "Guarantee 6: text for display cannot act on a terminal, a page or Markdown.";
    Faithful faithful "Guarantee 4: a cleaned schema accepts the values that the sent one did.";
    Accounted accounted "Guarantee 3: each entry has one verdict, and its findings explain it.";
    Founded founded "Guarantee 3: each finding points at something that was sent, and is true of it.";
    Intact intact "Guarantee 3: what constrains nothing is passed on, unless a finding points at it.";
    Wording wording "Guarantee 3: flagged wording stays so in any place, and among any other sentences.";
    Settled settled "Guarantee 5: a definition passes again unchanged, and spelling changes nothing.";
    Saved saved "Guarantee 5: a list decodes to itself from UTF-16 or behind a byte order mark.";
    Edges edges "Guarantees 3 and 6: each limit admits exactly its value, and no more.";
    Memory memory "Guarantee 7: the heap holds at most a constant plus a multiple of the input.";
}

/// Runs every oracle on any bytes.
///
/// ```
/// assert_eq!(toolsieve_oracles::judge(br#"{"tools": [null, {"name": NaN}"#), Ok(()));
/// ```
pub fn judge(list: &[u8]) -> Result<(), Violation> {
    Counts::default().judge(Oracle::ALL, list)
}

impl Counts {
    /// Runs these oracles on any bytes, in both profiles, with default limits and with tight ones.
    ///
    /// The first reading of each setting is the oracle `total`, which therefore always runs.
    pub fn judge(&mut self, oracles: &[Oracle], list: &[u8]) -> Result<(), Violation> {
        let judge = |subject: &Setup| {
            self.judge_by(subject, oracles, list).map_err(|broken| broken.within(subject.setting))
        };
        with_ample_stack(|| Setup::all().iter().try_for_each(judge))
    }

    /// The same in one of the settings, which `choice` picks.
    pub fn judge_in(
        &mut self,
        choice: u64,
        oracles: &[Oracle],
        list: &[u8],
    ) -> Result<(), Violation> {
        let subject = Setup::chosen(choice);
        with_ample_stack(|| self.judge_by(subject, oracles, list))
            .map_err(|broken| broken.within(subject.setting))
    }

    /// The cheap part of that: one reading, whose verdicts follow from its findings. Says whether
    /// some tool has a definition.
    pub fn glance(&mut self, choice: u64, list: &[u8]) -> Result<bool, Violation> {
        let mut has_definition = false;
        self.run("total", |tally| {
            let list = Setup::chosen(choice).intake().read(list);
            for tool in list.tools() {
                let verdict = tool.codes().map(Code::verdict).max().unwrap_or(Verdict::Usable);
                let is_kept = tool.definition().is_some();
                let follows =
                    tool.verdict() == verdict && is_kept == (verdict != Verdict::Unusable);
                ensure!(follows, "verdict", "{tool:?}");
                has_definition |= is_kept;
            }
            tally.pass()
        })?;
        Ok(has_definition)
    }

    /// Runs the oracle `planted`: intake must give the answer that the generator knows.
    pub fn judge_planted(&mut self, list: &List) -> Result<(), Violation> {
        self.run("planted", |tally| planted::check(&Setup::standard(), list, tally))
    }

    /// Runs the oracle `planted` on a list that is valid by construction: every tool is usable.
    pub fn judge_valid(&mut self, list: &[u8]) -> Result<(), Violation> {
        self.run("planted", |tally| planted::is_usable(&Setup::standard(), list, tally))
    }

    fn judge_by(
        &mut self,
        subject: &Setup,
        oracles: &[Oracle],
        list: &[u8],
    ) -> Result<(), Violation> {
        let mut reading = None;
        self.run("total", |tally| {
            reading = Some(total::read(subject, list));
            tally.pass()
        })?;
        let Some(reading) = reading else { return Ok(()) };
        let judged = Judged::new(subject, list, reading, oracles, &self.passed);
        for oracle in oracles {
            self.run(oracle.name(), |tally| oracle.check()(&judged, tally))?;
        }
        self.passed.add(&judged);
        Ok(())
    }
}

#[cfg(test)]
mod wrong {
    //! Deliberately wrong intakes, which each oracle's tests are made of.

    pub(super) use super::subject::{Reading, Setup, read_honestly};
    use super::{Counts, Oracle};

    /// The cause with which `reader` trips `oracle`, on a list that the real intake passes.
    #[track_caller]
    pub(super) fn trip(
        oracle: Oracle,
        list: &str,
        reader: fn(&Setup, &[&[u8]]) -> Reading,
    ) -> String {
        let run = |reader| {
            let judge = |subject| {
                Counts::default().judge_by(&Setup { reader, ..subject }, &[oracle], list.as_bytes())
            };
            Setup::all().into_iter().try_for_each(judge)
        };
        assert_eq!(run(read_honestly), Ok(()));
        run(reader).expect_err("the wrong intake went unnoticed").cause()
    }

    /// An intake that replaces `from` with `to` in what it reads.
    pub(super) fn misreading(subject: &Setup, pages: &[&[u8]], from: &str, to: &str) -> Reading {
        let edit = |page: &&[u8]| String::from_utf8_lossy(page).replace(from, to);
        let pages: Vec<String> = pages.iter().map(edit).collect();
        read_honestly(subject, &pages.iter().map(String::as_bytes).collect::<Vec<_>>())
    }

    /// An intake that replaces `from` with `to` in the definitions that it passes on.
    pub(super) fn miswriting(subject: &Setup, pages: &[&[u8]], from: &str, to: &str) -> Reading {
        let mut reading = read_honestly(subject, pages);
        for definition in reading.entries.iter_mut().filter_map(|entry| entry.definition.as_mut()) {
            *definition = definition.replace(from, to);
        }
        reading
    }

    /// A list of one tool with these members in its schema.
    pub(super) fn tool_with(keywords: &str) -> String {
        format!(r#"[{{"name":"a","inputSchema":{{"type":"object",{keywords}}}}}]"#)
    }
}
