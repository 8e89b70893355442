//! Builds `benches/benches/probe.rs` on a revision of core, aside from the checkout.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::git::Revision;
use crate::bench::programs::Programs;
use crate::bench::run::toolchain;
use crate::support::{files, process, root, step, target_dir};

const PROGRAM: [&str; 2] = ["benches/probe.rs", "src/work.rs"];

const MANIFEST: &str = r#"
[package]
name = "toolsieve-probe"
edition = "2024"
autobenches = false

[[bin]]
name = "toolsieve-probe"
path = "benches/probe.rs"

[dependencies]
toolsieve-core = { path = "revision/core" }

# With several units, an unrelated edit moves their borders and changes what is inlined.
[profile.release.package.toolsieve-core]
codegen-units = 1

[workspace]
exclude = ["revision"]
"#;

/// The probe's path. Sources that were built before are not built again.
pub(super) fn build(revision: &Revision) -> Result<PathBuf> {
    let sources = sources(revision)?;
    let mut hasher = DefaultHasher::new();
    (&sources, toolchain(), std::env::var_os("RUSTFLAGS")).hash(&mut hasher);
    let home = target_dir().join("bench");
    let probe = home.join(format!("probes/{:016x}", hasher.finish()));
    if probe.exists() {
        return Ok(probe);
    }
    step("Building", format_args!("core from {revision}"));
    // Every revision is built in one place, since paths end up in the program.
    let aside = home.join("aside");
    if aside.exists() {
        fs::remove_dir_all(&aside).with_context(|| format!("cannot clear {}", aside.display()))?;
    }
    for (path, text) in &sources {
        files::write(&aside.join(path), text)?;
    }
    // Sharing the target folder spares a second build of the dependencies.
    let mut cargo = process::cargo();
    cargo.args(["build", "--release", "--target-dir"]).arg(target_dir()).current_dir(&aside);
    // A build folder that several checkouts share could hold another one's revision.
    cargo.env("CARGO_BUILD_BUILD_DIR", target_dir());
    let built = Programs::built_by(&mut cargo)
        .with_context(|| format!("cannot build the probe on {revision}"))?;
    let draft = aside.join("probe");
    fs::copy(built.path("toolsieve-probe")?, &draft)?;
    files::create_dir(&home.join("probes"))?;
    fs::rename(draft, &probe)?;
    Ok(probe)
}

fn sources(revision: &Revision) -> Result<Vec<(String, Vec<u8>)>> {
    let mut sources = vec![("Cargo.toml".to_owned(), MANIFEST.into())];
    for path in PROGRAM {
        sources.push((path.to_owned(), files::read(&root().join("benches").join(path))?));
    }
    for (path, text) in revision.sources()? {
        sources.push((if path == "Cargo.lock" { path } else { format!("revision/{path}") }, text));
    }
    Ok(sources)
}
