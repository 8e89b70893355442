//! A text with the places of its values, and edits that leave the brackets and commas in order.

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

    /// A place that suits, each as likely as the others.
    pub(super) fn pick(
        &self,
        choices: &mut Choices<'_>,
        suits: impl Fn(&Node) -> bool,
    ) -> Option<&Node> {
        choices.pick_where(&self.nodes[1..], suits)
    }

    /// A place whose value starts with `opener`.
    pub(super) fn pick_opening(&self, choices: &mut Choices<'_>, opener: u8) -> Option<&Node> {
        self.pick(choices, |node| self.value(node).first() == Some(&opener))
    }

    /// A subschema that is an object.
    pub(super) fn pick_schema(&self, choices: &mut Choices<'_>) -> Option<&Node> {
        self.pick(choices, |node| self.is_schema(node))
    }

    pub(super) fn is_schema(&self, node: &Node) -> bool {
        let is_map = |node| MAPS.contains(&self.key(node));
        let is_named = || self.parent(node).is_some_and(is_map);
        self.value(node).starts_with(b"{")
            && (!is_map(node) || is_named())
            && self.way_up(node).take(100).any(|it| self.is_root(it))
    }

    pub(super) fn is_root(&self, node: &Node) -> bool {
        match self.has_tools {
            true => matches!(self.key(node), b"inputSchema" | b"outputSchema"),
            false => node.depth == 1,
        }
    }

    pub(super) fn way_up<'n>(&'n self, node: &'n Node) -> impl Iterator<Item = &'n Node> {
        std::iter::successors(Some(node), |node| self.parent(node))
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

    pub(super) fn replace(&self, range: Range<usize>, with: &[&[u8]]) -> Vec<u8> {
        [&self.text[..range.start], &with.concat(), &self.text[range.end..]].concat()
    }

    pub(super) fn remove(&self, node: &Node) -> Vec<u8> {
        let before = self.text[..node.start()].trim_ascii_end();
        let after = self.text[node.value.end..].trim_ascii_start();
        match after.strip_prefix(b",") {
            Some(after) => [before, after].concat(),
            None => [before.strip_suffix(b",").unwrap_or(before), after].concat(),
        }
    }

    /// Puts `member` first or last in a container, or in place of the member with the same key.
    pub(super) fn insert(
        &self,
        container: &Node,
        member: &[u8],
        choices: &mut Choices<'_>,
    ) -> Vec<u8> {
        let is_child =
            |node: &&Node| self.parent(node).is_some_and(|it| std::ptr::eq(it, container));
        let mut children = self.nodes.iter().filter(is_child);
        let is_rival =
            |it: &&Node| it.key.clone().is_some_and(|key| member.starts_with(&self.text[key]));
        let start = container.value.start + 1;
        match (children.clone().find(is_rival), children.next_back()) {
            (Some(rival), _) => self.replace(rival.start()..rival.value.end, &[member]),
            (_, None) => self.replace(start..start, &[member]),
            (_, Some(last)) if choices.one_in(2) => {
                self.replace(last.value.end..last.value.end, &[b",", member])
            }
            _ => self.replace(start..start, &[member, b","]),
        }
    }
}
