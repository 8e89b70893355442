//! What a pattern costs in fancy-regex, which cannot be metered. The validator matches the plain
//! keys of `patternProperties` with it, and only it has back-references.
//!
//! Most patterns run on an automaton, where a byte costs as much as there are states alive at
//! once. Look-around and back-references need a backtracking engine, where each try may scan the
//! rest of the text. Amounts are floats because counted repetitions multiply past any integer.

use std::sync::OnceLock;

use fancy_regex::{Assertion, Expr, Regex, RegexBuilder};

use super::{Bound, CompileBudget};
use crate::call::captures;

/// Bytes of one compiled automaton. The budget refuses earlier; this stops what it misjudges.
pub(crate) const AUTOMATON_BYTES: usize = 8 << 20;
/// Bytes of the states that one automaton remembers between matches.
pub(crate) const CACHE_BYTES: usize = 256 << 10;

const MATCH: f64 = 40.0;
const STATE: f64 = 8.0;
pub(crate) const COMPILE_AUTOMATON: f64 = 60_000.0;
const COMPILE_STATE: f64 = 200.0;
const STATE_BYTES: f64 = 32.0;
/// An anchored pattern may also get a table with a row for each state, up to a limit.
const ROW_BYTES: f64 = 1024.0;
const TABLE_BYTES: f64 = 1024.0 * 1024.0;

pub(crate) struct Estimated {
    translated: String,
    cost: Cost,
    /// Whether fancy-regex would match what ECMAScript matches.
    pub(in crate::call) is_faithful: bool,
    regex: OnceLock<Option<Regex>>,
}

enum Cost {
    Automaton { width: f64 },
    Backtracking { anchored: bool, head: Shape, tail: Shape },
}

impl Estimated {
    /// `is_shared` says that the validator has its own copy.
    pub(in crate::call) fn new(
        translated: &str,
        tree: &Expr,
        is_shared: bool,
        budget: &mut CompileBudget,
    ) -> Result<Estimated, Bound> {
        let items = match tree {
            Expr::Concat(items) => items.as_slice(),
            single => std::slice::from_ref(single),
        };
        let anchored = matches!(items.first(), Some(Expr::Assertion(Assertion::StartText)));
        let whole = Shape::of_sequence(items, anchored);
        let copies = if is_shared { 2.0 } else { 1.0 };
        let automata = if whole.backtracks { whole.steps } else { 1.0 };
        budget.spend(
            (copies * (automata * COMPILE_AUTOMATON + whole.states * COMPILE_STATE)) as u64,
        )?;
        let table = (whole.states * ROW_BYTES).min(TABLE_BYTES);
        budget.hold((copies * (CACHE_BYTES as f64 + table + whole.states * STATE_BYTES)) as u64);
        let cost = match items.iter().rposition(|item| Shape::of(item, false).backtracks) {
            None => Cost::Automaton { width: whole.width },
            Some(last) => Cost::Backtracking {
                anchored,
                head: Shape::of_sequence(&items[..=last], false),
                // The engine hands an automaton whatever ends the pattern, or ends a branch of it.
                tail: match items[last] {
                    Expr::Alt(_) | Expr::Group(_) => whole,
                    _ => Shape::of_sequence(&items[last + 1..], true),
                },
            },
        };
        let is_faithful = captures::are_alike(tree);
        Ok(Estimated {
            translated: translated.to_owned(),
            cost,
            is_faithful,
            regex: OnceLock::new(),
        })
    }

    /// Whether a match can end at the bound on backtracking.
    pub(crate) fn backtracks(&self) -> bool {
        matches!(self.cost, Cost::Backtracking { .. })
    }

    /// The steps of one match against a text of so many bytes.
    pub(crate) fn steps(&self, bytes: usize) -> u64 {
        let length = bytes as f64 + 1.0;
        let states = match &self.cost {
            Cost::Automaton { width } => width * length,
            Cost::Backtracking { anchored, head, tail } => {
                let ways = head.ways * if *anchored { 1.0 } else { length };
                let tries = ways.min(Bound::Backtracks.value() as f64 + length * head.steps);
                let one_try = head.steps
                    + head.scans * length
                    + tail.width * tail.length.map_or(length, |fixed| fixed.min(length));
                2.0 * tries * one_try * length.powi(head.nested_looks)
            }
        };
        (MATCH + states * STATE) as u64
    }

    /// Runs the pattern, under the limits that the validator has.
    pub(crate) fn matches(&self, text: &str) -> Result<bool, Bound> {
        let regex = self.regex.get_or_init(|| {
            RegexBuilder::new(&self.translated)
                .backtrack_limit(Bound::Backtracks.value() as usize)
                .delegate_size_limit(AUTOMATON_BYTES)
                .delegate_dfa_size_limit(CACHE_BYTES)
                .build()
                .ok()
        });
        regex.as_ref().ok_or(Bound::CompileSteps)?.is_match(text).map_err(|_| Bound::Backtracks)
    }
}

