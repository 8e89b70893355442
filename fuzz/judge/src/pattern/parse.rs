//! The structure of a pattern. What one character, escape or class matches is left to regress.

use regress::{Flags, Regex};

/// Groups within groups.
const DEEPEST: usize = 64;

/// A part of a pattern. The numbers that are no counts stand for other parts.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Empty,
    Char(char),
    /// An index into the classes.
    Class(usize),
    AnyChar,
    Both(usize, usize),
    Either(usize, usize),
    Repeat {
        body: usize,
        least: usize,
        most: usize,
    },
    Start,
    End,
    Boundary(bool),
    Ahead(usize, bool),
    Behind(usize),
}

pub(super) struct Class {
    ascii: u128,
    pub(super) regex: Regex,
}

impl Class {
    pub(super) fn has(&self, c: char) -> bool {
        match c.is_ascii() {
            true => self.ascii >> c as u32 & 1 == 1,
            false => self.regex.find(c.encode_utf8(&mut [0; 4])).is_some(),
        }
    }
}

#[derive(Default)]
pub(super) struct Tree {
    /// The last is the whole pattern, after any prefix.
    pub(super) parts: Vec<Part>,
    pub(super) classes: Vec<Class>,
    /// The characters that it spells out, alone or in a class.
    pub(super) named: Vec<char>,
    /// Whether it looks behind or refers back, which the parts only approximate.
    pub(super) is_approximate: bool,
    pub(super) refers_back: bool,
}

impl Tree {
    /// Whether it repeats something that can match the empty text, as `(a*)*` does.
    pub(super) fn repeats_nothing(&self) -> bool {
        let mut can_be_empty: Vec<bool> = Vec::new();
        self.parts.iter().any(|part| {
            can_be_empty.push(match *part {
                Part::Char(_) | Part::Class(_) | Part::AnyChar => false,
                Part::Both(one, other) => can_be_empty[one] && can_be_empty[other],
                Part::Either(one, other) => can_be_empty[one] || can_be_empty[other],
                Part::Repeat { body, least, .. } => least == 0 || can_be_empty[body],
                _ => true,
            });
            matches!(*part, Part::Repeat { body, .. } if can_be_empty[body])
        })
    }
}

/// `source` is a pattern that regress compiles. `None` for one with modifiers, or too deep.
pub(super) fn parse(source: &str, flags: Flags) -> Option<Tree> {
    let tree = Tree::default();
    let mut parser = Parser { rest: source, flags, tree, groups: Vec::new(), seen: Vec::new() };
    let any = parser.add(Part::AnyChar);
    let prefix = parser.add(Part::Repeat { body: any, least: 0, most: usize::MAX });
    let pattern = parser.alternatives(DEEPEST)?;
    parser.add(Part::Both(prefix, pattern));
    parser.rest.is_empty().then_some(parser.tree)
}

