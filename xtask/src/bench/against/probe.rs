//! Builds `benches/src/bin/probe.rs` on a revision of core, aside from the checkout.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::{Context, Result};
use toolsieve_benches::run::toolchain;

use super::git::{CORE, Revision};
use crate::bench::programs::Programs;
use crate::support::{files, process, step, target_dir};

const MANIFEST: &str = r#"
[package]
name = "toolsieve-probe"
edition = "2024"

[lib]
name = "toolsieve_benches"
path = "benches/src/lib.rs"

[[bin]]
name = "probe"
path = "benches/src/bin/probe.rs"

[features]
default = ["families", "after-intake"]
families = []
after-intake = []

[dependencies]
peak_alloc = "0.3"
serde = { version = "1", features = ["derive"] }
serde_json = "1"
toolsieve-core = { path = "revision/core" }

[lints.rust]
unexpected_cfgs = "allow"
unused = "allow"

# With several units, an unrelated edit moves their borders and changes what is inlined.
[profile.release.package.toolsieve-core]
codegen-units = 1

[workspace]
exclude = ["revision"]
"#;

/// The path of a probe with the core of `revision` and today's families. Sources that
/// were built before are not built again.
pub(super) fn build(revision: &Revision) -> Result<PathBuf> {
    let sources = sources(revision)?;
    let mut hasher = DefaultHasher::new();
    (&sources, toolchain(), std::env::var_os("RUSTFLAGS")).hash(&mut hasher);
    let home = target_dir().join("bench");
    let probe = home.join(format!("probes/{:016x}", hasher.finish()));
    if probe.exists() {
        return Ok(probe);
    }
    step("Building", format_args!("core from {}", revision.title));
    // Every revision is built in one place, since paths end up in the program.
    let aside = home.join("aside");
    files::clear_dir(&aside)?;
    for (path, text) in &sources {
        files::write(&aside.join(path), text)?;
    }
    // Sharing the target folder spares a second build of the dependencies.
    let mut cargo = process::cargo();
    cargo.args(["build", "--release", "--target-dir"]).arg(target_dir()).current_dir(&aside);
    // A build folder that several checkouts share could hold another one's revision.
    cargo.env("CARGO_BUILD_BUILD_DIR", target_dir());
    let built = Programs::built_by(&mut cargo)
        .with_context(|| format!("cannot build the probe on {}", revision.title))?;
    let draft = aside.join("probe");
    fs::copy(built.path("probe")?, &draft)?;
    files::create_dir(&home.join("probes"))?;
    fs::rename(draft, &probe)?;
    Ok(probe)
}

fn sources(revision: &Revision) -> Result<Vec<(String, Vec<u8>)>> {
    let mut sources = Revision::working_tree().sources(&["benches/src"])?;
    sources.push(("Cargo.toml".to_owned(), MANIFEST.into()));
    for (path, text) in revision.sources(&CORE)? {
        sources.push((if path == "Cargo.lock" { path } else { format!("revision/{path}") }, text));
    }
    Ok(sources)
}

#[test]
fn the_probe_has_every_package_that_the_families_need() {
    let [probe, benches] = [MANIFEST, include_str!("../../../../benches/Cargo.toml")]
        .map(|text| text.parse::<toml::Table>().unwrap());
    for (name, entry) in benches["dependencies"].as_table().unwrap() {
        let is_needed = entry.get("optional").is_none();
        assert!(!is_needed || probe["dependencies"].get(name).is_some(), "{name}");
    }
}
