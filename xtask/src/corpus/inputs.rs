//! The committed fuzzer inputs: `corpus minimize` and `corpus merge`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use toolsieve_campaign::BuildOptions;
use toolsieve_campaign::fuzzer::{Pruning, Target};
use toolsieve_engine::{CorpusSize, Folder};

use crate::support::{Outcome, files, project, step};

/// All committed fuzzer inputs together stay under this many bytes, on disk too.
const COMMITTED_BUDGET: u64 = 4_800_000;

/// Drop the committed fuzzer inputs that add no coverage, or that pass the budget
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask corpus minimize --target json")]
pub(super) struct MinimizeArgs {
    /// Only this fuzz target; may be repeated
    #[arg(long = "target", value_name = "TARGET")]
    targets: Vec<String>,
    #[command(flatten)]
    build: BuildOptions,
}

/// Commit the fuzzer inputs of other folders that add coverage, within the budget
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask corpus merge .campaign fuzz/corpus")]
pub(super) struct MergeArgs {
    /// A campaign's folder, or one that holds a folder for each target
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    #[command(flatten)]
    minimize: MinimizeArgs,
}

pub(super) fn minimize(args: &MinimizeArgs) -> Result<Outcome> {
    prune(project()?.targets(&args.targets)?, &args.build, &[])
}

pub(super) fn merge(args: &MergeArgs) -> Result<Outcome> {
    let mut targets = project()?.targets(&args.minimize.targets)?;
    let mut offered = Vec::new();
    for dir in &args.dirs {
        let (shown, folder, before) = (dir.display(), Folder::at(dir)?, offered.len());
        for target in &targets {
            for inputs in [folder.inputs(&target.name), folder.join(&target.name)] {
                ensure!(!Folder::is_private(&inputs), "{shown} derives from other people's lists");
                if !files::list(&inputs)?.is_empty() {
                    offered.push(inputs);
                }
            }
        }
        ensure!(offered.len() > before, "{shown} has no inputs in inputs/TARGET or TARGET");
    }
    targets.retain(|target| offered.iter().any(|dir| dir.ends_with(&target.name)));
    prune(targets, &args.minimize.build, &offered)
}

/// Each folder of `offered` bears the name of its target.
fn prune(targets: Vec<Target>, build: &BuildOptions, offered: &[PathBuf]) -> Result<Outcome> {
    let project = project()?;
    let weights: u64 = project.targets(&[])?.iter().map(|target| u64::from(target.weight)).sum();
    for fuzzer in project.build(build, targets)? {
        let name = &fuzzer.target.name;
        let budget = COMMITTED_BUDGET * u64::from(fuzzer.target.weight) / weights;
        step("Pruning", name);
        let offered: Vec<_> = offered.iter().filter(|dir| dir.ends_with(name)).cloned().collect();
        let into = &fuzzer.target.committed_inputs;
        let before = CorpusSize::of(into)?;
        let after =
            fuzzer.prune(&Pruning { into, offered: &offered, given: &[], budget, known: &[] })?;
        println!(
            "{name}: {} -> {} inputs, {} -> {} bytes",
            before.inputs, after.inputs, before.bytes, after.bytes
        );
    }
    Ok(Outcome::Clean)
}

#[test]
fn committed_inputs_stay_under_five_megabytes() {
    use toolsieve_campaign::fuzzer::size_on_disk;

    let targets = project().unwrap().targets(&[]).unwrap();
    let inputs = targets.iter().flat_map(|it| files::list(&it.committed_inputs).unwrap());
    let size: u64 = inputs.map(|path| size_on_disk(path.metadata().unwrap().len())).sum();
    assert!((1..5_000_000).contains(&size), "{size} bytes: run `cargo xtask corpus minimize`");
}
