//! Cargo tools at pinned versions, installed on first use under `target/tools`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::{process, step, target_dir};

/// A crate named `cargo-SUBCOMMAND`.
pub(crate) struct CargoTool {
    pub(crate) subcommand: &'static str,
    pub(crate) version: &'static str,
}

impl CargoTool {
    /// `cargo SUBCOMMAND`, ready for its arguments.
    pub(crate) fn command(&self) -> Result<Command> {
        Ok(self.invoke(&self.locate()?))
    }

    fn invoke(&self, program: &Path) -> Command {
        let mut command = process::command(program);
        command.arg(self.subcommand);
        command
    }

    fn locate(&self) -> Result<PathBuf> {
        let name = format!("cargo-{}", self.subcommand);
        let home = target_dir().join("tools");
        let ours = home.join("bin").join(&name);
        let candidates = [ours.clone(), PathBuf::from(&name)];
        if let Some(found) = candidates.into_iter().find(|path| self.is_pinned(path)) {
            return Ok(found);
        }
        step("Installing", format_args!("{name} {} into {}", self.version, home.display()));
        // The tools only drive other programs, so an unoptimised build loses nothing.
        process::run(
            process::cargo()
                .args(["install", &name, "--version", self.version])
                // `--debug` alone would leave a tool's own manifest free to optimise its dependencies.
                .args(["--config", r#"profile.dev.package."*".opt-level=0"#])
                .args(["--config", "profile.dev.debug=false"])
                .args(["--locked", "--debug", "--force", "--root"])
                .arg(&home),
        )
        .with_context(|| format!("cannot install {name}"))?;
        Ok(ours)
    }

    fn is_pinned(&self, program: &Path) -> bool {
        let answer = process::read(self.invoke(program).arg("--version").stderr(Stdio::null()));
        answer.is_ok_and(|text| text.split_whitespace().any(|word| word == self.version))
    }
}
