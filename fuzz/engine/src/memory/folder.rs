//! The folder that is kept from night to night.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::{Input, OwnFolder, Purpose, Saved, files, hash};

/// Marks a folder whose contents derive from other people's lists.
const PRIVATE_MARK: &str = "PRIVATE";
const ALL: &str = "*\n";
const ALL_BUT_FINDS: &str =
    "/*\n!/.gitignore\n!/.toolsieve\n!/accepted.json\n!/finds\n!/state.json\n";

/// A folder for finds, inputs and reports.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// The folder at `path`, for reading.
    pub fn at(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(std::path::absolute(path)?))
    }

    /// The folder at `path`, created if need be. Files in it will be replaced and removed, so one
    /// that holds anything else is refused.
    pub fn claim(path: impl AsRef<Path>) -> Result<Self> {
        Self::claim_ignoring(path.as_ref(), ALL)
    }

    /// Like [`claim`](Self::claim), for a folder whose finds git may track.
    pub fn claim_for_git(path: impl AsRef<Path>) -> Result<Self> {
        Self::claim_ignoring(path.as_ref(), ALL_BUT_FINDS)
    }

    fn claim_ignoring(path: &Path, ignored: &str) -> Result<Self> {
        // Before folders had a mark, each ignored itself.
        let (ignore, is_old) = (path.join(".gitignore"), !path.join(".toolsieve").exists());
        OwnFolder::claim(path, Purpose::Finds)?;
        if !ignore.exists() || (is_old && files::read(&ignore)? == ALL.as_bytes()) {
            files::write(&ignore, ignored)?;
        }
        Self::at(path)
    }

    /// An empty folder within this one, for a run that remembers nothing.
    pub fn afresh(&self, name: &str) -> Result<Self> {
        let folder = Self(self.join(name));
        files::create_dir(&folder.0)?;
        let _lock = folder.lock()?;
        files::clear_dir(&folder.0)?;
        Ok(folder)
    }

    /// Keeps other campaigns out until the file is dropped or we die.
    pub(super) fn lock(&self) -> Result<File> {
        let file = File::options().create(true).append(true).open(self.join("lock"));
        let file = file.with_context(|| format!("cannot write in {}", self.0.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => {
                bail!("another campaign is using {}: wait, or pass --dir", self.0.display())
            }
            Err(TryLockError::Error(error)) => Err(error).context("cannot lock the folder"),
        }
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A path within it.
    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    /// Whether the two are one folder.
    pub fn is(&self, other: &Self) -> bool {
        self.0.canonicalize().ok() == other.0.canonicalize().ok()
    }

    /// If `private`, the twin of this folder for all that derives from other people's lists.
    #[must_use]
    pub fn side(&self, private: bool) -> Self {
        if private { Self(self.join("private")) } else { self.clone() }
    }

    /// Like [`side`](Self::side), for writing: the private side is marked as such.
    pub fn writable(&self, private: bool) -> Result<Self> {
        let side = self.side(private);
        if private && !side.join(PRIVATE_MARK).exists() {
            side.mark_private()?;
        }
        Ok(side)
    }

    /// The folder of the inputs of the find with this id.
    pub fn find_dir(&self, id: &str) -> PathBuf {
        self.join("finds").join(id)
    }

    /// Where one input of the find with this id is.
    pub fn file_of(&self, id: &str, saved: &Saved) -> PathBuf {
        self.side(saved.example.input.private).find_dir(id).join(&saved.file)
    }

    /// Leaves a notice that nothing in this folder may be committed.
    fn mark_private(&self) -> Result<()> {
        let notice = "This folder derives from other people's lists. Commit nothing from it.\n";
        files::write(&self.join(PRIVATE_MARK), notice)
    }

    /// Whether `path` lies in a folder that is marked private.
    pub fn is_private(path: &Path) -> bool {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        path.ancestors().any(|dir| dir.join(PRIVATE_MARK).is_file())
    }

    /// A target's working corpus.
    pub fn inputs(&self, target: &str) -> PathBuf {
        self.join("inputs").join(target)
    }

    /// What lasts for one night only. It may hold copies of other people's lists.
    pub fn scratch(&self) -> PathBuf {
        self.join("scratch")
    }

    /// Empties [`scratch`](Self::scratch), and gives it.
    pub fn clear_scratch(&self) -> Result<PathBuf> {
        files::clear_dir(&self.scratch())?;
        Self(self.scratch()).mark_private()?;
        Ok(self.scratch())
    }

    /// A target's failing inputs that have not been recorded yet.
    pub fn inbox(&self, target: &str) -> PathBuf {
        self.join("inbox").join(target)
    }

    /// Leaves an input in the inbox for the next run, and says where.
    pub(super) fn hand_in(&self, input: &Input) -> Result<PathBuf> {
        let inbox = self.writable(input.private)?.inbox(&input.target);
        let path = inbox.join(input.form.file(&hash(&input.bytes)));
        files::write(&path, &input.bytes).map(|()| path)
    }
}
