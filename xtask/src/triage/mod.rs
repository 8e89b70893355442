//! `cargo xtask triage`: failing inputs in, one small case for each cause out.

mod shrink;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use toolsieve_core::inert;

pub(crate) use self::shrink::{CaseFiles, excerpt, shrink};
use crate::fuzz::{
    BuildOptions, Failure, Folder, FolderOption, Fuzzer, Input, Judging, Target, is_list,
    is_private,
};
use crate::support::{Outcome, files, root, step};

const EXAMPLES: &str = "\
Examples:
  cargo xtask triage                        all that the fuzzers have left
  cargo xtask triage tools.json             one list, against every target that reads lists
  cargo xtask triage --target generated crash-5ba93c9d";

/// Reproduce failing inputs, group them by cause, and shrink each cause to a readable case
///
/// Exits 1 if any input still fails.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Lists (*.json) or fuzzer inputs [default: fuzz/artifacts and the campaign's open finds]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The target to judge them [default: the one that a file's folder is named after, or each]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    #[command(flatten)]
    folder: FolderOption,
    #[command(flatten)]
    build: BuildOptions,
}

/// A file that may fail, and the target it came from if that is known.
struct Suspect {
    path: PathBuf,
    target: Option<String>,
}

/// The inputs that fail for one cause, and the smallest of them.
struct Group<'a> {
    count: usize,
    fuzzer: &'a Fuzzer,
    bytes: Vec<u8>,
    failure: Failure,
    as_list: bool,
    private: bool,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let targets = Target::select(args.target.as_slice())?;
    let folder = args.folder.create()?;
    let mut suspects = Vec::new();
    for path in &args.files {
        ensure!(path.is_file(), "{} is not a file", path.display());
        let parent = path.canonicalize()?.parent().map(Path::to_owned).unwrap_or_default();
        let target = targets.iter().find(|it| args.target.is_some() || parent.ends_with(&it.name));
        suspects.push(Suspect { path: path.clone(), target: target.map(|it| it.name.clone()) });
    }
    if args.files.is_empty() {
        suspects = left_behind(&targets, &folder)?;
    }
    if suspects.is_empty() {
        println!("Nothing to triage: no fuzzer has left a failing input.");
        return Ok(Outcome::Clean);
    }
    let needed = targets.into_iter().filter(|it| suspects.iter().any(|suspect| suspect.suits(it)));
    triage(&suspects, &args.build.build(needed.collect())?, &folder)
}

/// Triages what one fuzzer has just left.
pub(crate) fn report(paths: &[PathBuf], fuzzer: &Fuzzer, folder: &Folder) -> Result<Outcome> {
    triage(&suspects_of(&fuzzer.target, paths), std::slice::from_ref(fuzzer), folder)
}

/// A name for a cause that is safe in a path, a page and a command.
pub(crate) fn id_of(cause: &str) -> String {
    let words = cause.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words: String = words.take(3).collect::<Vec<_>>().join("-").chars().take(48).collect();
    format!("{words}-{}", &files::hash(cause.as_bytes())[..6])
}

fn suspects_of(target: &Target, paths: &[PathBuf]) -> Vec<Suspect> {
    let suspect =
        |path: &PathBuf| Suspect { path: path.clone(), target: Some(target.name.clone()) };
    paths.iter().map(suspect).collect()
}

fn left_behind(targets: &[Target], folder: &Folder) -> Result<Vec<Suspect>> {
    let mut suspects = Vec::new();
    for target in targets {
        let name = &target.name;
        let mut paths = crate::campaign::open_inputs(folder, name)?;
        paths.extend(files::list(&root().join("fuzz/artifacts").join(name))?);
        paths.extend(files::list(&folder.inbox(name))?);
        paths.extend(files::list(&folder.side(true).inbox(name))?);
        suspects.extend(suspects_of(target, &paths));
    }
    Ok(suspects)
}

impl Suspect {
    fn suits(&self, target: &Target) -> bool {
        match &self.target {
            Some(name) => *name == target.name,
            None => !is_list(&self.path) || target.input != Input::Other,
        }
    }

    /// The first target that it fails.
    fn reproduce<'a>(&self, fuzzers: &'a [Fuzzer]) -> Result<Option<Group<'a>>> {
        let bytes = files::read(&self.path)?;
        for fuzzer in fuzzers.iter().filter(|fuzzer| self.suits(&fuzzer.target)) {
            let judging = fuzzer.judging_of(&self.path);
            if let Some(failure) = fuzzer.replay(&bytes, judging)? {
                let (as_list, private) = (judging.as_list, is_private(&self.path));
                return Ok(Some(Group { count: 1, fuzzer, bytes, failure, as_list, private }));
            }
        }
        Ok(None)
    }
}

fn triage(suspects: &[Suspect], fuzzers: &[Fuzzer], folder: &Folder) -> Result<Outcome> {
    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    for suspect in suspects {
        let shown = inert::terminal(&files::as_argument(&suspect.path)).into_owned();
        step("Replaying", &shown);
        let Some(mut group) = suspect.reproduce(fuzzers)? else {
            println!("passes: {shown}");
            continue;
        };
        if let Some(earlier) = groups.remove(&group.failure.cause) {
            let count = earlier.count + 1;
            // A case that may be committed is worth more than a smaller one that may not.
            group = std::cmp::min_by_key(earlier, group, |it| (it.private, it.bytes.len()));
            group.count = count;
        }
        groups.insert(group.failure.cause.clone(), group);
    }
    groups.values().try_for_each(|group| explain(group, folder))?;
    Ok(Outcome::found_if(!groups.is_empty()))
}

fn explain(group: &Group, folder: &Folder) -> Result<()> {
    let Group { count, fuzzer, bytes, failure, as_list, private } = group;
    step("Shrinking", format_args!("{} ({} bytes)", failure.cause, bytes.len()));
    let judging = Judging { as_list: *as_list, ..Judging::default() };
    let shrunk = shrink(fuzzer, bytes, failure, judging)?;
    let side = folder.side(*private);
    if *private {
        side.mark_private()?;
    }
    let case = CaseFiles::in_dir(&side.join("triaged").join(id_of(&failure.cause)));
    case.write(&shrunk)?;

    println!("\nfails: {} (inputs: {count})\n  {}", failure.cause, shrunk.failure.detail);
    if let Some(path) = case.readable() {
        let bytes = files::read(path)?;
        println!("  case, {} bytes: {}", bytes.len(), excerpt(&bytes));
    }
    if let Some(path) = case.failing() {
        println!("  reproduce: {}", reproduce_command(&fuzzer.target.name, path));
    }
    if *private {
        println!("  It derives from --lists: write a case of your own for the corpus.");
    } else if case.list.exists() {
        println!("  once fixed: {}", keep_command(&case.list));
    }
    Ok(())
}

pub(crate) fn reproduce_command(target: &str, path: &Path) -> String {
    format!("cargo xtask triage --target {target} {}", files::as_argument(path))
}

pub(crate) fn keep_command(list: &Path) -> String {
    format!("cargo xtask corpus add --as-is {}", files::as_argument(list))
}
