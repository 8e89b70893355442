//! Judges one entry, with no knowledge of its neighbours.

use super::risk::Hints;
use super::tool::{Judgement, Name};
use super::{Definition, Intake, envelope};
use crate::finding::Note;
use crate::json::{self, Bounds, Draft, Edits, Kind, Tape, skim};
use crate::model::Text;
use crate::pattern::Patterns;
use crate::schema::Place;
use crate::text::wording::Wording;
use crate::trace::phase;
use crate::work::Work;
use crate::{Code, Limit, Verdict};

/// Memory that entries take turns to use. It carries no meaning from one to the next.
pub(super) struct Buffers {
    tape: Tape,
    edits: Edits,
    wording: Wording,
    patterns: Patterns,
    places: Vec<Place>,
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
            places: Vec::with_capacity(ORDINARY_BYTES / 64),
        }
    }
}

/// Judges the entry at the start of `bytes`, and returns its text, unless the input ends first.
///
/// `judgement` is filled where it will stay: for a tiny entry, moving it would be most of the cost.
#[inline]
pub(super) fn judge<'b>(
    bytes: &'b [u8],
    judgement: &mut Judgement,
    intake: &Intake,
    buffers: &mut Buffers,
) -> Option<&'b [u8]> {
    let Buffers { tape, edits, wording, patterns, places } = buffers;
    let bounds = Bounds {
        depth: intake.limit(Limit::Depth),
        bytes: intake.limit(Limit::ToolBytes),
        ..Bounds::NONE
    };
    // Only its delimiter shows that a bare word such as `12` or `nullable` is whole.
    let is_word = !matches!(bytes.first()?, b'{' | b'[' | b'"');
    let bytes = if is_word { &bytes[..skim::value_end(bytes, 0)?] } else { bytes };
    let (fault, raw) = match phase!("scan", json::scan(bytes, bounds, tape)) {
        Ok(document) if is_word && document.source().len() < bytes.len() => {
            (Note { detail: "expected a value", ..Note::new(Code::JsonSyntax, 0) }, bytes)
        }
        Ok(document) => {
            let raw = &bytes[..document.source().len()];
            judgement.readable = true;
            if document.kind(0) == Kind::Object {
                let Judgement { notes, name, definition, hints, steps, .. } = judgement;
                let mut work =
                    Work::new(Draft::new(document, edits), intake, patterns, places, notes);
                phase!("text", work.inspect_text(wording));
                let envelope = envelope::normalise(&mut work);
                *name = envelope
                    .name
                    .map(|it| (Text::new(work.draft.string(it)), work.draft.start(it)));
                if let Some((name, _)) =
                    name.as_ref().filter(|_| work.notes.verdict() != Verdict::Unusable)
                {
                    *hints = Some(Hints { is_trusted: intake.trusted, ..envelope.hints });
                    let json = phase!("write", write(&mut work));
                    *definition = json.map(|json| Definition::new(name.clone(), json));
                }
                *steps = work.allowance.used() as u32;
                return Some(raw);
            }
            (Note::new(Code::EntryNotObject, 0), raw)
        }
        Err(fault) => {
            let raw = if is_word { bytes } else { &bytes[..skim::value_end(bytes, 0)?] };
            judgement.name = label(raw);
            (fault, raw)
        }
    };
    judgement.notes.add(fault, intake.limit(Limit::Findings));
    Some(raw)
}

/// The cleaned definition, if repair has left it within the limits.
fn write(work: &mut Work<'_>) -> Option<String> {
    // With room for the usual repairs of a root.
    let mut out = String::with_capacity(work.draft.compact_bytes + 48);
    work.draft.write(0, &mut out);
    // A repair adds at most two levels around a schema, and a few at the top or the bottom.
    let may_be_too_deep = work.draft.depth * 3 + 6 > work.limit(Limit::Depth);
    if out.len() > work.limit(Limit::ToolBytes) {
        work.note(Code::ToolTooLarge, 0);
    } else if may_be_too_deep && skim::depth(out.as_bytes()) > work.limit(Limit::Depth) {
        work.note(Code::ToolTooDeep, 0);
    } else {
        return Some(out);
    }
    None
}

/// The name in an entry that cannot be read. It only labels the record of why it is hidden.
fn label(raw: &[u8]) -> Option<Name> {
    let value = skim::member(raw, "name")?;
    let name: String = serde_json::from_slice(&raw[value.clone()]).ok()?;
    Some((name.into(), value.start as u32))
}
