//! The fuzzers in the layout that ClusterFuzzLite and OSS-Fuzz run.

use std::path::Path;

use anyhow::Result;

use super::{Fuzzer, seeds};
use crate::support::{files, step};

pub(super) fn export(fuzzers: Vec<Fuzzer>, out: &Path) -> Result<()> {
    files::create_dir(out)?;
    for mut fuzzer in fuzzers {
        fuzzer.move_to(out)?;
        let target = &fuzzer.target;
        let beside = |suffix: &str| out.join(format!("{}{suffix}", target.name));
        files::write(&beside(".options"), format!("[libfuzzer]\nmax_len = {}\n", target.max_len))?;
        if let Some(dictionary) = target.dictionary() {
            files::write(&beside(".dict"), files::read(&dictionary)?)?;
        }
        seeds::stage(target, &beside("_seed_corpus"))?;
        step("Exported", &target.name);
    }
    Ok(())
}
