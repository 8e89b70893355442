//! A target that no campaign directs: one that plain `cargo fuzz` or ClusterFuzzLite has started.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

use anyhow::{Context, Result};
use toolsieve_core::inert;
use toolsieve_engine::manifest::{Input, Manifest, TIMEOUT, Target};

use crate::seeds;

/// Set once the arguments are complete, for this process and for those that it starts.
const COMPLETED: &str = "TOOLSIEVE_FUZZ_COMPLETED";
/// With one of these, libFuzzer reduces what it is given, and reads its own children's crashes.
const REDUCING: [&str; 4] = ["-merge", "-set_cover_merge", "-minimize_crash", "-cleanse_crash"];

/// What the manifest says of this target.
#[derive(Debug)]
pub(crate) struct Declared {
    command: String,
    pub(crate) target: Target,
}

impl Declared {
    /// `None` unless cargo has started this target, from the package in `dir`.
    pub(crate) fn find(dir: &str) -> Option<Self> {
        env::var_os("CARGO_MANIFEST_DIR").filter(|running| running == dir)?;
        // Only a campaign cannot do without the declaration.
        let note = |error: &_| eprintln!("note: libFuzzer's own defaults apply: {error:#}");
        let Manifest { command, targets, .. } =
            Manifest::read(dir.as_ref()).inspect_err(note).ok()?;
        let program = env::current_exe().ok()?;
        let target =
            targets.into_iter().find(|it| program.file_stem() == Some(it.name.as_ref()))?;
        Some(Self { command, target })
    }

    /// Saves a failing input and says what to do with it. An abort would bury that under the
    /// frames of the harness.
    pub(crate) fn report(&self, input: &[u8]) {
        if is_reducing() {
            return;
        }
        let mut given = paths().filter(|path| path.is_file());
        let path = given.find(|path| fs::read(path).is_ok_and(|it| it == input)).or_else(|| {
            let path = format!("{}crash-{:016x}", artifact_prefix(), crate::choice(input));
            fs::write(&path, input).ok().map(|()| path.into())
        });
        let Some(path) = path else { return };
        eprint!("{}", self.advice(&path));
        crate::signals::exit_as_crashed()
    }

    pub(crate) fn advice(&self, path: &Path) -> String {
        let here = env::current_dir().unwrap_or_default();
        let path = path.strip_prefix(here).unwrap_or(path).to_string_lossy();
        let path = shlex::try_quote(&path).unwrap_or_default();
        let (command, name) = (&self.command, &self.target.name);
        format!("\nShrink it to a case with:\n\n\t{command} triage --target {name} {path}\n\n")
    }
}

/// Starts the target again with the flags and seeds that a campaign gives it. libFuzzer takes
/// these only as arguments. The user's own flags come last, so they win.
pub(crate) fn complete_arguments(declared: Option<&Declared>) -> Result<()> {
    if env::var_os(COMPLETED).is_some() || is_reducing() || !paths().any(|path| path.is_dir()) {
        return Ok(());
    }
    let program = env::current_exe()?;
    let mut seeds = program.clone().into_os_string();
    seeds.push("_seed_corpus");
    let (mut flags, mut dirs) = (Vec::<OsString>::new(), vec![PathBuf::from(&seeds)]);
    if let Some(Declared { target, .. }) = declared {
        flags = target.flags();
        flags.push(format!("-timeout={}", TIMEOUT.as_secs()).into());
        dirs.push(target.committed_inputs.clone());
        if target.input == Input::List {
            // It lies in the build folder, and may hold cases that are gone.
            let _ = fs::remove_dir_all(&seeds);
            seeds::write_cases(seeds.as_ref(), target.max_len).context("cannot write the cases")?;
        }
    }
    dirs.retain(|dir| dir.is_dir() && !paths().any(|given| given == *dir));
    if flags.is_empty() && dirs.is_empty() {
        return Ok(());
    }
    let mut again = Command::new(program);
    again.args(flags).args(env::args_os().skip(1)).args(dirs).env(COMPLETED, "1");
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut again).into());
    #[cfg(not(unix))]
    process::exit(again.status()?.code().unwrap_or(1))
}

/// For `cargo fuzz fmt`: writes an input, or the list that it stands for, as text.
pub(crate) fn show(bytes: &[u8], file: &Path) -> ! {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        let lines: Vec<_> = chunk.valid().split('\n').map(inert::terminal).collect();
        text += &format!("{}{}", lines.join("\n"), chunk.invalid().escape_ascii());
    }
    process::exit(fs::write(file, text + "\n").is_err().into())
}

pub(crate) fn artifact_prefix() -> String {
    flag("-artifact_prefix=").unwrap_or_default()
}

pub(crate) fn flag(name: &str) -> Option<String> {
    env::args_os().rev().find_map(|arg| Some(arg.to_str()?.strip_prefix(name)?.to_owned()))
}

/// The files and folders among the arguments.
pub(crate) fn paths() -> impl Iterator<Item = PathBuf> {
    let args = env::args_os().skip(1);
    args.filter(|arg| !arg.as_encoded_bytes().starts_with(b"-")).map(PathBuf::from)
}

fn is_reducing() -> bool {
    let is_flag = |arg: &str| REDUCING.iter().any(|flag| arg.starts_with(flag));
    env::args_os().any(|arg| arg.to_str().is_some_and(is_flag))
}
