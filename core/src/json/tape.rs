//! One JSON value as a flat run of nodes, in document order.

use std::borrow::Cow;

use super::{skim, string};

/// A node's position on the tape. The root is 0, and a member's value follows its key.
pub(crate) type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    True,
    False,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    #[inline]
    pub(crate) fn is_boolean(self) -> bool {
        matches!(self, Kind::True | Kind::False)
    }

    #[inline]
    pub(crate) fn is_container(self) -> bool {
        matches!(self, Kind::Array | Kind::Object)
    }

    pub(crate) fn with_article(self) -> &'static str {
        match self {
            Kind::Null => "null",
            Kind::True | Kind::False => "a boolean",
            Kind::Number => "a number",
            Kind::String => "a string",
            Kind::Array => "an array",
            Kind::Object => "an object",
        }
    }
}

/// A fact about a node.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Flag {
    Key = 1,
    /// The string's canonical text holds a backslash.
    Escaped = 1 << 1,
    /// The string was not sent in canonical form, which is in the tape's side buffer.
    Respelled = 1 << 2,
    /// The string holds more than printable ASCII, tabs and line ends.
    Special = 1 << 3,
    /// The string holds control or zero-width characters.
    Invisible = 1 << 4,
    /// The string holds hidden text, or is a dangerous key.
    Tainted = 1 << 5,
    /// The value was normalised as a schema, so a reference may point at it.
    Schema = 1 << 6,
    /// The key starts with `_` or `$`, as every dangerous one does.
    Sigil = 1 << 7,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The offset in the source.
    pub(super) start: u32,
    /// The bytes of a scalar's canonical token, or of a container's source.
    pub(super) len: u32,
    /// The nodes of a container's subtree, or the offset of a respelled string in the side buffer.
    pub(super) link: u32,
    pub(super) kind: Kind,
    pub(super) flags: u8,
}

/// The buffers behind a [`Document`], kept from one entry to the next.
#[derive(Default)]
pub(crate) struct Tape {
    pub(super) nodes: Vec<Node>,
    pub(super) respelled: Vec<u8>,
    pub(super) open: Vec<super::scan::Open>,
}

impl Tape {
    /// A tape that an ordinary entry of this size fits without growing.
    pub(crate) fn for_bytes(bytes: usize) -> Tape {
        let nodes = Vec::with_capacity((bytes / 8).min(4096));
        Tape { nodes, open: Vec::with_capacity((bytes / 8).min(16)), respelled: Vec::new() }
    }
}

/// A scanned JSON value. Its strings are in canonical form, so equal text means equal bytes.
pub(crate) struct Document<'a> {
    pub(super) source: &'a str,
    pub(super) respelled: &'a str,
    pub(super) nodes: &'a mut Vec<Node>,
    /// How deep arrays and objects nest.
    pub(crate) depth: usize,
    /// Of the whole value as compact JSON.
    pub(crate) compact_bytes: usize,
    /// Whether the source is already compact, with every string in canonical form.
    pub(super) is_canonical: bool,
}

impl<'a> Document<'a> {
    #[inline]
    pub(super) fn node(&self, id: NodeId) -> Node {
        self.nodes[id as usize]
    }

