//! `cargo xtask mutants`: do the corpus and the oracles notice when intake is changed?

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::coverage::NOT_INTAKE;
use crate::support::tools::CargoTool;
use crate::support::{Outcome, files, process, root, step, target_dir};

const CARGO_MUTANTS: CargoTool = CargoTool { subcommand: "mutants", version: "27.1.0" };

/// Caps the memory and time of a mutant that loops, and stops the tests at their first failure,
/// which only an unstable flag does.
const RUNNER: &str = r#"--config=target.'cfg(unix)'.runner=['sh','-c','ulimit -v 3000000; ulimit -t 600; RUSTC_BOOTSTRAP=1 exec "$0" "$@" -Zunstable-options --fail-fast --test-threads=1']"#;

/// Dependencies are built once and run for each mutant.
const OPTIMISED: &str = r#"--config=profile.dev.package."*".opt-level=1"#;

const TESTS: &str = "toolsieve-fuzz";
const FILTER: &str = "replay::";
const CARGO_FLAGS: [&str; 3] = ["--lib", RUNNER, OPTIMISED];

/// Change intake in small ways, and count the changes that corpus replay and the oracles notice
///
/// Exits 1 if too few are noticed. Works on a copy under `target/mutants`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask mutants --sample 20 --seed 7")]
pub(crate) struct Args {
    /// How many mutants that compile to try, at least
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,
    /// Chooses the sample
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Take the sample from the mutants whose names hold this text, such as a file's name
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// The share that must be killed
    #[arg(long, value_name = "PERCENT", default_value_t = 90.0)]
    at_least: f64,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let home = target_dir().join("mutants");
    copy_workspace(&home.join("tree"))?;
    let listed = process::read(cargo_mutants(&home)?.arg("--list"))?;
    let wanted = |name: &&str| args.only.is_empty() || args.only.iter().any(|it| name.contains(it));
    let mut names: Vec<&str> = listed.lines().filter(wanted).collect();
    fastrand::Rng::with_seed(args.seed).shuffle(&mut names);
    let all = names.len();

    let timeout = 3 * baseline(&home)? + Duration::from_secs(10);

    // Which mutants compile shows only when they are tried, so the sample is topped up.
    let mut score = Score::default();
    while !names.is_empty() && score.viable() < args.sample as usize {
        // Each batch has a fixed cost, so it allows for the fifth or so that will not compile.
        let missing = args.sample as usize - score.viable();
        let batch = names.split_off(names.len().saturating_sub(missing + missing / 4));
        step("Mutating", format_args!("{} of intake's {all} mutants", batch.len()));
        score.add(&try_batch(&home, &batch, timeout)?, &batch)?;
    }
    ensure!(score.viable() > 0, "no mutant that compiles was chosen");
    println!("{score}");
    Ok(Outcome::found_if(score.percent() < args.at_least))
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

fn cargo_mutants(home: &Path) -> Result<Command> {
    let mut command = CARGO_MUTANTS.command()?;
    in_the_copy(&mut command, home).args(["--package", "toolsieve-core", "--colors", "never"]);
    for part in NOT_INTAKE {
        command.args([
            format!("--exclude=core/src/{part}/**"),
            format!("--exclude=core/src/{part}.rs"),
        ]);
    }
    Ok(command)
}

/// Builds in the copy, into a folder of its own.
fn in_the_copy<'a>(command: &'a mut Command, home: &Path) -> &'a mut Command {
    let build = home.join("build");
    command.env("CARGO_TARGET_DIR", &build).env("CARGO_BUILD_BUILD_DIR", &build);
    command.env("CARGO_PROFILE_DEV_DEBUG", "false").current_dir(home.join("tree"))
}

/// Checks that the tests pass with no mutant, and times them. cargo-mutants would try core's own.
fn baseline(home: &Path) -> Result<Duration> {
    step("Testing", "intake as it is");
    let test = |last: &str| {
        let mut cargo = process::cargo();
        in_the_copy(&mut cargo, home)
            .args(["test", "--package", TESTS])
            .args(CARGO_FLAGS)
            .arg(last);
        process::run(cargo.stdout(std::io::stderr())).context("the tests fail with no mutant")
    };
    test("--no-run")?;
    let start = Instant::now();
    test(FILTER)?;
    Ok(start.elapsed())
}

/// Tries these mutants, and returns the folder that has their results.
fn try_batch(home: &Path, names: &[&str], timeout: Duration) -> Result<PathBuf> {
    let mut command = cargo_mutants(home)?;
    command.args(["--in-place", "--caught", "--baseline=skip", "--output"]).arg(home);
    command.arg(format!("--timeout={}", timeout.as_secs()));
    command.args(["--test-package", TESTS, "--cargo-test-arg", FILTER]);
    command.args(CARGO_FLAGS.map(|flag| format!("--cargo-arg={flag}")));
    command.args(names.iter().map(|name| format!("--re=^{}$", literally(name))));
    let status = process::status(command.stdout(std::io::stderr()))?;
    // 2 and 3 say that a mutant survived or timed out.
    ensure!(matches!(status.code(), Some(0 | 2 | 3)), "cargo-mutants failed ({status})");
    Ok(home.join("mutants.out"))
}

/// A regular expression for exactly this text.
fn literally(text: &str) -> String {
    text.chars().map(|c| format!("\\u{{{:x}}}", u32::from(c))).collect()
}

#[derive(Default)]
struct Score {
    caught: usize,
    timed_out: usize,
    unviable: usize,
    survivors: Vec<String>,
}

impl Score {
    /// cargo-mutants also tries some mutants that its filter should have left out. They do not count.
    fn add(&mut self, results: &Path, chosen: &[&str]) -> Result<()> {
        let names = |file| -> Result<Vec<String>> {
            let listed = String::from_utf8(files::read(&results.join(file))?)?;
            Ok(listed.lines().filter(|name| chosen.contains(name)).map(Into::into).collect())
        };
        self.caught += names("caught.txt")?.len();
        self.timed_out += names("timeout.txt")?.len();
        self.unviable += names("unviable.txt")?.len();
        self.survivors.extend(names("missed.txt")?);
        Ok(())
    }

    fn killed(&self) -> usize {
        self.caught + self.timed_out
    }

    fn viable(&self) -> usize {
        self.killed() + self.survivors.len()
    }

    fn percent(&self) -> f64 {
        100.0 * self.killed() as f64 / self.viable() as f64
    }
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.survivors.iter().try_for_each(|name| writeln!(f, "survived: {name}"))?;
        let Score { timed_out, unviable, .. } = self;
        let (killed, viable, percent) = (self.killed(), self.viable(), self.percent());
        write!(f, "{killed} of {viable} mutants are killed: {percent:.1}% ")?;
        write!(f, "({timed_out} by a timeout; {unviable} more did not compile)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timeout_kills_and_a_mutant_that_does_not_compile_is_not_counted() {
        let results = tempfile::tempdir().unwrap();
        let lists = [
            ("caught", "a\nb\nunasked\n"),
            ("timeout", "c\n"),
            ("unviable", "d\n"),
            ("missed", "e\n"),
        ];
        for (name, text) in lists {
            files::write(&results.path().join(format!("{name}.txt")), text).unwrap();
        }
        let mut score = Score::default();
        score.add(results.path(), &["a", "b", "c", "d", "e"]).unwrap();
        let wanted = "survived: e\n3 of 4 mutants are killed: 75.0% (1 by a timeout; 1 more did not compile)";
        assert_eq!(score.to_string(), wanted);
    }
}
