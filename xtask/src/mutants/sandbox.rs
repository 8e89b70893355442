//! A copy of the workspace, in which core is changed and tested.
//!
//! cargo-mutants only lists the changes. Its own runner cannot be held to a sample: in 27.1, every
//! mutant that deletes a field passes its filters.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::mutant::Mutant;
use super::score::Fate;
use crate::part::Part;
use crate::support::tools::CargoTool;
use crate::support::{files, process, step, target_dir, tree};

const CARGO_MUTANTS: CargoTool = CargoTool { subcommand: "mutants", version: "27.1.0" };

/// Caps the memory and the CPU time of a mutant that loops, and stops the tests at their first
/// failure, which only an unstable flag does.
const RUNNER: &str = r#"--config=target.'cfg(unix)'.runner=['sh','-c','ulimit -v 3000000; ulimit -t "$CPU_SECONDS"; RUSTC_BOOTSTRAP=1 exec "$0" "$@" -Zunstable-options --fail-fast --test-threads=1']"#;

/// Dependencies are built once and run for each mutant.
const OPTIMISED: &str = r#"--config=profile.dev.package."*".opt-level=1"#;

const BASELINE_SECONDS: u64 = 1_200;

/// What a mutant is put to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tests {
    /// The oracles of one part, on the corpus and on seeded inputs.
    Oracles(Part),
    /// The outcomes and reports on record for one part. They show a change, not that it is wrong.
    Records(Part),
    /// Core's own tests.
    Own,
}

pub(super) struct Sandbox {
    home: PathBuf,
    /// The CPU seconds that a mutant gets, for the tests that have passed without one.
    allowed: BTreeMap<Tests, u64>,
}

impl Sandbox {
    pub(super) fn fresh() -> Result<Sandbox> {
        let home = target_dir().join("mutants");
        tree::copy_workspace(&home.join("tree"), &BTreeMap::new())?;
        Ok(Sandbox { home, allowed: BTreeMap::new() })
    }

    /// Every mutant of core.
    pub(super) fn mutants(&self) -> Result<Vec<Mutant>> {
        let mut command = CARGO_MUTANTS.command()?;
        self.enter(&mut command).args(["--package", "toolsieve-core", "--list", "--json"]);
        serde_json::from_str(&process::read(&mut command)?).context("cannot read the mutants")
    }

    pub(super) fn try_out(&mut self, mutant: &Mutant) -> Result<Fate> {
        let rounds = [
            (Tests::Oracles(mutant.part()), Fate::Caught),
            (Tests::Records(mutant.part()), Fate::CaughtByRecords),
            (Tests::Own, Fate::CaughtByOwnTests),
        ];
        let seconds: Vec<_> = rounds.iter().map(|it| self.baseline(it.0)).collect::<Result<_>>()?;
        // If this is cut short, the next run's copy puts the file right.
        let path = self.home.join("tree").join(&mutant.file);
        let source = String::from_utf8(files::read(&path)?)?;
        files::write(&path, mutant.apply(&source)?)?;
        let mut fate = Fate::Survived;
        for ((tests, kill), seconds) in rounds.into_iter().zip(seconds) {
            fate = match self.put_to(tests, seconds)? {
                Fate::Survived => continue,
                Fate::Caught | Fate::TimedOut if kill != Fate::Caught => kill,
                fate => fate,
            };
            break;
        }
        files::write(&path, source)?;
        Ok(fate)
    }

    /// Checks once that the tests pass with no mutant, and gives the time that a mutant gets.
    fn baseline(&mut self, tests: Tests) -> Result<u64> {
        if let Some(&seconds) = self.allowed.get(&tests) {
            return Ok(seconds);
        }
        step("Testing", "core as it is");
        process::run(self.cargo_test(tests).arg("--no-run"))?;
        let start = Instant::now();
        let passes = self.put_to(tests, BASELINE_SECONDS)? == Fate::Survived;
        ensure!(passes, "the tests fail with no mutant; see {}", self.log().display());
        Ok(*self.allowed.entry(tests).or_insert(3 * start.elapsed().as_secs() + 10))
    }

    fn put_to(&self, tests: Tests, seconds: u64) -> Result<Fate> {
        let log = File::create(self.log())?;
        let succeeds = |command: &mut Command| -> Result<bool> {
            command.stdout(log.try_clone()?).stderr(log.try_clone()?);
            Ok(process::status(command)?.success())
        };
        if !succeeds(self.cargo_test(tests).arg("--no-run"))? {
            return Ok(Fate::Unviable);
        }
        let start = Instant::now();
        Ok(match succeeds(self.cargo_test(tests).env("CPU_SECONDS", seconds.to_string()))? {
            true => Fate::Survived,
            false if start.elapsed().as_secs() >= seconds => Fate::TimedOut,
            false => Fate::Caught,
        })
    }

    fn cargo_test(&self, tests: Tests) -> Command {
        let mut cargo = process::cargo();
        // The fuzz crate is always named, so that the dependencies keep their features.
        self.enter(&mut cargo).args(["test", "--package=toolsieve-fuzz", RUNNER, OPTIMISED]);
        match tests {
            Tests::Oracles(part) => cargo.args(["--lib", &format!("replay::{part}::")]),
            Tests::Records(part) => cargo.args(["--lib", &format!("replay::records::{part}_")]),
            Tests::Own => cargo.args(["--package=toolsieve-core", "--test=it"]),
        };
        cargo
    }

    /// Builds in the copy, into a folder of its own.
    fn enter<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let build = self.home.join("build");
        command.env("CARGO_TARGET_DIR", &build).env("CARGO_BUILD_BUILD_DIR", &build);
        command.env("CARGO_PROFILE_DEV_DEBUG", "false").current_dir(self.home.join("tree"))
    }

    /// The output of the latest build and test.
    fn log(&self) -> PathBuf {
        self.home.join("latest.log")
    }
}
