//! One process of a fuzz target, and the environment through which the campaign directs it.
//!
//! | Variable | Effect |
//! |---|---|
//! | `TOOLSIEVE_FUZZ_COUNTS=FILE` | The oracles' counts are written there each second, and at exit. |
//! | `TOOLSIEVE_FUZZ_KNOWN=A,B+"x"` | Violations with these causes are counted as skipped: `B` only in a list that has `"x"`. |
//! | `TOOLSIEVE_FUZZ_DUMP=FILE` | The list that the input stands for is written there. |
//! | `TOOLSIEVE_FUZZ_AS_LIST=1` | The input is a list, even for a target that builds its own. |
//! | `TOOLSIEVE_FUZZ_CASES=DIR` | The cases of toolsieve's corpus that fit `-max_len` are written there, and the process ends. |
//! | `TOOLSIEVE_FUZZ_CONSTANTS=FILE` | The constants of this build, if it has any, are written there, and the process ends. |
//! | `TOOLSIEVE_FUZZ_SPLIT=DIR` | An input is not judged. Its tools are written there. |
//! | `TOOLSIEVE_FUZZ_TURNS=1` | The fuzzer works in [turns](crate::turns), and counts each one apart. |
//! | `TOOLSIEVE_FUZZ_RESUMED=1` | The inputs that it starts from have been examined already. |

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{env, fs, process};

use anyhow::{Context, Result, ensure};
use toolsieve_engine::manifest::Input;
use toolsieve_engine::sealed;
use toolsieve_oracles::{Counts, Tally, Violation};

use crate::edges::{self, Edges};
use crate::plain::{self, Declared};
use crate::turns::Turns;
use crate::{seeds, signals};

const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// Of the time, for a target's own oracles and for each further group. The rest goes to making
/// inputs, and to glances.
const OWN_SHARE: f64 = 0.5;
const FURTHER_SHARE: f64 = 0.07;
/// The seconds that the oracles must have saved up, for each byte of a list and each time that its
/// rarest edge has been examined. An input that is not promising takes [`DULL`] times as much.
const PRICE: f64 = 1e-6;
const DULL: f64 = 16.0;
const MOST_REMEMBERED: usize = 1 << 20;

static RUN: LazyLock<Mutex<Run>> = LazyLock::new(|| Mutex::new(Run::from_environment()));

/// What a target keeps from one input to the next.
#[derive(Debug, Default)]
pub struct Run {
    /// Runs the oracles and counts what they check.
    pub counts: Counts,
    /// Each known cause, with what a list must have for a violation to be that bug and no other.
    known: Vec<(String, Vec<String>)>,
    counts_file: Option<PathBuf>,
    saved: Option<Instant>,
    dump_file: Option<PathBuf>,
    /// Where `cargo fuzz fmt` wants the list.
    shown_in: Option<PathBuf>,
    split_dir: Option<PathBuf>,
    /// Only under plain `cargo fuzz`.
    declared: Option<Declared>,
    /// The current input, if it is to be taken as a list.
    given_list: Option<Vec<u8>>,
    list_bytes: usize,
    /// What [`Run::is_repeat`] has been asked about.
    met: HashSet<u64>,
    phase: Phase,
    edges: Edges,
    /// The time that fuzzing has taken until `resumed`, and the part of it that each group of oracles has.
    busy: Duration,
    resumed: Option<Instant>,
    spent: BTreeMap<&'static str, Duration>,
    /// Whether the current input was examined.
    is_examined: bool,
    /// How many inputs were not fully judged.
    glanced: u64,
    turns: Option<Turns>,
}

/// Where the inputs come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    /// They are files, each of which gets every oracle in every setting.
    #[default]
    Replaying,
    /// They are a corpus. Each gets the target's own oracles, in one setting.
    Seeding,
    /// They are files that an earlier process of this campaign has examined.
    Resuming,
    Fuzzing,
}

/// A number that follows from the input, to choose one setting or provider for it.
pub fn choice(input: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(input);
    hasher.finish()
}

fn read_known(entries: &str) -> Vec<(String, Vec<String>)> {
    let entry = |entry: &str| {
        let mut parts = entry.split("+\"");
        (parts.next().unwrap_or_default().to_owned(), parts.map(|it| format!("\"{it}")).collect())
    };
    entries.split(',').filter(|it| !it.is_empty()).map(entry).collect()
}

impl Run {
    fn from_environment() -> Self {
        Run {
            known: read_known(&env::var("TOOLSIEVE_FUZZ_KNOWN").unwrap_or_default()),
            counts_file: env::var_os("TOOLSIEVE_FUZZ_COUNTS").map(PathBuf::from),
            dump_file: env::var_os("TOOLSIEVE_FUZZ_DUMP").map(PathBuf::from),
            split_dir: env::var_os("TOOLSIEVE_FUZZ_SPLIT").map(PathBuf::from),
            given_list: env::var_os("TOOLSIEVE_FUZZ_AS_LIST").map(|_| Vec::new()),
            phase: match env::var_os("TOOLSIEVE_FUZZ_RESUMED") {
                Some(_) => Phase::Resuming,
                None if plain::paths().any(|path| path.is_file()) => Phase::Replaying,
                None => Phase::Seeding,
            },
            turns: env::var_os("TOOLSIEVE_FUZZ_TURNS").map(|_| Turns::default()),
            ..Run::default()
        }
    }

