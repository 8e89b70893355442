//! A strict JSON scanner without recursion.

use super::tape::{Document, Flag, Kind, Node, Tape};
use super::{NameSet, string};
use crate::Code;
use crate::finding::Note;

/// Where scanning gives up.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub(crate) depth: usize,
    /// Of the value as compact JSON, so that spacing and escapes decide nothing.
    pub(crate) bytes: usize,
    pub(crate) nodes: usize,
}

impl Bounds {
    pub(crate) const NONE: Bounds =
        Bounds { depth: usize::MAX, bytes: usize::MAX, nodes: usize::MAX };
}

/// A container whose closing bracket is still to come.
#[derive(Clone, Copy)]
pub(super) struct Open {
    node: u32,
    is_object: bool,
    /// Whether two keys fell on one bit of `key_bits`. If none did, they all differ.
    keys_may_repeat: bool,
    key_bits: u64,
}

/// Scans the value at the start of `bytes`. The document's source ends where the value does.
#[inline(always)]
pub(crate) fn scan<'a>(
    bytes: &'a [u8],
    bounds: Bounds,
    tape: &'a mut Tape,
) -> Result<Document<'a>, Note> {
    let Extent { at, slack, depth } = fill(bytes, bounds, tape)?;
    let utf8 = |bytes| {
        str::from_utf8(bytes)
            .map_err(|error| Note::new(Code::JsonInvalidUtf8, error.valid_up_to() as u32))
    };
    Ok(Document {
        is_canonical: slack == 0 && tape.respelled.is_empty(),
        source: utf8(&bytes[..at])?,
        respelled: utf8(&tape.respelled)?,
        nodes: &mut tape.nodes,
        depth,
    })
}

/// Where the [`Scanner`] stood at the end.
struct Extent {
    at: usize,
    slack: usize,
    depth: usize,
}

fn fill(bytes: &[u8], bounds: Bounds, tape: &mut Tape) -> Result<Extent, Note> {
    tape.nodes.clear();
    tape.respelled.clear();
    tape.open.clear();
    let mut scanner = Scanner { bytes, at: 0, slack: 0, depth: 0, bounds, tape };
    scanner.run()?;
    Ok(Extent { at: scanner.at, slack: scanner.slack, depth: scanner.depth })
}

pub(super) fn syntax(at: usize, detail: &'static str) -> Note {
    Note { detail, ..Note::new(Code::JsonSyntax, at as u32) }
}

/// Its methods are all inlined, so that its fields stay in registers.
struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    /// The bytes before `at` that compact JSON would not have.
    slack: usize,
    depth: usize,
    bounds: Bounds,
    tape: &'a mut Tape,
}

