//! A strict JSON scanner without recursion.

use super::tape::{Document, Flag, Kind, Node, Tape};
use super::{NameSet, skim, string};
use crate::Code;
use crate::finding::Note;
use crate::run::Run;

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
    /// `}` or `]`, or 0 outside all containers.
    closer: u32,
    /// A bit for each key.
    key_bits: u64,
    /// The bits on which two keys fell. If there are none, the keys all differ.
    shared_bits: u64,
}

/// Scans the value at the start of `bytes`. The document's source ends where the value does.
#[inline(always)]
pub(crate) fn scan<'a>(
    bytes: &'a [u8],
    bounds: Bounds,
    tape: &'a mut Tape,
) -> Result<Document<'a>, Note> {
    let [at, slack, depth] = fill(bytes, bounds, tape)?;
    let utf8 = |bytes: &'a [u8]| match bytes {
        [] => Ok(""),
        _ => simdutf8::compat::from_utf8(bytes)
            .map_err(|error| Note::new(Code::JsonInvalidUtf8, error.valid_up_to() as u32)),
    };
    Ok(Document {
        is_canonical: slack == 0 && tape.respelled.is_empty(),
        source: utf8(&bytes[..at])?,
        respelled: utf8(&tape.respelled)?,
        nodes: &mut tape.nodes,
        compact_bytes: at - slack,
        depth,
    })
}

