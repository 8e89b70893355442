//! What the grammar ends in: characters, names, text, numbers and data.

mod constants;
mod harvest;
mod number;
mod unicode;
mod words;

pub use constants::learn;
pub(crate) use number::Number;
pub(crate) use unicode::is_visible;
pub use words::is_keyword;

use crate::choices::Choices;
use crate::template::{Members, nest, quote, series};

/// How far from the everyday a draw may go. Each takes in those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// What any reader must take, so that only a planted defect can trip it.
    Plain,
    /// What every validator judges alike, so that the values which fit are known.
    Known,
    /// What intake must find usable.
    Usable,
    /// Any valid schema.
    Valid,
    #[default]
    Flawed,
}

impl Choices<'_> {
    /// Any JSON value, as text. Now and then it is wide, or up to 40 levels deep.
    pub fn value(&mut self) -> String {
        let value = self.data(2);
        match self.below(24) {
            22 => nest(self.pick(&["[@]", r#"{"a":@}"#]), self.size(38), &value),
            23 => format!("[{},{value}]", series(self.size(300).max(1), |n| n)),
            _ => value,
        }
    }

    /// A value that nests at most so many levels.
    pub(crate) fn data(&mut self, levels: usize) -> String {
        self.part(|this| match this.below(if levels == 0 { 6 } else { 9 }) {
            0 | 1 => this.scalar_or_empty(),
            2 => this.number(),
            3 | 4 => quote(&this.name()),
            5 => quote(&this.text_of(300)),
            6 => this.array(levels),
            _ => this.object(levels),
        })
    }

    pub(crate) fn array(&mut self, levels: usize) -> String {
        let mut items: Vec<_> = (0..self.below(3)).map(|_| self.data(levels - 1)).collect();
        items.extend(items.first().filter(|_| self.one_in(4)).cloned());
        format!("[{}]", items.join(","))
    }

    pub(crate) fn object(&mut self, levels: usize) -> String {
        let mut members = Members::default();
        (0..self.below(3)).for_each(|_| members.set(&self.name(), self.data(levels - 1)));
        members.to_json()
    }

    /// The values that code takes for absent, or for one another.
    pub(crate) fn scalar_or_empty(&mut self) -> String {
        self.pick(&["1", "null", "true", "false", "0", r#""""#, "[]", "{}"]).to_owned()
    }
}
