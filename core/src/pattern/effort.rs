//! An upper bound on the steps that a backtracking engine takes on a text of 100 characters.
//!
//! No single group need be ambiguous for a pattern to be slow: the choices of a sequence multiply.
//! The pattern is read from its end, carrying what the rest of it costs. A choice that the next
//! character decides costs its dearest way, and any other costs all its ways. A loop that can stop
//! anywhere pays for the rest at every position, which raises the degree of a polynomial.
//!
//! Groups that repeat often have been [proved unambiguous](super::ambiguity) by now.

use wide::f32x4;

use super::Refusal;
use super::automaton::Budget;
use super::property::Categories;
use super::syntax::{ExprId, FEW_STOPS, Shape, Syntax, UNBOUNDED};

/// Python's `re`, the slowest engine of an official client, takes under a second for these.
const MOST_STEPS: f32 = 25e6;
const LENGTH: u32 = 100;
/// The ways to cut 100 characters into a rest and 1, 2, 3 and 4 pieces before it. With one more
/// piece they are over `MOST_STEPS`.
const CUTS: [f32; 4] = [101.0, 5_151.0, 176_851.0, 4_598_126.0];
/// Up to here, counting a repeat's stops is closer than raising the degree.
const COUNTED_STOPS: u32 = 30;
/// What it takes of the pattern's budget to read a part again.
const REREAD: usize = 3;

/// A fixed number of steps, and a multiple of each of [`CUTS`].
#[derive(Clone, Copy, Default)]
struct Steps {
    fixed: f32,
    cuts: f32x4,
}

impl Steps {
    fn fixed(fixed: f32) -> Steps {
        Steps { fixed, cuts: f32x4::ZERO }
    }

    fn plus(self, other: Steps) -> Steps {
        Steps { fixed: self.fixed + other.fixed, cuts: self.cuts + other.cuts }
    }

    fn max(self, other: Steps) -> Steps {
        Steps { fixed: self.fixed.max(other.fixed), cuts: self.cuts.max(other.cuts) }
    }

    /// No steps stay none, even by an infinite factor.
    fn times(self, factor: f32) -> Steps {
        let factor = factor.min(f32::MAX);
        Steps { fixed: self.fixed * factor, cuts: self.cuts * factor }
    }

    /// These steps, taken once at every position.
    fn everywhere(self) -> Steps {
        let [a, b, c, d] = self.cuts.to_array();
        Steps {
            fixed: 0.0,
            cuts: f32x4::new([self.fixed, a, b, if d > 0.0 { f32::INFINITY } else { c }]),
        }
    }

    /// These steps, taken at up to `stops` positions.
    #[inline(always)]
    fn at(self, stops: u32) -> Steps {
        if stops <= COUNTED_STOPS { self.times(stops as f32) } else { self.everywhere() }
    }

    fn are_few(self) -> bool {
        let cuts = (self.cuts * f32x4::new(CUTS)).to_array();
        cuts.into_iter().fold(self.fixed, |sum, steps| sum + steps) <= MOST_STEPS
    }
}

/// A superset of what may come next in the text: two words of ASCII, then categories and the end.
#[derive(Clone, Copy, Default)]
struct Next([u64; 3]);

impl Next {
    const END: Next = Next([0, 0, 1 << Categories::BITS]);
    const ANYTHING: Next = Next([u64::MAX; 3]);

