//! Shrinks bytes as JSON.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use crate::outline::{Kind, Node, Outline, boundary, without_spacing};

/// More items or levels than this are taken to be alike, and are tried in bulk, not one by one.
const MANY: usize = 32;
/// How many at each end of those are still tried one by one.
const FEW: usize = 8;
/// Text of up to this many bytes reads well, and is not worth a call for each character.
const WORD: usize = 24;

/// Shrinks `input` for as long as `still_fails` holds, calling it at most `max_calls` times.
///
/// It drops entries and members, hoists subtrees, and shortens strings and runs of nesting. Numbers
/// keep their digits and keys their order, and valid JSON stays valid. The input need not be valid:
/// `NaN`, repeated keys, 100,000 levels and a missing end are all shrunk by their structure.
///
/// `still_fails` is never asked about `input` itself, nor twice about the same bytes. The result is
/// the last candidate that it held for, or else `input`.
///
/// ```
/// let list = br#"{"tools": [{"name": "fine"}, {"name": "odd", "weight": NaN}]}"#;
/// let small = toolsieve_generators::shrink(list, 100, |bytes| {
///     bytes.starts_with(br#"{"tools":[{"#) && bytes.contains(&b'N')
/// });
/// assert_eq!(small, br#"{"tools":[{"weight":NaN}]}"#);
/// ```
pub fn shrink(
    input: &[u8],
    max_calls: usize,
    mut still_fails: impl FnMut(&[u8]) -> bool,
) -> Vec<u8> {
    let mut shrinker = Shrinker {
        text: input.to_vec(),
        outline: Outline::of(input),
        refused: HashSet::new(),
        calls_left: max_calls,
        still_fails: &mut still_fails,
    };
    loop {
        let before = shrinker.text.len();
        shrinker.round();
        if shrinker.text.len() == before {
            return shrinker.text;
        }
    }
}

struct Shrinker<'a> {
    text: Vec<u8>,
    outline: Outline,
    refused: HashSet<u64>,
    calls_left: usize,
    still_fails: &'a mut dyn FnMut(&[u8]) -> bool,
}

