//! Judges one entry, with no knowledge of its neighbours.

use std::sync::{Arc, OnceLock};

use super::tool::{Judgement, Position};
use super::{Definition, Intake, Tool, Work, envelope, risk};
use crate::finding::{Note, Notes};
use crate::json::{self, Bounds, Draft, Edits, Kind, Tape, skim};
use crate::pattern::Patterns;
use crate::text::wording::Wording;
use crate::{Code, Limit, Risk, Verdict};

/// Memory that entries take turns to use. It carries no meaning from one to the next.
#[derive(Default)]
pub(super) struct Buffers {
    tape: Tape,
    edits: Edits,
    wording: Wording,
    patterns: Patterns,
    out: String,
}

/// Judges the entry at the start of `bytes`, unless the input ends before it does.
pub(super) fn judge(
    bytes: &[u8],
    position: Position,
    intake: &Intake,
    buffers: &mut Buffers,
) -> Option<Tool> {
    let Buffers { tape, edits, wording, patterns, out } = buffers;
    let bounds = Bounds {
        depth: intake.limit(Limit::Depth),
        bytes: intake.limit(Limit::ToolBytes),
        ..Bounds::NONE
    };
    // Only its delimiter shows that a bare word such as `12` or `nullable` is whole.
    let bytes = if matches!(bytes.first()?, b'{' | b'[' | b'"') {
        bytes
    } else {
        &bytes[..skim::value_end(bytes, 0)?]
    };
    let scanned = json::scan(bytes, bounds, tape).and_then(|document| match document.kind(0) {
        Kind::Object | Kind::Array | Kind::String => Ok(document),
        _ if document.source().len() == bytes.len() => Ok(document),
        _ => Err(Note { detail: "expected a value", ..Note::new(Code::JsonSyntax, 0) }),
    });
    let (raw, judgement) = match scanned {
        Ok(document) => {
            let raw = document.source().as_bytes();
            let mut work = Work::new(Draft::new(document, edits), intake, patterns);
            work.inspect_text(wording);
            (raw, readable(work, out))
        }
        Err(fault) => {
            let is_word = !matches!(bytes[0], b'{' | b'[' | b'"');
            let raw = if is_word { bytes } else { &bytes[..skim::value_end(bytes, 0)?] };
            (raw, unreadable(raw, fault, intake))
        }
    };
    Some(Tool {
        position,
        raw: raw.into(),
        judgement,
        limits: Arc::clone(&intake.limits),
        fingerprint: OnceLock::new(),
    })
}

fn readable(mut work: Work<'_>, out: &mut String) -> Judgement {
    let envelope = envelope::normalise(&mut work);
    let name = envelope
        .name
        .map(|name| (Arc::<str>::from(work.draft.string(name)), work.draft.start(name)));
    let mut definition = None;
    let mut declared_risk = Risk::High;
    if let Some((name, _)) = &name
        && work.notes.verdict() != Verdict::Unusable
    {
        declared_risk = risk::declared(name, envelope.hints, work.intake.trusted);
        definition = write(&mut work, out).map(|json| Definition { name: Arc::clone(name), json });
    }
    Judgement { readable: true, name, definition, notes: work.notes, declared_risk }
}

/// The cleaned definition, if repair has left it within the limits.
fn write(work: &mut Work<'_>, out: &mut String) -> Option<Box<str>> {
    out.clear();
    work.draft.write(0, out);
    // A repair adds at most two levels around a schema, and a few at the top or the bottom.
    let may_be_too_deep = work.draft.depth() * 3 + 6 > work.limit(Limit::Depth);
    if out.len() > work.limit(Limit::ToolBytes) {
        work.note(Code::ToolTooLarge, 0);
    } else if may_be_too_deep && skim::depth(out.as_bytes()) > work.limit(Limit::Depth) {
        work.note(Code::ToolTooDeep, 0);
    } else {
        return Some(out.as_str().into());
    }
    None
}

fn unreadable(raw: &[u8], fault: Note, intake: &Intake) -> Judgement {
    let mut notes = Notes::default();
    notes.add(fault, intake.limit(Limit::Findings));
    // The name only labels the record of why the entry is hidden.
    let name = skim::member(raw, "name").and_then(|value| {
        let name: String = serde_json::from_slice(&raw[value.clone()]).ok()?;
        Some((name.into(), value.start as u32))
    });
    Judgement { readable: false, name, definition: None, notes, declared_risk: Risk::High }
}
