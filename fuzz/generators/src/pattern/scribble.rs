//! Short runs of a pattern's syntax in any order, most of which are just not valid.

use super::Atom;
use crate::choices::Choices;

/// ECMAScript's, and what other engines have or ECMAScript takes only outside Unicode mode.
const SYNTAX: &str = r"\ \ \\ [ [ [^ ] ] - - ( ) ) (?: (?= (?<! (?<n> | * + ? { } , ^ $ . \1 \2 \k<n> \b \B \d \w
    \_ \- \: (?i) (?P<n> \Z \u \x \c \p{ L 0 1 a b";

impl Choices<'_> {
    /// Up to `most` pieces of a pattern's syntax.
    pub fn scribble(&mut self, most: usize) -> String {
        let syntax = Vec::from_iter(SYNTAX.split_whitespace());
        let count = self.between(1, most);
        let piece = |_| match self.below(12) {
            0 => format!("a{{{},{}}}", self.below(4), self.below(4)),
            1 | 2 => self.character().into(),
            3 => Atom::draw(&['a', '-'], self).text,
            4 => format!("[{}]", self.scribble(3)),
            _ => self.pick(&syntax).into(),
        };
        (0..count).map(piece).collect()
    }
}
