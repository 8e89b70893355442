//! Matches a pattern while counting its steps.
//!
//! No engine says how much work a match has taken, and estimates for look-around are so far off
//! that they refuse everyday values. This one follows all paths through the pattern side by side,
//! so only a look-around reads a character twice. It takes any pattern without a back-reference.
//!
//! [`measure`] prices a pattern without building anything, [`program`] builds it, and [`run`] matches.

mod measure;
mod program;
mod run;

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use fancy_regex::{Assertion, Expr};

use self::measure::Measure;
use self::program::Program;
use super::Bound;

/// Steps for one operation of a program.
const OPERATION: u64 = 4;
/// Operations to start a match or a look-around, and to move on by one character.
const START: u64 = 10;
const ADVANCE: u64 = 2;

pub(super) struct Matcher {
    tree: Expr,
    /// How many characters a match can have at all.
    lengths: RangeInclusive<usize>,
    /// The pattern's cost for a text of any length.
    measure: Measure,
    program: OnceLock<Option<Program>>,
}

impl Matcher {
    /// `None` if the pattern has a back-reference.
    pub(super) fn new(tree: &Expr) -> Option<Matcher> {
        let (mut tree, mut lengths) = (tree.clone(), 0..=usize::MAX);
        // `^CLASS{m,n}$` is common, with counts of any size, and needs no copy of the class for each.
        if let Expr::Concat(items) = &mut tree
            && let [
                Expr::Assertion(Assertion::StartText),
                repeat,
                Expr::Assertion(Assertion::EndText),
            ] = &mut items[..]
            && let Expr::Repeat { child, lo, hi, .. } = repeat
            && matches!(**child, Expr::Delegate { .. })
        {
            lengths = std::mem::take(lo)..=std::mem::replace(hi, usize::MAX);
        }
        if !is_anchored(&tree) {
            let child = Box::new(Expr::Any { newline: true, crlf: false });
            tree = Expr::Concat(vec![
                Expr::Repeat { child, lo: 0, hi: usize::MAX, greedy: false },
                tree,
            ]);
        }
        let measure = Measure::of(&tree, f64::INFINITY)?;
        Some(Matcher { tree, lengths, measure, program: OnceLock::new() })
    }

    /// The bytes of its program. Building one of them takes about three steps.
    pub(super) fn bytes(&self) -> u64 {
        (self.measure.operations * size_of::<program::Op>() as f64 + self.measure.class_bytes)
            as u64
    }

    /// The most steps for any text. It is `u64::MAX` if that depends on the text's length.
    pub(super) fn most_steps(&self) -> u64 {
        self.steps(self.measure.visits + self.measure.longest * ADVANCE as f64)
    }

    /// The most steps for each byte. It is `u64::MAX` if a look-around can scan the text.
    pub(super) fn most_steps_per_byte(&self) -> u64 {
        ((self.measure.per_position + ADVANCE as f64) * OPERATION as f64) as u64
    }

    /// The most steps for a text of `chars` characters.
    pub(super) fn most_steps_for(&self, chars: usize) -> u64 {
        let positions = chars as f64 + 1.0;
        let visits = Measure::of(&self.tree, positions).map_or(f64::INFINITY, |it| it.visits);
        self.steps(visits + positions * ADVANCE as f64)
    }

    /// The steps of a match that visits so many operations, once its marks have been cleared.
    fn steps(&self, visits: f64) -> u64 {
        ((START as f64 + self.measure.operations / 16.0 + visits) * OPERATION as f64) as u64
    }

    /// Whether the program can be built. It cannot if a class names an unknown property.
    pub(super) fn compiles(&self) -> bool {
        self.program().is_some()
    }

    fn program(&self) -> Option<&Program> {
        self.program.get_or_init(|| Program::of(&self.tree)).as_ref()
    }

    /// Whether `text` matches, and the steps that it took, unless those are over `most_steps`.
    pub(super) fn run(&self, text: &str, most_steps: u64) -> Result<(bool, u64), Bound> {
        let program = self.program().ok_or(Bound::CompileSteps)?;
        if self.lengths != (0..=usize::MAX) && !self.lengths.contains(&text.chars().count()) {
            return Ok((false, self.steps(0.0)));
        }
        let (matches, visits) = run::run(program, text, most_steps / OPERATION)?;
        Ok((matches, self.steps(visits as f64)))
    }
}

fn is_anchored(expr: &Expr) -> bool {
    match expr {
        Expr::Assertion(Assertion::StartText) => true,
        Expr::Group(inner) => is_anchored(inner),
        Expr::Concat(items) => items.first().is_some_and(is_anchored),
        Expr::Alt(branches) => branches.iter().all(is_anchored),
        _ => false,
    }
}