impl Scanner<'_> {
    #[inline(always)]
    fn run(&mut self) -> Result<(), Note> {
        loop {
            self.check_size()?;
            if self.value()? {
                continue;
            }
            if !self.reach_next_value()? {
                return self.check_size();
            }
        }
    }

    #[inline(always)]
    fn check_size(&self) -> Result<(), Note> {
        if self.at - self.slack > self.bounds.bytes || self.tape.nodes.len() > self.bounds.nodes {
            return Err(Note::new(Code::ToolTooLarge, 0));
        }
        Ok(())
    }

    /// The next byte that is not white space, or 0 at the end.
    #[inline(always)]
    fn peek(&mut self) -> u8 {
        loop {
            match self.bytes.get(self.at) {
                Some(&byte @ b'!'..) => return byte,
                Some(b' ' | b'\n' | b'\r' | b'\t') => {
                    self.at += 1;
                    self.slack += 1;
                }
                next => return next.copied().unwrap_or(0),
            }
        }
    }

    /// Reads a value, or the start of one. Returns whether a container's first value comes next.
    #[inline(always)]
    fn value(&mut self) -> Result<bool, Note> {
        match self.peek() {
            b'"' => _ = self.string(0)?,
            b'{' => return self.open(Kind::Object, b'}'),
            b'[' => return self.open(Kind::Array, b']'),
            b't' => self.literal(b"true", Kind::True)?,
            b'f' => self.literal(b"false", Kind::False)?,
            b'n' => self.literal(b"null", Kind::Null)?,
            b'-' | b'0'..=b'9' => self.push(Kind::Number, number_len(self.bytes, self.at)?),
            b'N' | b'I' => return Err(syntax(self.at, "JSON has no `NaN`, `Infinity` or `None`")),
            _ => return Err(syntax(self.at, "expected a value")),
        }
        Ok(false)
    }

    /// Closes the containers that end here. Returns whether another value follows.
    #[inline(always)]
    fn reach_next_value(&mut self) -> Result<bool, Note> {
        while let Some(&Open { is_object, .. }) = self.tape.open.last() {
            match (self.peek(), is_object) {
                (b',', _) => {
                    self.at += 1;
                    if is_object {
                        self.key()?;
                    }
                    return Ok(true);
                }
                (b'}', true) | (b']', false) => self.close()?,
                _ => return Err(syntax(self.at, "expected a comma or a closing bracket")),
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, len: usize) {
        self.tape.nodes.push(Node {
            start: self.at as u32,
            len: len as u32,
            link: 0,
            kind,
            flags: 0,
        });
        self.at += len;
    }

    #[inline(always)]
    fn open(&mut self, kind: Kind, closer: u8) -> Result<bool, Note> {
        if self.tape.open.len() >= self.bounds.depth {
            return Err(Note::new(Code::ToolTooDeep, self.at as u32));
        }
        let is_object = kind == Kind::Object;
        let node = self.tape.nodes.len() as u32;
        self.tape.open.push(Open { node, is_object, keys_may_repeat: false, key_bits: 0 });
        self.depth = self.depth.max(self.tape.open.len());
        self.push(kind, 1);
        let has_values = self.peek() != closer;
        if has_values && is_object {
            self.key()?;
        }
        Ok(has_values)
    }

    #[inline(always)]
    fn close(&mut self) -> Result<(), Note> {
        self.at += 1;
        let Some(open) = self.tape.open.pop() else { return Ok(()) };
        let count = self.tape.nodes.len() as u32;
        let node = &mut self.tape.nodes[open.node as usize];
        node.link = count - open.node;
        node.len = self.at as u32 - node.start;
        if open.keys_may_repeat {
            check_keys(self.bytes, self.tape, open.node as usize)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn key(&mut self) -> Result<(), Note> {
        if self.peek() != b'"' {
            return Err(syntax(self.at, "expected a key in double quotes"));
        }
        let node = self.string(Flag::Key as u8)?;
        let key = token(self.bytes, self.tape, node);
        let mix = key.len() + usize::from(key[1]) * 5 + usize::from(key[key.len() - 2]) * 11;
        if let Some(open) = self.tape.open.last_mut() {
            let bit = 1 << (mix % 64);
            open.keys_may_repeat |= open.key_bits & bit != 0;
            open.key_bits |= bit;
        }
        if self.peek() != b':' {
            return Err(syntax(self.at, "expected a colon"));
        }
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self, flags: u8) -> Result<Node, Note> {
        let start = self.at;
        let (end, found) = string::scan(self.bytes, start)?;
        let (mut len, mut link) = (end - start, 0);
        if found & Flag::Respelled as u8 != 0 {
            link = self.tape.respelled.len();
            string::respell(&self.bytes[start..end], &mut self.tape.respelled);
            len = self.tape.respelled.len() - link;
            self.slack += end - start - len;
        }
        let (start, len, link) = (start as u32, len as u32, link as u32);
        let node = Node { start, len, link, kind: Kind::String, flags: flags | found };
        self.tape.nodes.push(node);
        self.at = end;
        Ok(node)
    }

    #[inline(always)]
    fn literal(&mut self, word: &[u8], kind: Kind) -> Result<(), Note> {
        if !self.bytes[self.at..].starts_with(word) {
            return Err(syntax(self.at, "expected a value"));
        }
        self.push(kind, word.len());
        Ok(())
    }
}

#[inline(always)]
fn token<'a>(bytes: &'a [u8], tape: &'a Tape, node: Node) -> &'a [u8] {
    match node.flags & Flag::Respelled as u8 {
        0 => &bytes[node.start as usize..][..node.len as usize],
        _ => &tape.respelled[node.link as usize..][..node.len as usize],
    }
}

/// Looks for a repeated key in the object that has just been closed.
fn check_keys(bytes: &[u8], tape: &Tape, object: usize) -> Result<(), Note> {
    let mut next = object + 1;
    let keys = std::iter::from_fn(move || {
        let &[key, value] = tape.nodes.get(next..)?.first_chunk()?;
        next += 1 + if value.kind.is_container() { value.link as usize } else { 1 };
        Some(key)
    });
    let mut seen = NameSet::expecting(keys.clone().count());
    match keys.into_iter().find(|&key| !seen.insert(token(bytes, tape, key))) {
        Some(key) => Err(Note::new(Code::JsonDuplicateKey, key.start)),
        None => Ok(()),
    }
}

fn number_len(bytes: &[u8], at: usize) -> Result<usize, Note> {
    let rest = &bytes[at..];
    let malformed = || syntax(at, "malformed number");
    let digits_from = |start: usize| {
        let count = rest[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        if count == 0 { Err(malformed()) } else { Ok(start + count) }
    };
    let first = usize::from(rest[0] == b'-');
    let mut len = digits_from(first)?;
    if rest[first] == b'0' && len > first + 1 {
        return Err(malformed());
    }
    let mut may_overflow = len > f64::MAX_10_EXP as usize;
    if rest.get(len) == Some(&b'.') {
        len = digits_from(len + 1)?;
    }
    if let Some(b'e' | b'E') = rest.get(len) {
        len = digits_from(len + 1 + usize::from(matches!(rest.get(len + 1), Some(b'+' | b'-'))))?;
        may_overflow = true;
    }
    let is_infinite = |text: &str| text.parse().is_ok_and(f64::is_infinite);
    if may_overflow && str::from_utf8(&rest[..len]).is_ok_and(is_infinite) {
        return Err(Note::new(Code::JsonNumberOutOfRange, at as u32));
    }
    Ok(len)
}