struct Parser<'a> {
    rest: &'a str,
    flags: Flags,
    tree: Tree,
    /// The name of each capturing group, and its part once it is closed.
    groups: Vec<(&'a str, Option<usize>)>,
    /// The text of each class.
    seen: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn add(&mut self, part: Part) -> usize {
        self.tree.parts.push(part);
        self.tree.parts.len() - 1
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: char) -> Option<&'a str> {
        let (before, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(before)
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn alternatives(&mut self, levels: usize) -> Option<usize> {
        let mut branches = vec![self.sequence(levels.checked_sub(1)?)?];
        while self.eat("|") {
            branches.push(self.sequence(levels - 1)?);
        }
        Some(self.either(&branches))
    }

    /// A balanced tree, so that a long list of words is not a deep one.
    fn either(&mut self, branches: &[usize]) -> usize {
        let ([], [only]) = branches.split_at(branches.len() / 2) else {
            let (left, right) = branches.split_at(branches.len() / 2);
            let either = Part::Either(self.either(left), self.either(right));
            return self.add(either);
        };
        *only
    }

    fn sequence(&mut self, levels: usize) -> Option<usize> {
        let mut items = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let body = self.atom(levels)?;
            let counts = self.quantifier();
            items.push(counts.map_or(body, |(least, most)| {
                self.eat("?");
                self.add(Part::Repeat { body, least, most })
            }));
        }
        let empty = self.add(Part::Empty);
        Some(items.into_iter().rev().fold(empty, |rest, item| self.add(Part::Both(item, rest))))
    }

    fn quantifier(&mut self) -> Option<(usize, usize)> {
        let signs = [("*", (0, usize::MAX)), ("+", (1, usize::MAX)), ("?", (0, 1))];
        if let Some((_, counts)) = signs.into_iter().find(|(sign, _)| self.eat(sign)) {
            return Some(counts);
        }
        let (counts, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
        let (least, most) = counts.split_once(',').unwrap_or((counts, counts));
        let counts =
            (least.parse().ok()?, if most.is_empty() { usize::MAX } else { most.parse().ok()? });
        self.rest = rest;
        Some(counts)
    }

    fn atom(&mut self, levels: usize) -> Option<usize> {
        let start = self.rest;
        let part = match self.next()? {
            '(' => return self.group(levels),
            '^' => Part::Start,
            '$' => Part::End,
            '\\' if self.eat("b") => Part::Boundary(true),
            '\\' if self.eat("B") => Part::Boundary(false),
            '\\' if self.rest.starts_with(|c| matches!(c, '1'..='9' | 'k')) => return self.again(),
            '\\' => self.escape().and_then(|()| self.class(start))?,
            '.' => self.class(start)?,
            '[' => {
                while !self.eat("]") {
                    match self.next()? {
                        '\\' => self.escape()?,
                        c => self.tree.named.push(c),
                    }
                }
                self.class(start)?
            }
            c => {
                self.tree.named.push(c);
                Part::Char(c)
            }
        };
        Some(self.add(part))
    }

    fn group(&mut self, levels: usize) -> Option<usize> {
        let opening = ["?:", "?=", "?!", "?<=", "?<!"].into_iter().find(|it| self.eat(it));
        let number = self.groups.len();
        if opening.is_none() {
            let name = if self.eat("?<") { self.until('>')? } else { "" };
            self.groups.push((name, None));
        }
        let has_modifiers = self.rest.starts_with('?');
        let inner = self.alternatives(levels).filter(|_| !has_modifiers && self.eat(")"))?;
        match opening {
            None => self.groups[number].1 = Some(inner),
            Some("?:") => {}
            Some(it @ ("?=" | "?!")) => return Some(self.add(Part::Ahead(inner, it == "?="))),
            Some(_) => {
                self.tree.is_approximate = true;
                return Some(self.add(Part::Behind(inner)));
            }
        }
        Some(inner)
    }

    /// A reference back, taken for another match of the group.
    fn again(&mut self) -> Option<usize> {
        (self.tree.is_approximate, self.tree.refers_back) = (true, true);
        let group = if self.eat("k<") {
            let name = self.until('>')?;
            self.groups.iter().find(|group| group.0 == name)
        } else {
            let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let number: usize = self.rest[..self.rest.len() - rest.len()].parse().ok()?;
            self.rest = rest;
            self.groups.get(number - 1)
        };
        Some(group.and_then(|group| group.1).unwrap_or_else(|| self.add(Part::Empty)))
    }

    /// Passes over what follows a backslash.
    fn escape(&mut self) -> Option<()> {
        let code = match self.next()? {
            'p' | 'P' => return self.until('}').map(drop),
            'c' => return self.next().map(drop),
            'u' if self.eat("{") => u32::from_str_radix(self.until('}')?, 16).ok()?,
            'u' => match self.hex(4)? {
                lead @ 0xd800..0xdc00 if self.eat("\\u") => {
                    0x10000
                        + ((lead - 0xd800) << 10
                            | self.hex(4).filter(|it| it >> 10 == 0x37)? & 0x3ff)
                }
                code => code,
            },
            'x' => self.hex(2)?,
            c => c.into(),
        };
        self.tree.named.extend(char::from_u32(code));
        Some(())
    }

    fn hex(&mut self, length: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        u32::from_str_radix(digits, 16).ok()
    }

    /// The class that has been read since `start`.
    fn class(&mut self, start: &'a str) -> Option<Part> {
        let text = &start[..start.len() - self.rest.len()];
        if let Some(index) = self.seen.iter().position(|seen| *seen == text) {
            return Some(Part::Class(index));
        }
        let regex = Regex::with_flags(text, self.flags).ok()?;
        let all: String = ('\0'..='\x7f').collect();
        let ascii = regex.find_iter(&all).fold(0, |bits, found| bits | 1 << (found.start() & 127));
        self.seen.push(text);
        self.tree.classes.push(Class { ascii, regex });
        Some(Part::Class(self.seen.len() - 1))
    }
}
