//! Has the linker redirect libFuzzer's callbacks, target by target. That takes no compiler flag,
//! so it rebuilds no dependency.

use std::env;

const COMPARISONS: [&str; 9] = [
    "__sanitizer_cov_trace_cmp1",
    "__sanitizer_cov_trace_cmp2",
    "__sanitizer_cov_trace_cmp4",
    "__sanitizer_cov_trace_cmp8",
    "__sanitizer_cov_trace_const_cmp1",
    "__sanitizer_cov_trace_const_cmp2",
    "__sanitizer_cov_trace_const_cmp4",
    "__sanitizer_cov_trace_const_cmp8",
    "__sanitizer_cov_trace_switch",
];
/// libFuzzer's own `memcmp` and its like report to these.
const HOOKS: [&str; 3] = [
    "__sanitizer_weak_hook_memcmp",
    "__sanitizer_weak_hook_strcmp",
    "__sanitizer_weak_hook_strncmp",
];
const MEMORY: [&str; 8] =
    ["bcmp", "memcmp", "memcpy", "memmove", "memset", "malloc", "calloc", "realloc"];

/// These count comparisons, copies and allocations, in `fuzz_targets/slowness/work.rs`.
const HUNTERS: [&str; 5] =
    ["slowness", "slow_calls", "slow_exports", "slow_refreshes", "slow_views"];

/// libFuzzer records each comparison, to guess magic bytes. That takes half of a run's time, and
/// does not help where inputs are mutated as JSON or steer a generator. Only these few gain from it.
const READ_RAW_BYTES: [&str; 3] = ["bytes", "framing", "conversation"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=Cargo.toml");
    println!("cargo::rustc-check-cfg=cfg(counts_work)");
    let is = |name, value: &str| env::var(name).is_ok_and(|found| found == value);
    // Apple's linker has no `--wrap`. Unoptimised, the wrappers would compare, and call themselves.
    let is_fuzzing = env::var_os("CARGO_CFG_FUZZING").is_some();
    if !is_fuzzing || !is("CARGO_CFG_TARGET_OS", "linux") || is("OPT_LEVEL", "0") {
        return;
    }
    println!("cargo::rustc-cfg=counts_work");
    for target in HUNTERS {
        for symbol in COMPARISONS.iter().chain(&MEMORY) {
            println!("cargo::rustc-link-arg-bin={target}=-Wl,--wrap={symbol}");
        }
    }
    let manifest = std::fs::read_to_string("Cargo.toml").expect("a crate has a manifest");
    let targets =
        manifest.lines().filter_map(|line| line.strip_prefix("[package.metadata.targets."));
    for target in targets.map(|rest| rest.trim_end_matches(']')) {
        let is_hunter = HUNTERS.contains(&target);
        let unwanted = COMPARISONS.iter().filter(|_| !is_hunter).chain(&HOOKS);
        for symbol in unwanted.filter(|_| !READ_RAW_BYTES.contains(&target)) {
            let flags = format!("--wrap={symbol},--defsym=__wrap_{symbol}=toolsieve_do_nothing");
            println!("cargo::rustc-link-arg-bin={target}=-Wl,{flags}");
        }
    }
}
