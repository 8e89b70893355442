//! `cargo xtask semver`

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use crate::support::tools::CargoTool;
use crate::support::{Outcome, files, process, root};

const SEMVER_CHECKS: CargoTool = CargoTool { subcommand: "semver-checks", version: "0.51.0" };
/// Published only because the oracles need it, at their exact version.
const NOT_PROMISED: &str = "toolsieve-reference";

/// Check that programs written against an earlier revision's libraries still compile.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask semver --against 192de2a")]
pub(crate) struct Args {
    /// The released revision
    #[arg(long, value_name = "REV")]
    against: String,
    /// Only this published library [default: all of them]
    #[arg(long, value_name = "NAME")]
    package: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let lock = format!("{}:./Cargo.lock", args.against);
    let released = process::read(process::command("git").args(["show", "--end-of-options", &lock]))
        .with_context(|| format!("git knows no release {:?}", args.against))?;
    let new = new_packages(released.as_bytes(), &files::read(&root().join("Cargo.lock"))?)?;
    let mut check = SEMVER_CHECKS.command()?;
    // Whatever the version numbers say, a release may only add.
    check.args(["--release-type", "minor", "--baseline-rev", &args.against]);
    check.args(args.package.iter().flat_map(|name| ["--package", name]));
    if args.package.is_empty() {
        // cargo-semver-checks stops at a package that the release lacks.
        let left_out = new.iter().map(String::as_str).chain([NOT_PROMISED]);
        check.arg("--workspace").args(left_out.flat_map(|name| ["--exclude", name]));
    }
    match process::status(&mut check)?.code() {
        Some(0) => Ok(Outcome::Clean),
        Some(100) => Ok(Outcome::Found),
        _ => bail!("cargo-semver-checks could not compare with {}", args.against),
    }
}

/// The workspace's own packages that are in the second `Cargo.lock` and not in the first.
fn new_packages(released: &[u8], current: &[u8]) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Lock {
        package: Vec<Package>,
    }
    #[derive(Deserialize, PartialEq)]
    struct Package {
        name: String,
        source: Option<String>,
    }
    let (released, current): (Lock, Lock) =
        (toml::from_slice(released)?, toml::from_slice(current)?);
    let is_new = |it: &Package| it.source.is_none() && !released.package.contains(it);
    Ok(current.package.into_iter().filter(is_new).map(|it| it.name).collect())
}

#[test]
fn only_our_own_new_packages_are_left_out() {
    let released = br#"package = [{name = "core", version = "0.1.0"}]"#;
    let current = br#"package = [{name = "core", version = "0.2.0"}, {name = "engine"},
        {name = "serde", source = "registry"}]"#;
    assert_eq!(new_packages(released, current).unwrap(), ["engine"]);
}