    /// The list to judge: the one that `build` makes of the input, unless triage supplies its own.
    pub fn list(&mut self, build: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
        let list = self.given_list.clone().unwrap_or_else(build);
        if let Some(path) = &self.dump_file {
            fs::write(path, &list).unwrap_or_else(|e| panic!("cannot write {path:?}: {e}"));
        }
        if let Some(file) = &self.shown_in {
            plain::show(&list, file);
        }
        self.list_bytes = list.len();
        self.pass_over_in(&list);
        list
    }

    fn pass_over_in(&mut self, list: &[u8]) {
        if !self.known.is_empty() {
            let list = String::from_utf8_lossy(list);
            let known =
                self.known.iter().filter(|(_, needs)| needs.iter().all(|it| list.contains(it)));
            self.counts.know(known.map(|(cause, _)| cause));
        }
    }

    /// Whether the input was named to be replayed, and so is worth every setting and not just one.
    pub fn is_replaying(&self) -> bool {
        self.phase == Phase::Replaying
    }

    /// Whether the fuzzer has come to the same thing before, by another input.
    pub fn is_repeat(&mut self, essence: &[u8]) -> bool {
        if self.met.len() > MOST_REMEMBERED {
            self.met.clear();
        }
        let is_repeat = !self.met.insert(choice(essence)) && self.phase == Phase::Fuzzing;
        self.glanced += u64::from(is_repeat);
        is_repeat
    }

    /// Runs the target's costly oracles, after a cheap glance at the same input.
    ///
    /// They get each input whose glance reached a new edge. A bug need not lie on one, so their time
    /// also goes to others: to small and promising ones, on the edges that they have seen least.
    pub fn examine(
        &mut self,
        is_promising: bool,
        oracles: impl FnOnce(&mut Counts) -> Result<(), Violation>,
    ) -> Result<(), Violation> {
        let rarity = f64::from(self.edges.rarity());
        let price = PRICE * rarity * self.list_bytes as f64 * if is_promising { 1.0 } else { DULL };
        let is_due = rarity == 0.0 || self.savings("", OWN_SHARE) >= price;
        if is_due || self.phase != Phase::Fuzzing {
            self.edges.count();
        }
        self.is_examined = match self.phase {
            Phase::Resuming => false,
            Phase::Fuzzing => is_due,
            Phase::Replaying | Phase::Seeding => true,
        };
        self.glanced += u64::from(!self.is_examined);
        if self.is_examined { self.spend("", oracles) } else { Ok(()) }
    }

    /// Runs a further `group` of oracles, which another target has as its own, on some of the inputs
    /// that were just [examined](Self::examine). An input that is replayed always meets them.
    pub fn also(
        &mut self,
        group: &'static str,
        oracles: impl FnOnce(&mut Counts) -> Result<(), Violation>,
    ) -> Result<(), Violation> {
        let is_due = self.is_examined && self.savings(group, FURTHER_SHARE) > 0.0;
        if !is_due && !self.is_replaying() {
            return Ok(());
        }
        // What they reach is for that other target to explore.
        edges::unseen(|| self.spend(group, oracles))
    }

