//! LLVM's coverage tools, which must be of the same major version as rustc's LLVM.

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result};
use toolsieve_campaign::fuzzer::rustc;

use crate::support::{process, step, target_dir};

/// The folder that holds `llvm-cov` and `llvm-profdata`, which are installed on first use.
pub(super) fn tools() -> Result<PathBuf> {
    let version = rustc("LLVM version")?;
    let major = version.split('.').next().unwrap_or(&version);
    let libraries = process::read(process::command("rustc").args(["--print", "target-libdir"]))?;
    let rustups = PathBuf::from(libraries.trim()).with_file_name("bin");
    let prefix = target_dir().join("tools").join(format!("llvm-{major}"));
    let condas = prefix.join("bin");
    if let Some(found) = [&rustups, &condas].into_iter().find(|bin| bin.join("llvm-cov").exists()) {
        return Ok(found.clone());
    }

    step("Installing", format_args!("the tools of LLVM {major}"));
    let failed = "cannot install LLVM's tools, which takes micromamba or rustup";
    // micromamba comes first, since it leaves the user's toolchain alone.
    if process::read(process::command("micromamba").arg("--version").stderr(Stdio::null())).is_ok()
    {
        let mut create = process::command("micromamba");
        create.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]);
        process::run(create.arg(&prefix).arg(format!("llvm-tools={major}"))).context(failed)?;
        return Ok(condas);
    }
    process::run(process::command("rustup").args(["component", "add", "llvm-tools"]))
        .context(failed)?;
    Ok(rustups)
}
