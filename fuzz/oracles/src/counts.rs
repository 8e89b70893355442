//! What each oracle checked and what it skipped.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::Violation;
use crate::intake::judged::Passed;
use crate::reference::panics;

/// One oracle's counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    checked: u64,
    skipped: BTreeMap<Cow<'static, str>, u64>,
}

impl Tally {
    /// Counts a check that went all the way through. Always `Ok`, so that an oracle can end in it.
    pub fn pass(&mut self) -> Result<(), Violation> {
        self.checked += 1;
        Ok(())
    }

    /// Counts something that could not be checked. Always `Ok`.
    pub fn skip(&mut self, reason: &'static str) -> Result<(), Violation> {
        self.skip_many(reason, 1);
        Ok(())
    }

    /// Counts `count` things that could not be checked.
    pub fn skip_many(&mut self, reason: &'static str, count: usize) {
        if count > 0 {
            *self.skipped.entry(reason.into()).or_default() += count as u64;
        }
    }

    /// The number of checks that went all the way through.
    pub fn checked(&self) -> u64 {
        self.checked
    }

    /// Each reason for skipping, with how often it applied.
    pub fn skipped(&self) -> impl Iterator<Item = (&str, u64)> {
        self.skipped.iter().map(|(reason, count)| (reason.as_ref(), *count))
    }
}

/// Runs oracles, and keeps a [`Tally`] for each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    format: Format,
    oracles: BTreeMap<Cow<'static, str>, Tally>,
    #[serde(skip)]
    known: Vec<String>,
    #[serde(skip)]
    pub(crate) passed: Passed,
}

impl Counts {
    /// Has violations with one of these [causes](Violation::cause), and no others, skipped from now
    /// on, so that one open bug masks no other.
    pub fn know(&mut self, causes: impl IntoIterator<Item = impl Into<String>>) {
        self.known = causes.into_iter().map(Into::into).collect();
    }

    /// Runs the oracle called `name`.
    ///
    /// A panic in it becomes the violation `total/panic@FILE:LINE`. For that, the first call wraps
    /// the process's panic hook; panics outside an oracle still reach the old hook.
    pub fn run(
        &mut self,
        name: &'static str,
        oracle: impl FnOnce(&mut Tally) -> Result<(), Violation>,
    ) -> Result<(), Violation> {
        let tally = self.oracles.entry(name.into()).or_default();
        let violation = match panics::catch(|| oracle(tally)) {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(mut violation)) => {
                violation.oracle = name;
                violation
            }
            Err(panic) => Violation::new(panic.kind, panic.message).of("total"),
        };
        if self.known.contains(&violation.cause()) { tally.skip("known") } else { Err(violation) }
    }

    /// Each oracle that ran, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Tally)> {
        self.oracles.iter().map(|(name, tally)| (name.as_ref(), tally))
    }

    /// Starts counting again. The known causes stay.
    pub fn clear(&mut self) {
        self.oracles.clear();
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, tally) in self.iter() {
            write!(f, "{name}: {} checked", tally.checked)?;
            for (reason, count) in tally.skipped() {
                write!(f, ", {count} skipped ({reason})")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// The version of the stored form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
struct Format(u64);

impl Default for Format {
    fn default() -> Self {
        Format(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failing(_: &mut Tally) -> Result<(), Violation> {
        Err(Violation::new("lost", "a\n\u{1b}[31m"))
    }

    #[test]
    fn a_violation_is_one_inert_line_under_its_oracles_name() {
        let violation = Counts::default().run("kept", failing).unwrap_err();
        assert_eq!(violation.to_string(), r"kept/lost: a\n\u{1b}[31m");
    }

    #[test]
    fn only_a_known_cause_is_skipped() {
        let mut counts = Counts::default();
        counts.know(["kept/lost"]);
        assert!(counts.run("kept", failing).is_ok());
        assert_eq!(counts.to_string(), "kept: 0 checked, 1 skipped (known)\n");
        assert!(counts.run("other", failing).is_err());
    }

    #[test]
    fn counts_are_written_as_the_campaign_reads_them() {
        let mut counts = Counts::default();
        counts.run("a", |tally| tally.skip("b")).unwrap();
        let written = r#"{"format":1,"oracles":{"a":{"checked":0,"skipped":{"b":1}}}}"#;
        assert_eq!(serde_json::to_string(&counts).unwrap(), written);
    }
}