    /// Runs each of these oracles unless it has had more than an equal share of the time, so that a
    /// slow one does not starve the others. An input that is replayed meets them all.
    pub fn share_out(
        &mut self,
        oracles: &[(&'static str, Oracle)],
        input: &[u8],
    ) -> Result<(), Violation> {
        for &(name, oracle) in oracles {
            if self.phase != Phase::Fuzzing || self.savings(name, 1.0 / oracles.len() as f64) >= 0.0
            {
                self.spend(name, |counts| counts.run(name, |tally| oracle(input, tally)))?;
            }
        }
        Ok(())
    }

    /// The seconds of its share that a group has not used.
    fn savings(&self, group: &str, share: f64) -> f64 {
        share * self.busy.as_secs_f64() - self.spent.get(group).map_or(0.0, Duration::as_secs_f64)
    }

    fn spend<T>(&mut self, group: &'static str, oracles: impl FnOnce(&mut Counts) -> T) -> T {
        let (started, outcome) = (Instant::now(), oracles(&mut self.counts));
        if self.phase == Phase::Fuzzing {
            *self.spent.entry(group).or_default() += started.elapsed();
        }
        outcome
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

/// An oracle that takes any bytes.
type Oracle = fn(&[u8], &mut Tally) -> Result<(), Violation>;

/// What a target does with an input.
type Judge = fn(&[u8], &mut Run) -> Result<(), Violation>;

/// Prepares the process for a target of the package in `dir`. [`target!`](crate::target) calls
/// this once.
pub fn start(dir: &str, constants: Option<&str>, judge: Judge) {
    if let Err(error) = learn(constants).and_then(|()| prepare(dir, judge)) {
        eprintln!("error: {error:#}");
        process::exit(2);
    }
}

/// A saved input brings the constants of its own day.
fn learn(own: Option<&str>) -> Result<()> {
    if let Some(file) = env::var_os("TOOLSIEVE_FUZZ_CONSTANTS") {
        own.into_iter().try_for_each(|own| fs::write(&file, own))?;
        process::exit(0);
    }
    let inputs = Vec::from_iter(plain::paths().map(|path| fs::read(path).unwrap_or_default()));
    let mut saved = Vec::from_iter(inputs.iter().map(|input| sealed::split(input).1));
    saved.dedup();
    // A campaign runs only seeds in batches.
    let is_clear = saved.len() < 2 || env::var_os("TOOLSIEVE_FUZZ_KNOWN").is_some();
    ensure!(is_clear, "these inputs come from different builds: run them one at a time");
    let saved = saved.pop().flatten().filter(|_| saved.is_empty()).map(String::from_utf8_lossy);
    saved.as_deref().or(own).into_iter().for_each(|it| crate::learn(it.split('\t')));
    Ok(())
}

fn prepare(dir: &str, judge: Judge) -> Result<()> {
    extern "C" fn at_exit() {
        // libFuzzer can exit in the middle of an input, while the lock is held.
        if let Ok(mut run) = RUN.try_lock() {
            run.save_counts();
        }
    }
    if let Some(dir) = env::var_os("TOOLSIEVE_FUZZ_CASES") {
        let most = plain::flag("-max_len=").context("no length is given")?.parse()?;
        seeds::write_cases(dir.as_ref(), most).context("cannot write the cases")?;
        process::exit(0);
    }
    let declared = Declared::find(dir);
    if let Some(file) = env::var_os("RUST_LIBFUZZER_DEBUG_PATH").map(PathBuf::from) {
        let input = fs::read(plain::paths().last().context("no input is named")?)?;
        let input = sealed::split(&input).0;
        if declared.is_some_and(|it| it.target.input == Input::Structured) {
            let _ = judge(input, &mut Run { shown_in: Some(file.clone()), ..Run::default() });
        }
        plain::show(input, &file);
    }
    plain::complete_arguments(declared.as_ref())?;
    signals::report_overflows(|path| declared.as_ref().map(|it| it.advice(path)));
    RUN.lock().expect("no input has run").declared = declared;
    #[expect(unsafe_code, reason = "libFuzzer owns `main`, and leaves through `exit`")]
    // SAFETY: the callback is a plain function that does not unwind.
    unsafe {
        libc::atexit(at_exit)
    };
    Ok(())
}

/// Called before each mutation, when no input is running and so no timeout is either.
pub fn between_inputs() {
    let run = &mut *RUN.lock().expect("a panic ends the process");
    run.phase = Phase::Fuzzing;
    run.busy += run.resumed.map_or(Duration::ZERO, |it| it.elapsed());
    if run.turns.as_mut().is_some_and(Turns::is_over) {
        run.save_counts();
        run.counts.clear();
        let glanced = run.glanced;
        run.turns.as_mut().into_iter().for_each(|turns| turns.wait(glanced));
    }
    run.resumed = Some(Instant::now());
}

/// Judges one input. A violation ends the process, which makes libFuzzer save the input.
pub fn execute(input: &[u8], judge: impl FnOnce(&[u8], &mut Run) -> Result<(), Violation>) {
    let mut run = RUN.lock().expect("a panic ends the process");
    let input = if run.is_replaying() { sealed::split(input).0 } else { input };
    if let Some(dir) = run.split_dir.clone() {
        run.glanced += 1;
        return seeds::write_tools(&dir, run.glanced, input).expect("cannot write the tools");
    }
    if let Some(list) = &mut run.given_list {
        input.clone_into(list);
    }
    run.pass_over_in(input);
    run.turns.iter_mut().for_each(Turns::count_run);
    let outcome = signals::watching(input, || judge(input, &mut run));
    if outcome.is_err() || run.saved.is_none_or(|saved| saved.elapsed() >= SAVE_INTERVAL) {
        run.save_counts();
    }
    if let Err(violation) = outcome {
        run.turns.iter().for_each(|turns| _ = turns.report("failed", run.glanced));
        eprintln!("toolsieve-violation: {violation}");
        run.declared.iter().for_each(|declared| declared.report(input));
        process::abort();
    }
}

#[test]
fn a_known_cause_is_passed_over_only_in_a_list_that_has_its_needs() {
    let mut run = Run { known: read_known(r#"a/any,a/some+"x"+"y""#), ..Run::default() };
    let mut is_passed_over = |kind: &'static str, list: &str| {
        run.list(|| list.into());
        run.counts.run("a", |_| Err(Violation::new(kind, ""))).is_ok()
    };
    assert!(is_passed_over("any", "[]") && is_passed_over("some", r#"{"y":1,"x":2}"#));
    assert!(!is_passed_over("some", r#"{"x":1,"yy":2}"#) && !is_passed_over("other", "[]"));
}
