//! What follows a backslash.

use super::char_set::{DIGITS, LOWER, Named, Ranges, SPACES, SetBuilder, UPPER};
use super::parse::{ANY, Parser};
use super::{Refusal, property};
use crate::json::hex;

const UNKNOWN: Refusal = Refusal::invalid("an escape is unknown or malformed");

/// One character, or a class that has a name.
#[derive(Clone, Copy)]
pub(super) enum Member {
    /// A code point, which may be a lone surrogate.
    Char(u32),
    Named(Named),
}

impl Member {
    #[inline]
    pub(super) fn add_to(self, set: &mut SetBuilder, ranges: &mut Ranges) {
        match self {
            Member::Char(c) => set.add_range(c, c, ranges),
            Member::Named(named) => set.add_named(named),
        }
    }
}

impl Parser<'_> {
    /// An escape outside a class. A back-reference is taken to match any one character.
    pub(super) fn atom_escape(&mut self) -> Result<Member, Refusal> {
        if let Some(b'1'..=b'9') = self.peek() {
            let group = self.number().unwrap_or_default();
            self.groups.highest_used = self.groups.highest_used.max(group);
        } else if self.eat("k<") {
            let name = self.group_name()?;
            self.groups.used_names.push(name);
        } else {
            return self.escape();
        }
        Ok(Member::Named(ANY))
    }

    pub(super) fn escape(&mut self) -> Result<Member, Refusal> {
        let backslash = self.at - 1;
        let c = self.next().ok_or(UNKNOWN)?;
        let named = match c {
            'd' | 'D' => Named::exact(DIGITS, 0),
            'w' | 'W' => Named::exact(DIGITS | UPPER | LOWER | 1 << b'_', 0),
            's' | 'S' => Named::exact(SPACES, property::SPACE),
            'p' | 'P' => self
                .braced()
                .and_then(property::named)
                .ok_or(Refusal::invalid("a Unicode property is unknown"))?,
            '^' | '$' | '\\' | '.' | '*' | '+' | '?' | '(' | ')' | '[' | ']' | '{' | '}' | '|'
            | '/' => return Ok(Member::Char(c.into())),
            _ if c.is_ascii_alphanumeric() => {
                return self.code_point(c).map(Member::Char).ok_or(UNKNOWN);
            }
            _ => {
                self.respell(backslash, 1, "");
                return Ok(Member::Char(c.into()));
            }
        };
        Ok(Member::Named(if c.is_ascii_uppercase() { named.negated() } else { named }))
    }

    fn braced(&mut self) -> Option<&str> {
        let (inside, _) = self.rest().strip_prefix('{')?.split_once('}')?;
        self.at += inside.len() + 2;
        Some(inside).filter(|inside| !inside.is_empty())
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        let value = hex(self.rest().as_bytes().get(..count)?)?;
        self.at += count;
        Some(value)
    }

    fn code_point(&mut self, letter: char) -> Option<u32> {
        match letter {
            't' => Some(9),
            'n' => Some(10),
            'v' => Some(11),
            'f' => Some(12),
            'r' => Some(13),
            '0' => (!self.peek().is_some_and(|next| next.is_ascii_digit())).then_some(0),
            'c' => self.next().filter(char::is_ascii_alphabetic).map(|c| u32::from(c) % 32),
            'x' => self.hex_digits(2),
            'u' if self.peek() == Some(b'{') => {
                hex(self.braced()?.as_bytes()).filter(|&c| c <= char::MAX.into())
            }
            'u' => {
                let first = self.hex_digits(4)?;
                let second = self
                    .rest()
                    .strip_prefix("\\u")
                    .and_then(|rest| hex(rest.as_bytes().get(..4)?));
                let (0xD800..0xDC00, Some(second @ 0xDC00..0xE000)) = (first, second) else {
                    return Some(first);
                };
                self.at += 6;
                Some(0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00))
            }
            _ => None,
        }
    }
}
