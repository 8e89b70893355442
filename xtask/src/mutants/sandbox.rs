//! A copy of the workspace, in which cargo-mutants changes core and runs tests.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::score::Fate;
use crate::part::Part;
use crate::support::tools::CargoTool;
use crate::support::{files, process, root, step, target_dir};

const CARGO_MUTANTS: CargoTool = CargoTool { subcommand: "mutants", version: "27.1.0" };

/// Caps the memory and time of a mutant that loops, and stops the tests at their first failure,
/// which only an unstable flag does.
const RUNNER: &str = r#"--config=target.'cfg(unix)'.runner=['sh','-c','ulimit -v 3000000; ulimit -t 600; RUSTC_BOOTSTRAP=1 exec "$0" "$@" -Zunstable-options --fail-fast --test-threads=1']"#;

/// Dependencies are built once and run for each mutant.
const OPTIMISED: &str = r#"--config=profile.dev.package."*".opt-level=1"#;

/// What a mutant is put to.
#[derive(Clone, Copy)]
pub(super) enum Tests {
    /// The corpus and the oracles of one part.
    Replay(Part),
    /// Core's own tests.
    Own,
}

impl Tests {
    /// The package, its test target and the filter.
    fn selection(self) -> (&'static str, &'static str, String) {
        match self {
            Tests::Replay(part) => ("toolsieve-fuzz", "--lib", format!("replay::{part}::")),
            Tests::Own => ("toolsieve-core", "--test=it", "::".to_owned()),
        }
    }
}

pub(super) struct Sandbox {
    home: PathBuf,
}

impl Sandbox {
    pub(super) fn fresh() -> Result<Sandbox> {
        let home = target_dir().join("mutants");
        copy_workspace(&home.join("tree"))?;
        Ok(Sandbox { home })
    }

    /// The name of every mutant of core.
    pub(super) fn mutants(&self) -> Result<Vec<String>> {
        let listed = process::read(self.cargo_mutants()?.arg("--list"))?;
        Ok(listed.lines().map(Into::into).collect())
    }

    /// Tries these mutants. Their logs stay in `mutants.out` until the next ones are tried.
    pub(super) fn try_out(&self, names: &[&str], tests: Tests) -> Result<Vec<(String, Fate)>> {
        let timeout = 3 * self.baseline(tests)? + Duration::from_secs(10);
        let (package, target, filter) = tests.selection();
        let mut command = self.cargo_mutants()?;
        command.args(["--in-place", "--caught", "--baseline=skip", "--output"]).arg(&self.home);
        command.arg(format!("--timeout={}", timeout.as_secs()));
        command.args(["--test-package", package, "--cargo-test-arg", &filter]);
        command.args([target, RUNNER, OPTIMISED].map(|flag| format!("--cargo-arg={flag}")));
        command.args(names.iter().map(|name| format!("--re=^{}$", literally(name))));
        let status = process::status(command.stdout(std::io::stderr()))?;
        // 2 and 3 say that a mutant survived or timed out.
        ensure!(matches!(status.code(), Some(0 | 2 | 3)), "cargo-mutants failed ({status})");
        fates(&self.home.join("mutants.out"), names)
    }

    /// Checks that the tests pass with no mutant, and times them.
    fn baseline(&self, tests: Tests) -> Result<Duration> {
        step("Testing", "core as it is");
        let (package, target, filter) = tests.selection();
        let test = |last: &str| {
            let mut cargo = process::cargo();
            self.enter(&mut cargo);
            cargo.args(["test", "--package", package, target, RUNNER, OPTIMISED, last]);
            process::run(cargo.stdout(std::io::stderr())).context("the tests fail with no mutant")
        };
        test("--no-run")?;
        let start = Instant::now();
        test(&filter)?;
        Ok(start.elapsed())
    }

    fn cargo_mutants(&self) -> Result<Command> {
        let mut command = CARGO_MUTANTS.command()?;
        self.enter(&mut command);
        command.args(["--package", "toolsieve-core", "--colors", "never"]);
        Ok(command)
    }

    /// Builds in the copy, into a folder of its own.
    fn enter(&self, command: &mut Command) {
        let build = self.home.join("build");
        command.env("CARGO_TARGET_DIR", &build).env("CARGO_BUILD_BUILD_DIR", &build);
        command.env("CARGO_PROFILE_DEV_DEBUG", "false").current_dir(self.home.join("tree"));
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

/// A regular expression for exactly this text.
fn literally(text: &str) -> String {
    text.chars().map(|c| format!("\\u{{{:x}}}", u32::from(c))).collect()
}

/// cargo-mutants also tries some mutants that its filter should have left out. They do not count.
fn fates(results: &Path, chosen: &[&str]) -> Result<Vec<(String, Fate)>> {
    let lists = [
        ("caught.txt", Fate::Caught),
        ("timeout.txt", Fate::TimedOut),
        ("unviable.txt", Fate::Unviable),
        ("missed.txt", Fate::Survived),
    ];
    let mut fates = Vec::new();
    for (file, fate) in lists {
        let listed = String::from_utf8(files::read(&results.join(file))?)?;
        let names = listed.lines().filter(|name| chosen.contains(name));
        fates.extend(names.map(|name| (name.to_owned(), fate)));
    }
    Ok(fates)
}

#[test]
fn only_the_chosen_mutants_count() {
    let results = tempfile::tempdir().unwrap();
    let lists = [("caught", "a\nunasked\n"), ("timeout", ""), ("unviable", ""), ("missed", "b\n")];
    for (name, text) in lists {
        files::write(&results.path().join(format!("{name}.txt")), text).unwrap();
    }
    let wanted = [("a".to_owned(), Fate::Caught), ("b".to_owned(), Fate::Survived)];
    assert_eq!(fates(results.path(), &["a", "b"]).unwrap(), wanted);
}
