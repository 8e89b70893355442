//! Harvests the product's constants for the grammar, and has the linker redirect libFuzzer's
//! callbacks, target by target. That takes no compiler flag, so it rebuilds no dependency.

#[path = "generators/src/leaves/harvest.rs"]
mod harvest;

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use self::harvest::Harvest;

/// The code under test.
const SUBJECTS: [&str; 3] = ["../core/src", "../text/src", "../wire/src/guard"];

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
/// libFuzzer's own `memcmp` and its like report to the first three. Plain cargo-fuzz adds the last.
const HOOKS: [&str; 4] = [
    "__sanitizer_weak_hook_memcmp",
    "__sanitizer_weak_hook_strcmp",
    "__sanitizer_weak_hook_strncmp",
    "__sanitizer_cov_trace_pc_indir",
];
const MEMORY: [&str; 8] =
    ["bcmp", "memcmp", "memcpy", "memmove", "memset", "malloc", "calloc", "realloc"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=Cargo.toml");
    println!("cargo::rustc-check-cfg=cfg(counts_work)");
    let (mut harvest, mut lines) = (Harvest::default(), String::new());
    for dir in SUBJECTS {
        println!("cargo::rerun-if-changed={dir}");
        gather(Path::new(dir), &mut |source| {
            harvest.add(source);
            lines.extend(source.lines().filter_map(keywords_named));
        });
    }
    let words = harvest.characters.into_iter().map(String::from).chain(harvest.words);
    let literals = words.map(|word| format!("{word:?}")).chain(harvest.numbers);
    println!("cargo::rustc-env=TOOLSIEVE_CONSTANTS={}{lines}", Vec::from_iter(literals).join(","));

    let is = |name, value: &str| env::var(name).is_ok_and(|found| found == value);
    // Apple's linker has no `--wrap`. Unoptimised, the wrappers would compare, and call themselves.
    let is_fuzzing = env::var_os("CARGO_CFG_FUZZING").is_some();
    if !is_fuzzing || !is("CARGO_CFG_TARGET_OS", "linux") || is("OPT_LEVEL", "0") {
        return;
    }
    println!("cargo::rustc-cfg=counts_work");
    let manifest = fs::read_to_string("Cargo.toml").expect("a crate has a manifest");
    for table in manifest.split("[package.metadata.targets.").skip(1) {
        let (target, keys) = table.split_once(']').expect("a table's name ends");
        let link = |flags| println!("cargo::rustc-link-arg-bin={target}=-Wl,{flags}");
        let silence = |symbol: &&str| {
            link(format!("--wrap={symbol},--defsym=__wrap_{symbol}=toolsieve_do_nothing"));
        };
        if keys.contains("counts_work = true") {
            // These are counted in `fuzz_targets/slowness/work.rs`.
            COMPARISONS.iter().chain(&MEMORY).for_each(|symbol| link(format!("--wrap={symbol}")));
            HOOKS.iter().for_each(silence);
        } else if !keys.contains("hit_counts = true") {
            // libFuzzer records each comparison, to guess magic bytes. That takes half of a run's
            // time. As with hit counts, only the quick targets that read raw bytes gain from it.
            COMPARISONS.iter().chain(&HOOKS).for_each(silence);
            // With a table of edges, it walks all of them for each new input, only to count them.
            // Here each feature is an edge, and a campaign can count those.
            env::var_os("TOOLSIEVE_RUSTC_WRAPPER")
                .inspect(|_| silence(&"__sanitizer_cov_pcs_init"));
        }
    }
}

/// What may be keywords of JSON Schema on one line, written as members. Those that the code names
/// close together are drawn together.
fn keywords_named(line: &str) -> Option<String> {
    let line = line.replace("Keyword::Ref", "\"$ref").replace("Keyword::", "\"");
    let words = line.split('"').skip(1).filter_map(|rest| {
        let word = rest.split(|c: char| !c.is_ascii_alphabetic() && c != '$').next()?;
        let (first, rest) = word.split_at_checked(1)?;
        Some(format!(".{}{rest}", first.to_lowercase()))
    });
    Some(format!("\t{}", String::from_iter(words))).filter(|it| it.len() > 1)
}

fn gather(path: &Path, visit: &mut dyn FnMut(&str)) {
    let Ok(entries) = path.read_dir() else {
        return visit(&fs::read_to_string(path).expect("the product's source is text"));
    };
    let paths = BTreeSet::from_iter(entries.flatten().map(|entry| entry.path()));
    paths.iter().for_each(|path| gather(path, visit));
}
