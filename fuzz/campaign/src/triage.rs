//! The task `triage`: failing inputs in, one small case for each bug out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use toolsieve_engine::{
    Example, Find, Folder, Form, Limits, Mode, Search, State, Subject, excerpt, files, sealed, step,
};
use toolsieve_text::inert;

use crate::fuzzer::{Fuzzer, Fuzzers, Input, SHRINKING, Target, is_list};
use crate::project::{BuildOptions, FolderOption, Project};

const EXAMPLES: &str = "\
Examples:
  triage                        all that the fuzzers have left
  triage tools.json             one list, against every target that reads lists
  triage --target generated crash-5ba93c9d";

/// The options of `triage`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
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
struct Artifact {
    path: PathBuf,
    target: Option<String>,
}

/// Says whether any input still fails.
pub(crate) fn run(args: &Args, project: &Project) -> Result<bool> {
    let targets = project.targets(args.target.as_slice())?;
    let folder = args.folder.claim(project)?;
    let mut artifacts = Vec::new();
    for path in &args.files {
        ensure!(path.is_file(), "{} is not a file", path.display());
        let parent = path.canonicalize()?.parent().map(Path::to_owned).unwrap_or_default();
        let target = targets.iter().find(|it| args.target.is_some() || parent.ends_with(&it.name));
        artifacts.push(Artifact { path: path.clone(), target: target.map(|it| it.name.clone()) });
    }
    if args.files.is_empty() {
        artifacts = left_behind(&targets, &folder, project)?;
    }
    if artifacts.is_empty() {
        println!("Nothing to triage: no fuzzer has left a failing input.");
        return Ok(false);
    }
    let needed =
        targets.into_iter().filter(|it| artifacts.iter().any(|artifact| artifact.suits(it)));
    triage(&artifacts, &project.build(&args.build, needed.collect())?, &folder, project)
}

/// Triages what one fuzzer has just left.
pub(crate) fn report(
    paths: Vec<PathBuf>,
    fuzzer: &Fuzzer,
    folder: &Folder,
    project: &Project,
) -> Result<bool> {
    triage(&artifacts_of(&fuzzer.target, paths), std::slice::from_ref(fuzzer), folder, project)
}

fn artifacts_of(target: &Target, paths: Vec<PathBuf>) -> Vec<Artifact> {
    paths.into_iter().map(|path| Artifact { path, target: Some(target.name.clone()) }).collect()
}

fn left_behind(targets: &[Target], folder: &Folder, project: &Project) -> Result<Vec<Artifact>> {
    let (finds, mut artifacts) = (State::load(folder)?.finds, Vec::new());
    for target in targets {
        let name = &target.name;
        let open = finds.iter().filter(|it| it.is_open() && !it.lead().is_missing);
        let open = open.filter(|it| it.lead().example.input.target == *name);
        let mut paths: Vec<_> = open.map(|it| folder.file_of(&it.id, it.lead())).collect();
        paths.extend(files::list(&project.root.join("fuzz/artifacts").join(name))?);
        paths.extend(files::list(&folder.inbox(name))?);
        paths.extend(files::list(&folder.side(true).inbox(name))?);
        artifacts.extend(artifacts_of(target, paths));
    }
    Ok(artifacts)
}

impl Artifact {
    fn suits(&self, target: &Target) -> bool {
        match &self.target {
            Some(name) => *name == target.name,
            None => !is_list(&self.path) || matches!(target.input, Input::List | Input::Structured),
        }
    }

    /// How it fails the first target that it does.
    fn reproduce(&self, fuzzers: &[Fuzzer]) -> Result<Vec<Example>> {
        let form = if is_list(&self.path) { Form::Json } else { Form::Bytes };
        let (bytes, private) = (files::read(&self.path)?, Folder::is_private(&self.path));
        for fuzzer in fuzzers.iter().filter(|it| self.suits(&it.target)) {
            let bytes =
                if form == Form::Json { bytes.clone() } else { fuzzer.seal(bytes.clone())? };
            let target = fuzzer.target.name.clone();
            let input = toolsieve_engine::Input { bytes, target, form, private };
            let failures = Fuzzers::new(fuzzers).run(&input, Mode::Search)?.failures;
            if !failures.is_empty() {
                let example = |failure| Example { input: input.clone(), failure };
                return Ok(failures.into_iter().map(example).collect());
            }
        }
        Ok(Vec::new())
    }
}

fn triage(
    artifacts: &[Artifact],
    fuzzers: &[Fuzzer],
    folder: &Folder,
    project: &Project,
) -> Result<bool> {
    let mut failing = Vec::new();
    for artifact in artifacts {
        let shown = files::as_argument(&artifact.path);
        step("Replaying", &shown);
        let failures = artifact.reproduce(fuzzers)?;
        if failures.is_empty() {
            println!("passes: {}", inert::terminal(&shown));
        }
        failing.extend(failures);
    }
    // A case that may be committed is worth more than a smaller one that may not.
    failing.sort_by_key(|it| (it.input.private, it.input.bytes.len()));
    let (search, subject) = (Search::new(Limits::untimed(SHRINKING)), &mut Fuzzers::new(fuzzers));
    let mut inputs = BTreeMap::<_, u64>::new();
    for example in failing {
        let (cause, bytes) = (&example.failure.cause, example.input.bytes.len());
        step("Shrinking", format_args!("{cause} ({bytes} bytes)"));
        *inputs.entry(search.settle(subject, example)?).or_default() += 1;
    }
    let mut finds = search.finds();
    finds.sort_by(|a, b| a.failure().cause.cmp(&b.failure().cause));
    for find in &finds {
        explain(find, inputs[&Some(find.id.clone())], subject, folder, project)?;
    }
    Ok(!inputs.is_empty())
}

fn explain(
    find: &Find,
    inputs: u64,
    subject: &Fuzzers,
    folder: &Folder,
    project: &Project,
) -> Result<()> {
    let Example { input, failure } = &find.lead().example;
    let dir = folder.writable(input.private)?.join("triaged").join(&find.id);
    let (failing, readable) =
        (dir.join(input.form.file("case")), dir.join(Form::Json.file("case")));
    // The input may be an earlier case in this very folder, and has been read by now.
    files::clear_dir(&dir)?;
    files::write(&failing, &input.bytes)?;
    let list = subject.list_of(input)?;
    list.iter().try_for_each(|list| files::write(&readable, list))?;

    println!("\nfails: {} (inputs: {inputs})\n  {}", failure.cause, failure.detail);
    let bytes = list.as_deref().unwrap_or(sealed::split(&input.bytes).0);
    println!("  case, {} bytes: {}", bytes.len(), excerpt(bytes));
    println!("  reproduce: {}", project.reproduce_command(&input.target, &failing));
    if input.private {
        println!("  It derives from --lists: write a case of your own for the corpus.");
    } else if let Some(keep) = project.keep_command(&readable).filter(|_| readable.exists()) {
        println!("  once fixed: {keep}");
    }
    Ok(())
}
