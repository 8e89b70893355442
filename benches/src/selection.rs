//! Which families a run measures.

use std::env;
use std::path::PathBuf;
use std::process::Command;
#[cfg(feature = "families")]
use {
    crate::{Family, SIZES, families::families, families::real, recipe::Recipe},
    std::{fs, io, path::Path},
};

const VARIABLE: &str = "TOOLSIEVE_BENCH_SELECTION";

/// A choice of families. It reaches the measuring programs through the environment, because
/// criterion owns their command line.
#[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
pub struct Selection {
    /// Names of families or of their groups. None means all.
    pub only: Vec<String>,
    /// A folder of real lists in UTF-8, which adds the group `real`.
    pub lists: Option<PathBuf>,
    /// The folder of the group `slowest`, in place of the corpus's.
    pub recipes: Option<PathBuf>,
    /// Leaves out the largest size.
    pub quick: bool,
}

impl Selection {
    /// The selection that this process was given.
    pub fn from_env() -> Selection {
        let read = |json: String| serde_json::from_str(&json).expect("`pass_to` has written it");
        env::var(VARIABLE).map(read).unwrap_or_default()
    }

    /// Hands the selection to a measuring program.
    pub fn pass_to(&self, command: &mut Command) -> serde_json::Result<()> {
        serde_json::to_string(self).map(|json| _ = command.env(VARIABLE, json))
    }

    /// The chosen families. A name that matches none is an error.
    #[cfg(feature = "families")]
    pub fn families(&self) -> io::Result<Vec<Family>> {
        let mut all = Vec::new();
        if let Some(dir) = &self.lists {
            let lists = Vec::from_iter(read_all(dir, "json")?.into_iter().map(|(_, list)| list));
            if lists.iter().all(Vec::is_empty) {
                return Err(io::Error::other("every list is empty"));
            }
            all = real(lists);
        }
        all.extend(families());
        let kept = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/slowest");
        for (name, file) in read_all(self.recipes.as_ref().unwrap_or(&kept), "recipe")? {
            let recipe = Recipe::from_file(&file)
                .map_err(|error| io::Error::other(format!("cannot read {name}.recipe: {error}")))?;
            all.push(Family::recipe(format!("slowest/{name}"), recipe).choking_validators());
        }
        let is_known = |name: &&String| all.iter().any(|family| covers(name, family.name()));
        if let Some(name) = self.only.iter().find(|name| !is_known(name)) {
            return Err(io::Error::other(format!("no family or group is called {name:?}")));
        }
        all.retain(|family| {
            self.only.is_empty() || self.only.iter().any(|name| covers(name, family.name()))
        });
        for family in all.iter_mut().filter(|_| self.quick) {
            let small = family.sizes.partition_point(|&size| size < SIZES[3]);
            family.sizes = &family.sizes[..small.max(1)];
        }
        Ok(all)
    }
}

/// Whether `name` is the family itself or a group that holds it.
pub fn covers(name: &str, family: &str) -> bool {
    let rest = family.strip_prefix(name.trim_end_matches('/'));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// What stands before the first slash in a family's name.
pub fn group(family: &str) -> &str {
    family.split('/').next().unwrap_or(family)
}

/// The stem and the content of each file with this extension, in the order of their names.
#[cfg(feature = "families")]
fn read_all(dir: &Path, extension: &str) -> io::Result<Vec<(String, Vec<u8>)>> {
    let named = |path: &Path, error| io::Error::other(format!("cannot read {path:?}: {error}"));
    let mut files = Vec::new();
    for entry in fs::read_dir(dir).map_err(|error| named(dir, error))? {
        let path = entry?.path();
        if path.extension().is_some_and(|found| found == extension) {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            files.push((stem, fs::read(&path).map_err(|error| named(&path, error))?));
        }
    }
    files.sort();
    Ok(files)
}