impl Shrinker<'_> {
    /// Goes through the nodes from the top, so that large parts go before their insides are tried.
    fn round(&mut self) {
        self.attempt(without_spacing(&self.text));
        if self.outline.nodes[0].children > 1 {
            self.drop_children(0);
        }
        let mut index = 1;
        while index < self.outline.nodes.len() && self.calls_left > 0 {
            let node = &self.outline.nodes[index];
            if self.is_one_of_many(index) {
                index = node.after;
                continue;
            }
            let inside_a_run = node.depth > 2 * FEW && node.height > FEW;
            if !inside_a_run {
                self.reduce(index);
            }
            index += 1;
        }
        if self.outline.tangled {
            self.drop_runs(|this| this.text.len(), |_, run| run);
        }
    }

    fn is_one_of_many(&self, index: usize) -> bool {
        let node = &self.outline.nodes[index];
        let parent = &self.outline.nodes[node.parent];
        parent.children > MANY
            && (FEW..parent.children - FEW).contains(&node.position)
            && node.value.len() < 2 * parent.value.len() / parent.children
    }

    fn reduce(&mut self, index: usize) {
        if self.kind(index) == Some(Kind::Container) {
            self.shorten_nesting(index);
            self.drop_children(index);
            self.empty_children(index);
            while self.hoist(index) {}
        }
        self.shorten_text(|this| this.content(index));
        if self.kind(index) == Some(Kind::Quoted) {
            let content = self.content(index);
            let _ = self.replace(content.clone(), b"") || self.replace(content, b"a");
        }
        self.shorten_text(|this| {
            let key = this.outline.nodes.get(index).and_then(|node| node.key.as_ref());
            key.map_or(0..0, |key| key.start + 1..key.end - 1)
        });
    }

    /// `None` if an edit to a tangled text has made the node vanish.
    fn kind(&self, index: usize) -> Option<Kind> {
        self.outline.nodes.get(index).map(|node| node.kind)
    }

    fn width(&self, index: usize) -> usize {
        self.outline.nodes.get(index).map_or(0, |node| node.children)
    }

    /// The part of a node that may be cut: none of a number.
    fn content(&self, index: usize) -> Range<usize> {
        let Some(node) = self.outline.nodes.get(index) else { return 0..0 };
        let Range { start, end } = node.value;
        match (node.kind, &self.text[start..end]) {
            (Kind::Container, _) | (Kind::Bare, [b'0'..=b'9' | b'-', ..]) => 0..0,
            (Kind::Bare, _) => start..end,
            (Kind::Quoted, [_, .., b'"']) => start + 1..end - 1,
            (Kind::Quoted, _) => start + 1..end,
        }
    }

    fn drop_children(&mut self, index: usize) {
        self.drop_runs(|this| this.width(index), |this, run| this.outline.run(index, run));
    }

    /// Where many children must stay, what is in them often need not.
    fn empty_children(&mut self, index: usize) {
        if self.width(index) > MANY {
            let outline = &self.outline;
            let filled = outline.children(index).filter(|&child| self.width(child) > 0);
            let insides = filled.map(|child| outline.run(child, 0..self.width(child)));
            self.attempt(without(&self.text, insides));
        }
    }

    /// Takes levels out of a deep node by bisection, then everything beside those that must stay.
    fn shorten_nesting(&mut self, index: usize) {
        if self.outline.nodes[index].height <= 2 * FEW {
            return;
        }
        // Powers of two, because nesting mostly repeats every one or two levels.
        let mut step = self.outline.nodes[index].height.next_power_of_two();
        while step > 0 && self.kind(index).is_some() {
            let lower = self.outline.spine(index).get(step).copied();
            let lower = lower.filter(|&lower| self.opens_alike(index, lower));
            if !lower.is_some_and(|lower| self.put_in_place_of(index, lower)) {
                step /= 2;
            }
        }
        if self.kind(index).is_none() {
            return;
        }
        let mut beside = Vec::new();
        for &level in &self.outline.spine(index)[1..] {
            let Node { parent, position, .. } = self.outline.nodes[level];
            let runs = [0..position, position + 1..self.width(parent)];
            let runs = runs.into_iter().filter(|run| !run.is_empty());
            beside.extend(runs.map(|run| self.outline.run(parent, run)));
        }
        beside.sort_by_key(|range| range.start);
        self.attempt(without(&self.text, beside.into_iter()));
    }

    /// Puts a child or a grandchild in its place: a subschema lies one or two levels down.
    fn hoist(&mut self, index: usize) -> bool {
        if !(1..=FEW).contains(&self.width(index)) {
            return false;
        }
        let outline = &self.outline;
        let grandchildren = outline.children(index).flat_map(|c| outline.children(c).take(FEW));
        let lower: Vec<usize> = grandchildren
            .chain(outline.children(index))
            .filter(|&lower| self.opens_alike(index, lower))
            .collect();
        lower.into_iter().any(|lower| self.put_in_place_of(index, lower))
    }

    /// An array where an object was is seldom the same failure, and never a clearer one.
    fn opens_alike(&self, one: usize, other: usize) -> bool {
        let first_byte = |index: usize| self.text[self.outline.nodes[index].value.start];
        first_byte(one) == first_byte(other)
    }

    fn put_in_place_of(&mut self, index: usize, lower: usize) -> bool {
        let subtree = self.text[self.outline.nodes[lower].value.clone()].to_vec();
        self.replace(self.outline.nodes[index].value.clone(), &subtree)
    }

    fn shorten_text(&mut self, content: impl Fn(&Self) -> Range<usize>) {
        let length = |this: &Self| Some(content(this).len()).filter(|&n| n > WORD).unwrap_or(0);
        self.drop_runs(length, |this, run| {
            let content = content(this);
            let place = |offset| content.start + boundary(&this.text[content.clone()], offset);
            place(run.start)..place(run.end)
        });
    }

    /// Drops ever shorter runs of `count` items, where `bytes` says what goes with a run.
    fn drop_runs(
        &mut self,
        count: impl Fn(&Self) -> usize,
        bytes: impl Fn(&Self, Range<usize>) -> Range<usize>,
    ) {
        let mut size = count(self).div_ceil(2);
        while size > 0 && self.calls_left > 0 {
            let (mut start, mut misses) = (0, 0);
            // Many misses in a row mean that it is the number of items that matters.
            while start < count(self) && (misses < FEW || count(self) / size <= MANY) {
                let end = count(self).min(start + size);
                if self.replace(bytes(self, start..end), b"") {
                    misses = 0;
                } else {
                    (start, misses) = (end, misses + 1);
                }
            }
            size = if size == 1 { 0 } else { size.min(count(self)).div_ceil(2) };
        }
    }

    fn replace(&mut self, range: Range<usize>, with: &[u8]) -> bool {
        self.calls_left > 0
            && self.attempt([&self.text[..range.start], with, &self.text[range.end..]].concat())
    }

    /// Takes the candidate if it is shorter and still fails.
    fn attempt(&mut self, candidate: Vec<u8>) -> bool {
        if self.calls_left == 0 || candidate.len() >= self.text.len() {
            return false;
        }
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&candidate);
        if self.refused.contains(&hash) {
            return false;
        }
        self.calls_left -= 1;
        if !(self.still_fails)(&candidate) {
            self.refused.insert(hash);
            return false;
        }
        self.outline = Outline::of(&candidate);
        self.text = candidate;
        true
    }
}

/// `text` less the `ranges`, which are in order and apart.
fn without(text: &[u8], ranges: impl Iterator<Item = Range<usize>>) -> Vec<u8> {
    let mut kept = Vec::new();
    let mut at = 0;
    for range in ranges {
        kept.extend_from_slice(&text[at..range.start]);
        at = range.end;
    }
    kept.extend_from_slice(&text[at..]);
    kept
}
