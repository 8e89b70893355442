//! Checks of calls against their budgets. It exits with 1 if one is passed.
//!
//! `cargo bench -p toolsieve-benches --bench calls`, with `-- DIR` to add the real lists in DIR.

#[path = "calls/example.rs"]
mod example;
#[path = "calls/ordinary.rs"]
mod ordinary;

use std::process::{Command, ExitCode};
use std::{env, fs, io, thread};

use cpu_time::ProcessTime;
use toolsieve_benches::calls::{Call, FULL_SIZE, worst_cases};
use toolsieve_benches::typical_list;
use toolsieve_benches::verdict::{BETWEEN_PROCESSORS, Verdict, best_and_noise, margin};

const MOST_MS: f64 = 50.0;
const MOST_MIB: f64 = 64.0;
const STACK_BYTES: usize = 512 << 10;
const ROUNDS: usize = 5;

fn main() -> io::Result<ExitCode> {
    let args: Vec<String> = env::args().skip(1).collect();
    let within = match args.as_slice() {
        [flag, name] if flag == "--case" => worst_case(name),
        // `cargo test --all-targets` starts this program too.
        _ if !args.iter().any(|arg| arg == "--bench") => true,
        _ => all(args.iter().filter(|arg| !arg.starts_with('-')))?,
    };
    Ok(if within { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn all<'a>(folders: impl Iterator<Item = &'a String>) -> io::Result<bool> {
    let mut within = ordinary::measure("typical", &[typical_list(400_000)]);
    for folder in folders {
        let mut lists = Vec::new();
        // Cargo starts a bench in its package's folder, not in the user's.
        let folder = std::path::Path::new(&env::var_os("PWD").unwrap_or_default()).join(folder);
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                lists.push(fs::read(path)?);
            }
        }
        within &= ordinary::measure("real", &lists);
    }
    println!("\n{:<42} {:>8} {:>7} {:>6}  answer", "worst case", "bytes", "ms", "MiB");
    // A process for each, since a check may use a second thread and memory is its peak for all.
    for (name, _) in worst_cases() {
        within &= Command::new(env::current_exe()?).args(["--case", &name]).status()?.success();
    }
    Ok(within)
}

/// Times intake, compiling and the first check together, on a small stack.
fn worst_case(name: &str) -> bool {
    let (_, recipe) = worst_cases().into_iter().find(|case| case.0 == name).expect("a known case");
    let call = Call::of(&recipe, FULL_SIZE).expect("a schema and a value");
    let round = || {
        let start = ProcessTime::now();
        let small = thread::Builder::new().stack_size(STACK_BYTES);
        let check = thread::scope(|scope| {
            small.spawn_scoped(scope, || call.check()).unwrap().join().unwrap()
        });
        (start.elapsed(), check)
    };
    let (first, check) = round();
    let mib = peak_mib();
    let times = (1..ROUNDS).map(|_| round().0).chain([first]);
    let (ms, noise) = best_and_noise(times.map(|time| time.as_secs_f64() * 1e3));
    let memory = Verdict::of(mib.unwrap_or(0.0), MOST_MIB, 0.0);
    let verdict = Verdict::of(ms, MOST_MS, margin(noise, BETWEEN_PROCESSORS)).max(memory);
    let answer: String =
        check.to_string().lines().next().unwrap_or_default().chars().take(72).collect();
    println!(
        "{name:<42} {:>8} {ms:>7.1} {:>6}  {answer}  {}",
        call.bytes(),
        mib.map_or("-".into(), |mib| format!("{mib:.0}")),
        verdict.mark()
    );
    verdict != Verdict::Over
}

/// The most memory that this whole process has held, where the system tells.
fn peak_mib() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(kib.trim().strip_suffix("kB")?.trim().parse::<f64>().ok()? / 1024.0)
}
