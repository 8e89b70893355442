//! What a pattern's program would take to build and to run, worked out from its tree.
//!
//! Amounts are floats because counted repetitions multiply past any integer.

use fancy_regex::Expr;

use super::program::Check;
use super::{ADVANCE, START};

/// The most bytes that the ranges of a Unicode property take.
const PROPERTY_BYTES: usize = 8_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Measure {
    pub(super) operations: f64,
    pub(super) class_bytes: f64,
    /// The characters that a match consumes, at least and at most.
    shortest: f64,
    pub(super) longest: f64,
    /// The operations that are visited if the part is entered at one position.
    pub(super) visits: f64,
    /// Those that are visited at one position, wherever the part is entered.
    pub(super) per_position: f64,
}

impl Measure {
    /// For a text with so many positions. `None` for what no program can do.
    pub(super) fn of(expr: &Expr, positions: f64) -> Option<Measure> {
        let of = |expr| Measure::of(expr, positions);
        Some(match expr {
            Expr::Empty => Measure::plain(1.0, 0.0),
            Expr::Assertion(assertion) => Check::of(assertion).map(|_| Measure::plain(1.0, 0.0))?,
            Expr::Any { newline: true, .. } => Measure::plain(1.0, 1.0),
            Expr::Literal { val, casei: false } => {
                let chars = val.chars().count() as f64;
                Measure::plain(chars, chars)
            }
            Expr::Delegate { inner, casei: false } => {
                let properties = inner.matches(r"\p").count() + inner.matches(r"\P").count();
                let class_bytes = (64 + 4 * inner.len() + properties * PROPERTY_BYTES) as f64;
                Measure { class_bytes, ..Measure::plain(1.0, 1.0) }
            }
            Expr::Group(inner) => of(inner)?,
            Expr::Concat(items) => items.iter().try_fold(Measure::default(), |before, item| {
                Some(before.then(of(item)?, positions))
            })?,
            Expr::Alt(branches) => {
                let none = Measure { shortest: f64::INFINITY, ..Measure::default() };
                branches.iter().try_fold(none, |others, branch| Some(others.or(of(branch)?)))?
            }
            Expr::Repeat { child, lo, hi, .. } => of(child)?.repeated(*lo, *hi, positions),
            Expr::LookAround(inner, _) => {
                let body = of(inner)?;
                let visits =
                    START as f64 + body.visits + body.longest.min(positions) * ADVANCE as f64;
                let look = Measure { visits, per_position: visits, ..body };
                Measure { operations: body.operations + 2.0, shortest: 0.0, longest: 0.0, ..look }
            }
            _ => return None,
        })
    }

    fn plain(operations: f64, length: f64) -> Measure {
        let (visits, per_position) = (operations, operations);
        Measure {
            operations,
            class_bytes: 0.0,
            shortest: length,
            longest: length,
            visits,
            per_position,
        }
    }

    /// The visits if the part is entered at so many positions.
    fn entered_at(self, entries: f64, positions: f64) -> f64 {
        (self.visits * entries).min(self.per_position * positions)
    }

    fn and(self, other: Measure) -> Measure {
        Measure {
            operations: self.operations + other.operations,
            class_bytes: self.class_bytes + other.class_bytes,
            shortest: self.shortest + other.shortest,
            longest: self.longest + other.longest,
            visits: self.visits + other.visits,
            per_position: self.per_position + other.per_position,
        }
    }

    fn then(self, next: Measure, positions: f64) -> Measure {
        let visits = next.entered_at(self.longest - self.shortest + 1.0, positions);
        self.and(Measure { visits, ..next })
    }

    fn or(self, other: Measure) -> Measure {
        let (shortest, longest) =
            (self.shortest.min(other.shortest), self.longest.max(other.longest));
        Measure { shortest, longest, ..self.and(other).and(Measure::plain(2.0, 0.0)) }
    }

    fn repeated(self, least: usize, most: usize, positions: f64) -> Measure {
        let round = self.and(Measure::plain(if least == most { 0.0 } else { 1.0 }, 0.0));
        let is_loop = most == usize::MAX;
        let copies = if is_loop { least.max(1) } else { most.max(1) } as f64;
        // Where one repetition can start depends on how long those before it were.
        let drift =
            if copies > 1.0 { (copies - 1.0) * (self.longest - self.shortest) } else { 0.0 };
        let entries = if is_loop { f64::INFINITY } else { drift + 1.0 };
        Measure {
            operations: round.operations * copies + 1.0,
            class_bytes: self.class_bytes,
            shortest: self.shortest * least as f64,
            longest: if is_loop { f64::INFINITY } else { self.longest * copies },
            visits: round.entered_at(entries, positions) * copies + 1.0,
            per_position: round.per_position * copies + 1.0,
        }
    }
}
