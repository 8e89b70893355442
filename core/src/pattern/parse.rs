//! ECMAScript's grammar in Unicode mode, which also reads the lenient forms that have one meaning.

use std::collections::HashSet;

use super::char_set::{Named, SetBuilder};
use super::escape::Member;
use super::syntax::{ExprId, Shape, Syntax, UNBOUNDED};
use super::{Refusal, Spelling};

/// Groups are parsed and searched by recursion.
const MAX_NESTING: usize = 32;

pub(super) const ANY: Named = Named::exact(u128::MAX, u8::MAX);
const DOT: Named = Named::exact(!(1 << b'\n' | 1 << b'\r'), u8::MAX);

pub(super) fn parse(pattern: &str, syntax: &mut Syntax) -> Result<Spelling, Refusal> {
    syntax.clear();
    let mut parser = Parser {
        pattern,
        at: 0,
        syntax,
        respelled: String::new(),
        copied: None,
        groups: Groups::default(),
    };
    let root = parser.choice(0)?;
    if parser.at < pattern.len() {
        return Err(Refusal::invalid("a `)` closes no group"));
    }
    let Groups { count, highest_used, names, used_names } = &parser.groups;
    if highest_used > count || used_names.iter().any(|name| !names.contains(name)) {
        return Err(Refusal::invalid("a back-reference names no group"));
    }
    parser.syntax.roots.push(root);
    Ok(parser.copied.map_or(Spelling::AsSent, |copied| {
        Spelling::Changed(parser.respelled + &pattern[copied..])
    }))
}

#[derive(Default)]
pub(super) struct Groups<'p> {
    count: u32,
    names: HashSet<&'p str>,
    pub(super) highest_used: u32,
    pub(super) used_names: Vec<&'p str>,
}

pub(super) struct Parser<'p> {
    pub(super) pattern: &'p str,
    pub(super) at: usize,
    pub(super) syntax: &'p mut Syntax,
    pub(super) groups: Groups<'p>,
    respelled: String,
    /// How much of the pattern is in `respelled`, once anything has changed.
    copied: Option<usize>,
}

