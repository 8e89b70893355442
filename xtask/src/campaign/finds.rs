//! The life of a find: recorded, shrunk, and tried again every night.

use std::path::Path;

use anyhow::Result;

use super::ledger::Ledger;
use super::state::{Find, Status};
use crate::fuzz::{Failure, Fuzzer, Judging};
use crate::support::files;
use crate::triage;

/// An input that has just failed.
pub(super) struct Sighting<'a> {
    pub(super) fuzzer: &'a Fuzzer,
    pub(super) path: &'a Path,
    pub(super) failure: Failure,
    pub(super) private: bool,
}

/// Records a sighting, and says whether it was news.
pub(super) fn record(ledger: &Ledger, sighting: Sighting) -> Result<bool> {
    let Sighting { fuzzer, path, mut failure, private } = sighting;
    let (name, known) = (&fuzzer.target.name, ledger.known());
    if known.contains(&failure.cause) {
        return Ok(false);
    }
    let bytes = files::read(path)?;
    let judging = Judging { known: &known, ..fuzzer.judging_of(path) };
    if fuzzer.replay(&bytes, judging)?.is_none_or(|again| again.cause != failure.cause) {
        if failure.needs_confirming() {
            let kept = ledger.folder.side(private).join("unconfirmed").join(name);
            let kept = kept.join(files::hash(&bytes));
            files::write(&kept, bytes)?;
            let shown = files::as_argument(&kept);
            let note = format!("{} in {name} did not happen again: {shown}", failure.cause);
            ledger.books().report.notes.push(note);
            return Ok(false);
        }
        failure.detail += " (the input passes when it runs alone)";
    }

    let mut books = ledger.books();
    let Some(find) = books.state.news(&failure, name, private) else { return Ok(false) };
    // A regression's new input takes the place of the old ones, which may be another target's.
    files::clear_dir(&find.dir(&ledger.folder))?;
    files::write(&find.original(&ledger.folder, judging.as_list), bytes)?;
    books.state.set_find(find.clone());
    books.state.save(&ledger.folder)?;
    ledger.announce(&find);
    Ok(true)
}

/// Records the failing inputs that an interrupted campaign, or `cargo xtask fuzz`, has left.
pub(super) fn empty_inbox(ledger: &Ledger, fuzzer: &Fuzzer, private: bool) -> Result<()> {
    let side = ledger.folder.side(private);
    for path in files::list(&side.inbox(&fuzzer.target.name))? {
        let known = ledger.known();
        let judging = Judging { known: &known, ..Judging::default() };
        if let Some(failure) = fuzzer.replay(&files::read(&path)?, judging)? {
            record(ledger, Sighting { fuzzer, path: &path, failure, private })?;
            files::remove(&path)?;
        } else {
            files::move_into(&path, &side.inputs(&fuzzer.target.name))?;
        }
    }
    Ok(())
}

/// Runs an earlier find's inputs, to learn whether it is fixed or has come back.
pub(super) fn recheck(ledger: &Ledger, fuzzer: &Fuzzer, mut find: Find) -> Result<()> {
    let inputs = find.inputs(&ledger.folder);
    // With no input, or with one that another bug stops first, there is no telling.
    let mut all_pass = !inputs.is_empty();
    let mut fails = false;
    for path in inputs {
        match first_failure(ledger, fuzzer, &find, &path)? {
            Some(failure) if is_same_bug(&find, &failure) => {
                (find.cause, fails) = (failure.cause, true);
                break;
            }
            Some(_) => all_pass = false,
            None => {}
        }
    }
    let was = find.status;
    find.status = match was {
        Status::Fixed if fails => Status::Regressed,
        _ if all_pass && !fails => Status::Fixed,
        _ => was,
    };
    if find.status != was {
        find.changed = super::now();
    }
    if find.status != was || find.status != Status::Fixed {
        ledger.announce(&find);
    }
    ledger.books().state.set_find(find);
    Ok(())
}

/// How a find's input fails once every other bug that can be passed over is.
fn first_failure(
    ledger: &Ledger,
    fuzzer: &Fuzzer,
    find: &Find,
    path: &Path,
) -> Result<Option<Failure>> {
    let bytes = files::read(path)?;
    loop {
        let mut known = ledger.known();
        known.retain(|cause| *cause != find.cause);
        let judging = Judging { known: &known, ..fuzzer.judging_of(path) };
        let Some(failure) = fuzzer.replay(&bytes, judging)? else { return Ok(None) };
        let sighting = Sighting { fuzzer, path, failure: failure.clone(), private: find.private };
        if is_same_bug(find, &failure) || !record(ledger, sighting)? {
            return Ok(Some(failure));
        }
    }
}

/// An edit above a panic moves it to another line; the file and the message stay.
fn is_same_bug(find: &Find, failure: &Failure) -> bool {
    fn file(cause: &str) -> Option<&str> {
        Some(cause.split_once('@')?.1.rsplit_once(':')?.0)
    }
    let same_file = file(&find.cause).is_some() && file(&find.cause) == file(&failure.cause);
    find.cause == failure.cause || (same_file && find.detail == failure.detail)
}

/// Gives an open find its small case, unless it has one.
pub(super) fn shrink(ledger: &Ledger, fuzzer: &Fuzzer, mut find: Find) -> Result<()> {
    let case = find.case(&ledger.folder);
    let inputs = find.inputs(&ledger.folder);
    let (Some(path), None) = (inputs.first(), case.failing()) else { return Ok(()) };
    let bytes = files::read(path)?;
    ledger.say("Shrinking", format_args!("{} ({} bytes)", find.cause, bytes.len()));
    let mut known = ledger.known();
    known.retain(|cause| *cause != find.cause);
    let judging = Judging { known: &known, ..fuzzer.judging_of(path) };
    let failure = Failure { cause: find.cause.clone(), detail: find.detail };
    let shrunk = triage::shrink(fuzzer, &bytes, &failure, judging)?;
    case.write(&shrunk)?;
    find.detail = shrunk.failure.detail;
    ledger.books().state.set_find(find);
    ledger.save()
}
