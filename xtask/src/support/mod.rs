//! What the tasks share.

pub(crate) mod duration;
pub(crate) mod files;
pub(crate) mod jobs;
pub(crate) mod process;
pub(crate) mod tools;
pub(crate) mod tree;

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// How a task that could be done ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// All well: exit status 0.
    Clean,
    /// Something was found: exit status 1.
    Found,
}

impl Outcome {
    pub(crate) fn found_if(found: bool) -> Self {
        if found { Self::Found } else { Self::Clean }
    }
}

/// The workspace's root folder.
pub(crate) fn root() -> PathBuf {
    // Cargo's answer at run time comes first, since a checkout can move after the build.
    let manifest = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let xtask = manifest.filter(|dir| dir.ends_with("xtask"));
    let xtask = xtask.as_deref().unwrap_or(Path::new(env!("CARGO_MANIFEST_DIR")));
    xtask.parent().unwrap_or(xtask).to_owned()
}

/// The folder for all that is built or generated: `CARGO_TARGET_DIR`, or `target`.
pub(crate) fn target_dir() -> PathBuf {
    let chosen = env::var_os("CARGO_TARGET_DIR").and_then(|dir| std::path::absolute(dir).ok());
    chosen.unwrap_or_else(|| root().join("target"))
}

/// Tells the user what is going on, the way cargo does: `step("Building", "5 targets")`.
pub(crate) fn step(verb: &str, detail: impl std::fmt::Display) {
    // A closed terminal or pipe is no reason to give up a night's work.
    let _ = writeln!(io::stderr(), "{verb:>12} {detail}");
}
