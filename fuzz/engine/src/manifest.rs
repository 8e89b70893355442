//! `fuzz/Cargo.toml`, which declares a crate's fuzz targets.
//!
//! A campaign reads it, and so does a target that plain `cargo fuzz` has started. So both run a
//! target in the same way.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// An input that takes longer than this is a find.
pub const TIMEOUT: Duration = Duration::from_secs(10);

/// The table `[package.metadata]`.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// What a user types before `triage`.
    pub command: String,
    /// Which packages the fuzzers see into.
    pub instrument: Instrument,
    /// In the order of their names.
    pub targets: Vec<Target>,
}

/// The table `[package.metadata.instrument]`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Instrument {
    /// The packages whose edges guide the fuzzers.
    pub under_test: Vec<String>,
    /// Packages that use those, and only judge. Their edges would guide a fuzzer nowhere.
    #[serde(default)]
    pub oracles: Vec<String>,
    /// Further packages whose comparisons a hunter counts.
    #[serde(default)]
    pub counted: Vec<String>,
}

/// One entry of `[package.metadata.targets]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Target {
    /// The name of its binary.
    #[serde(skip)]
    pub name: String,
    /// What it tries, in a few words.
    pub about: String,
    /// What its input stands for.
    pub input: Input,
    /// libFuzzer's dictionary.
    pub dictionary: Option<PathBuf>,
    /// The bytes of its longest input.
    pub max_len: usize,
    /// Whether it is a hunter, which counts work to climb toward the slowest inputs.
    pub counts_work: bool,
    /// Whether an input is also kept for running a known edge a new number of times. That pays
    /// where runs are quick. Elsewhere it fills the corpus with inputs that are all much alike.
    pub hit_counts: bool,
    /// Its share of the committed bytes, where a project limits those.
    pub weight: u32,
    /// The folder of the inputs that the project keeps in its repository.
    #[serde(skip)]
    pub committed_inputs: PathBuf,
}

/// What a target's input stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    /// It is a list, as a server would send it.
    List,
    /// It is the choices from which the target builds a list.
    Structured,
    /// It is the choices from which the target builds something else, such as a history.
    Choices,
    /// It is no list, and means what it says: a stream of frames, a recipe.
    Other,
}

impl Default for Target {
    fn default() -> Self {
        Self {
            name: String::new(),
            about: String::new(),
            input: Input::List,
            dictionary: None,
            max_len: 4096,
            counts_work: false,
            hit_counts: false,
            weight: 1,
            committed_inputs: PathBuf::new(),
        }
    }
}

impl Target {
    /// libFuzzer's flags for fuzzing this target.
    pub fn flags(&self) -> Vec<OsString> {
        let dictionary = self.dictionary.iter().map(|path| flag("-dict=", path));
        let flags = [
            format!("-max_len={}", self.max_len),
            // Working out which inputs have rare features takes much of a fast fuzzer's time. A
            // hunter is slow, and needs it: its rare features are the highest costs.
            format!("-entropic={}", u8::from(self.counts_work)),
            self.counters_flag(),
        ];
        flags.into_iter().map(OsString::from).chain(dictionary).collect()
    }

    /// The flag that says what counts as coverage.
    pub fn counters_flag(&self) -> String {
        format!("-use_counters={}", u8::from(self.hit_counts || self.counts_work))
    }
}

/// A flag of libFuzzer whose value is a path.
pub fn flag(name: &str, path: &Path) -> OsString {
    let mut flag = OsString::from(name);
    flag.push(path);
    flag
}

#[derive(Deserialize)]
struct File {
    package: Package,
    #[serde(default)]
    bin: Vec<Bin>,
}

#[derive(Deserialize)]
struct Bin {
    name: String,
}

#[derive(Deserialize)]
struct Package {
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    command: Option<String>,
    /// The committed inputs, in a folder for each target. The default is cargo-fuzz's.
    corpus: Option<PathBuf>,
    instrument: Option<Instrument>,
    targets: BTreeMap<String, Target>,
}

impl Manifest {
    /// Reads `Cargo.toml` in the folder `fuzz`.
    pub fn read(fuzz: &Path) -> Result<Self> {
        let path = fuzz.join("Cargo.toml");
        let read = || Self::parse(fuzz, &fs::read(&path)?);
        read().with_context(|| format!("in {}", path.display()))
    }

    fn parse(fuzz: &Path, text: &[u8]) -> Result<Self> {
        let File { package, bin } = toml::from_slice(&toolsieve_text::decode(text))?;
        let Metadata { command, corpus, instrument, targets } = package.metadata;
        for Bin { name } in bin {
            ensure!(targets.contains_key(&name), "{name} has no [package.metadata.targets.{name}]");
        }
        ensure!(!targets.is_empty(), "there is no [package.metadata.targets]");
        let corpus = corpus.map_or_else(|| fuzz.join("corpus"), |it| fuzz.with_file_name(it));
        let place = |(name, target): (String, Target)| {
            ensure!(target.weight > 0, "{name} has a weight of 0, so it could keep no input");
            let dictionary = target.dictionary.as_ref().map(|path| fuzz.join(path));
            Ok(Target { committed_inputs: corpus.join(&name), dictionary, name, ..target })
        };
        Ok(Self {
            command: command.unwrap_or_else(|| "cargo toolsieve".to_owned()),
            instrument: instrument.context("there is no [package.metadata.instrument]")?,
            targets: targets.into_iter().map(place).collect::<Result<_>>()?,
        })
    }
}

#[test]
fn a_manifest_that_leaves_something_out_is_refused() {
    let parse = |rest| Manifest::parse(Path::new("fuzz"), format!("[package]\n{rest}").as_bytes());
    for (manifest, cause) in [
        ("[[bin]]\nname = 'stray'", "stray has no [package.metadata.targets.stray]"),
        ("", "there is no [package.metadata.targets]"),
        ("[package.metadata.targets.a]", "there is no [package.metadata.instrument]"),
    ] {
        assert_eq!(parse(manifest).unwrap_err().to_string(), cause);
    }
}
