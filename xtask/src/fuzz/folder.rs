//! The folder that campaigns work in, and keep from night to night. Git tracks none of it.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::support::{files, root};

/// Marks a folder whose contents derive from `--lists`.
const PRIVATE_MARK: &str = "PRIVATE";
const LOCK: &str = "lock";

#[derive(clap::Args)]
pub(crate) struct FolderOption {
    /// The folder for inputs, finds and reports [default: .campaign in the workspace]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

impl FolderOption {
    pub(crate) fn create(&self) -> Result<Folder> {
        let folder = self.dir.as_deref().map_or_else(|| Ok(Folder::usual()), Folder::at)?;
        folder.claim()?;
        Ok(folder)
    }
}

#[derive(Clone)]
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub(crate) fn usual() -> Self {
        Self(root().join(".campaign"))
    }

    pub(crate) fn at(path: &Path) -> Result<Self> {
        Ok(Self(std::path::absolute(path)?))
    }

    /// Campaigns replace and remove files, so they take no folder that holds anything else.
    fn claim(&self) -> Result<()> {
        let is_ours = [LOCK, "state.json"].iter().any(|name| self.join(name).exists());
        let is_empty = self.0.read_dir().map_or(true, |mut entries| entries.next().is_none());
        ensure!(is_ours || is_empty, "{} holds other files: name a new folder", self.0.display());
        let is_committed = self.0.starts_with(root().join("corpus"));
        ensure!(!is_committed, "{} is inside the committed corpus", self.0.display());
        files::create_dir(&self.0)?;
        self.open_lock()?;
        files::write(&self.join(".gitignore"), "*\n")
    }

    /// Keeps other campaigns out until the file is dropped or we die.
    pub(crate) fn lock(&self) -> Result<File> {
        let file = self.open_lock()?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => {
                bail!("another campaign is using {}: wait, or pass --dir", self.0.display())
            }
            Err(TryLockError::Error(error)) => Err(error).context("cannot lock the folder"),
        }
    }

    fn open_lock(&self) -> Result<File> {
        let file = File::options().create(true).append(true).open(self.join(LOCK));
        file.with_context(|| format!("cannot write in {}", self.0.display()))
    }

    /// The twin of this folder for all that derives from `--lists`, or else this folder.
    pub(crate) fn side(&self, private: bool) -> Self {
        if private { Self(self.join("private")) } else { self.clone() }
    }

    pub(crate) fn mark_private(&self) -> Result<()> {
        let notice = "This folder derives from other people's lists. Commit nothing from it.\n";
        files::write(&self.join(PRIVATE_MARK), notice)
    }

    pub(crate) fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    /// The working corpus of a target.
    pub(crate) fn inputs(&self, target: &str) -> PathBuf {
        self.join("inputs").join(target)
    }

    /// Inputs of the working corpus that fail at present, set aside until the next campaign.
    pub(crate) fn held(&self, target: &str) -> PathBuf {
        self.join("held").join(target)
    }

    /// Failing inputs that no campaign has recorded yet.
    pub(crate) fn inbox(&self, target: &str) -> PathBuf {
        self.join("inbox").join(target)
    }

    /// Lists that would make good cases, for `corpus accept`.
    pub(crate) fn proposals(&self) -> PathBuf {
        self.join("proposals")
    }

    /// What lasts for one campaign only. It may hold copies of `--lists`.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.join("scratch")
    }

    pub(crate) fn clear_scratch(&self) -> Result<PathBuf> {
        files::clear_dir(&self.scratch())?;
        Self(self.scratch()).mark_private()?;
        Ok(self.scratch())
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.0.canonicalize().ok() == other.0.canonicalize().ok()
    }

    pub(crate) fn find(&self, id: &str) -> PathBuf {
        self.join("finds").join(id)
    }
}

/// Whether `path` derives from `--lists`, and so must never be committed.
pub(crate) fn is_private(path: &Path) -> bool {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    path.ancestors().any(|dir| dir.join(PRIVATE_MARK).is_file())
}
