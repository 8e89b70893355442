//! Builds fuzzers that see into the code under test, and into little else.
//!
//! cargo-fuzz instruments every crate. Most edges then lie in validators and generators, and
//! libFuzzer spends most of its time on keeping track of those. Cargo has no flags for single
//! packages, so a script around the compiler adds them. The user's own flags and wrapper stay.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_config2::Config;
use toolsieve_engine::manifest::{Instrument, Target};
use toolsieve_engine::{files, process, step};

use crate::project::{MANIFEST, Project};

const PROFILE: &str = "fuzzing";
/// The rest of the profile is the user's `release`.
const SETTINGS: [&str; 5] = [
    "inherits='release'",
    // The harness catches a panic, to learn its place.
    "panic='unwind'",
    // LLVM's pass must see each function once, after it has been optimised.
    "lto='off'",
    // In one unit, no inline function is compiled twice: less work, and code that is as fast.
    "codegen-units=1",
    "strip=false",
];
/// After an edit, only the modules that it touches are compiled again. With fewer units, the compiler
/// would merge modules by their size, and one edit would change most of the units.
const EDITED: [&str; 2] = ["incremental=true", "codegen-units=256"];
const CHECKED: [&str; 2] = ["debug-assertions=true", "overflow-checks=true"];
/// Cargo does not look into a wrapper. A setting of their own keeps counted packages apart from
/// the same packages in a plain build.
const COUNTED: [&str; 1] = ["strip='debuginfo'"];

const PASS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3";
const COMPARISONS: &str = "-Cllvm-args=-sanitizer-coverage-trace-compares";
/// Otherwise a comparison that closes a loop is left out, and a linear search counts as no work.
const IN_LOOPS_TOO: &str = "-Cllvm-args=-sanitizer-coverage-prune-blocks=0";
const EDGES: &str = "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-simplifycfg-branch-fold-threshold=0";
/// LLVM takes comparisons alone as a request for edges, and this is the cheapest other request.
/// libFuzzer knows it only on Linux, which is also the only system where work is counted.
const NO_EDGES: &str = "-Cllvm-args=-sanitizer-coverage-stack-depth";

/// The user's own wrapper, such as sccache, which ours calls.
const INNER: &str = "TOOLSIEVE_RUSTC_WRAPPER";
/// Set for a build that is not to be instrumented.
const PLAIN: &str = "TOOLSIEVE_PLAIN_BUILD";

impl Project {
    /// `cargo build` for programs that are not instrumented, such as a benchmark. They share the
    /// fuzzers' dependencies, so none is optimised a second time.
    pub fn plain_build(&self) -> Result<Command> {
        let (mut cargo, _) = self.cargo("none", &self.users()?)?;
        cargo.env(PLAIN, "1");
        Ok(cargo)
    }

    /// Builds these targets, and gives the folder of their binaries.
    pub(crate) fn compile<'t>(
        &self,
        sanitizer: &str,
        targets: impl Iterator<Item = &'t Target>,
    ) -> Result<PathBuf> {
        let (Instrument { under_test, counted, .. }, users) = (&self.instrument, self.users()?);
        let (mut cargo, binaries) = self.cargo(sanitizer, &users)?;
        cargo.args(["--manifest-path", MANIFEST]);
        cargo.args(targets.map(|target| format!("--bin={}", target.name)));
        for (packages, settings) in
            [(&users, &EDITED[..]), (under_test, &CHECKED), (counted, &COUNTED)]
        {
            for (package, setting) in
                packages.iter().flat_map(|a| settings.iter().map(move |b| (a, b)))
            {
                cargo.arg(format!("--config=profile.{PROFILE}.package.{package}.{setting}"));
            }
        }
        step("Building", format_args!("the fuzzers (sanitizer: {sanitizer})"));
        process::run(&mut cargo).context("cannot build the fuzzers, which need a C++ compiler")?;
        Ok(binaries)
    }

    /// The packages under test, and all that use them. A generic or `async` function is compiled
    /// where it is used, so these need edges too.
    fn users(&self) -> Result<Vec<String>> {
        let mut tree = process::cargo_in(&self.root);
        tree.args(["tree", "--manifest-path", MANIFEST, "--edges=normal", "--prefix=none"]);
        tree.args(self.instrument.under_test.iter().map(|name| format!("--invert={name}")));
        let tree = process::read(tree.arg("--color=never"))
            .context("`under_test` must name packages that the fuzz targets use")?;
        let names = tree.lines().filter_map(|line| line.split_whitespace().next());
        Ok(names.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect())
    }

    fn cargo(&self, sanitizer: &str, users: &[String]) -> Result<(Command, PathBuf)> {
        let config = Config::load_with_cwd(&self.root)?;
        let (host, dir) = (config.host_triple()?, self.build_dir.join(sanitizer));
        let wrapper = install(&dir, &script(&self.instrument, users, sanitizer))?;
        let mut cargo = process::cargo_in(&self.root);
        // With a target named, the script can tell build scripts and macros from the rest.
        cargo.args(["build", "--profile", PROFILE, "--target", host, "--target-dir"]).arg(&dir);
        cargo.args(SETTINGS.map(|setting| format!("--config=profile.{PROFILE}.{setting}")));
        cargo.env("RUSTC_WRAPPER", wrapper).env("CARGO_CFG_FUZZING", "");
        cargo.env(INNER, config.build.rustc_wrapper.as_deref().unwrap_or(Path::new("")));
        cargo.envs((sanitizer == "address").then_some(("RUSTC_BOOTSTRAP", "1")));
        Ok((cargo, dir.join(host).join(PROFILE)))
    }
}

