//! What the targets for calls, exports, the registry and its files do with an input.

use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use toolsieve_core::intake;
use toolsieve_core::registry::Lock;
use toolsieve_oracles::{Violation, calls, drift, governed, portable, stored};

use crate::Run;

/// A fuzzer cannot find a definition with the right fingerprint, so it is given a file to edit.
static LOCK: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut lock = Lock::new();
    lock.pin("s", &intake(br#"[{"name":"write","inputSchema":{}}]"#));
    lock.observe(
        "s",
        &intake(br#"[{"name":"write"},{"name":"read","inputSchema":{}}]"#),
        UNIX_EPOCH,
    );
    lock.to_json().into_bytes()
});

/// `calls`: the input is a list, whose tools are called.
pub fn calls(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    let list = run.list(|| input.to_vec());
    run.counts.run("calls", |tally| calls::check(&list, tally))
}

/// `drift`: the input is a list, whose tools are pinned, and changed in known ways.
pub fn drift(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    let list = run.list(|| input.to_vec());
    run.counts.run("drift", |tally| drift::check(&list, tally))?;
    run.counts.run("added-entries", |tally| drift::added_entries(&list, tally))?;
    run.counts.run("pinned", |tally| stored::pinned(&list, tally))
}

/// `export`: the input is a list, whose tools go to every provider.
pub fn export(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    let list = run.list(|| input.to_vec());
    portable::judge(&list, &mut run.counts)
}

/// `governed`: the input is a history.
pub fn governed(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    run.counts.run("governed", |tally| governed::check(input, tally))
}

/// `stored`: the input is the settings of a policy, a policy, a lock, and an edit of a valid lock.
pub fn stored(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    run.counts.run("settings", |tally| stored::settings(input, tally))?;
    run.counts.run("policy-file", |tally| stored::policy(input, tally))?;
    let edited = match input {
        [high, low, cut, text @ ..] => {
            let (before, rest) =
                LOCK.split_at(usize::from(u16::from_be_bytes([*high, *low])) % LOCK.len());
            [before, text, rest.get(usize::from(*cut)..).unwrap_or_default()].concat()
        }
        _ => LOCK.clone(),
    };
    [input, &edited]
        .into_iter()
        .try_for_each(|file| run.counts.run("lock-file", |tally| stored::lock(file, tally)))
}