impl<'p> Parser<'p> {
    #[inline]
    pub(super) fn rest(&self) -> &'p str {
        &self.pattern[self.at..]
    }

    #[inline]
    pub(super) fn peek(&self) -> Option<u8> {
        self.pattern.as_bytes().get(self.at).copied()
    }

    #[inline]
    pub(super) fn next(&mut self) -> Option<char> {
        let byte = self.peek()?;
        let c = if byte.is_ascii() { byte.into() } else { self.rest().chars().next()? };
        self.at += c.len_utf8();
        Some(c)
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found =
            self.pattern.as_bytes().get(self.at..self.at + text.len()) == Some(text.as_bytes());
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// Writes `text` in place of the `len` bytes at `at`.
    #[inline]
    pub(super) fn respell(&mut self, at: usize, len: usize, text: &str) {
        self.respelled.push_str(&self.pattern[self.copied.unwrap_or(0)..at]);
        self.respelled.push_str(text);
        self.copied = Some(at + len);
    }

    pub(super) fn number(&mut self) -> Option<u32> {
        let digits = self.rest().bytes().take_while(u8::is_ascii_digit).count();
        let text = &self.rest()[..digits];
        self.at += digits;
        (digits > 0).then(|| text.parse().unwrap_or(UNBOUNDED).min(UNBOUNDED - 1))
    }

    /// A group's name and the `>` after it.
    pub(super) fn group_name(&mut self) -> Result<&'p str, Refusal> {
        let is_name = |name: &&str| {
            name.starts_with(|c: char| !c.is_numeric())
                && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
        };
        let name = self.rest().split_once('>').map(|(name, _)| name).filter(is_name);
        let name = name.ok_or(Refusal::invalid("a group's name is malformed"))?;
        self.at += name.len() + 1;
        Ok(name)
    }

    #[inline]
    fn link(&mut self, previous: Option<ExprId>, next: ExprId) -> ExprId {
        self.syntax.exprs[next as usize].previous = previous;
        next
    }

    fn choice(&mut self, nesting: usize) -> Result<ExprId, Refusal> {
        if nesting > MAX_NESTING {
            return Err(Refusal::TOO_COMPLEX);
        }
        let mut earlier = None;
        loop {
            let sequence = self.sequence(nesting)?;
            let last = self.link(earlier, sequence);
            if !self.eat("|") {
                return Ok(earlier.map_or(last, |_| self.syntax.add(Shape::Choice(last))));
            }
            earlier = Some(last);
        }
    }

    #[inline(always)]
    fn sequence(&mut self, nesting: usize) -> Result<ExprId, Refusal> {
        let mut last = None;
        while !matches!(self.peek(), None | Some(b'|' | b')')) {
            last = Some(match self.plain_literal() {
                Some(c) => self.syntax.add_literal(c, last),
                None => self.term(nesting).map(|term| self.link(last, term))?,
            });
        }
        Ok(match last {
            None => self.syntax.add(Shape::Empty),
            Some(only) if self.syntax.expr(only).previous.is_none() => only,
            Some(last) => self.syntax.add(Shape::Sequence(last)),
        })
    }

    /// A letter or a digit without a quantifier, which is what most of a pattern is.
    #[inline]
    fn plain_literal(&mut self) -> Option<u8> {
        let c = self.peek().filter(u8::is_ascii_alphanumeric)?;
        let is_repeated =
            matches!(self.pattern.as_bytes().get(self.at + 1), Some(b'*' | b'+' | b'?' | b'{'));
        self.at += usize::from(!is_repeated);
        (!is_repeated).then_some(c)
    }

    fn term(&mut self, nesting: usize) -> Result<ExprId, Refusal> {
        // An assertion takes no quantifier, so one that follows it ends up here.
        if matches!(self.peek(), Some(b'*' | b'+' | b'?' | b'{')) && self.quantifier()?.is_some() {
            return Err(Refusal::invalid("a quantifier has nothing to repeat"));
        }
        let start = self.at;
        let body = match self.next().unwrap_or_default() {
            c @ ('^' | '$') => return Ok(self.syntax.add(Shape::Anchor { is_start: c == '^' })),
            '\\' if self.eat("b") || self.eat("B") => return Ok(self.syntax.add(Shape::Boundary)),
            '(' if self.peek() == Some(b'?')
                && ["?=", "?!", "?<=", "?<!"].iter().any(|opener| self.eat(opener)) =>
            {
                let is_behind = self.pattern[start..].starts_with("(?<");
                let body = self.group_body(nesting)?;
                self.syntax.roots.push(body);
                return Ok(self.syntax.add(Shape::Look { body, is_behind }));
            }
            '(' => self.group(nesting)?,
            '[' => self.class()?,
            '.' => self.single(Member::Named(DOT)),
            '\\' => self.atom_escape().map(|member| self.single(member))?,
            c => {
                if matches!(c, '{' | '}' | ']') {
                    self.respell(start, 0, "\\");
                }
                self.single(Member::Char(c.into()))
            }
        };
        Ok(match self.quantifier()? {
            Some((min, max)) => self.syntax.add(Shape::Repeat { body, min, max }),
            None => body,
        })
    }

    #[inline(always)]
    fn single(&mut self, member: Member) -> ExprId {
        if let Member::Char(ascii @ 0..0x80) = member {
            return self.syntax.add_literal(ascii as u8, None);
        }
        self.single_set(member)
    }

    #[inline(never)]
    fn single_set(&mut self, member: Member) -> ExprId {
        let mut set = SetBuilder::new(&self.syntax.ranges);
        member.add_to(&mut set, &mut self.syntax.ranges);
        let set = set.finish(false, &mut self.syntax.ranges);
        self.syntax.add_char(set)
    }

    fn group(&mut self, nesting: usize) -> Result<ExprId, Refusal> {
        if self.eat("?<") {
            let name = self.group_name()?;
            if !self.groups.names.insert(name) {
                return Err(Refusal::invalid("two groups have one name"));
            }
        } else if self.eat("?:") {
            return self.group_body(nesting);
        } else if self.peek() == Some(b'?') {
            return Err(Refusal::invalid(
                "a group that starts with `(?` is of a kind that it lacks",
            ));
        }
        self.groups.count += 1;
        self.group_body(nesting)
    }

    fn group_body(&mut self, nesting: usize) -> Result<ExprId, Refusal> {
        let body = self.choice(nesting + 1)?;
        if self.eat(")") { Ok(body) } else { Err(Refusal::invalid("a group is not closed")) }
    }

    #[inline(always)]
    fn quantifier(&mut self) -> Result<Option<(u32, u32)>, Refusal> {
        let bounds = match self.peek() {
            Some(b'*') => (0, UNBOUNDED),
            Some(b'+') => (1, UNBOUNDED),
            Some(b'?') => (0, 1),
            Some(b'{') => match self.counts()? {
                Some(bounds) => bounds,
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        self.at += 1;
        self.eat("?");
        Ok(Some(bounds))
    }

    /// Reads up to the closing brace of `{n}`, `{n,}` or `{n,m}`. Any other brace is a character.
    #[inline(never)]
    fn counts(&mut self) -> Result<Option<(u32, u32)>, Refusal> {
        let start = self.at;
        self.at += 1;
        let min = self.number();
        let max = if self.eat(",") { self.number().or(min.map(|_| UNBOUNDED)) } else { min };
        match (min, max, self.peek()) {
            (Some(min), Some(max), Some(b'}')) if min <= max => Ok(Some((min, max))),
            (Some(_), Some(_), Some(b'}')) => {
                Err(Refusal::invalid("a quantifier's bounds are out of order"))
            }
            (None, Some(_), Some(b'}')) => {
                Err(Refusal::invalid("engines disagree on what `{,n}` means"))
            }
            _ => {
                self.at = start;
                Ok(None)
            }
        }
    }
}
