//! Turns notes into findings, by reading the entry once more.

use super::{Code, Finding, Note};
use crate::Limits;
use crate::inert::excerpt;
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
    let mut notes = notes.to_vec();
    notes.sort_by_key(|note| (note.at, note.code));
    // A schema that was copied for a reference is judged twice.
    notes.dedup_by_key(|note| (note.at, note.code));

    let mut tape = Tape::default();
    let document = readable.then(|| json::scan(entry, Bounds::NONE, &mut tape).ok()).flatten();
    let source = document.map(|document| Source { ancestry: Ancestry::of(&document), document });
    let finding = |note: &Note| {
        let start = note.at as usize;
        let place = source.as_ref().map(|source| (source, source.document.node_at(note.at)));
        let describe = |what: &str| place.map(|(source, node)| source.describe(node, what));
        let detail = match note.cause {
            Some(cause) => format!("{} ({cause})", fill(cause, limits, note.detail, describe)),
            None => note.detail.to_owned(),
        };
        let pointer = place.map(|(source, node)| source.pointer(node)).unwrap_or_default();
        let end = place.map_or(start + 1, |(source, node)| source.document.source_end(node));
        Finding::new(note.code, pointer, fill(note.code, limits, &detail, describe))
            .spanning(offset + start.min(entry.len())..offset + end.min(entry.len()))
    };
    notes.iter().map(finding).collect()
}

/// The pointers that [`render`] gives for notes on a readable entry, without the cost of messages.
pub(crate) fn pointers(notes: impl Iterator<Item = Note>, entry: &[u8]) -> Vec<String> {
    let mut tape = Tape::for_bytes(entry.len());
    let Ok(document) = json::scan(entry, Bounds::NONE, &mut tape) else { return Vec::new() };
    let source = Source { ancestry: Ancestry::of(&document), document };
    notes.map(|note| source.pointer(source.document.node_at(note.at))).collect()
}

/// The message for `code`. `describe` supplies the placeholders that speak of the place.
pub(crate) fn fill(
    code: Code,
    limits: &Limits,
    detail: &str,
    describe: impl Fn(&str) -> Option<String>,
) -> String {
    let mut message = String::new();
    let mut rest = code.row().message;
    while let Some((text, after)) = rest.split_once('{')
        && let Some((name, after)) = after.split_once('}')
    {
        message.push_str(text);
        message.push_str(&match (name, code.limit()) {
            ("", _) => "{}".to_owned(),
            ("detail", _) => detail.to_owned(),
            ("limit", Some(limit)) => format!("the limit `{limit}` of {}", limits.get(limit)),
            _ => describe(name).unwrap_or_default(),
        });
        rest = after;
    }
    message + rest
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
        format!("`{}`", excerpt(&self.document.chars(node).take(100).collect::<String>()))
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

    fn pointer(&self, node: NodeId) -> String {
        let steps: Vec<_> =
            self.ancestry.steps_up(&self.document, self.member_value(node)).collect();
        let mut pointer = String::new();
        for (_, step) in steps.into_iter().rev() {
            let fitting = pointer.len();
            match step {
                Step::Index(index) => json::push_segment(&mut pointer, index.to_string().chars()),
                Step::Key(key) => {
                    json::push_segment(
                        &mut pointer,
                        self.document.chars(key).take(MAX_POINTER_BYTES),
                    );
                }
            }
            if pointer.len() > MAX_POINTER_BYTES {
                pointer.truncate(fitting);
                break;
            }
        }
        pointer
    }
}