    fn or(self, other: Next) -> Next {
        Next(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn meets(self, other: Next) -> bool {
        (0..3).fold(0, |shared, word| shared | self.0[word] & other.0[word]) != 0
    }
}

/// What is known about the pattern from some point to its end.
#[derive(Clone, Copy, Default)]
struct Rest {
    steps: Steps,
    /// What it can start with, and the steps in which it fails on anything else.
    first: Next,
    miss: f32,
    /// Whether it matches whatever comes, so that the engine never comes back from it.
    is_certain: bool,
    /// Whether it matches only at the start of the text.
    is_anchored: bool,
}

/// What is known about a part that matches no text in two ways.
#[derive(Clone, Copy, Default)]
struct Unambiguous {
    /// At most one path is in each of its states, at each position.
    states: f32,
    /// What its look-arounds take, each run once.
    looks: Steps,
    first: Next,
    alphabet: Next,
    /// In how many ways it can match nothing.
    empties: f32,
    /// The ways through its choices that match nothing in several ways, beyond the first way. They
    /// take no character, so a proof about texts does not see them, and in a row they multiply.
    detours: f32,
}

impl Unambiguous {
    fn can_be_empty(&self) -> bool {
        self.empties > 0.0
    }

    #[inline(always)]
    fn or(self, other: Unambiguous) -> Unambiguous {
        Unambiguous {
            states: self.states + other.states,
            looks: self.looks.plus(other.looks),
            first: self.first.or(other.first),
            alphabet: self.alphabet.or(other.alphabet),
            empties: self.empties + other.empties,
            detours: self.detours.max(other.detours).max(self.empties + other.empties - 1.0),
        }
    }

    #[inline(always)]
    fn then(self, rest: Unambiguous) -> Unambiguous {
        let all = self.or(rest);
        Unambiguous {
            first: if self.can_be_empty() { all.first } else { self.first },
            empties: (self.empties * rest.empties).min(MOST_STEPS),
            detours: ((self.detours + 1.0) * (rest.detours + 1.0) - 1.0).min(MOST_STEPS),
            ..all
        }
    }

    /// The ways to scatter empty matches over a repeat. A loop ends at one that is not required,
    /// but some engines let every repetition up to a count be empty.
    fn scattered(&self, min: u32, max: u32) -> f32 {
        let repetitions = if max == UNBOUNDED { min.saturating_add(1) } else { max };
        if self.can_be_empty() { (self.empties + 1.0).powf(repetitions as f32) } else { 1.0 }
    }
}

struct Effort<'e> {
    syntax: &'e Syntax,
    /// For the groups that are read several times.
    budget: &'e mut Budget,
    /// Look-behind runs backwards, where the next character decides nothing.
    is_behind: bool,
    /// The steps of parts that are reached once, since a match is certain there.
    once: Steps,
}

/// Whether the pattern takes few steps.
pub(super) fn is_low(syntax: &Syntax, root: ExprId, budget: &mut Budget) -> Result<bool, Refusal> {
    let mut effort = Effort::new(syntax, budget);
    let mut rest = Rest { is_certain: true, ..Rest::default() };
    effort.before(root, &mut rest, 1)?;
    let search = if rest.is_anchored { rest.steps } else { rest.steps.everywhere() };
    Ok(search.plus(effort.once).are_few())
}

/// Whether it takes few steps if it matches no text in two ways. Only look-arounds can then add up.
pub(super) fn is_low_if_unambiguous(
    syntax: &Syntax,
    root: ExprId,
    budget: &mut Budget,
) -> Result<bool, Refusal> {
    if syntax.roots.len() == 1 {
        return Ok(true);
    }
    let mut effort = Effort::new(syntax, budget);
    let parts = effort.extent(root);
    effort.budget.spend(parts)?;
    let whole = effort.unambiguous(root)?;
    // Each of them may run at each position, from each start.
    Ok(whole.looks.times(whole.detours + 1.0).everywhere().everywhere().are_few())
}

impl<'e> Effort<'e> {
    fn new(syntax: &'e Syntax, budget: &'e mut Budget) -> Self {
        Effort { syntax, budget, is_behind: false, once: Steps::default() }
    }

    #[inline(always)]
    fn set(&self, set: u32) -> Next {
        let (ascii, wide) = self.syntax.sets[set as usize].summary();
        Next([ascii as u64, (ascii >> 64) as u64, wide.into()])
    }

    #[inline(always)]
    fn is_decided(&self, one: Next, other: Next) -> bool {
        !self.is_behind && !one.meets(other)
    }

