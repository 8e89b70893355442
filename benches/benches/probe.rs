//! Runs intake on folders of lists, for `cargo xtask bench --against` and `--profile`.
//!
//! Those build this file against any revision of core, so it uses nothing else.
//! `probe RUNS DIR...` prints the least time of a run on each folder, in nanoseconds.

#[path = "../src/work.rs"]
#[allow(unreachable_pub)]
mod work;

use std::time::Instant;
use std::{env, fs, io};

use toolsieve_core::Intake;

fn main() -> io::Result<()> {
    let mut args = env::args().skip(1);
    // `cargo bench` and `cargo test --all-targets` start this program too.
    let Some(runs) = args.next().and_then(|runs| runs.parse::<u32>().ok()) else { return Ok(()) };
    let intake = Intake::new();
    for dir in args {
        let paths = fs::read_dir(dir)?.map(|entry| Ok(entry?.path()));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        let lists = paths.iter().map(fs::read).collect::<io::Result<Vec<_>>>()?;
        // Whatever is set up on first use is not counted.
        lists.iter().for_each(|list| drop(work::judge(&intake, list)));
        let time = |_| {
            let start = Instant::now();
            measured(&intake, &lists);
            start.elapsed().as_nanos()
        };
        println!("{}", (0..runs).map(time).min().unwrap_or_default());
    }
    Ok(())
}

/// Callgrind counts inside this function, by its name.
#[inline(never)]
fn measured(intake: &Intake, lists: &[Vec<u8>]) {
    for list in lists {
        work::judge(intake, list);
    }
}
