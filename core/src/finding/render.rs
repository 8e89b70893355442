//! Turns notes into findings, by reading the entry once more.

use std::borrow::Cow;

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
    limits: &Limits,
) -> Vec<Finding> {
    if notes.is_empty() {
        return Vec::new();
    }
    let mut notes = SmallVec::<[Note; 4]>::from_slice(notes);
    notes.sort_by_key(|note| (note.at, note.code));

    let mut tape = Tape::for_bytes(entry.len());
    let document = readable.then(|| json::scan(entry, Bounds::NONE, &mut tape).ok()).flatten();
    let source = document.map(|document| Source { ancestry: Ancestry::of(&document), document });
    let mut text = String::with_capacity(256);
    let finding = |note: &Note| {
        let start = note.at as usize;
        let place = source.as_ref().map(|source| (source, source.document.node_at(note.at)));
        let describe = |what: &str| place.map(|(source, node)| source.describe(node, what));
        let detail = match note.cause {
            Some(cause) => {
                format!("{} ({cause})", fill(cause, limits, note.detail, describe)).into()
            }
            None => Cow::from(note.detail),
        };
        text.clear();
        if let Some((source, node)) = place {
            source.write_pointer(node, &mut text);
        }
        let pointer_len = text.len();
        write_message(note.code, limits, &detail, describe, &mut text);
        let end = place.map_or(start + 1, |(source, node)| source.document.source_end(node));
        Finding::joined(note.code, text.as_str(), pointer_len)
            .spanning(offset + start.min(entry.len())..offset + end.min(entry.len()))
    };
    notes.iter().map(finding).collect()
}

/// The pointers that [`render`] gives for notes on a readable entry, without the cost of messages.
pub(crate) fn pointers(notes: impl Iterator<Item = Note>, entry: &[u8]) -> Vec<String> {
    let mut tape = Tape::for_bytes(entry.len());
    let Ok(document) = json::scan(entry, Bounds::NONE, &mut tape) else { return Vec::new() };
    let source = Source { ancestry: Ancestry::of(&document), document };
    let pointer = |note: Note| {
        let mut pointer = String::with_capacity(32);
        source.write_pointer(source.document.node_at(note.at), &mut pointer);
        pointer
    };
    notes.map(pointer).collect()
}

/// The message for `code`. `describe` supplies the placeholders that speak of the place.
pub(crate) fn fill(
    code: Code,
    limits: &Limits,
    detail: &str,
    describe: impl Fn(&str) -> Option<String>,
) -> String {
    let mut message = String::new();
    write_message(code, limits, detail, describe, &mut message);
    message
}

fn write_message(
    code: Code,
    limits: &Limits,
    detail: &str,
    describe: impl Fn(&str) -> Option<String>,
    message: &mut String,
) {
    let mut rest = code.row().message;
    while let Some(open) = memchr::memchr(b'{', rest.as_bytes())
        && let Some(len) = rest[open..].bytes().position(|byte| byte == b'}')
    {
        message.push_str(&rest[..open]);
        message.push_str(&match (&rest[open + 1..open + len], code.limit()) {
            ("", _) => Cow::from("{}"),
            ("detail", _) => detail.into(),
            ("limit", Some(limit)) => {
                format!("the limit `{limit}` of {}", limits.get(limit)).into()
            }
            (name, _) => describe(name).unwrap_or_default().into(),
        });
        rest = &rest[open + len + 1..];
    }
    message.push_str(rest);
}

struct Source<'a> {
    document: Document<'a>,
    ancestry: Ancestry,
}

impl Source<'_> {
    /// The value that `node` is, or is the key of.
    fn member_value(&self, node: NodeId) -> NodeId {
        node + NodeId::from(self.document.is_key(node))
    }

    fn describe(&self, node: NodeId, what: &str) -> String {
        let value = self.member_value(node);
        match what {
            "kind" => self.document.kind(value).with_article().to_owned(),
            "key" => match self.ancestry.steps_up(&self.document, value).next() {
                Some((_, Step::Key(key))) => self.quote(key),
                _ => "this item".to_owned(),
            },
            "json" => self.as_sent(node),
            _ => self.quote(node),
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
