//! From targets to binaries.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::{Fuzzer, Target};
use crate::support::{files, process, step, target_dir, tools};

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
    /// AddressSanitizer, on a stable toolchain too
    Address,
}

impl BuildOptions {
    pub(crate) fn build(&self, targets: Vec<Target>) -> Result<Vec<Fuzzer>> {
        let dir = match &self.prebuilt {
            Some(dir) => std::path::absolute(dir)?,
            None => self.compile(&targets)?,
        };
        let fuzzer = |target: Target| {
            let binary = dir.join(&target.name);
            ensure!(binary.is_file(), "there is no fuzzer at {}", binary.display());
            Ok(Fuzzer { target, binary, scratch: env::temp_dir() })
        };
        targets.into_iter().map(fuzzer).collect()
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

    fn compile(&self, targets: &[Target]) -> Result<PathBuf> {
        let (sanitizer, host) = (self.sanitizer()?, rustc("host")?);
        let mut command = tools::CARGO_FUZZ.command()?;
        // Left alone, cargo-fuzz gives each crate one codegen unit, and so one core.
        command.args(["build", "--codegen-units", "16", "--sanitizer", sanitizer]);
        command.args(["--target", &host, "--target-dir"]).arg(target_dir());
        if sanitizer == "address" {
            command.env("RUSTC_BOOTSTRAP", "1");
        }
        if let [only] = targets {
            command.arg(&only.name);
        }
        step("Building", format_args!("the fuzzers (sanitizer: {sanitizer})"));
        process::run(&mut command)
            .context("cannot build the fuzzers (they need a C++ compiler)")?;
        Ok(target_dir().join(host).join("release"))
    }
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
