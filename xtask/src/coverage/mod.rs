//! `cargo xtask coverage`: the lines of core that the fuzz corpus reaches.

mod report;

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Result, ensure};
use toolsieve_campaign::fuzzer::{Fuzzer, Target};
use toolsieve_engine::Folder;

use crate::support::{Outcome, files, process, project, root, step, target_dir};
use report::Report;

/// Cargo runs this for the workspace's own crates only, so no dependency is built again.
const WRAPPER: &str = "#!/bin/sh\nexec \"$@\" -Cinstrument-coverage\n";

/// Measure which lines of core the fuzz corpus reaches
///
/// Replays what the fuzzers start from, the committed inputs and the cases, through the fuzz
/// targets. Exits 1 if too few lines of any part of core are reached.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask coverage --dir .campaign")]
pub(crate) struct Args {
    /// Also replay the inputs in this campaign's folder
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Leave out the cases, to see what the fuzzers' own inputs reach
    #[arg(long)]
    no_cases: bool,
    /// The folder of llvm-cov and llvm-profdata, of the version that `rustc -vV` names
    /// [default: rustup's component llvm-tools]
    #[arg(long, value_name = "DIR")]
    llvm_path: Option<PathBuf>,
    /// The share of each part's lines that must be reached
    #[arg(long, value_name = "PERCENT", default_value_t = 95.0)]
    at_least: f64,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    if let Some(dir) = &args.dir {
        ensure!(dir.join("inputs").is_dir(), "{} is no campaign's folder", dir.display());
    }
    let tools = llvm_tools(args.llvm_path.clone())?;
    let home = target_dir().join("coverage");
    let work = home.join("run");
    files::clear_dir(&work)?;
    let targets = project()?.targets(&[])?;
    let binaries = build(&targets, &home)?;
    for (target, binary) in targets.iter().zip(&binaries) {
        replay(binary, &inputs(target, binary, &args, &work)?, &work)?;
    }

    let profile = home.join("core.profdata");
    let mut merge = process::command(tools.join("llvm-profdata"));
    process::run(merge.args(["merge", "--sparse", "-o"]).arg(&profile).arg(work.join("profiles")))?;
    let source = root().join("core/src");
    let llvm_cov = |verb: &str| {
        let mut command = process::command(tools.join("llvm-cov"));
        command.arg(verb).arg("--instr-profile").arg(&profile);
        command.args(binaries.iter().flat_map(|binary| [Path::new("--object"), binary]));
        command.arg("--sources").arg(&source);
        command
    };
    let report = Report::parse(&process::read(llvm_cov("export").arg("--format=lcov"))?, &source)?;
    process::run(llvm_cov("show").args(["--format=html", "--output-dir"]).arg(home.join("html")))?;
    println!("{report}");
    step("Wrote", home.join("html/index.html").display());
    Ok(Outcome::found_if(report.least_percent() < args.at_least))
}

/// The folder that holds `llvm-cov` and `llvm-profdata`, which must be those of the toolchain.
fn llvm_tools(chosen: Option<PathBuf>) -> Result<PathBuf> {
    let libraries = process::read(process::command("rustc").args(["--print", "target-libdir"]))?;
    let dir = chosen.unwrap_or_else(|| PathBuf::from(libraries.trim()).with_file_name("bin"));
    let advice = "run `rustup component add llvm-tools`, or pass --llvm-path";
    ensure!(dir.join("llvm-cov").exists(), "{} has no llvm-cov: {advice}", dir.display());
    Ok(dir)
}

/// Builds the targets with line counters, unoptimised and without the fuzzer's instrumentation.
fn build(targets: &[Target], home: &Path) -> Result<Vec<PathBuf>> {
    step("Building", "the fuzz targets, with line counters");
    let wrapper = home.join("rustc-wrapper");
    process::write_script(&wrapper, WRAPPER)?;
    let mut cargo = process::cargo();
    cargo.args(["build", "--package", "toolsieve-fuzz", "--target-dir"]).arg(target_dir());
    cargo.args(targets.iter().map(|target| format!("--bin={}", target.name)));
    // Build scripts get counters too, and would leave their profiles among the sources.
    cargo
        .env("RUSTC_WORKSPACE_WRAPPER", wrapper)
        .env("LLVM_PROFILE_FILE", home.join("build.profraw"));
    process::run(&mut cargo)?;
    Ok(targets.iter().map(|target| target_dir().join("debug").join(&target.name)).collect())
}

fn inputs(target: &Target, binary: &Path, args: &Args, work: &Path) -> Result<Vec<PathBuf>> {
    let mut inputs = if args.no_cases {
        files::list(&target.committed_inputs)?
    } else {
        let fuzzer = Fuzzer::new(target.clone(), binary.to_owned())?;
        // It would leave a profile in the current folder.
        fuzzer.with("LLVM_PROFILE_FILE", "/dev/null").copy_seeds(&work.join(&target.name))?;
        files::list(&work.join(&target.name))?
    };
    if let Some(dir) = &args.dir {
        inputs.extend(files::list(&Folder::at(dir)?.inputs(&target.name))?);
    }
    Ok(inputs)
}

fn replay(binary: &Path, inputs: &[PathBuf], work: &Path) -> Result<()> {
    let name = binary.file_name().unwrap_or_default().display();
    step("Replaying", format_args!("{} inputs of {name}", inputs.len()));
    // Short enough for any command line.
    for chunk in inputs.chunks(500) {
        let mut command = process::command(binary);
        command.args(chunk).env("LLVM_PROFILE_FILE", work.join("profiles/%m.profraw"));
        let status = process::status(command.stderr(Stdio::null()))?;
        ensure!(status.success(), "an input fails {name}: `cargo xtask fuzz {name}` shows which");
    }
    Ok(())
}
