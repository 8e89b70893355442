//! The compiler flags that let libFuzzer see into the code under test, and into nothing else.
//!
//! cargo-fuzz instruments every crate. Most edges then lie in the oracles and their validators,
//! and libFuzzer spends most of its time on keeping track of those.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;
use toolsieve_engine::{files, process};

/// The table `[package.metadata.instrument]`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Instrument {
    /// The packages whose edges guide the fuzzers.
    under_test: Vec<String>,
    /// Further packages whose comparisons the hunters count.
    #[serde(default)]
    counted: Vec<String>,
}

const COMPARISONS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-trace-compares";
const EDGES: &str = "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-simplifycfg-branch-fold-threshold=0";
/// LLVM takes comparisons alone as a request for edges, and this is the cheapest other request.
const NO_EDGES: &str = "-Cllvm-args=-sanitizer-coverage-stack-depth";
const CHECKS: &str = "-Cdebug-assertions -Coverflow-checks";

impl Instrument {
    /// Has `cargo` run the compiler through a script in `dir`, which adds each package's flags.
    pub(crate) fn apply(&self, cargo: &mut Command, dir: &Path, flags: &str) -> Result<()> {
        let script = self.script();
        let path = dir.join("rustc-wrapper");
        process::write_script(&path, &script)?;
        // Cargo does not look into a wrapper, so a flag has to tell it of a change.
        let version = &files::hash(script.as_bytes())[..8];
        let flags =
            format!("--cfg fuzzing --cfg instrumented_apart --cfg wrapper_{version} {flags}");
        cargo.env("RUSTC_WRAPPER", path).env("RUSTFLAGS", flags);
        cargo.env_remove("CARGO_ENCODED_RUSTFLAGS");
        Ok(())
    }

    fn script(&self) -> String {
        let names = |names: &[String]| {
            let quoted = names.iter().map(|name| format!("'{}'|", name.replace('\'', "")));
            quoted.collect::<String>() + "' '"
        };
        format!(
            "#!/bin/sh\n\
             # Build scripts and macros are compiled without our flags.\n\
             case \" $* \" in *' instrumented_apart '*) ;; *) exec \"$@\" ;; esac\n\
             case $CARGO_PKG_NAME in\n\
             {}) exec \"$@\" {CHECKS} {COMPARISONS} {EDGES} ;;\n\
             {}) exec \"$@\" {COMPARISONS} {NO_EDGES} ;;\n\
             esac\n\
             exec \"$@\"\n",
            names(&self.under_test),
            names(&self.counted),
        )
    }
}

#[test]
fn only_the_code_under_test_gets_edges() {
    let instrument = Instrument { under_test: vec!["ours".into()], counted: vec!["helper".into()] };
    let flags = |package: &str, flag: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-c", &instrument.script(), "wrapper", "echo", flag]);
        let flags = process::read(shell.env("CARGO_PKG_NAME", package)).unwrap();
        [flags.contains("8bit-counters"), flags.contains("trace-compares")]
    };
    assert_eq!(flags("ours", "instrumented_apart"), [true, true]);
    assert_eq!(flags("helper", "instrumented_apart"), [false, true]);
    assert_eq!(flags("oracle", "instrumented_apart"), [false, false]);
    assert_eq!(flags("ours", "a-build-script"), [false, false]);
}
