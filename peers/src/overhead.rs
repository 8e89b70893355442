//! `cargo xtask overhead`: what the guard adds to a call.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::host::{self, Host};
use super::install::Measured;
use crate::support::{Outcome, process, step};

const TIMED_CALLS: usize = 10_000;
const CALLS: usize = 100_000;
const AT_A_TIME: usize = 64;
const BUDGET: Duration = Duration::from_micros(200);
/// Less than 12 bytes for each call after the first tenth: no allocation is that small.
const GROWTH_KIB: u64 = 1_024;

/// Measure the guard: the time it adds to a small call, and its memory over 100,000 calls
///
/// The server is `toolsieve serve`, over real pipes. Memory is read from /proc, so this needs Linux.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask overhead")]
pub(crate) struct Args {
    #[command(flatten)]
    binary: Measured,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let binary = args.binary.path()?;
    let log = tempfile::NamedTempFile::new()?;
    let mut direct = Host::start(process::command(&binary).arg("serve"))?;
    let mut guard = process::command(&binary);
    guard.args(["guard", "--log"]).arg(log.path()).arg("--").arg(&binary).arg("serve");
    let mut guarded = Host::start(&mut guard)?;

    step("Timing", format_args!("{TIMED_CALLS} calls each way, in turns"));
    let mut times = [Vec::new(), Vec::new()];
    for id in 0..TIMED_CALLS {
        for (host, times) in [&mut direct, &mut guarded].into_iter().zip(&mut times) {
            times.push(time_call(host, "", id)?);
        }
    }
    let [alone, behind] = times.map(|mut times| *times.select_nth_unstable(TIMED_CALLS / 2).1);
    let added = behind.saturating_sub(alone);
    println!(
        "median call: {alone:.0?} directly, {behind:.0?} through the guard, {added:.0?} added (budget {BUDGET:?})"
    );

    step("Loading", format_args!("{CALLS} calls, {AT_A_TIME} at a time"));
    let start = Instant::now();
    let (early, late) = load(&mut guarded)?;
    println!(
        "{CALLS} calls, {AT_A_TIME} at a time: each answered once and rightly, in {:.1?}",
        start.elapsed()
    );
    println!(
        "the guard's memory: {early} KiB after a tenth, {late} KiB at the end (may grow by {GROWTH_KIB})"
    );
    Ok(Outcome::found_if(added > BUDGET || late > early + GROWTH_KIB))
}

/// A small call to `toolsieve serve`, whose tools have this `prefix`.
fn call(prefix: &str, id: usize) -> String {
    let arguments = r#"{"account_id":"ACC-4471"}"#;
    let params = format!(r#"{{"name":"{prefix}get_account_balance","arguments":{arguments}}}"#);
    host::request(id, "tools/call", &params)
}

pub(super) fn time_call(host: &mut Host, prefix: &str, id: usize) -> Result<Duration> {
    let request = call(prefix, id);
    let start = Instant::now();
    host.write(&request)?;
    let response = host.read()?;
    let time = start.elapsed();
    ensure!(answered_id(&response)? == id, "call {id} got another's answer");
    Ok(time)
}

/// The guard's resident memory after a tenth of the calls, and after all.
fn load(host: &mut Host) -> Result<(u64, u64)> {
    let mut answered = vec![false; CALLS];
    let mut early = 0;
    for turn in 0..CALLS + AT_A_TIME {
        if turn >= AT_A_TIME {
            let id = answered_id(&host.read()?)?;
            let seen = answered.get_mut(id).context("an answer to no call")?;
            ensure!(!std::mem::replace(seen, true), "call {id} was answered twice");
        }
        if turn < CALLS {
            host.write(&call("", turn))?;
        }
        if turn == CALLS / 10 {
            early = resident_kib(host.pid())?;
        }
    }
    Ok((early, resident_kib(host.pid())?))
}

fn answered_id(response: &str) -> Result<usize> {
    ensure!(response.contains("\"balance_minor\":4071877"), "a wrong answer: {response}");
    let id =
        response.split_once("\"id\":").and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
    id.with_context(|| format!("an answer without an id: {response}"))
}

fn resident_kib(pid: u32) -> Result<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse()?)
}
