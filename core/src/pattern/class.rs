//! Character classes in brackets.

use super::Refusal;
use super::char_set::SetBuilder;
use super::escape::Member;
use super::parse::Parser;
use super::syntax::ExprId;

impl Parser<'_> {
    /// Reads a class from just after its `[`.
    pub(super) fn class(&mut self) -> Result<ExprId, Refusal> {
        let is_negated = self.eat("^");
        let mut set = SetBuilder::new(&self.syntax.ranges);
        while !self.eat("]") {
            let first = self.class_member()?;
            if self.peek() != Some(b'-') || self.rest().starts_with("-]") {
                first.add_to(&mut set, &mut self.syntax.ranges);
                continue;
            }
            // Beside a class such as `\w`, lenient engines take the dash for itself.
            let is_class_next = matches!(
                self.rest().as_bytes(),
                [_, b'\\', b'd' | b'D' | b'w' | b'W' | b's' | b'S' | b'p' | b'P', ..]
            );
            let from = match first {
                Member::Char(from) if !is_class_next => from,
                _ => {
                    first.add_to(&mut set, &mut self.syntax.ranges);
                    self.respell(self.at, 0, "\\");
                    continue;
                }
            };
            self.at += 1;
            match self.class_member()? {
                Member::Char(to) if from <= to => set.add_range(from, to, &mut self.syntax.ranges),
                _ => return Err(Refusal::invalid("a range is out of order")),
            }
        }
        let set = set.finish(is_negated, &mut self.syntax.ranges);
        Ok(self.syntax.add_char(set))
    }

    fn class_member(&mut self) -> Result<Member, Refusal> {
        match self.next().ok_or(Refusal::invalid("a class is not closed"))? {
            '\\' if self.eat("b") => Ok(Member::Char(8)),
            '\\' if self.eat("-") => Ok(Member::Char('-'.into())),
            '\\' => self.escape(),
            c => Ok(Member::Char(c.into())),
        }
    }
}
