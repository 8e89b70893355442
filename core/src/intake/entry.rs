//! Judges one entry, with no knowledge of its neighbours.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::tool::{Judgement, Position};
use super::{Definition, Intake, Tool, Work, envelope, risk};
use crate::finding::{Note, Notes};
use crate::json::{self, Bounds, Draft, Edits, Kind, Tape, skim};
use crate::pattern::Patterns;
use crate::text::wording::Wording;
use crate::{Code, Limit, Risk, Verdict};

/// Memory that entries take turns to use. It carries no meaning from one to the next.
pub(super) struct Buffers {
    tape: Tape,
    edits: Edits,
    wording: Wording,
    patterns: Patterns,
    out: String,
}

impl Default for Buffers {
    /// With room for an ordinary tool: most lists are short, and growing would be much of their cost.
    fn default() -> Self {
        const ORDINARY_BYTES: usize = 2048;
        Buffers {
            tape: Tape::for_bytes(ORDINARY_BYTES),
            edits: Edits::default(),
            wording: Wording::default(),
            patterns: Patterns::default(),
            out: String::with_capacity(ORDINARY_BYTES),
        }
    }
}

/// Judges the entry at the start of `bytes`, unless the input ends before it does.
#[inline]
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
    let is_word = !matches!(bytes.first()?, b'{' | b'[' | b'"');
    let bytes = if is_word { &bytes[..skim::value_end(bytes, 0)?] } else { bytes };
    let (raw, judgement) = match json::scan(bytes, bounds, tape) {
        Ok(document) if is_word && document.source().len() < bytes.len() => {
            let fault = Note { detail: "expected a value", ..Note::new(Code::JsonSyntax, 0) };
            (bytes, refused(fault, false, intake))
        }
        Ok(document) if document.kind(0) != Kind::Object => (
            document.source().as_bytes(),
            refused(Note::new(Code::EntryNotObject, 0), true, intake),
        ),
        Ok(document) => {
            let raw = document.source().as_bytes();
            let mut work = Work::new(Draft::new(document, edits), intake, patterns);
            work.inspect_text(wording);
            (raw, object(work, out))
        }
        Err(fault) => {
            let raw = if is_word { bytes } else { &bytes[..skim::value_end(bytes, 0)?] };
            (raw, Judgement { name: label(raw), ..refused(fault, false, intake) })
        }
    };
    Some(Tool {
        position,
        raw: SmallVec::from_slice(raw),
        judgement,
        limits: Arc::clone(&intake.limits),
        fingerprint: OnceLock::new(),
    })
}

fn object(mut work: Work<'_>, out: &mut String) -> Judgement {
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

#[inline]
fn refused(fault: Note, readable: bool, intake: &Intake) -> Judgement {
    let mut notes = Notes::default();
    notes.add(fault, intake.limit(Limit::Findings));
    Judgement { readable, name: None, definition: None, notes, declared_risk: Risk::High }
}

/// The name in an entry that cannot be read. It only labels the record of why it is hidden.
fn label(raw: &[u8]) -> Option<(Arc<str>, u32)> {
    let value = skim::member(raw, "name")?;
    let name: String = serde_json::from_slice(&raw[value.clone()]).ok()?;
    Some((name.into(), value.start as u32))
}
