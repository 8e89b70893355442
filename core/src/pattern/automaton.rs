//! The automaton of one repeated group, with one path for each way in which an engine can match.

use super::Refusal;
use super::syntax::{ExprId, FEW_STOPS, Shape, Syntax};

pub(super) type StateId = u32;

#[derive(Clone, Copy)]
pub(super) enum State {
    /// No path goes on.
    Dead,
    /// Consumes a character of the set with this index.
    Char {
        set: u32,
        next: StateId,
    },
    Split(StateId, StateId),
    /// Starts an iteration of a loop.
    Enter(StateId),
    /// Ends an iteration, which engines refuse if it has consumed nothing.
    Leave {
        again: StateId,
        next: StateId,
    },
}

const DEAD: StateId = 0;

/// The steps that judging one pattern may still take.
#[derive(Default)]
pub(super) struct Budget(pub(super) usize);

impl Budget {
    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Refusal> {
        self.0 = self.0.checked_sub(steps).ok_or(Refusal::TOO_COMPLEX)?;
        Ok(())
    }
}

pub(super) struct Builder<'b> {
    pub(super) syntax: &'b Syntax,
    pub(super) states: &'b mut Vec<State>,
    pub(super) budget: &'b mut Budget,
    /// Whether the states are those of a whole pattern, and not of a group repeated for ever.
    pub(super) is_whole: bool,
}

impl Builder<'_> {
    /// Replaces the states with those of `expr`.
    pub(super) fn build(mut self, expr: ExprId) -> Result<(), Refusal> {
        self.states.clear();
        self.add(State::Dead);
        if !self.is_whole {
            return self.one_or_more(expr, DEAD).map(|_| ());
        }
        let start = self.before(expr, DEAD)?;
        self.begin_at(start);
        Ok(())
    }

    /// The search looks for choices after each character, so a start gets one to stand after.
    fn begin_at(&mut self, start: StateId) {
        self.add(State::Char { set: 0, next: start });
    }

    #[inline]
    fn add(&mut self, state: State) -> StateId {
        self.states.push(state);
        self.states.len() as StateId - 1
    }

    /// The state from which `expr` is matched and `next` is reached.
    #[inline(always)]
    fn before(&mut self, expr: ExprId, next: StateId) -> Result<StateId, Refusal> {
        self.budget.spend(1)?;
        match self.syntax.expr(expr).shape {
            Shape::Char(set) => Ok(self.add(State::Char { set, next })),
            _ => self.compound(expr, next),
        }
    }

    #[inline(never)]
    fn compound(&mut self, expr: ExprId, next: StateId) -> Result<StateId, Refusal> {
        let syntax = self.syntax;
        match syntax.expr(expr).shape {
            Shape::Empty | Shape::Boundary | Shape::Look { .. } => Ok(next),
            Shape::Anchor { .. } if self.is_whole => Ok(next),
            Shape::Anchor { is_start } => {
                if is_start {
                    self.begin_at(next);
                }
                Ok(DEAD)
            }
            Shape::Char(set) => Ok(self.add(State::Char { set, next })),
            Shape::Sequence(last) => {
                let mut start = next;
                for part in syntax.backwards(last) {
                    start = self.before(part, start)?;
                }
                Ok(start)
            }
            Shape::Choice(last) => syntax.backwards(last).try_fold(DEAD, |others, alternative| {
                let start = self.before(alternative, next)?;
                Ok(if others == DEAD { start } else { self.add(State::Split(start, others)) })
            }),
            Shape::Repeat { body, min, max } => self.repeat(body, min, max, next),
        }
    }

    fn repeat(
        &mut self,
        body: ExprId,
        mut min: u32,
        max: u32,
        next: StateId,
    ) -> Result<StateId, Refusal> {
        let mut start = next;
        if max - min > FEW_STOPS {
            // The loop can match with an empty iteration or without. ECMAScript allows one only
            // while it is required, but Python's and PCRE's engines always do.
            if self.syntax.expr(body).can_be_empty {
                return Err(Refusal::BACKTRACKING);
            }
            start = self.one_or_more(body, next)?;
            if min == 0 {
                start = self.add(State::Split(start, next));
            }
            min = min.saturating_sub(1);
        } else {
            for _ in min..max {
                let once_more = self.before(body, start)?;
                start = self.add(State::Split(once_more, next));
            }
        }
        (0..min).try_fold(start, |next, _| self.before(body, next))
    }

    fn one_or_more(&mut self, body: ExprId, next: StateId) -> Result<StateId, Refusal> {
        let leave = self.add(State::Dead);
        let start = self.before(body, leave)?;
        let again = self.add(State::Enter(start));
        self.states[leave as usize] = State::Leave { again, next };
        Ok(again)
    }
}
