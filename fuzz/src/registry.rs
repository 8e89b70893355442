//! The target for the registry and its files.

use toolsieve_generators::{Choices, Composer};
use toolsieve_oracles::Violation;
use toolsieve_oracles::registry::{drift, governed, proportion, stored};

use crate::{Run, choice};

const EDIT_BYTES: usize = 12;
const HISTORY_BYTES: usize = 64;

/// `registry`: every input is a history, and stands for a policy. Its first byte says whether it is
/// also a tool, or an edit and then the history that leaves a policy and a lock to make that edit in.
pub fn registry(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    let (kind, input) = input.split_first().map_or((0, input), |(kind, rest)| (kind % 8, rest));
    run.counts.run("governed", |tally| governed::check(input, tally))?;
    run.counts.run("settings", |tally| stored::settings(choice(input), tally))?;
    let choices = &mut Choices::new(input);
    let list = match kind {
        0..3 => return Ok(()),
        3..6 => drift::tangle(choices),
        6 if choices.one_in(4) => {
            // What is small can cost out of proportion when there is much of it.
            let (levels, value) = (choices.size(16), choices.value());
            let item = "[".repeat(levels) + &value + &"]".repeat(levels);
            let bulk = vec![item; choices.size(100)].join(",");
            format!(r#"[{{"name":"a","inputSchema":{{"type":"object","default":[{bulk}]}}}}]"#)
        }
        6 => format!("[{}]", Composer::unbounded().focused().tool(choices)),
        _ => {
            let (edit, history) = input.split_at(input.len().min(EDIT_BYTES));
            let files = governed::files(&history[..history.len().min(HISTORY_BYTES)]);
            let [policy, lock] = files.map(|file| edited(&file, edit, input));
            run.counts.run("policy-file", |tally| stored::policy(&policy, tally))?;
            return run.counts.run("lock-file", |tally| stored::lock(&lock, tally));
        }
    };
    run.counts.run("drift", |tally| drift::check(list.as_bytes(), tally))?;
    if kind < 6 && !choices.one_in(8) {
        return Ok(());
    }
    run.counts.run("pinned", |tally| stored::pinned(list.as_bytes(), tally))?;
    run.counts.run("proportion", |tally| proportion::check(list.as_bytes(), tally))
}

/// `file` as a person, an editor or a merge might leave it, or now and then just `raw`.
fn edited(file: &str, edit: &[u8], raw: &[u8]) -> Vec<u8> {
    let &[how, here, there, ref text @ ..] = edit else { return file.into() };
    let mut lines: Vec<Vec<u8>> = file.split('\n').map(Vec::from).collect();
    let [here, there] = [here, there].map(|at| usize::from(at) * lines.len() / 256);
    let value =
        |at: usize| lines[at].iter().position(|it| b"=:".contains(it)).map_or(0, |it| it + 1);
    let (own, other) = (value(here).., lines[there][value(there)..].to_vec());
    match how % 12 {
        // As format 1 of the lock had it.
        0 => return file.replace(",\n      \"other_entries\": []", "").into(),
        1 => return format!("\u{feff}{}", file.replace('\n', "\r\n")).into(),
        2 => return format!("\u{feff}{file}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        3 => lines[here].extend(b" \t"),
        4 => drop(lines.remove(here)),
        5 => lines.swap(here, (here + 1).min(there.max(here))),
        6 => lines.insert(here, lines[there].clone()),
        7 => drop(lines[here].splice(own, other)),
        8 => _ = lines[here].iter_mut().find(|it| it.is_ascii_digit()).map(|it| *it = b'9'),
        9 => drop(lines[here].splice(own, text.to_vec())),
        10 => lines[here].extend(text),
        _ => return raw.into(),
    }
    lines.join(&b'\n')
}