/// What another script has built cannot be trusted, and cargo would not know.
fn install(dir: &Path, script: &str) -> Result<PathBuf> {
    let path = dir.join("rustc-wrapper");
    if !files::read(&path).is_ok_and(|old| old == script.as_bytes()) {
        files::clear_dir(dir)?;
        process::write_script(&path, script)?;
    }
    Ok(path)
}

fn script(instrument: &Instrument, users: &[String], sanitizer: &str) -> String {
    let names = |names: &[String]| {
        let quoted = names.iter().map(|name| format!("'{}'|", name.replace('\'', "")));
        quoted.collect::<String>() + "' '"
    };
    let counted = if cfg!(target_os = "linux") { &instrument.counted[..] } else { &[] };
    let users = Vec::from_iter(users.iter().filter(|it| !instrument.oracles.contains(it)).cloned());
    let sanitizer = if sanitizer == "address" { "-Zsanitizer=address" } else { "" };
    format!(
        "#!/bin/sh\n\
         set -- ${{{INNER}:+\"${INNER}\"}} \"$@\"\n\
         case \" $* \" in *' --target '*) ;; *) exec \"$@\" ;; esac\n\
         set -- \"$@\" --cfg fuzzing {sanitizer}\n\
         case ${{{PLAIN}:+plain build}}$CARGO_PKG_NAME in\n\
         {}) exec \"$@\" {PASS} {EDGES} {COMPARISONS} {IN_LOOPS_TOO} ;;\n\
         {}) exec \"$@\" {PASS} {EDGES} ;;\n\
         {}) exec \"$@\" {PASS} {COMPARISONS} {NO_EDGES} ;;\n\
         esac\n\
         exec \"$@\"\n",
        names(&instrument.under_test),
        names(&users),
        names(counted),
    )
}

#[cfg(target_os = "linux")]
#[test]
fn edges_go_to_the_code_under_test_and_its_users_through_the_users_own_wrapper() {
    let [under_test, oracles, counted] = ["ours", "judge", "helper"].map(|it| vec![it.into()]);
    let users = ["ours", "judge", "target"].map(String::from);
    let script = script(&Instrument { under_test, oracles, counted }, &users, "none");
    let flags = |package: &str, flag: &str, plain: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, "wrapper", "rustc", flag]).env(INNER, "echo");
        let flags = process::read(shell.env("CARGO_PKG_NAME", package).env(PLAIN, plain)).unwrap();
        assert!(flags.starts_with("rustc "), "{flags}");
        [flags.contains("8bit-counters"), flags.contains("trace-compares")]
    };
    assert_eq!(flags("ours", "--target", ""), [true, true]);
    assert_eq!(flags("target", "--target", ""), [true, false]);
    assert_eq!(flags("helper", "--target", ""), [false, true]);
    assert_eq!(flags("judge", "--target", ""), [false, false]);
    assert_eq!(flags("validator", "--target", ""), [false, false]);
    assert_eq!(flags("ours", "a-build-script", ""), [false, false]);
    assert_eq!(flags("ours", "--target", "1"), [false, false]);
}
