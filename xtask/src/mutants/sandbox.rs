//! A copy of the workspace, in which core is changed and tested.
//!
//! cargo-mutants only lists the changes. Its own runner cannot be held to a sample: in 27.1, every
//! mutant that deletes a field passes its filters.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::mutant::Mutant;
use super::score::Fate;
use crate::part::Part;
use crate::support::tools::CargoTool;
use crate::support::{files, process, root, step, target_dir};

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
    /// The corpus and the oracles of one part.
    Replay(Part),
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
        copy_workspace(&home.join("tree"))?;
        Ok(Sandbox { home, allowed: BTreeMap::new() })
    }

    /// Every mutant of core.
    pub(super) fn mutants(&self) -> Result<Vec<Mutant>> {
        let mut command = CARGO_MUTANTS.command()?;
        self.enter(&mut command).args(["--package", "toolsieve-core", "--list", "--json"]);
        serde_json::from_str(&process::read(&mut command)?).context("cannot read the mutants")
    }

    pub(super) fn try_out(&mut self, mutant: &Mutant) -> Result<Fate> {
        let replay = Tests::Replay(mutant.part());
        let seconds = [self.baseline(replay)?, self.baseline(Tests::Own)?];
        // If this is cut short, the next run's copy puts the file right.
        let path = self.home.join("tree").join(&mutant.file);
        let source = String::from_utf8(files::read(&path)?)?;
        files::write(&path, mutant.apply(&source)?)?;
        let fate = match self.put_to(replay, seconds[0])? {
            Fate::Survived => match self.put_to(Tests::Own, seconds[1])? {
                Fate::Caught | Fate::TimedOut => Fate::CaughtByOwnTests,
                _ => Fate::Survived,
            },
            fate => fate,
        };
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
            Tests::Replay(part) => cargo.args(["--lib", &format!("replay::{part}::")]),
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

/// Brings the copy up to date. Files that are the same keep their times, so builds stay warm.
fn copy_workspace(tree: &Path) -> Result<()> {
    let mut git = process::command("git");
    let listed =
        process::read(git.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]))?;
    let names: HashSet<&str> =
        listed.split('\0').filter(|name| root().join(name).is_file()).collect();
    let record = tree.with_extension("files");
    let before = fs::read_to_string(&record).unwrap_or_default();
    for gone in before.split('\0').filter(|name| !names.contains(name)) {
        // It may never have been copied.
        let _ = fs::remove_file(tree.join(gone));
    }
    files::write(&record, &listed)?;
    for name in names {
        let content = files::read(&root().join(name))?;
        if !fs::read(tree.join(name)).is_ok_and(|copy| copy == content) {
            files::write(&tree.join(name), content)?;
        }
    }
    Ok(())
}