/// Returns the [`Scanner`]'s `at`, `slack` and `depth` at the end.
fn fill(bytes: &[u8], bounds: Bounds, tape: &mut Tape) -> Result<[usize; 3], Note> {
    tape.nodes.clear();
    tape.respelled.clear();
    tape.open.clear();
    let inner = Open { node: 0, closer: 0, key_bits: 0, shared_bits: 0 };
    let mut scanner = Scanner { bytes, at: 0, slack: 0, depth: 0, inner, bounds, tape };
    scanner.run()?;
    Ok([scanner.at, scanner.slack, scanner.depth])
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
    /// The innermost container. Those around it are on the tape's stack.
    inner: Open,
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
        if let Some(&byte @ b'!'..) = self.bytes.get(self.at) {
            return byte;
        }
        let spaces = count_spaces(self.bytes, self.at);
        self.at += spaces;
        self.slack += spaces;
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    /// Reads a value, or the start of one. Returns whether a container's first value comes next.
    #[inline(always)]
    fn value(&mut self) -> Result<bool, Note> {
        match self.peek() {
            b'"' => _ = self.string(false)?,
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
        while self.inner.closer != 0 {
            match self.peek() {
                b',' => {
                    self.at += 1;
                    if self.inner.closer == u32::from(b'}') {
                        self.key()?;
                    }
                    return Ok(true);
                }
                byte if self.inner.closer == u32::from(byte) => self.close()?,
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
        let node = self.tape.nodes.len() as u32;
        self.tape.open.push(self.inner);
        self.inner = Open { node, closer: closer.into(), key_bits: 0, shared_bits: 0 };
        self.depth = self.depth.max(self.tape.open.len());
        self.push(kind, 1);
        let has_values = self.peek() != closer;
        if has_values && kind == Kind::Object {
            self.key()?;
        }
        Ok(has_values)
    }

    #[inline(always)]
    fn close(&mut self) -> Result<(), Note> {
        self.at += 1;
        let Some(outer) = self.tape.open.pop() else { return Ok(()) };
        let open = std::mem::replace(&mut self.inner, outer);
        let count = self.tape.nodes.len() as u32;
        let node = &mut self.tape.nodes[open.node as usize];
        node.link = count - open.node;
        node.len = self.at as u32 - node.start;
        if open.shared_bits != 0 { check_keys(self.bytes, self.tape, open) } else { Ok(()) }
    }

    #[inline(always)]
    fn key(&mut self) -> Result<(), Note> {
        if self.peek() != b'"' {
            return Err(syntax(self.at, "expected a key in double quotes"));
        }
        let bit = 1 << (self.string(true)? % 64);
        self.inner.shared_bits |= self.inner.key_bits & bit;
        self.inner.key_bits |= bit;
        if self.peek() != b':' {
            return Err(syntax(self.at, "expected a colon"));
        }
        self.at += 1;
        Ok(())
    }

    /// Reads a string. Returns a number that equal keys share.
    #[inline(always)]
    fn string(&mut self, is_key: bool) -> Result<usize, Note> {
        let (bytes, start) = (self.bytes, self.at);
        let plain = Run::Plain.end(bytes, start + 1);
        if bytes.get(plain) == Some(&b'"') {
            self.at = plain + 1;
            let token = &bytes[start..=plain];
            return Ok(push_string(&mut self.tape.nodes, token, start, 0, 0, is_key));
        }
        let (end, mix) = rest_of_string(bytes, start, plain, is_key, self.tape)?;
        let written = self.tape.nodes.last().map_or(0, |node| node.len as usize);
        self.slack += end - start - written;
        self.at = end;
        Ok(mix)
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

/// A loop in each place that peeks would cost the scanner its registers.
#[cold]
#[inline(never)]
fn count_spaces(bytes: &[u8], at: usize) -> usize {
    skim::skip_space(bytes, at) - at
}

/// Reads a string that is plain only up to `plain`. Returns its end, and what [`push_string`] does.
#[cold]
#[inline(never)]
fn rest_of_string(
    bytes: &[u8],
    start: usize,
    plain: usize,
    is_key: bool,
    tape: &mut Tape,
) -> Result<(usize, usize), Note> {
    let (end, flags) = string::scan(bytes, start, plain)?;
    let (mut token, mut link) = (&bytes[start..end], 0);
    if flags & Flag::Respelled as u8 != 0 {
        link = tape.respelled.len();
        string::respell(token, &mut tape.respelled);
        token = &tape.respelled[link..];
    }
    Ok((end, push_string(&mut tape.nodes, token, start, link, flags, is_key)))
}

/// Adds the string whose canonical form is `token`. Returns a number that equal keys share.
#[inline(always)]
fn push_string(
    nodes: &mut Vec<Node>,
    token: &[u8],
    start: usize,
    link: usize,
    mut flags: u8,
    is_key: bool,
) -> usize {
    if is_key {
        let has_sigil = matches!(token[1], b'_' | b'$');
        flags |= Flag::Key as u8 | if has_sigil { Flag::Sigil as u8 } else { 0 };
    }
    let (start, len, link) = (start as u32, token.len() as u32, link as u32);
    nodes.push(Node { start, len, link, kind: Kind::String, flags });
    if is_key { mix(token) } else { 0 }
}

/// A number that equal keys share.
#[inline(always)]
fn mix(token: &[u8]) -> usize {
    token.len() + usize::from(token[1]) * 5 + usize::from(token[token.len() - 2]) * 11
}

#[inline(always)]
fn token<'a>(bytes: &'a [u8], tape: &'a Tape, node: Node) -> &'a [u8] {
    match node.flags & Flag::Respelled as u8 {
        0 => &bytes[node.start as usize..][..node.len as usize],
        _ => &tape.respelled[node.link as usize..][..node.len as usize],
    }
}

/// Looks for a repeated key in the object that has just been closed.
fn check_keys(bytes: &[u8], tape: &Tape, object: Open) -> Result<(), Note> {
    let mut next = object.node as usize + 1;
    let keys = std::iter::from_fn(move || {
        let &[key, value] = tape.nodes.get(next..)?.first_chunk()?;
        next += 1 + if value.kind.is_container() { value.link as usize } else { 1 };
        Some(key)
    });
    let keys =
        keys.filter(|&key| object.shared_bits >> (mix(token(bytes, tape, key)) % 64) & 1 == 1);
    let is_crowded = object.shared_bits.count_ones() > 8;
    let mut seen = NameSet::expecting(if is_crowded { keys.clone().count() } else { 0 });
    match keys.into_iter().find(|&key| !seen.insert(token(bytes, tape, key))) {
        Some(key) => Err(Note::new(Code::JsonDuplicateKey, key.start)),
        None => Ok(()),
    }
}

#[inline(always)]
fn number_len(bytes: &[u8], at: usize) -> Result<usize, Note> {
    match bytes[at..] {
        [b'0'..=b'9', b',' | b']' | b'}', ..] => Ok(1),
        _ => long_number_len(bytes, at),
    }
}

fn long_number_len(bytes: &[u8], at: usize) -> Result<usize, Note> {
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