    /// Puts `expr` in front of `rest`. It stands in groups that repeat `outer` times.
    #[inline(always)]
    fn before(&mut self, expr: ExprId, rest: &mut Rest, outer: u32) -> Result<(), Refusal> {
        // Characters and their repeats are most of a pattern, and take no call.
        match self.syntax.expr(expr).shape {
            Shape::Char(set) => {
                self.budget.spend(usize::from(outer > 1))?;
                rest.steps.fixed += 1.0;
                *rest =
                    Rest { steps: rest.steps, first: self.set(set), miss: 1.0, ..Rest::default() };
            }
            Shape::Repeat { body, min, max } if !rest.is_certain => {
                let Shape::Char(set) = self.syntax.expr(body).shape else {
                    return self.compound(expr, rest, outer);
                };
                self.budget.spend(if outer > 1 { REREAD } else { 0 })?;
                *rest = self.run(self.set(set), min, max, rest);
            }
            _ => return self.compound(expr, rest, outer),
        }
        Ok(())
    }

    #[inline(never)]
    fn compound(&mut self, expr: ExprId, rest: &mut Rest, outer: u32) -> Result<(), Refusal> {
        // A group that repeats seldom is read once for each repetition.
        let cost = if outer > 1 { REREAD } else { 0 };
        self.budget.spend(cost)?;
        let syntax = self.syntax;
        match syntax.expr(expr).shape {
            Shape::Empty | Shape::Char(_) => {}
            Shape::Anchor { is_start: false } => {
                let steps = rest.steps.plus(Steps::fixed(1.0));
                *rest = Rest { steps, first: Next::END, miss: 1.0, ..Rest::default() };
            }
            shape @ (Shape::Anchor { .. } | Shape::Boundary) => {
                rest.steps.fixed += 1.0;
                rest.miss += 1.0;
                rest.is_certain = false;
                rest.is_anchored |= matches!(shape, Shape::Anchor { .. });
            }
            Shape::Look { body, is_behind } => {
                let steps = rest.steps.plus(self.look(body, is_behind, outer)?);
                *rest = Rest { steps, first: Next::ANYTHING, ..Rest::default() };
            }
            Shape::Sequence(last) => {
                for part in syntax.backwards(last) {
                    self.before(part, rest, outer)?;
                }
            }
            Shape::Choice(last) => {
                let mut all = None;
                for alternative in syntax.backwards(last) {
                    self.budget.spend(cost)?;
                    let mut way = *rest;
                    self.before(alternative, &mut way, outer)?;
                    all = Some(all.map_or(way, |others| self.either(way, others)));
                }
                *rest = all.unwrap_or(*rest);
            }
            Shape::Repeat { body, min, max } => {
                let was_certain = rest.is_certain;
                self.repeat(body, min, max, rest, outer)?;
                if was_certain && min == 0 {
                    self.once = self.once.plus(rest.steps);
                    *rest = Rest { is_certain: true, ..Rest::default() };
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn either(&self, one: Rest, other: Rest) -> Rest {
        let mut steps = if self.is_decided(one.first, other.first) {
            let [ours, theirs] = [(one, other), (other, one)]
                .map(|(taken, missed)| taken.steps.plus(Steps::fixed(missed.miss)));
            ours.max(theirs)
        } else {
            one.steps.plus(other.steps)
        };
        steps.fixed += 1.0;
        Rest {
            steps,
            first: one.first.or(other.first),
            miss: one.miss + other.miss + 1.0,
            is_certain: false,
            is_anchored: one.is_anchored && other.is_anchored,
        }
    }

    fn look(&mut self, body: ExprId, is_behind: bool, outer: u32) -> Result<Steps, Refusal> {
        let outside = std::mem::replace(&mut self.is_behind, is_behind);
        let mut inside = Rest { steps: Steps::fixed(2.0), ..Rest::default() };
        // Its groups have been judged on their own, but reading it again must still be paid for.
        let cost = if outer > 1 { REREAD * self.extent(body) } else { 0 };
        self.budget.spend(cost)?;
        self.before(body, &mut inside, 1)?;
        self.is_behind = outside;
        Ok(inside.steps)
    }

    /// How many expressions `expr` consists of.
    fn extent(&self, expr: ExprId) -> usize {
        1 + match self.syntax.expr(expr).shape {
            Shape::Sequence(last) | Shape::Choice(last) => {
                self.syntax.backwards(last).map(|part| self.extent(part)).sum()
            }
            Shape::Repeat { body, .. } | Shape::Look { body, .. } => self.extent(body),
            _ => 0,
        }
    }

    #[inline(never)]
    fn repeat(
        &mut self,
        body: ExprId,
        min: u32,
        max: u32,
        rest: &mut Rest,
        outer: u32,
    ) -> Result<(), Refusal> {
        let group = self.syntax.expr(body);
        if let Shape::Char(set) = group.shape {
            *rest = self.run(self.set(set), min, max, rest);
            return Ok(());
        }
        if group.repeats_seldom(max, outer) {
            let after = *rest;
            for taken in (0..max).rev() {
                self.budget.spend(usize::from(outer > 1))?;
                self.before(body, rest, outer * max)?;
                if taken >= min {
                    *rest = self.either(*rest, after);
                }
            }
            return Ok(());
        }
        let part = self.unambiguous(body)?;
        let own = part.looks.plus(Steps::fixed(part.states)).everywhere();
        let onward = if self.is_decided(part.alphabet, rest.first) {
            rest.steps.plus(Steps::fixed(rest.miss).everywhere())
        } else {
            rest.steps.everywhere()
        };
        let ways = part.scattered(min, max);
        let can_be_skipped = min == 0 || part.can_be_empty();
        *rest = Rest {
            steps: own.plus(onward).times(ways),
            first: if can_be_skipped { part.first.or(rest.first) } else { part.first },
            miss: (part.states + if can_be_skipped { rest.miss } else { 0.0 }) * ways,
            ..Rest::default()
        };
        Ok(())
    }

    /// Between `min` and `max` characters of `set`, in front of `rest`.
    #[inline(always)]
    fn run(&self, set: Next, min: u32, max: u32, rest: &Rest) -> Rest {
        let stops = (max - min).saturating_add(1);
        let steps = if rest.is_certain {
            Steps::fixed(min.min(LENGTH) as f32)
        } else if stops == 1 || self.is_decided(set, rest.first) {
            Steps::fixed(1.0).at(max).plus(Steps::fixed(rest.miss).at(stops)).plus(rest.steps)
        } else {
            Steps::fixed(1.0).at(max).plus(rest.steps.at(stops))
        };
        let (first, miss) = if min == 0 { (set.or(rest.first), rest.miss) } else { (set, 0.0) };
        Rest { steps, first, miss: miss + 1.0, ..Rest::default() }
    }

    #[inline(always)]
    fn character(&self, set: u32) -> Unambiguous {
        let set = self.set(set);
        Unambiguous { states: 1.0, first: set, alphabet: set, ..Unambiguous::default() }
    }

    fn unambiguous(&mut self, expr: ExprId) -> Result<Unambiguous, Refusal> {
        let syntax = self.syntax;
        let empty = Unambiguous { states: 1.0, empties: 1.0, ..Unambiguous::default() };
        Ok(match syntax.expr(expr).shape {
            Shape::Empty | Shape::Boundary | Shape::Anchor { .. } => empty,
            Shape::Char(set) => self.character(set),
            Shape::Look { body, is_behind } => Unambiguous {
                looks: self.look(body, is_behind, 1)?,
                first: Next::ANYTHING,
                ..empty
            },
            Shape::Sequence(last) => {
                let mut rest = empty;
                for part in syntax.backwards(last) {
                    rest = match syntax.expr(part).shape {
                        Shape::Char(set) => self.character(set).then(rest),
                        _ => self.unambiguous(part)?.then(rest),
                    };
                }
                rest
            }
            Shape::Choice(last) => {
                let mut all = Unambiguous::default();
                for alternative in syntax.backwards(last) {
                    all = match syntax.expr(alternative).shape {
                        Shape::Char(set) => all.or(self.character(set)),
                        _ => all.or(self.unambiguous(alternative)?),
                    };
                }
                all
            }
            Shape::Repeat { body, min, max } => {
                let part = self.unambiguous(body)?;
                let copies = if max - min > FEW_STOPS { min.max(1) } else { max };
                // Repetitions that consume something end with the text.
                let copies = if part.can_be_empty() { copies } else { copies.min(LENGTH) } as f32;
                Unambiguous {
                    states: part.states * copies + 1.0,
                    looks: part.looks.times(copies),
                    empties: match part.can_be_empty() {
                        true => part.scattered(min, max).min(MOST_STEPS),
                        false => f32::from(min == 0),
                    },
                    ..part
                }
            }
        })
    }
}
