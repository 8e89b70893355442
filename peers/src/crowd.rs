//! `cargo xtask crowd`: the guard among many servers, and beside one that is as costly as can be.

use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use toolsieve_core::Limit;

use super::host::Host;
use super::install::Measured;
use super::overhead::time_call;
use crate::support::{Outcome, files, own_path, process, step};

/// About twenty tools, which is what a real server has.
const LIST_BYTES: usize = 20_000;
/// Each measurement lists this many servers in all, so that its CPU time is many ticks long.
const LISTED_SERVERS: usize = 5_000;
const GROWTH: f64 = 12.0;

/// The costliest family of each group, in docs/latency.md, and the list with the most tools.
const WORST: [&str; 5] = [
    "typical/generated",
    "huge/entries-empty",
    "deep/fault-under-every-not",
    "recursive/into-unknown-keywords",
    "patterns/alternatives-with-common-prefix",
];
const BESIDE_EACH: Duration = Duration::from_secs(6);
const BETWEEN_CALLS: Duration = Duration::from_millis(1);
const SLOWEST: Duration = Duration::from_millis(10);

/// Measure the guard in front of 10 and 100 servers, and beside a server that lists without pause
///
/// The guard has a lock, and the servers are processes. CPU time is read from /proc, so this needs Linux.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask crowd")]
pub(crate) struct Args {
    #[command(flatten)]
    binary: Measured,

    /// Be the server that sends these lists in turn, and announces a change after each
    #[arg(long, hide = true, num_args = 1..)]
    storm: Vec<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    if !args.storm.is_empty() {
        return storm(&args.storm).map(|()| Outcome::Clean);
    }
    let binary = args.binary.path()?;
    step("Listing", "10 servers, then 100");
    let [few, many] = [list_time(&binary, 10)?, list_time(&binary, 100)?];
    let growth = many.as_secs_f64() / few.as_secs_f64();
    println!(
        "CPU time of an unchanged list: {few:.1?} for 10 servers, {many:.1?} for 100, {growth:.1} times (budget {GROWTH})"
    );
    let mut is_over = growth > GROWTH;
    step("Calling", format_args!("for {BESIDE_EACH:?} beside each list (budget {SLOWEST:?})"));
    for family in [None].into_iter().chain(WORST.map(Some)) {
        let (slowest, lists) = beside(&binary, family)?;
        let neighbour = family.unwrap_or("an empty list");
        println!("99th percentile of a call: {slowest:.2?} beside {neighbour}, sent {lists} times");
        is_over |= slowest > SLOWEST;
    }
    Ok(Outcome::found_if(is_over))
}

fn guard(binary: &Path, dir: &Path, servers: Map<String, Value>) -> Result<Host> {
    files::write(&dir.join("mcp.json"), json!({"mcpServers": servers}).to_string())?;
    let mut guard = process::command(binary);
    guard.current_dir(dir).args(["guard", "--config", "mcp.json", "--lock", "lock"]);
    Host::start(guard.args(["--log", "log", "--wait", "600", "--timeout", "600"]))
}

/// The guard's CPU time for one `tools/list`, when no server has changed.
fn list_time(binary: &Path, servers: usize) -> Result<Duration> {
    let dir = tempfile::tempdir()?;
    files::write(&dir.path().join("list.json"), toolsieve_benches::typical_list(LIST_BYTES))?;
    let server = json!({"command": binary, "args": ["serve", "list.json"]});
    let all = (0..servers).map(|index| (format!("s{index}"), server.clone())).collect();
    let mut host = guard(binary, dir.path(), all)?;
    let tools = host.ask("tools/list", json!({}))?["tools"].as_array().map_or(0, Vec::len);
    ensure!(tools >= servers, "only {tools} tools are listed for {servers} servers");
    let (start, rounds) = (cpu_time(host.pid())?, LISTED_SERVERS / servers);
    for _ in 0..rounds {
        host.ask("tools/list", json!({}))?;
    }
    Ok((cpu_time(host.pid())? - start) / u32::try_from(rounds)?)
}

/// The 99th percentile of calls to one server, while another sends the largest list of `family`
/// that it may; and how often that one was listed.
fn beside(binary: &Path, family: Option<&str>) -> Result<(Duration, u64)> {
    let dir = tempfile::tempdir()?;
    // The second list is a little shorter, so there is drift each time.
    for (file, percent) in [("1.json", 95), ("2.json", 90)] {
        let size = Limit::ListBytes.default_value() / 100 * percent;
        let list = family.map_or(Ok(br#"{"tools":[]}"#.to_vec()), |name| list_of(name, size))?;
        files::write(&dir.path().join(file), list)?;
    }
    let storm = json!({"command": own_path()?, "args": ["crowd", "--storm", "1.json", "2.json"]});
    let calm = json!({"command": binary, "args": ["serve"]});
    let servers = Map::from_iter([("calm".to_owned(), calm), ("storm".to_owned(), storm)]);
    let mut host = guard(binary, dir.path(), servers)?;
    time_call(&mut host, "calm__", 0)?;
    let (start, mut times) = (Instant::now(), Vec::new());
    while start.elapsed() < BESIDE_EACH {
        let time = time_call(&mut host, "calm__", times.len() + 1)?;
        // A slow call stands for each one that would have been made meanwhile, and waited too.
        let shorter = |time: &Duration| time.checked_sub(BETWEEN_CALLS);
        times.extend(std::iter::successors(Some(time), shorter));
        thread::sleep(BETWEEN_CALLS);
    }
    let rank = times.len() * 99 / 100;
    let lists = fs::metadata(dir.path().join("sent")).context("the storm never began")?.len();
    Ok((*times.select_nth_unstable(rank).1, lists))
}

fn list_of(name: &str, size: usize) -> Result<Vec<u8>> {
    let family = toolsieve_benches::families().into_iter().find(|family| family.name() == name);
    let list = family.and_then(|family| family.input(size)?.pop());
    list.with_context(|| format!("there is no family of lists called {name}"))
}

/// It adds a byte to the file `sent` for each list.
fn storm(lists: &[PathBuf]) -> Result<()> {
    let lists = lists.iter().map(|path| files::read(path)).collect::<Result<Vec<_>>>()?;
    let (mut lists, mut out) = (lists.iter().cycle(), io::stdout().lock());
    let mut sent = fs::File::create("sent")?;
    for line in io::stdin().lock().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let result: &[u8] = match request["method"].as_str() {
            Some("initialize") => br#"{"capabilities":{"tools":{"listChanged":true}}}"#,
            Some("tools/list") => {
                writeln!(
                    out,
                    r#"{{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}}"#
                )?;
                sent.write_all(b".")?;
                lists.next().context("no list")?
            }
            _ => continue,
        };
        write!(out, r#"{{"jsonrpc":"2.0","id":{},"result":"#, request["id"])?;
        out.write_all(result)?;
        writeln!(out, "}}")?;
    }
    Ok(())
}

/// The time of all the threads of a process, in user space and in the kernel.
fn cpu_time(pid: u32) -> Result<Duration> {
    const TICK: Duration = Duration::from_millis(10);
    let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let fields = stat.rsplit_once(')').context("no name in /proc")?.1.split_whitespace();
    let ticks: Result<u32, _> = fields.skip(11).take(2).map(str::parse::<u32>).sum();
    Ok(TICK * ticks?)
}
