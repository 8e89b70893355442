//! What a fuzzer starts from.

use std::path::Path;

use anyhow::Result;

use super::{Input, Target};
use crate::support::files;

/// Copies a target's committed inputs, and the cases that fit it, into `dir`.
pub(crate) fn stage(target: &Target, dir: &Path) -> Result<()> {
    files::create_dir(dir)?;
    files::copy_all(&target.committed_inputs(), dir)?;
    if target.input == Input::List {
        let pages = toolsieve_corpus::cases().iter().flat_map(|case| case.pages());
        for page in pages.filter(|page| page.len() <= target.max_len) {
            files::write(&dir.join(files::hash(page)), page)?;
        }
    }
    Ok(())
}
