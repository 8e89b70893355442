//! A pattern's tree, reduced to what decides how it can match.

use super::char_set::{CharSet, Ranges};

pub(super) type ExprId = u32;

pub(super) const UNBOUNDED: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Empty,
    /// `\b` or `\B`.
    Boundary,
    Look {
        body: ExprId,
        is_behind: bool,
    },
    /// `^` or `$`: no repetition goes on across it.
    Anchor {
        is_start: bool,
    },
    /// One character of the set with this index.
    Char(u32),
    /// The last of the parts, which are linked backwards.
    Sequence(ExprId),
    /// The last of the alternatives, which are linked backwards.
    Choice(ExprId),
    Repeat {
        body: ExprId,
        min: u32,
        max: u32,
    },
}

#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Expr {
    pub(super) shape: Shape,
    pub(super) previous: Option<ExprId>,
    pub(super) can_be_empty: bool,
    /// Whether it holds a repeat that can stop at many places.
    pub(super) is_elastic: bool,
}

#[derive(Default)]
pub(super) struct Syntax {
    pub(super) exprs: Vec<Expr>,
    /// The first 128 are the ASCII characters, so that a literal needs no set of its own.
    pub(super) sets: Vec<CharSet>,
    pub(super) ranges: Ranges,
    /// What an engine runs on its own: the body of each look-around, and last the whole pattern.
    pub(super) roots: Vec<ExprId>,
    pub(super) has_repeated_group: bool,
    /// Whether there are any alternatives or repeats.
    pub(super) has_choice: bool,
}

const ASCII: usize = 128;

/// A repeat that can stop at more places than this is treated as if it had no upper bound.
pub(super) const FEW_STOPS: u32 = 3;

/// Two ways to match, taken this often, are still few: the dotted parts of an IPv4 address.
pub(super) const FEW_REPETITIONS: u32 = 8;
/// The same for a group that can stop at many places, where each repetition multiplies by them.
const FEW_ELASTIC_REPETITIONS: u32 = 3;

impl Expr {
    /// Whether this group, repeated up to `max` times inside groups that repeat `outer` times,
    /// repeats so seldom that it may be ambiguous.
    #[inline]
    pub(super) fn repeats_seldom(&self, max: u32, outer: u32) -> bool {
        let few = if self.is_elastic { FEW_ELASTIC_REPETITIONS } else { FEW_REPETITIONS };
        max < 2 || outer.saturating_mul(max) <= few
    }
}

impl Syntax {
    pub(super) fn clear(&mut self) {
        self.exprs.clear();
        self.sets.truncate(ASCII);
        self.sets.extend((self.sets.len()..ASCII).map(|c| CharSet::of_ascii(c as u8)));
        self.ranges.clear();
        self.roots.clear();
        self.has_repeated_group = false;
        self.has_choice = false;
    }

    #[inline]
    pub(super) fn expr(&self, id: ExprId) -> &Expr {
        &self.exprs[id as usize]
    }

    /// Whether `id` is one character, repeated or not.
    #[inline]
    pub(super) fn is_run(&self, id: ExprId) -> bool {
        let body = if let Shape::Repeat { body, .. } = self.expr(id).shape { body } else { id };
        matches!(self.expr(body).shape, Shape::Char(_))
    }

    /// `last` and the siblings before it.
    #[inline]
    pub(super) fn backwards(&self, last: ExprId) -> impl Iterator<Item = ExprId> {
        let mut next = Some(last);
        std::iter::from_fn(move || next.inspect(|&id| next = self.exprs[id as usize].previous))
    }

    #[inline(always)]
    pub(super) fn add(&mut self, shape: Shape) -> ExprId {
        let parts = |last| self.backwards(last).map(|id| self.expr(id));
        let (can_be_empty, is_elastic) = match shape {
            Shape::Empty | Shape::Boundary | Shape::Look { .. } => (true, false),
            Shape::Anchor { .. } | Shape::Char(_) => (false, false),
            Shape::Sequence(last) => parts(last).fold((true, false), |(empty, elastic), part| {
                (empty & part.can_be_empty, elastic | part.is_elastic)
            }),
            Shape::Choice(last) => parts(last).fold((false, false), |(empty, elastic), part| {
                (empty | part.can_be_empty, elastic | part.is_elastic)
            }),
            Shape::Repeat { body, min, max } => {
                let body = self.expr(body);
                (min == 0 || body.can_be_empty, body.is_elastic || max - min > FEW_STOPS)
            }
        };
        self.has_choice |= matches!(shape, Shape::Choice(_) | Shape::Repeat { .. });
        if let Shape::Repeat { body, max: 2.., .. } = shape {
            self.has_repeated_group |= !matches!(self.expr(body).shape, Shape::Char(_));
        }
        self.exprs.push(Expr { shape, previous: None, can_be_empty, is_elastic });
        self.exprs.len() as ExprId - 1
    }

    #[inline]
    pub(super) fn add_literal(&mut self, ascii: u8, previous: Option<ExprId>) -> ExprId {
        self.exprs.push(Expr {
            shape: Shape::Char(ascii.into()),
            previous,
            can_be_empty: false,
            is_elastic: false,
        });
        self.exprs.len() as ExprId - 1
    }

    pub(super) fn add_char(&mut self, set: CharSet) -> ExprId {
        self.sets.push(set);
        self.add(Shape::Char(self.sets.len() as u32 - 1))
    }
}