    pub(crate) fn source(&self) -> &'a str {
        self.source
    }

    #[inline]
    pub(crate) fn node_count(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    #[inline]
    pub(crate) fn kind(&self, id: NodeId) -> Kind {
        self.node(id).kind
    }

    #[inline]
    pub(crate) fn has(&self, id: NodeId, flag: Flag) -> bool {
        self.node(id).flags & flag as u8 != 0
    }

    /// The first node from `id` on that has one of `flags`.
    #[inline]
    pub(crate) fn next_with(&self, id: NodeId, flags: &[Flag]) -> Option<NodeId> {
        let mask = flags.iter().fold(0, |mask, &flag| mask | flag as u8);
        let later = self.nodes[id as usize..].iter().position(|node| node.flags & mask != 0)?;
        Some(id + later as NodeId)
    }

    #[inline]
    pub(crate) fn is_key(&self, id: NodeId) -> bool {
        self.has(id, Flag::Key)
    }

    #[inline]
    pub(crate) fn start(&self, id: NodeId) -> u32 {
        self.node(id).start
    }

    pub(crate) fn source_end(&self, id: NodeId) -> usize {
        let Node { start, len, .. } = self.node(id);
        let measured = self
            .has(id, Flag::Respelled)
            .then(|| skim::value_end(self.source.as_bytes(), start as usize));
        measured.flatten().unwrap_or((start + len) as usize)
    }

    /// The key or value that starts at `offset`.
    pub(crate) fn node_at(&self, offset: u32) -> NodeId {
        self.nodes.partition_point(|node| node.start <= offset).saturating_sub(1) as NodeId
    }

    /// The node after the subtree of `id`.
    #[inline]
    pub(crate) fn after(&self, id: NodeId) -> NodeId {
        let node = self.node(id);
        id + if node.kind.is_container() { node.link } else { 1 }
    }

    /// Whether `id` is a scalar, `[]` or `{}`.
    #[inline]
    pub(crate) fn is_leaf(&self, id: NodeId) -> bool {
        self.after(id) == id + 1
    }

    pub(crate) fn is_empty_array(&self, id: NodeId) -> bool {
        self.kind(id) == Kind::Array && self.is_leaf(id)
    }

    /// A scalar as canonical JSON.
    #[inline]
    pub(crate) fn token(&self, id: NodeId) -> &'a str {
        let (buffer, start, end) = self.locate(id);
        &buffer[start..end]
    }

    /// A string's canonical text, without its quotes and with its escapes.
    #[inline]
    pub(crate) fn text(&self, id: NodeId) -> &'a str {
        let (buffer, start, end) = self.locate(id);
        &buffer[start + 1..end - 1]
    }

    /// The same as bytes, which are quicker to cut out.
    #[inline]
    pub(crate) fn bytes(&self, id: NodeId) -> &'a [u8] {
        let (buffer, start, end) = self.locate(id);
        &buffer.as_bytes()[start + 1..end - 1]
    }

    #[inline]
    fn locate(&self, id: NodeId) -> (&'a str, usize, usize) {
        let node = self.node(id);
        let (buffer, start) = match node.flags & Flag::Respelled as u8 {
            0 => (self.source, node.start as usize),
            _ => (self.respelled, node.link as usize),
        };
        (buffer, start, start + node.len as usize)
    }

    /// The canonical text of `id`, if it is a string.
    #[inline]
    pub(crate) fn as_text(&self, id: NodeId) -> Option<&'a str> {
        (self.kind(id) == Kind::String).then(|| self.text(id))
    }

    #[inline]
    pub(crate) fn chars(&self, id: NodeId) -> string::Chars<'a> {
        string::Chars::new(self.text(id))
    }

    /// A string's value.
    #[inline]
    pub(crate) fn string(&self, id: NodeId) -> Cow<'a, str> {
        if self.has(id, Flag::Escaped) {
            self.chars(id).into_string().into()
        } else {
            self.text(id).into()
        }
    }

    /// Whether a string is of printable ASCII, tabs and line ends, in at most so many bytes.
    #[inline]
    pub(crate) fn is_plain_within(&self, id: NodeId, bytes: usize) -> bool {
        !self.has(id, Flag::Special) && self.node(id).len as usize <= bytes
    }

    /// Whether a string has more than `limit` characters.
    #[inline]
    pub(crate) fn is_longer_than(&self, id: NodeId, limit: usize) -> bool {
        self.cut(id, limit).is_some()
    }

    /// The canonical text of a string's first `limit` characters, if it has more.
    #[inline]
    pub(crate) fn cut(&self, id: NodeId, limit: usize) -> Option<&'a str> {
        if self.node(id).len as usize - 2 > limit {
            string::cut(self.text(id), limit)
        } else {
            None
        }
    }

    /// The source from the start of `first` to the end of `last`, if it can be copied as it is.
    #[inline]
    pub(super) fn verbatim(&self, first: NodeId, last: NodeId) -> Option<&'a str> {
        let last = self.node(last);
        self.is_canonical
            .then(|| &self.source[self.start(first) as usize..(last.start + last.len) as usize])
    }

    /// The bytes of a value as compact JSON.
    pub(crate) fn compact_len(&self, id: NodeId) -> usize {
        if self.is_canonical {
            return self.node(id).len as usize;
        }
        // Each node but the first has a comma, a colon or an opening bracket before it.
        let bytes = |inner: NodeId| match self.node(inner) {
            Node { kind, link, .. } if kind.is_container() => 2 + usize::from(link == 1),
            Node { len, .. } => 1 + len as usize,
        };
        (id..self.after(id)).map(bytes).sum::<usize>() - 1
    }

    /// The items of an array, or the values of an object, whose keys are at `value - 1`.
    #[inline]
    pub(crate) fn children(&self, id: NodeId) -> Children {
        let skip = NodeId::from(self.kind(id) == Kind::Object);
        Children { next: id + 1, end: self.after(id), skip }
    }

    /// [`children`](Self::children), for a caller that changes nothing.
    #[inline]
    pub(crate) fn iter(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        let mut children = self.children(id);
        std::iter::from_fn(move || children.next(self))
    }

    /// Whether a container has more than `limit` values.
    #[inline]
    pub(crate) fn has_more_than(&self, id: NodeId, limit: usize) -> bool {
        (self.after(id) - id) as usize > limit && self.iter(id).nth(limit).is_some()
    }

    /// The key of the member whose value is `value`.
    #[inline]
    pub(crate) fn key_of(&self, value: NodeId) -> &'a str {
        self.text(value - 1)
    }

    /// The value under `key`, if `id` is an object that has it.
    #[inline]
    pub(crate) fn get(&self, id: NodeId, key: &str) -> Option<NodeId> {
        if self.kind(id) != Kind::Object {
            return None;
        }
        self.iter(id).find(|&value| self.bytes(value - 1) == key.as_bytes())
    }
}

/// A cursor over a container's values that does not hold on to the document.
#[derive(Clone)]
pub(crate) struct Children {
    next: NodeId,
    end: NodeId,
    skip: NodeId,
}

impl Children {
    #[inline(always)]
    pub(crate) fn next(&mut self, document: &Document<'_>) -> Option<NodeId> {
        (self.next < self.end).then(|| {
            let value = self.next + self.skip;
            self.next = document.after(value);
            value
        })
    }
}
