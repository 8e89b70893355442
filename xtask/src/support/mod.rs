//! What the tasks share.

pub mod process;
pub(crate) mod tree;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, io};

use anyhow::{Result, anyhow};
pub use toolsieve_campaign::Outcome;
use toolsieve_campaign::fuzzer::Fuzzer;
use toolsieve_campaign::{BuildOptions, Project};
pub use toolsieve_engine::{duration, files, jobs, step};

/// The workspace's root folder.
pub fn root() -> PathBuf {
    // Cargo's answer at run time comes first, since a checkout can move after the build.
    let manifest = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let xtask = manifest.filter(|dir| dir.ends_with("xtask"));
    let xtask = xtask.as_deref().unwrap_or(Path::new(env!("CARGO_MANIFEST_DIR")));
    xtask.parent().unwrap_or(xtask).to_owned()
}

/// The path of this program, as it was at the first call. On Linux a later look gives a path that
/// does not exist, once a build has replaced the file under a running task.
pub fn own_path() -> Result<&'static Path> {
    static PATH: LazyLock<io::Result<PathBuf>> = LazyLock::new(env::current_exe);
    PATH.as_deref().map_err(|error| anyhow!("cannot find xtask's own path: {error}"))
}

/// The folder for all that is built or generated: `CARGO_TARGET_DIR`, or `target`.
pub fn target_dir() -> PathBuf {
    let chosen = env::var_os("CARGO_TARGET_DIR").and_then(|dir| std::path::absolute(dir).ok());
    chosen.unwrap_or_else(|| root().join("target"))
}

/// This workspace, as the campaign sees it.
pub fn project() -> Result<Project> {
    let mut project = Project::around(root())?;
    project.migrate = crate::migrate::folder;
    project.keep_command = Some("cargo xtask corpus add --as-is".to_owned());
    Ok(project)
}

/// Builds one fuzz target in the usual way.
pub(crate) fn fuzzer(target: &str) -> Result<Fuzzer> {
    let project = project()?;
    Ok(project.build(&BuildOptions::default(), project.targets(&[target.to_owned()])?)?.remove(0))
}

/// Panics if a command of the manual is one of these `tasks`, and has arguments that it refuses.
pub fn assert_manual_parses(mut tasks: clap::Command) {
    let pages = files::list(&root().join("docs")).expect("the manual is there").into_iter();
    let pages = pages.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let pages = pages.chain([root().join("README.md")]).flat_map(std::fs::read_to_string);
    let manual: String = pages.collect();
    let lines = manual.lines().filter_map(|line| shlex::split(line.strip_prefix("cargo ")?));
    let mut lines: Vec<_> = lines.filter(|words| words[0] == "xtask").collect();
    // xtask itself must know every task.
    lines.retain(|words| tasks.get_name() == "xtask" || tasks.find_subcommand(&words[1]).is_some());
    assert!(!lines.is_empty());
    for words in lines {
        if let Err(error) = tasks.try_get_matches_from_mut(&words) {
            panic!("cargo {}: {error}", words.join(" "));
        }
    }
}
