//! A document with edits marked on it.

use std::ops::{Deref, Range};

use super::string::Chars;
use super::{Document, Flag, NodeId};

#[derive(Clone, Copy, Default)]
pub(super) struct Edit {
    /// One more than an index into `Edits::spans`; 0 for no text.
    text: u32,
    /// Whether the text stands for the node, rather than following its last child.
    pub(super) replaces: bool,
    removed: bool,
    /// Whether the schema is written as a union of itself and null.
    pub(super) or_null: bool,
}

/// The buffers behind a [`Draft`], kept from one entry to the next.
#[derive(Default)]
pub(crate) struct Edits {
    by_node: Vec<Edit>,
    /// A bit for each node that has been edited, so that the writer passes the others in bulk.
    touched: Vec<u64>,
    spans: Vec<Range<u32>>,
    texts: String,
}

impl Edits {
    fn grow_to(&mut self, nodes: usize) {
        if self.by_node.len() < nodes {
            self.by_node.resize(nodes, Edit::default());
        }
    }
}

/// A tool on its way to being clean. Reading it gives what was sent; only writing shows the edits.
pub(crate) struct Draft<'a> {
    document: Document<'a>,
    edits: &'a mut Edits,
}

impl<'a> Deref for Draft<'a> {
    type Target = Document<'a>;

    #[inline]
    fn deref(&self) -> &Document<'a> {
        &self.document
    }
}

impl<'a> Draft<'a> {
    /// The pointer segments that lead from a schema written [`or_null`](Self::or_null) to its body.
    pub(crate) const OR_NULL_PATH: &'static str = "/anyOf/0";
    /// The schemas that this adds: the union, and its branch for null.
    pub(crate) const OR_NULL_SCHEMAS: u32 = 2;

    pub(crate) fn new(document: Document<'a>, edits: &'a mut Edits) -> Self {
        // Most entries have few edits, so only the stretches that had some are wiped.
        let stretches = edits.by_node.chunks_mut(64).zip(&edits.touched);
        stretches.filter(|(_, bits)| **bits != 0).for_each(|(it, _)| it.fill(Edit::default()));
        edits.grow_to(document.nodes.len());
        edits.touched.clear();
        edits.touched.resize(document.nodes.len().div_ceil(64), 0);
        edits.spans.clear();
        edits.texts.clear();
        Draft { document, edits }
    }

    #[inline]
    pub(super) fn edit(&self, id: NodeId) -> Edit {
        self.edits.by_node[id as usize]
    }

    /// The first node of `nodes` that may have an edit, or else a node past them.
    #[inline]
    pub(super) fn first_edited(&self, nodes: Range<NodeId>) -> NodeId {
        let mut id = nodes.start;
        while id < nodes.end {
            match self.edits.touched[id as usize / 64] >> (id % 64) {
                0 => id = (id / 64 + 1) * 64,
                bits => return id + bits.trailing_zeros(),
            }
        }
        id
    }

    #[inline]
    fn edit_mut(&mut self, id: NodeId) -> &mut Edit {
        self.edits.touched[id as usize / 64] |= 1 << (id % 64);
        &mut self.edits.by_node[id as usize]
    }

    #[inline]
    pub(super) fn text_of(&self, edit: Edit) -> Option<&str> {
        let span = &self.edits.spans[edit.text.checked_sub(1)? as usize];
        Some(&self.edits.texts[span.start as usize..span.end as usize])
    }

    #[inline]
    fn store(&mut self, text: &str) -> u32 {
        // Dense faults all get the same replacement.
        let last = self.edits.spans.len() as u32;
        if self.text_of(Edit { text: last, ..Edit::default() }) == Some(text) {
            return last;
        }
        let start = self.edits.texts.len() as u32;
        self.edits.texts.push_str(text);
        self.edits.spans.push(start..self.edits.texts.len() as u32);
        last + 1
    }

    #[inline]
    pub(crate) fn mark(&mut self, id: NodeId, flag: Flag) {
        self.document.nodes[id as usize].flags |= flag as u8;
    }

    /// Leaves a value out, with its key if it has one.
    #[inline]
    pub(crate) fn remove(&mut self, value: NodeId) {
        self.edit_mut(value).removed = true;
    }

    #[inline]
    pub(crate) fn is_removed(&self, value: NodeId) -> bool {
        self.edit(value).removed
    }

    /// Writes `json` in place of a key or a value.
    #[inline]
    pub(crate) fn replace(&mut self, id: NodeId, json: &str) {
        let text = self.store(json);
        *self.edit_mut(id) = Edit { text, replaces: true, ..self.edit(id) };
    }

    pub(crate) fn replacement(&self, id: NodeId) -> Option<&str> {
        self.text_of(self.edit(id)).filter(|_| self.edit(id).replaces)
    }

    /// The characters of a key as it will be written.
    pub(crate) fn written_chars(&self, key: NodeId) -> Chars<'_> {
        let token = self.replacement(key).unwrap_or_else(|| self.token(key));
        Chars::new(&token[1..token.len() - 1])
    }

    /// Adds items or members to a container that has not been replaced.
    pub(crate) fn append(&mut self, container: NodeId, json: &str) {
        let (earlier, Edits { spans, texts, .. }) = (self.edit(container).text, &mut *self.edits);
        let start = texts.len() as u32;
        if let Some(span) = earlier.checked_sub(1).map(|index| &spans[index as usize]) {
            texts.extend_from_within(span.start as usize..span.end as usize);
            texts.push(',');
        }
        texts.push_str(json);
        spans.push(start..texts.len() as u32);
        self.edit_mut(container).text = self.edits.spans.len() as u32;
    }

    pub(crate) fn or_null(&mut self, schema: NodeId) {
        self.edit_mut(schema).or_null = true;
    }

    pub(crate) fn is_or_null(&self, schema: NodeId) -> bool {
        self.edit(schema).or_null
    }

    /// Whether `value` will be written where it stands, with its key and its children.
    #[inline]
    pub(crate) fn is_in_place(&self, value: NodeId) -> bool {
        let Edit { removed, or_null, .. } = self.edit(value);
        !(removed || or_null || self.edit(value - 1).replaces)
    }

    /// The value under `key`, unless it has been removed.
    pub(crate) fn kept(&self, object: NodeId, key: &str) -> Option<NodeId> {
        self.get(object, key).filter(|&value| !self.is_removed(value))
    }

    /// Forgets the edits on a value and on everything in it.
    pub(crate) fn restore(&mut self, value: NodeId) {
        let subtree = value as usize..self.after(value) as usize;
        self.edits.by_node[subtree].fill(Edit::default());
    }

    /// Adds an unedited copy of a value to the end of the tape, outside the root.
    pub(crate) fn copy(&mut self, value: NodeId) -> NodeId {
        let (copy, subtree) = (self.node_count(), value as usize..self.after(value) as usize);
        let nodes = &mut *self.document.nodes;
        if nodes.capacity() - nodes.len() < subtree.len() {
            // Doubling a full tape would pass the memory bound.
            let room = subtree.len() + nodes.len() / 8;
            nodes.reserve_exact(room);
            self.edits.by_node.reserve_exact(room);
        }
        nodes.extend_from_within(subtree);
        self.edits.grow_to(nodes.len());
        self.edits.touched.resize(nodes.len().div_ceil(64), 0);
        copy
    }
}
