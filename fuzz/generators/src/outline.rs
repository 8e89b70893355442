//! Where the values of a text lie, as far as brackets and quotes show. The text need not be JSON.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Container,
    Quoted,
    /// A number, a literal, or any other run of bytes.
    Bare,
}

pub(crate) struct Node {
    pub(crate) kind: Kind,
    /// A member's key, with its quotes.
    pub(crate) key: Option<Range<usize>>,
    pub(crate) value: Range<usize>,
    pub(crate) parent: usize,
    /// How many siblings come before it.
    pub(crate) position: usize,
    pub(crate) children: usize,
    pub(crate) depth: usize,
    /// The levels below it.
    pub(crate) height: usize,
    /// The first node that is not inside it.
    pub(crate) after: usize,
}

impl Node {
    /// Where it starts, key included.
    pub(crate) fn start(&self) -> usize {
        self.key.as_ref().unwrap_or(&self.value).start
    }
}

/// The nodes in source order. Node 0 is the whole text. Flat, so that no depth costs stack.
pub(crate) struct Outline {
    pub(crate) nodes: Vec<Node>,
    /// Whether a closing bracket matches no opening one, so that the nodes may mislead.
    pub(crate) tangled: bool,
}

impl Outline {
    pub(crate) fn of(text: &[u8]) -> Self {
        let mut outline = Outline { nodes: Vec::new(), tangled: false };
        let mut open = outline.add(0, Kind::Container, None, 0..text.len());
        let mut key = None;
        let mut at = 0;
        while let Some(&byte) = text.get(at) {
            let token = at..token_end(text, at);
            at = token.end;
            match byte {
                b'{' | b'[' => open = outline.add(open, Kind::Container, key.take(), token),
                b'}' | b']' if open == 0 => outline.tangled = true,
                b'}' | b']' => {
                    // In ASCII each closing bracket comes two after its opening one.
                    outline.tangled |= text[outline.nodes[open].value.start] + 2 != byte;
                    key = None;
                    open = outline.close(open, at);
                }
                b'"' if key.is_none() && text[at..].trim_ascii_start().starts_with(b":") => {
                    key = Some(token);
                }
                b'"' => _ = outline.add(open, Kind::Quoted, key.take(), token),
                _ if is_filler(byte) => {}
                _ => _ = outline.add(open, Kind::Bare, key.take(), token),
            }
        }
        while open != 0 {
            open = outline.close(open, text.len());
        }
        outline.nodes[0].after = outline.nodes.len();
        outline
    }

    pub(crate) fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index + 1), |&child| Some(self.nodes.get(child)?.after))
            .take(self.nodes[index].children)
    }

    /// The way from a node to its deepest descendant, both included.
    pub(crate) fn spine(&self, index: usize) -> Vec<usize> {
        let tallest = |&node: &usize| self.children(node).max_by_key(|&c| self.nodes[c].height);
        std::iter::successors(Some(index), tallest).collect()
    }

    /// The bytes that go when a run of a node's children goes, with their commas.
    pub(crate) fn run(&self, index: usize, run: Range<usize>) -> Range<usize> {
        let child = |position| self.children(index).nth(position).map(|c| &self.nodes[c]);
        let (Some(first), Some(last)) = (child(run.start), child(run.end - 1)) else { return 0..0 };
        match (run.start.checked_sub(1).and_then(child), child(run.end)) {
            (_, Some(next)) => first.start()..next.start(),
            (Some(previous), None) => previous.value.end..last.value.end,
            (None, None) => first.start()..last.value.end,
        }
    }

    fn add(
        &mut self,
        parent: usize,
        kind: Kind,
        key: Option<Range<usize>>,
        value: Range<usize>,
    ) -> usize {
        let (mut position, mut depth) = (0, 0);
        if let Some(parent) = self.nodes.get_mut(parent) {
            (position, depth) = (parent.children, parent.depth + 1);
            parent.children += 1;
            parent.height = parent.height.max(1);
        }
        let (children, height, after) = (0, 0, self.nodes.len() + 1);
        self.nodes.push(Node {
            kind,
            key,
            value,
            parent,
            position,
            children,
            depth,
            height,
            after,
        });
        after - 1
    }

    /// Ends a container, and returns its parent.
    fn close(&mut self, index: usize, end: usize) -> usize {
        self.nodes[index].after = self.nodes.len();
        self.nodes[index].value.end = end;
        let Node { parent, height, .. } = self.nodes[index];
        self.nodes[parent].height = self.nodes[parent].height.max(height + 1);
        parent
    }
}

/// The text with no white space between its tokens.
pub(crate) fn without_spacing(text: &[u8]) -> Vec<u8> {
    let mut compact = Vec::with_capacity(text.len());
    let mut at = 0;
    while at < text.len() {
        let end = token_end(text, at);
        if !text[at].is_ascii_whitespace() {
            compact.extend_from_slice(&text[at..end]);
        }
        at = end;
    }
    compact
}

/// The first place from `offset` on that is inside no escape and no character.
pub(crate) fn boundary(content: &[u8], offset: usize) -> usize {
    let mut at = 0;
    while at < offset.min(content.len()) {
        at += match content[at..] {
            [b'\\', b'u', b'd' | b'D', b'8'..=b'b', _, _, b'\\', b'u', ..] => 12,
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => 1 + content[at + 1..].iter().take(3).take_while(|&&b| b & 0xC0 == 0x80).count(),
        };
    }
    at.min(content.len())
}

fn is_filler(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b',' || byte == b':'
}

pub(crate) fn token_end(text: &[u8], start: usize) -> usize {
    let stands_alone = |byte: u8| is_filler(byte) || b"{}[]".contains(&byte);
    if stands_alone(text[start]) {
        return start + 1;
    }
    if text[start] != b'"' {
        let rest = text[start..].iter();
        return start + rest.take_while(|&&byte| !stands_alone(byte) && byte != b'"').count();
    }
    let mut at = start + 1;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    text.len()
}
