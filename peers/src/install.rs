//! Other people's programs at pinned versions, each set in its own folder under `target/peers`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::support::{files, process, root, step, target_dir};

// The official clients.
pub(super) const TYPESCRIPT_SDK: &str = "@modelcontextprotocol/sdk@1.32.3";
pub(super) const TYPESCRIPT_CLIENT: &str = "@modelcontextprotocol/client@2.6.0";
pub(super) const PYTHON: &str = "mcp==2.4.1";

/// The folder that holds the installs, and whatever a run leaves behind.
pub(super) fn home() -> PathBuf {
    target_dir().join("peers")
}

/// Installs npm packages, each written `NAME@VERSION`. Returns the folder of `node_modules`.
pub(super) fn npm(folder: &str, packages: &[&str]) -> Result<PathBuf> {
    once(folder, packages, |dir| {
        process::run(
            process::command("npm")
                .args(["install", "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund"])
                .args(["--loglevel", "error", "--prefix"])
                .arg(dir)
                .args(packages),
        )
        .context("this needs Node.js 20 or later, with npm")
    })
}

/// Installs Python packages, each written `NAME==VERSION`, in a virtual environment. Returns the
/// folder of its programs, `python` among them.
pub(super) fn pip(folder: &str, packages: &[&str]) -> Result<PathBuf> {
    let programs = if cfg!(windows) { "Scripts" } else { "bin" };
    let dir = once(folder, packages, |dir| {
        process::run(process::command("python3").args(["-m", "venv"]).arg(dir))
            .context("this needs Python 3.10 or later, with venv")?;
        process::run(
            process::command(dir.join(programs).join("python"))
                .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"])
                .args(packages),
        )
    })?;
    Ok(dir.join(programs))
}

/// Installs the official clients that a script in `adapters/` needs, and gives its command.
pub(super) fn official_client(script: &str) -> Result<Vec<OsString>> {
    let path = root().join("adapters").join(script);
    if script.ends_with(".py") {
        return Ok(vec![pip("python", &[PYTHON])?.join("python").into(), path.into()]);
    }
    // Node looks for packages beside the script.
    let copy = npm("node", &[TYPESCRIPT_SDK, TYPESCRIPT_CLIENT])?.join(script);
    files::write(&copy, files::read(&path)?)?;
    Ok(vec!["node".into(), copy.into()])
}

/// Builds the program in `source` against crates, each written `NAME@VERSION`, and `serde_json`.
/// Returns its path.
pub(super) fn crates(folder: &str, packages: &[&str], source: &Path) -> Result<PathBuf> {
    let dir = home().join(folder);
    let pins =
        packages.iter().filter_map(|package| package.split_once('@')).map(|(name, version)| {
            format!("{name} = {{ version = \"={version}\", default-features = false }}\n")
        });
    let manifest = "[package]\nname = \"adapter\"\nedition = \"2024\"\n\n[workspace]\n\n\
        [profile.dev]\ndebug = false\n\n[dependencies]\nserde_json = \"1\"\n";
    files::write(&dir.join("Cargo.toml"), manifest.to_owned() + &pins.collect::<String>())?;
    files::write(&dir.join("src/main.rs"), files::read(source)?)?;
    step("Building", packages.join(" "));
    let build = ["build", "--quiet", "--target-dir", "target"];
    process::run(process::cargo().args(build).current_dir(&dir))?;
    Ok(dir.join("target/debug/adapter").with_extension(std::env::consts::EXE_EXTENSION))
}

/// Builds a program of this workspace, such as `toolsieve`, and returns its path.
pub(crate) fn binary(package: &str, name: &str) -> Result<PathBuf> {
    build(&["--package", package, "--bin"], "debug", name)
}

/// The same for an example. Without a package, it shares its dependencies with `cargo test`.
pub(super) fn example(name: &str) -> Result<PathBuf> {
    build(&["--example"], "debug/examples", name)
}

fn build(flags: &[&str], folder: &str, name: &str) -> Result<PathBuf> {
    step("Building", name);
    process::run(process::cargo().arg("build").args(flags).arg(name))?;
    Ok(target_dir().join(folder).join(name).with_extension(std::env::consts::EXE_EXTENSION))
}

/// The `toolsieve` that a task measures.
#[derive(clap::Args)]
pub(crate) struct Measured {
    /// Use this `toolsieve` [default: a release build]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

impl Measured {
    pub(crate) fn path(&self) -> Result<PathBuf> {
        let release =
            || build(&["--release", "--package", "toolsieve", "--bin"], "release", "toolsieve");
        let path = std::path::absolute(self.binary.clone().map_or_else(release, Ok)?)?;
        ensure!(path.is_file(), "{} is not a file", path.display());
        Ok(path)
    }
}

/// Runs `install` unless it has already finished in this folder for these same packages.
fn once(
    folder: &str,
    packages: &[&str],
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let dir = home().join(folder);
    let receipt = dir.join("installed.txt");
    let wanted = packages.join(" ");
    if !files::read(&receipt).is_ok_and(|installed| installed == wanted.as_bytes()) {
        step("Installing", &wanted);
        files::create_dir(&dir)?;
        install(&dir).with_context(|| format!("cannot install {wanted}"))?;
        files::write(&receipt, &wanted)?;
    }
    Ok(dir)
}
