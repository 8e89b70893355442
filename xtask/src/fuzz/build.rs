//! From targets to binaries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::{Fuzzer, Target};
use crate::support::{files, process, root, step, target_dir};

/// How the fuzzers are got.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Building")]
pub(crate) struct BuildOptions {
    /// [default: address on a nightly toolchain, otherwise none]
    #[arg(long, short, value_enum)]
    sanitizer: Option<Sanitizer>,
    /// Build nothing: take the fuzzers' binaries from this folder
    #[arg(long, value_name = "DIR", conflicts_with = "sanitizer")]
    prebuilt: Option<PathBuf>,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
enum Sanitizer {
    /// Coverage and debug assertions only
    None,
    /// AddressSanitizer, on a stable toolchain too, for all targets but the hunters
    Address,
}

impl BuildOptions {
    pub(crate) fn build(&self, targets: Vec<Target>) -> Result<Vec<Fuzzer>> {
        self.build_in(&root(), &target_dir().join("fuzzers"), targets)
    }

    /// Builds the fuzzers of `workspace`, under `home`.
    pub(crate) fn build_in(
        &self,
        workspace: &Path,
        home: &Path,
        targets: Vec<Target>,
    ) -> Result<Vec<Fuzzer>> {
        // A sanitizer takes over the copies and allocations that a hunter counts.
        let chosen = self.sanitizer()?;
        let sanitizer_of = |target: &Target| if target.counts_work { "none" } else { chosen };
        let mut dirs = BTreeMap::new();
        for sanitizer in targets.iter().map(sanitizer_of).collect::<BTreeSet<_>>() {
            let these = targets.iter().filter(|target| sanitizer_of(target) == sanitizer);
            let dir = match &self.prebuilt {
                Some(dir) => std::path::absolute(dir)?,
                None => compile(workspace, &home.join(sanitizer), sanitizer, these)?,
            };
            dirs.insert(sanitizer, dir);
        }
        let fuzzer = |target: Target| {
            let binary = dirs[sanitizer_of(&target)].join(&target.name);
            ensure!(binary.is_file(), "there is no fuzzer at {}", binary.display());
            Ok(Fuzzer { target, binary, scratch: env::temp_dir(), variable: None })
        };
        targets.into_iter().map(fuzzer).collect()
    }

    pub(crate) fn is_prebuilt(&self) -> bool {
        self.prebuilt.is_some()
    }

    /// The sanitizer in force, in a word.
    pub(crate) fn sanitizer(&self) -> Result<&'static str> {
        Ok(match self.sanitizer {
            _ if self.prebuilt.is_some() => "unknown",
            Some(Sanitizer::Address) => "address",
            None if rustc("release")?.ends_with("-nightly") => "address",
            _ => "none",
        })
    }
}

fn compile<'t>(
    workspace: &Path,
    dir: &Path,
    sanitizer: &str,
    targets: impl Iterator<Item = &'t Target>,
) -> Result<PathBuf> {
    let (host, mut cargo) = (rustc("host")?, process::cargo());
    cargo.current_dir(workspace).args(["build", "--release", "--package", "toolsieve-fuzz"]);
    // With a target named, build scripts and macros are compiled without the flags.
    cargo.args(["--target", &host, "--target-dir"]).arg(dir);
    cargo.args(targets.map(|target| format!("--bin={}", target.name)));
    let flags = if sanitizer == "address" { "-Zsanitizer=address" } else { "" };
    cargo.envs((sanitizer == "address").then_some(("RUSTC_BOOTSTRAP", "1")));
    super::target::instrument()?.apply(&mut cargo, dir, flags)?;
    step("Building", format_args!("the fuzzers (sanitizer: {sanitizer})"));
    process::run(&mut cargo).context("cannot build the fuzzers (they need a C++ compiler)")?;
    Ok(dir.join(host).join("release"))
}

impl Fuzzer {
    /// Works from a copy in `dir` from now on, which a later build cannot swap under us.
    pub(crate) fn move_to(&mut self, dir: &Path) -> Result<()> {
        let copy = dir.join(&self.target.name);
        let is_same = copy.canonicalize().ok() == self.binary.canonicalize().ok();
        ensure!(!is_same, "{} is where the fuzzers are built", dir.display());
        files::remove(&copy)?;
        // A linker replaces its output rather than writing into it, so a hard link is as good.
        fs::hard_link(&self.binary, &copy)
            .or_else(|_| fs::copy(&self.binary, &copy).map(drop))
            .with_context(|| format!("cannot write {}", copy.display()))?;
        (self.binary, self.scratch) = (copy, dir.to_owned());
        Ok(())
    }
}

/// One field of `rustc -vV`.
pub(crate) fn rustc(field: &str) -> Result<String> {
    let text = process::read(process::command("rustc").arg("-vV"))?;
    let value = text.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(": "));
    Ok(value.with_context(|| format!("`rustc -vV` names no {field}"))?.to_owned())
}
