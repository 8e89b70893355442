//! The sources of core and of the families, now and in the past.

use anyhow::{Context, Result};

use crate::support::{files, process, root};

/// All that decides how fast core is.
pub(super) const CORE: [&str; 7] = [
    "core/src",
    "core/Cargo.toml",
    "core/README.md",
    "text/src",
    "text/Cargo.toml",
    "Cargo.toml",
    "Cargo.lock",
];

pub(super) struct Revision {
    /// `None` for the working tree.
    hash: Option<String>,
    pub(super) title: String,
}

impl Revision {
    pub(super) fn working_tree() -> Revision {
        Revision { hash: None, title: "the working tree".into() }
    }

    pub(super) fn named(name: &str) -> Result<Revision> {
        let commit = format!("{name}^{{commit}}");
        let found = git(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit]);
        let hash = found.ok().with_context(|| format!("git knows no revision {name:?}"))?;
        commits(&["-1", hash.trim()])?.pop().context("git names no commit")
    }

    /// The path and the text of each file under `paths`.
    pub(super) fn sources(&self, paths: &[&str]) -> Result<Vec<(String, Vec<u8>)>> {
        let listing = match &self.hash {
            Some(hash) => vec!["ls-tree", "-r", "--name-only", hash],
            None => vec!["ls-files", "--cached", "--others", "--exclude-standard"],
        };
        let paths = git(&[&listing, &["-z", "--"][..], paths].concat())?;
        let mut sources = Vec::new();
        for path in paths.split_terminator('\0') {
            let text = match &self.hash {
                Some(hash) => git(&["show", &format!("{hash}:./{path}")])?.into(),
                None if !root().join(path).exists() => continue,
                None => files::read(&root().join(path))?,
            };
            sources.push((path.to_owned(), text));
        }
        sources.sort();
        Ok(sources)
    }
}

/// The commits after `base` that touch core, oldest first, and then the working tree.
pub(super) fn since(base: &Revision) -> Result<Vec<Revision>> {
    let range = format!("{}..HEAD", base.hash.as_deref().unwrap_or("HEAD"));
    let mut later = commits(&[&["--first-parent", "--reverse", &range, "--"][..], &CORE].concat())?;
    later.push(Revision::working_tree());
    Ok(later)
}

fn commits(selection: &[&str]) -> Result<Vec<Revision>> {
    let log = git(&[&["log", "--no-show-signature", "--format=%h %s"], selection].concat())?;
    let commit = |line: &str| Revision {
        hash: line.split(' ').next().map(str::to_owned),
        title: toolsieve_text::inert::terminal(line).into_owned(),
    };
    Ok(log.lines().map(commit).collect())
}

fn git(args: &[&str]) -> Result<String> {
    process::read(process::command("git").args(args))
}
