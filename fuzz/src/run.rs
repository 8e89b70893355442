//! One process of a fuzz target, and the environment through which the campaign directs it.
//!
//! | Variable | Effect |
//! |---|---|
//! | `TOOLSIEVE_FUZZ_COUNTS=FILE` | The oracles' counts are written there each second, and at exit. |
//! | `TOOLSIEVE_FUZZ_KNOWN=A,B` | Violations with these causes are counted as skipped. |
//! | `TOOLSIEVE_FUZZ_DUMP=FILE` | The list that the input stands for is written there. |
//! | `TOOLSIEVE_FUZZ_AS_LIST=1` | The input is a list, even for a target that builds its own. |

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{env, fs, process};

use toolsieve_oracles::{Counts, Violation};

const SAVE_INTERVAL: Duration = Duration::from_secs(1);

static RUN: LazyLock<Mutex<Run>> = LazyLock::new(|| Mutex::new(Run::from_environment()));

/// What a target keeps from one input to the next.
#[derive(Debug, Default)]
pub struct Run {
    /// Runs the oracles and counts what they check.
    pub counts: Counts,
    counts_file: Option<PathBuf>,
    saved: Option<Instant>,
    dump_file: Option<PathBuf>,
    /// The current input, if it is to be taken as a list.
    given_list: Option<Vec<u8>>,
}

impl Run {
    fn from_environment() -> Self {
        let known = env::var("TOOLSIEVE_FUZZ_KNOWN").unwrap_or_default();
        Run {
            counts: Counts::knowing(known.split(',')),
            counts_file: env::var_os("TOOLSIEVE_FUZZ_COUNTS").map(PathBuf::from),
            saved: None,
            dump_file: env::var_os("TOOLSIEVE_FUZZ_DUMP").map(PathBuf::from),
            given_list: env::var_os("TOOLSIEVE_FUZZ_AS_LIST").map(|_| Vec::new()),
        }
    }

    /// The list to judge: the one that `build` makes of the input, unless triage supplies its own.
    pub fn list(&mut self, build: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
        let list = self.given_list.clone().unwrap_or_else(build);
        if let Some(path) = &self.dump_file {
            fs::write(path, &list).unwrap_or_else(|e| panic!("cannot write {path:?}: {e}"));
        }
        list
    }

    fn save_counts(&mut self) {
        let Some(path) = &self.counts_file else { return };
        self.saved = Some(Instant::now());
        let draft = path.with_extension("draft");
        let json = serde_json::to_vec(&self.counts).expect("counts are plain data");
        if let Err(error) = fs::write(&draft, json).and_then(|()| fs::rename(&draft, path)) {
            eprintln!("cannot write the counts to {path:?}: {error}");
        }
    }
}

/// Prepares the process. [`target!`](crate::target) calls this once.
pub fn start() {
    extern "C" fn at_exit() {
        // libFuzzer can exit in the middle of an input, while the lock is held.
        if let Ok(mut run) = RUN.try_lock() {
            run.save_counts();
        }
    }
    crate::overflow::report_as_crash();
    #[expect(unsafe_code, reason = "libFuzzer owns `main`, and leaves through `exit`")]
    // SAFETY: the callback is a plain function that does not unwind.
    unsafe {
        libc::atexit(at_exit)
    };
}

/// Judges one input. A violation ends the process, which makes libFuzzer save the input.
pub fn execute(input: &[u8], judge: impl FnOnce(&[u8], &mut Run) -> Result<(), Violation>) {
    let mut run = RUN.lock().expect("a panic ends the process");
    if let Some(list) = &mut run.given_list {
        input.clone_into(list);
    }
    let outcome = judge(input, &mut run);
    if outcome.is_err() || run.saved.is_none_or(|saved| saved.elapsed() >= SAVE_INTERVAL) {
        run.save_counts();
    }
    if let Err(violation) = outcome {
        eprintln!("toolsieve-violation: {violation}");
        process::abort();
    }
}
