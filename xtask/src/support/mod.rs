//! What the tasks share.

pub(crate) mod process;
pub(crate) mod tools;
pub(crate) mod tree;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, io};

use anyhow::{Result, anyhow};
pub(crate) use toolsieve_campaign::Outcome;
use toolsieve_campaign::Project;
pub(crate) use toolsieve_engine::{duration, files, jobs, step};

/// The workspace's root folder.
pub(crate) fn root() -> PathBuf {
    // Cargo's answer at run time comes first, since a checkout can move after the build.
    let manifest = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let xtask = manifest.filter(|dir| dir.ends_with("xtask"));
    let xtask = xtask.as_deref().unwrap_or(Path::new(env!("CARGO_MANIFEST_DIR")));
    xtask.parent().unwrap_or(xtask).to_owned()
}

/// The path of this program, as it was at the first call. On Linux a later look gives a path that
/// does not exist, once a build has replaced the file under a running task.
pub(crate) fn own_path() -> Result<&'static Path> {
    static PATH: LazyLock<io::Result<PathBuf>> = LazyLock::new(env::current_exe);
    PATH.as_deref().map_err(|error| anyhow!("cannot find xtask's own path: {error}"))
}

/// The folder for all that is built or generated: `CARGO_TARGET_DIR`, or `target`.
pub(crate) fn target_dir() -> PathBuf {
    let chosen = env::var_os("CARGO_TARGET_DIR").and_then(|dir| std::path::absolute(dir).ok());
    chosen.unwrap_or_else(|| root().join("target"))
}

/// This workspace, as the campaign sees it.
pub(crate) fn project() -> Result<Project> {
    let mut project = Project::around(root())?;
    project.command = "cargo xtask".to_owned();
    project.keep_command = Some("cargo xtask corpus add --as-is".to_owned());
    Ok(project)
}
