//! A text with the places of its values, and edits that leave the brackets and commas in order.

use std::iter::successors;
use std::ops::Range;

use crate::choices::Choices;
use crate::outline::{Node, Outline};
use crate::template::{fragment, step};

/// The keywords under which an object's keys are names, and its values schemas.
const MAPS: [&[u8]; 6] = [
    b"properties",
    b"$defs",
    b"definitions",
    b"patternProperties",
    b"dependentSchemas",
    b"dependencies",
];

/// Bytes that take the place of a range.
pub(super) type Splice = (Range<usize>, Vec<u8>);

pub(super) struct Document<'a> {
    text: &'a [u8],
    /// Node 0 is the whole text, which is no value.
    nodes: Vec<Node>,
    /// Whether it holds tools. Otherwise it is taken for one schema.
    pub(super) has_tools: bool,
}

impl<'a> Document<'a> {
    pub(super) fn of(text: &'a [u8]) -> Self {
        let mut document = Document { text, nodes: Outline::of(text).nodes, has_tools: false };
        let is_of_tools = |node: &Node| node.depth < 7 && document.key(node) == b"inputSchema";
        document.has_tools = !text.starts_with(b"{") || document.nodes.iter().any(is_of_tools);
        document
    }

    pub(super) fn nodes(&self) -> &[Node] {
        &self.nodes[1..]
    }

    /// A place that suits, each as likely as the others.
    pub(super) fn pick(
        &self,
        choices: &mut Choices<'_>,
        suits: impl Fn(&Node) -> bool,
    ) -> Option<&Node> {
        let suitable = Vec::from_iter(self.nodes().iter().filter(|node| suits(node)));
        suitable.get(choices.below(suitable.len())).copied()
    }

    /// Whether it is a subschema that is an object.
    pub(super) fn is_schema(&self, node: &Node) -> bool {
        let is_map = |node| MAPS.contains(&self.key(node));
        let is_named = || self.parent(node).is_some_and(is_map);
        self.value(node).starts_with(b"{")
            && (!is_map(node) || is_named())
            && self.way_up(node).take(100).any(|it| self.is_root(it))
    }

    /// Whether its key is a name, and no keyword.
    pub(super) fn is_named(&self, node: &Node) -> bool {
        node.key.is_some() && self.parent(node).is_some_and(|it| !self.is_schema(it))
    }

    pub(super) fn is_root(&self, node: &Node) -> bool {
        match self.has_tools {
            true => matches!(self.key(node), b"inputSchema" | b"outputSchema"),
            false => node.depth == 1,
        }
    }

    pub(super) fn way_up<'n>(&'n self, node: &'n Node) -> impl Iterator<Item = &'n Node> {
        successors(Some(node), |node| self.parent(node))
    }

    pub(super) fn at(&self, range: Range<usize>) -> &'a [u8] {
        &self.text[range]
    }

    pub(super) fn value(&self, node: &Node) -> &'a [u8] {
        &self.text[node.value.clone()]
    }

    /// The key without its quotes; empty for an array's item.
    pub(super) fn key(&self, node: &Node) -> &'a [u8] {
        let quoted = node.key.clone().map(|key| &self.text[key]);
        quoted.and_then(|key| key.get(1..key.len() - 1)).unwrap_or_default()
    }

    /// The value, with its key if it has one.
    pub(super) fn member(&self, node: &Node) -> &'a [u8] {
        &self.text[node.start()..node.value.end]
    }

    pub(super) fn parent(&self, node: &Node) -> Option<&Node> {
        self.nodes.get(node.parent).filter(|parent| parent.depth > 0)
    }

    /// The string at `range`, if that is one.
    pub(super) fn string(&self, range: Range<usize>) -> Option<String> {
        serde_json::from_slice(&self.text[range]).ok()
    }

    /// The reference that leads to a subschema from its root.
    pub(super) fn reference(&self, node: &Node) -> String {
        let steps = self.way_up(node).take_while(|it| !self.is_root(it)).map(|it| match &it.key {
            Some(key) => step(&self.string(key.clone()).unwrap_or_default()),
            None => format!("/{}", it.position),
        });
        fragment(&steps.collect::<Vec<_>>().into_iter().rev().collect::<String>())
    }

    /// The text with these changes. One that overlaps an earlier one is left out.
    pub(super) fn spliced(&self, mut splices: Vec<Splice>) -> Vec<u8> {
        splices.sort_by_key(|(range, _)| range.start);
        let (mut text, mut done) = (Vec::new(), 0);
        for (range, bytes) in splices {
            if range.start >= done {
                text.extend([&self.text[done..range.start], &bytes].concat());
                done = range.end;
            }
        }
        [&text, &self.text[done..]].concat()
    }

    /// Takes a node out, with one of its commas.
    pub(super) fn remove(&self, node: &Node) -> Splice {
        let before = self.text[..node.start()].trim_ascii_end();
        let range = match self.text[node.value.end..].trim_ascii_start().strip_prefix(b",") {
            Some(after) => before.len()..self.text.len() - after.len(),
            None => before.strip_suffix(b",").unwrap_or(before).len()..node.value.end,
        };
        (range, Vec::new())
    }

    /// Puts `member` first or last in a container, or in place of the member with the same key.
    pub(super) fn insert(
        &self,
        container: &Node,
        member: &[u8],
        choices: &mut Choices<'_>,
    ) -> Splice {
        let is_rival =
            |it: &&Node| it.key.clone().is_some_and(|key| member.starts_with(&self.text[key]));
        let start = container.value.start + 1;
        match (self.children(container).find(is_rival), self.children(container).last()) {
            (Some(rival), _) => (rival.start()..rival.value.end, member.into()),
            (_, None) => (start..start, member.into()),
            (_, Some(last)) if choices.one_in(2) => after(last, &[b",", member]),
            _ => (start..start, [member, b","].concat()),
        }
    }

    pub(super) fn children<'n>(&'n self, node: &Node) -> impl Iterator<Item = &'n Node> + use<'n> {
        let first = self.nodes.partition_point(|it| it.value.start <= node.value.start);
        let children = successors(self.nodes.get(first), |child| self.nodes.get(child.after));
        children.take(node.children)
    }
}

/// Puts these bytes after a node.
pub(super) fn after(node: &Node, bytes: &[&[u8]]) -> Splice {
    (node.value.end..node.value.end, bytes.concat())
}
