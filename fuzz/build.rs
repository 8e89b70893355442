//! Has the linker send the slowness hunters' coverage callbacks, copies and allocations through
//! `fuzz_targets/slowness/work.rs`. That takes no compiler flag, so it rebuilds no dependency.

use std::env;

const WRAPPED: [&str; 17] = [
    "__sanitizer_cov_trace_cmp1",
    "__sanitizer_cov_trace_cmp2",
    "__sanitizer_cov_trace_cmp4",
    "__sanitizer_cov_trace_cmp8",
    "__sanitizer_cov_trace_const_cmp1",
    "__sanitizer_cov_trace_const_cmp2",
    "__sanitizer_cov_trace_const_cmp4",
    "__sanitizer_cov_trace_const_cmp8",
    "__sanitizer_cov_trace_switch",
    "bcmp",
    "memcmp",
    "memcpy",
    "memmove",
    "memset",
    "malloc",
    "calloc",
    "realloc",
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(counts_work)");
    let is = |name, value: &str| env::var(name).is_ok_and(|found| found == value);
    // Apple's linker has no `--wrap`. Unoptimised, the wrappers would compare, and call themselves.
    let is_fuzzing = env::var_os("CARGO_CFG_FUZZING").is_some();
    if is_fuzzing && is("CARGO_CFG_TARGET_OS", "linux") && !is("OPT_LEVEL", "0") {
        println!("cargo::rustc-cfg=counts_work");
        for symbol in WRAPPED {
            for target in ["slowness", "slow_calls", "slow_exports"] {
                println!("cargo::rustc-link-arg-bin={target}=-Wl,--wrap={symbol}");
            }
        }
    }
}
