//! Turns notes into findings, by reading the entry once more.

use std::borrow::Cow;
use std::fmt::Write;

use smallvec::SmallVec;

use super::{Code, Finding, Note};
use crate::Limits;
use crate::inert::excerpt;
use crate::json::pointer::{push_index, push_key};
use crate::json::{self, Ancestry, Bounds, Document, NodeId, Step, Tape};

/// Without a cap, one long key above a hundred findings would be copied a hundred times.
const MAX_POINTER_BYTES: usize = 1024;

/// The findings for `notes` on `entry`, which starts at `offset` in its page. Pointers need the
/// entry's tape, so they stay empty unless it is `readable`.
pub(crate) fn render(
    notes: &[Note],
    entry: &[u8],
    readable: bool,
    offset: usize,
    limits: Option<&Limits>,
) -> Vec<Finding> {
    if notes.is_empty() {
        return Vec::new();
    }
    let mut notes = SmallVec::<[Note; 4]>::from_slice(notes);
    notes.sort_by_key(|note| (note.at, note.code));

    let mut tape = Tape::for_bytes(entry.len());
    let source = readable.then(|| Source::of(entry, &mut tape)).flatten();
    let mut text = String::with_capacity(256);
    let finding = |note: &Note| {
        let start = note.at as usize;
        let place = source.as_ref().map(|source| (source, source.document.node_at(note.at)));
        text.clear();
        if let Some((source, node)) = place {
            source.write_pointer(node, &mut text);
        }
        let pointer_len = text.len();
        Message { limits, detail: note.detail, place }.write(note.code, note.cause, &mut text);
        let end = place.map_or(start + 1, |(source, node)| source.document.source_end(node));
        Finding::joined(note.code, text.as_str(), pointer_len)
            .spanning(offset + start.min(entry.len())..offset + end.min(entry.len()))
    };
    notes.iter().map(finding).collect()
}

/// The pointers that [`render`] gives for notes on a readable entry, without the cost of messages.
pub(crate) fn pointers(notes: impl Iterator<Item = Note>, entry: &[u8]) -> Vec<String> {
    let mut tape = Tape::for_bytes(entry.len());
    let Some(source) = Source::of(entry, &mut tape) else { return Vec::new() };
    let pointer = |note: Note| {
        let mut pointer = String::with_capacity(32);
        source.write_pointer(source.document.node_at(note.at), &mut pointer);
        pointer
    };
    notes.map(pointer).collect()
}

/// The message for a `code` that speaks of no place.
pub(crate) fn message(code: Code, limits: Option<&Limits>, detail: &str) -> String {
    let mut message = String::new();
    Message { limits, detail, place: None }.write(code, None, &mut message);
    message
}

/// What fills the placeholders of a message.
struct Message<'m> {
    limits: Option<&'m Limits>,
    detail: &'m str,
    place: Option<(&'m Source<'m>, NodeId)>,
}

impl Message<'_> {
    fn write(&self, code: Code, cause: Option<Code>, out: &mut String) {
        let mut rest = code.row().message;
        while let Some(open) = memchr::memchr(b'{', rest.as_bytes())
            && let Some(len) = rest[open..].bytes().position(|byte| byte == b'}')
        {
            out.push_str(&rest[..open]);
            match (&rest[open + 1..open + len], cause, code.limit().zip(self.limits), self.place) {
                ("", ..) => out.push_str("{}"),
                ("detail", None, ..) => out.push_str(self.detail),
                ("detail", Some(cause), ..) => {
                    self.write(cause, None, out);
                    out.extend([" (", cause.as_str(), ")"]);
                }
                ("limit", _, Some((limit, limits)), _) => {
                    _ = write!(out, "the limit `{limit}` of {}", limits.get(limit))
                }
                (what, .., Some((source, node))) => out.push_str(&source.describe(node, what)),
                _ => {}
            }
            rest = &rest[open + len + 1..];
        }
        out.push_str(rest);
    }
}

struct Source<'a> {
    document: Document<'a>,
    ancestry: Ancestry,
}

impl<'a> Source<'a> {
    fn of(entry: &'a [u8], tape: &'a mut Tape) -> Option<Source<'a>> {
        let document = json::scan(entry, Bounds::NONE, tape).ok()?;
        Some(Source { ancestry: Ancestry::of(&document), document })
    }

    /// The value that `node` is, or is the key of.
    fn member_value(&self, node: NodeId) -> NodeId {
        node + NodeId::from(self.document.is_key(node))
    }

    fn describe(&self, node: NodeId, what: &str) -> Cow<'static, str> {
        let value = self.member_value(node);
        match (what, self.ancestry.steps_up(&self.document, value).next()) {
            ("kind", _) => self.document.kind(value).with_article().into(),
            ("key", Some((_, Step::Key(key)))) => self.quote(key).into(),
            ("key", _) => "this item".into(),
            ("json", _) => self.as_sent(node).into(),
            _ => self.quote(node).into(),
        }
    }

    /// A string's own text, or anything else as it was sent.
    fn quote(&self, node: NodeId) -> String {
        if self.document.as_text(node).is_none_or(str::is_empty) {
            return self.as_sent(node);
        }
        ["`", &excerpt(&self.start_of(node, 100)), "`"].concat()
    }

    /// At most `max_chars` of a string's value.
    fn start_of(&self, string: NodeId, max_chars: usize) -> Cow<'_, str> {
        match self.document.text(string).len() <= max_chars {
            true => self.document.string(string),
            false => self.document.chars(string).take(max_chars).collect(),
        }
    }

    fn as_sent(&self, node: NodeId) -> String {
        let document = &self.document;
        let json = if document.kind(node).is_container() {
            &document.source()[document.start(node) as usize..document.source_end(node)]
        } else {
            document.token(node)
        };
        let start: String = json.chars().take(400).collect();
        format!("`{}`", excerpt(&start.split_ascii_whitespace().collect::<Vec<_>>().join(" ")))
    }

    /// `pointer` must be empty.
    fn write_pointer(&self, node: NodeId, pointer: &mut String) {
        let steps: SmallVec<[_; 16]> =
            self.ancestry.steps_up(&self.document, self.member_value(node)).collect();
        for (_, step) in steps.into_iter().rev() {
            let fitting = pointer.len();
            match step {
                Step::Index(index) => push_index(pointer, index as usize),
                Step::Key(key) => push_key(pointer, &self.start_of(key, MAX_POINTER_BYTES)),
            }
            if pointer.len() > MAX_POINTER_BYTES {
                pointer.truncate(fitting);
                break;
            }
        }
    }
}
