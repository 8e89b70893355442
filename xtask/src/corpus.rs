//! `cargo xtask corpus`: the committed fuzzer inputs. The corpus's own program does the rest.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use toolsieve_campaign::BuildOptions;
use toolsieve_campaign::fuzzer::{Pruning, Target};
use toolsieve_engine::{CorpusSize, Folder};

use crate::migrate;
use crate::support::process::{self, Words};
use crate::support::{Outcome, project, step};

/// All committed fuzzer inputs together stay under this many bytes, on disk too.
const COMMITTED_BUDGET: u64 = 4_800_000;

const EXAMPLES: &str = "\
Examples:
  cargo xtask corpus check
  cargo xtask corpus add server.log --name required-as-text --reason \"Seen on a PHP server.\"
  cargo xtask corpus bless --only reference";

/// Look after the named cases and the committed fuzzer inputs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a case of a list, a log, a tool or a schema
    Add(Words),
    /// Take the cases that a campaign proposed
    Accept(Words),
    /// Drop a campaign's proposals for good
    Reject(Words),
    /// Replay every case; exit 1 if intake no longer does what one records
    Check(Words),
    /// Record what intake does now, and show each change
    Bless(Words),
    /// Show the findings that have the fewest cases
    Stats(Words),
    Minimize(MinimizeArgs),
    Merge(MergeArgs),
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    match args.action {
        Action::Minimize(args) => prune(&args, &[]),
        Action::Merge(args) => prune(&args.minimize, &args.dirs),
        _ => process::hand_on(process::program("toolsieve-corpus", "corpus", "program")),
    }
}

/// Drop the committed fuzzer inputs that add no coverage, or that pass the budget
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask corpus minimize --target json")]
struct MinimizeArgs {
    /// Only this fuzz target; may be repeated
    #[arg(long = "target", value_name = "TARGET")]
    targets: Vec<String>,
    #[command(flatten)]
    build: BuildOptions,
}

/// Commit the fuzzer inputs of other folders that add coverage, within the budget
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask corpus merge .campaign fuzz/corpus")]
struct MergeArgs {
    /// A campaign's folder, or one that holds a folder for each target
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    #[command(flatten)]
    minimize: MinimizeArgs,
}

/// Keeps the best of the committed inputs and of those in `dirs`.
fn prune(args: &MinimizeArgs, dirs: &[PathBuf]) -> Result<Outcome> {
    let project = project()?;
    let mut targets = project.targets(&args.targets)?;
    // Inputs of earlier targets are migrated in a copy, so that no source is changed.
    let copies = tempfile::tempdir()?;
    for dir in dirs {
        let (shown, mut count) = (dir.display(), 0);
        for name in targets.iter().flat_map(|target| migrate::names(&target.name)) {
            for inputs in [Folder::at(dir)?.inputs(name), dir.join(name)] {
                ensure!(!Folder::is_private(&inputs), "{shown} derives from other people's lists");
                count += migrate::copy(&inputs, name, copies.path())?.len();
            }
        }
        ensure!(count > 0, "{shown} has no inputs in inputs/TARGET or TARGET");
    }
    targets.retain(|target| dirs.is_empty() || copies.path().join(&target.name).exists());
    let weights: u64 = project.targets(&[])?.iter().map(|target| u64::from(target.weight)).sum();
    for fuzzer in project.build(&args.build, targets)? {
        let Target { name, weight, committed_inputs: into, .. } = &fuzzer.target;
        step("Pruning", name);
        let budget = COMMITTED_BUDGET * u64::from(*weight) / weights;
        let (before, offered) = (CorpusSize::of(into)?, &[copies.path().join(name)]);
        let after = fuzzer.prune(&Pruning { into, offered, given: &[], budget, known: &[] })?;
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
    use toolsieve_engine::files;

    let targets = project().unwrap().targets(&[]).unwrap();
    let inputs = targets.iter().flat_map(|it| files::list(&it.committed_inputs).unwrap());
    let size: u64 = inputs.map(|path| size_on_disk(path.metadata().unwrap().len())).sum();
    assert!((1..5_000_000).contains(&size), "{size} bytes: run `cargo xtask corpus minimize`");
}
