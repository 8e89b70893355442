//! A pattern as a list of operations. Only whether it matches is asked, so no path is preferred.

use fancy_regex::{Assertion, Expr, LookAround};

use crate::IdMap;
use crate::text::class::Class;

/// The index of an operation.
pub(super) type At = u32;

/// Unless it says otherwise, an operation that succeeds goes on with the next.
#[derive(Clone, Copy)]
pub(super) enum Op {
    Char(char),
    Class(u32),
    Any,
    Check(Check),
    /// Goes on here as well.
    Fork(At),
    Jump(At),
    /// Its body follows, up to a `Match`. If it holds, the path goes on at `after`.
    Look {
        after: At,
        is_behind: bool,
        is_negated: bool,
    },
    Match,
}

#[derive(Clone, Copy)]
pub(super) enum Check {
    Start,
    End,
    Boundary,
    NoBoundary,
}

impl Check {
    pub(super) fn of(assertion: &Assertion) -> Option<Check> {
        Some(match assertion {
            Assertion::StartText => Check::Start,
            Assertion::EndText => Check::End,
            Assertion::WordBoundary => Check::Boundary,
            Assertion::NotWordBoundary => Check::NoBoundary,
            _ => return None,
        })
    }
}

pub(super) struct Program {
    pub(super) ops: Vec<Op>,
    pub(super) classes: Vec<Class>,
    /// Whether a step in the middle of a text depends on nothing but its character.
    pub(super) is_plain: bool,
}

impl Program {
    /// `tree` has been [measured](super::measure), and its size accepted.
    pub(super) fn of(tree: &Expr) -> Option<Program> {
        let program = Program { ops: Vec::new(), classes: Vec::new(), is_plain: true };
        let mut builder = Builder { program, classes: IdMap::default() };
        builder.add(tree, false)?;
        builder.push(Op::Match);
        builder.program.ops.shrink_to_fit();
        Some(builder.program)
    }
}

struct Builder {
    program: Program,
    /// The copies of a repeated class share its ranges.
    classes: IdMap<*const Expr, u32>,
}

impl Builder {
    fn next(&self) -> At {
        self.program.ops.len() as At
    }

    fn push(&mut self, op: Op) -> At {
        self.program.ops.push(op);
        self.next() - 1
    }

    /// Makes the fork, the jump or the look at `at` lead to the operation that comes next.
    fn land(&mut self, at: At) {
        let next = self.next();
        if let Op::Fork(to) | Op::Jump(to) | Op::Look { after: to, .. } =
            &mut self.program.ops[at as usize]
        {
            *to = next;
        }
    }

    fn add(&mut self, expr: &Expr, backwards: bool) -> Option<()> {
        match expr {
            Expr::Empty => {}
            Expr::Any { .. } => _ = self.push(Op::Any),
            Expr::Assertion(assertion) => {
                let check = Check::of(assertion)?;
                self.program.is_plain &= matches!(check, Check::Start | Check::End);
                self.push(Op::Check(check));
            }
            Expr::Literal { val, .. } if backwards => {
                self.program.ops.extend(val.chars().rev().map(Op::Char))
            }
            Expr::Literal { val, .. } => self.program.ops.extend(val.chars().map(Op::Char)),
            Expr::Delegate { inner, .. } => {
                let new = self.program.classes.len() as u32;
                let class = *self.classes.entry(expr).or_insert(new);
                if class == new {
                    self.program.classes.push(Class::parse(inner)?);
                }
                self.push(Op::Class(class));
            }
            Expr::Group(inner) => self.add(inner, backwards)?,
            Expr::Concat(items) if backwards => {
                items.iter().rev().try_for_each(|item| self.add(item, true))?
            }
            Expr::Concat(items) => items.iter().try_for_each(|item| self.add(item, false))?,
            Expr::Alt(branches) => {
                let (last, others) = branches.split_last()?;
                let mut exits = Vec::with_capacity(others.len());
                for branch in others {
                    let fork = self.push(Op::Fork(0));
                    self.add(branch, backwards)?;
                    exits.push(self.push(Op::Jump(0)));
                    self.land(fork);
                }
                self.add(last, backwards)?;
                exits.into_iter().for_each(|exit| self.land(exit));
            }
            Expr::Repeat { child, lo, hi, .. } => self.repeat(child, *lo, *hi, backwards)?,
            Expr::LookAround(inner, kind) => {
                let is_behind = matches!(kind, LookAround::LookBehind | LookAround::LookBehindNeg);
                let is_negated =
                    matches!(kind, LookAround::LookAheadNeg | LookAround::LookBehindNeg);
                self.program.is_plain = false;
                let look = self.push(Op::Look { after: 0, is_behind, is_negated });
                self.add(inner, is_behind)?;
                self.push(Op::Match);
                self.land(look);
            }
            _ => return None,
        }
        Some(())
    }

    fn repeat(&mut self, body: &Expr, least: usize, most: usize, backwards: bool) -> Option<()> {
        let is_loop = most == usize::MAX;
        let (mut exits, mut last) = (Vec::new(), self.next());
        for copy in 0..if is_loop { least.max(1) } else { most } {
            if copy >= least {
                exits.push(self.push(Op::Fork(0)));
            }
            last = self.next();
            self.add(body, backwards)?;
        }
        if is_loop {
            self.push(Op::Fork(last));
        }
        exits.into_iter().for_each(|exit| self.land(exit));
        Some(())
    }
}