/// What matters about a part of a pattern.
#[derive(Clone, Copy)]
struct Shape {
    /// States of its automaton.
    states: f64,
    /// How many of them can be alive at once.
    width: f64,
    /// The characters that it consumes, if that is always the same.
    length: Option<f64>,
    /// Whether it needs the backtracking engine. The remaining fields are about that engine.
    backtracks: bool,
    /// In how many ways it can match, at one place.
    ways: f64,
    /// Instructions between one choice and the next.
    steps: f64,
    /// States, summed over its parts that may each read the whole text.
    scans: f64,
    /// Levels of look-around that backtrack inside.
    nested_looks: i32,
}

impl Shape {
    const EMPTY: Shape = Shape {
        states: 0.0,
        width: 0.0,
        length: Some(0.0),
        backtracks: false,
        ways: 1.0,
        steps: 0.0,
        scans: 0.0,
        nested_looks: 0,
    };

    fn leaf(states: f64, length: f64) -> Shape {
        Shape { states, width: 1.0, length: Some(length), steps: 1.0, ..Shape::EMPTY }
    }

    /// `aligned` says that the part can start at one place in the text only.
    fn of(expr: &Expr, aligned: bool) -> Shape {
        match expr {
            Expr::Empty | Expr::Assertion(_) => Shape::leaf(1.0, 0.0),
            Expr::Any { .. } => Shape::leaf(12.0, 1.0),
            Expr::Literal { val, .. } => Shape::leaf(val.len() as f64, val.chars().count() as f64),
            Expr::Delegate { inner, .. } => Shape::leaf(class_states(inner), 1.0),
            Expr::Group(inner) => Shape::of(inner, aligned),
            Expr::Concat(items) => Shape::of_sequence(items, aligned),
            Expr::Alt(branches) => {
                let shapes = branches.iter().map(|branch| Shape::of(branch, aligned));
                let either = |a: Shape, b: Shape| Shape {
                    length: a.length.filter(|_| a.length == b.length),
                    ways: a.ways + b.ways,
                    ..a.then(b)
                };
                shapes.reduce(either).unwrap_or(Shape::EMPTY)
            }
            Expr::Repeat { child, lo, hi, .. } => {
                Shape::of(child, false).repeated(*lo, *hi, aligned)
            }
            Expr::LookAround(inner, _) => Shape::of(inner, false).looked_at(),
            // Back-references, and the conditionals that they are translated to.
            other => {
                let own =
                    Shape { length: None, backtracks: true, scans: 1.0, ..Shape::leaf(1.0, 0.0) };
                other.children_iter().map(|child| Shape::of(child, false)).fold(own, Shape::then)
            }
        }
    }

    fn of_sequence(items: &[Expr], aligned: bool) -> Shape {
        items.iter().fold(Shape::EMPTY, |before, item| {
            let aligned = aligned && before.length.is_some();
            let next = Shape::of(item, aligned);
            let both = before.then(next);
            // After a fixed start, the states before this item are dead when it begins.
            if aligned { Shape { width: before.width.max(next.width), ..both } } else { both }
        })
    }

    fn then(self, next: Shape) -> Shape {
        Shape {
            states: self.states + next.states,
            width: self.width + next.width,
            length: self.length.zip(next.length).map(|(a, b)| a + b),
            backtracks: self.backtracks || next.backtracks,
            ways: self.ways * next.ways,
            steps: self.steps + next.steps,
            scans: self.scans + next.scans,
            nested_looks: self.nested_looks.max(next.nested_looks),
        }
    }

    fn repeated(self, least: usize, most: usize, aligned: bool) -> Shape {
        let forced = least.max(1) as f64;
        let copies = if most == usize::MAX { forced } else { most.max(1) as f64 };
        let in_step = aligned && self.length.is_some_and(|length| length > 0.0);
        Shape {
            states: (self.states + 1.0) * copies,
            width: if in_step { self.width } else { self.width * copies },
            length: self.length.filter(|_| least == most).map(|length| length * least as f64),
            ways: if least == most { self.ways.powf(forced) } else { f64::INFINITY },
            steps: if self.backtracks { self.steps * forced } else { self.steps + forced },
            scans: self.scans * forced,
            ..self
        }
    }

    fn looked_at(self) -> Shape {
        let look = Shape { length: Some(0.0), backtracks: true, ..self };
        match (self.backtracks, self.length) {
            (true, _) => Shape {
                scans: self.scans + self.width,
                nested_looks: self.nested_looks + 1,
                ..look
            },
            (false, Some(length)) => Shape { ways: 1.0, steps: 1.0 + self.width * length, ..look },
            (false, None) => Shape { ways: 1.0, steps: 1.0, scans: self.width, ..look },
        }
    }
}

/// An automaton reads bytes, so a class needs a state for each run of UTF-8 sequences in it.
fn class_states(class: &str) -> f64 {
    let properties = class.matches(r"\p").count() + class.matches(r"\P").count();
    let wide =
        !class.is_ascii() || class.contains('^') || class.contains(r"\x") || class.contains(r"\u");
    (properties * 1_500) as f64
        + if wide { 12.0 + class.len() as f64 } else { 1.0 + class.len() as f64 / 6.0 }
}
