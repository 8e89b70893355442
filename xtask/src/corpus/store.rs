//! The cases as they are on disk now, which may be newer than those built in.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use toolsieve_benches::covers;
use toolsieve_corpus::Case;

use crate::support::files;

pub(super) struct Store {
    dir: PathBuf,
    cases: Vec<Case>,
}

impl Store {
    pub(super) fn open(dir: PathBuf) -> Result<Store> {
        let mut cases = Vec::new();
        let read = |path: &str| fs::read(dir.join(path)).ok().map(Into::into);
        for group in fs::read_dir(&dir).with_context(|| format!("cannot list {}", dir.display()))? {
            let group = group?;
            let paths =
                if group.path().is_dir() { files::list(&group.path())? } else { Vec::new() };
            for path in paths.iter().filter(|path| path.extension().is_some_and(|it| it == "toml"))
            {
                let stem = path.file_stem().unwrap_or_default();
                let name = format!("{}/{}", group.file_name().display(), stem.display());
                cases.push(Case::from_files(&name, read)?);
            }
        }
        cases.sort_by(|a, b| a.name().cmp(b.name()));
        Ok(Store { dir, cases })
    }

    pub(super) fn cases(&self) -> &[Case] {
        &self.cases
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.cases.iter().any(|case| case.name() == name)
    }

    /// The cases with these names or in these groups; all of them for no names.
    pub(super) fn select(&self, names: &[String]) -> Result<Vec<&Case>> {
        for name in names {
            let is_known = self.cases.iter().any(|case| covers(name, case.name()));
            ensure!(is_known, "no case or group is called {name:?}");
        }
        let is_chosen = |case: &&Case| names.iter().any(|name| covers(name, case.name()));
        Ok(self.cases.iter().filter(|case| names.is_empty() || is_chosen(case)).collect())
    }

    pub(super) fn write(&self, case: &Case) -> Result<()> {
        for (path, content) in case.to_files() {
            files::write(&self.dir.join(path), content)?;
        }
        Ok(())
    }

    pub(super) fn insert(&mut self, case: Case) -> Result<()> {
        self.write(&case)?;
        self.cases.push(case);
        Ok(())
    }
}
