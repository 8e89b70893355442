//! Builds a value of which some facts are true: that it fits one schema, say, and not another.
//!
//! As in Attouche et al., "Witness Generation for JSON Schema", a denial is pushed inwards, one
//! kind of value is tried at a time, and an object's demands are sorted by member. But no normal
//! form is written out. A value is built from the simple facts alone, and a union or a denial is
//! [split](ways) only once such a value fails it.

mod containers;
mod goal;
mod numbers;
mod strings;
mod ways;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

pub(crate) use self::goal::{Case, Claim, Fact};
pub(crate) use self::strings::example;
use crate::graph::{Rule, hash};
use crate::validate::Validation;
use crate::value::{self, ANY, ARRAY, BOOLEAN, NULL, OBJECT, STRING};

/// How far a search goes.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// For one value. A step is about one rule applied, or one part built.
    pub(crate) steps: usize,
    /// For all values together.
    pub(crate) total: usize,
    /// Characters in a string.
    pub(crate) longest: usize,
    pub(crate) deepest: usize,
    /// Whether a number may have more digits than a `Value` holds.
    pub(crate) long_numbers: bool,
}

/// The digests of values that are not wanted again.
type Taken = HashSet<u64>;

fn mark(value: &Value) -> u64 {
    if value.is_string() { hash(value) } else { hash(value::written_whole(value)) }
}

enum Memo {
    /// It is being solved. A value is finite, so it need not hold another of the same.
    Open {
        is_relied_on: bool,
    },
    Solved(Option<Value>),
}

pub(crate) struct Solver<'s> {
    effort: Effort,
    steps: usize,
    depth: usize,
    memos: HashMap<u64, Memo>,
    /// The goals that were found to have no value, in order.
    failed: Vec<u64>,
    /// For each goal, the values that have served to make a container differ from others.
    spent: HashMap<u64, Taken>,
    source: Box<dyn FnMut(usize) -> usize + 's>,
    /// Parts that are still to be drawn from the source. The rest are the plainest.
    pub(crate) draws: usize,
    /// The digests of branches to try last.
    pub(crate) unlikely: HashSet<u64>,
    /// Why a value may exist where none was found.
    pub(crate) doubt: Option<&'static str>,
}

impl<'s> Solver<'s> {
    pub(crate) fn new(effort: Effort) -> Solver<'s> {
        let mut rng = fastrand::Rng::with_seed(1);
        Solver::drawing(effort, move |bound| rng.usize(..bound))
    }

    pub(crate) fn drawing(effort: Effort, source: impl FnMut(usize) -> usize + 's) -> Solver<'s> {
        let (steps, depth, memos, failed, spent, draws, unlikely, doubt) = Default::default();
        let source = Box::new(source);
        Solver { effort, steps, depth, memos, failed, spent, source, draws, unlikely, doubt }
    }

    /// A value of which the whole `goal` is true.
    pub(crate) fn find(&mut self, goal: &[Fact<'_>]) -> Option<Value> {
        self.within_effort(|solver| solver.solve(goal))
    }

    pub(crate) fn within_effort<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let allowed = self.effort.steps.min(self.effort.total);
        self.steps = allowed;
        let done = work(self);
        self.effort.total -= allowed - self.steps;
        done
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.effort.total == 0
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.saturating_sub(steps);
        if self.steps == 0 { self.give_up("the search ran out of steps") } else { Some(()) }
    }

    fn give_up<T>(&mut self, reason: &'static str) -> Option<T> {
        self.doubt.get_or_insert(reason);
        None
    }

    /// A number below `bound`, from the source.
    pub(crate) fn luck(&mut self, bound: usize) -> usize {
        if bound > 1 { (self.source)(bound.min(1 << 16)) } else { 0 }
    }

    /// The same while parts are being drawn, and otherwise zero, which is the plainest choice.
    fn below(&mut self, bound: usize) -> usize {
        if self.draws > 0 { self.luck(bound) } else { 0 }
    }

    fn is_true(&mut self, claim: Claim<'_>, value: &Value) -> Option<bool> {
        let mut validation = Validation::new(claim.nodes);
        let fits = validation.fits(claim.id, value);
        self.spend(validation.steps)?;
        if validation.is_unsure { self.give_up(strings::UNREAD) } else { Some(fits == claim.holds) }
    }

    fn solve(&mut self, goal: &[Fact<'_>]) -> Option<Value> {
        self.spend(1 + goal.len())?;
        let mut digests: Vec<u64> = goal.iter().map(hash).collect();
        digests.sort_unstable();
        digests.dedup();
        let key = hash(digests);
        if self.draws > 0 && !matches!(self.memos.get(&key), Some(Memo::Solved(None))) {
            self.draws -= 1;
            if let Some(value) = self.search(goal, &Taken::default()) {
                return Some(value);
            }
        }
        let found = match self.memos.get_mut(&key) {
            Some(Memo::Solved(found)) => found.clone(),
            Some(Memo::Open { is_relied_on }) => {
                *is_relied_on = true;
                None
            }
            None => self.solve_anew(goal, key),
        }?;
        self.spend(value::weight(&found)).map(|()| found)
    }

    fn solve_anew(&mut self, goal: &[Fact<'_>], key: u64) -> Option<Value> {
        self.memos.insert(key, Memo::Open { is_relied_on: false });
        let (failed, draws) = (self.failed.len(), std::mem::take(&mut self.draws));
        let found = self.search(goal, &Taken::default());
        self.draws = draws;
        let was_relied_on =
            matches!(self.memos.remove(&key), Some(Memo::Open { is_relied_on: true }));
        if was_relied_on && (found.is_some() || self.steps == 0) {
            // They may have failed only for want of this.
            self.failed.drain(failed..).for_each(|key| drop(self.memos.remove(&key)));
        }
        if self.steps > 0 {
            self.failed.extend(found.is_none().then_some(key));
            self.memos.insert(key, Memo::Solved(found.clone()));
        }
        found
    }

    fn search(&mut self, goal: &[Fact<'_>], taken: &Taken) -> Option<Value> {
        if self.depth > self.effort.deepest {
            return self.give_up("a value would nest too deep");
        }
        let (mut possible, mut spoken_of) = (ANY, 0);
        for fact in goal {
            match fact {
                Fact::Claim(claim) => {
                    possible &= claim.kinds();
                    spoken_of |= claim.denied().kinds();
                }
                Fact::Kinds(kinds) => possible &= kinds,
                Fact::Member(..) => possible &= OBJECT,
                Fact::Item(..) => possible &= ARRAY,
                _ => {}
            }
        }
        let mut kinds: Vec<_> =
            value::each(possible & spoken_of).chain(value::each(possible & !spoken_of)).collect();
        let among = if self.below(4) == 3 { possible } else { possible & spoken_of };
        let first = self.below(if among == 0 { possible } else { among }.count_ones() as usize);
        kinds.rotate_left(first);
        self.depth += 1;
        let found = kinds.into_iter().find_map(|kind| {
            let mut case = Case::new(kind);
            let agrees = goal.iter().all(|fact| case.assume(fact));
            self.spend(case.size()).filter(|()| agrees)?;
            crate::deeper(|| self.settle(&case, taken))
        });
        self.depth -= 1;
        found
    }

    /// A value for the case, by one of the ways to meet the first open claim that a plain one fails.
    fn settle(&mut self, case: &Case<'_>, taken: &Taken) -> Option<Value> {
        // A drawn value goes down any branch, and not only those that it must.
        let drawn =
            case.open.iter().position(|&it| self.draws > 0 && it.holds && ways::is_choice(it));
        let (mut failed, mut value) = (drawn, Value::Null);
        if drawn.is_none() {
            value = self.build(case, taken)?;
            // Demands narrow down denials, and a later claim may be the way taken for an earlier one.
            let mut order: Vec<_> = case.open.iter().copied().enumerate().rev().collect();
            order.sort_by_key(|&(_, claim)| {
                (!ways::is_choice(claim), !claim.holds && ways::is_choice(claim))
            });
            for (index, claim) in order {
                if !self.is_true(claim, &value)? {
                    failed = Some(index);
                    break;
                }
            }
        }
        let Some(index) = failed else { return Some(value) };
        let (claim, mut ways) = (case.open[index], self.ways(case, case.open[index], &value));
        self.spend(ways.len())?;
        let first = self.below(ways.len());
        ways.rotate_left(first);
        ways.into_iter().find_map(|way| {
            let is_new =
                ways::is_choice(claim) || way.iter().any(|fact| case.knows(fact).is_none());
            if self.steps == 0 || !is_new || !way.iter().all(|fact| self.is_possible(case, fact)) {
                return None;
            }
            let mut next = case.clone();
            if ways::is_choice(claim) {
                next.open.remove(index);
            }
            let agrees = way.iter().all(|fact| next.assume(fact));
            self.spend(1 + next.size()).filter(|()| agrees)?;
            crate::deeper(|| self.settle(&next, taken))
        })
    }

    /// A quick look, which spares building a wide object again for each of its members.
    fn is_possible<'g>(&mut self, case: &Case<'g>, fact: &Fact<'g>) -> bool {
        case.knows(fact).unwrap_or_else(|| match fact {
            Fact::Claim(claim @ Claim { holds: false, .. }) => match claim.rule() {
                Rule::Members(crate::graph::Names::One(name), id) => {
                    self.member(case, name, &[claim.fits(*id).denied().into()]).is_some()
                }
                _ => true,
            },
            Fact::Member(name, facts) => self.member(case, name, facts).is_some(),
            _ => true,
        })
    }

    fn build(&mut self, case: &Case<'_>, taken: &Taken) -> Option<Value> {
        let listed =
            case.simple.iter().filter(|claim| claim.holds).filter_map(|it| match it.rule() {
                Rule::Listed(values) => Some(&values[..]),
                _ => None,
            });
        match (listed.min_by_key(|values| values.len()), case.kind) {
            (Some(values), _) => self.one_of(case, values, taken),
            (_, NULL) => self.one_of(case, &[Value::Null], taken),
            (_, BOOLEAN) => self.one_of(case, &[true.into(), false.into()], taken),
            (_, STRING) => self.string(case, taken),
            (_, OBJECT) => self.object(case).and_then(|it| self.varied(case, it, taken)),
            (_, ARRAY) => self.array(case).and_then(|it| self.varied(case, it, taken)),
            _ => self.number(case, taken),
        }
    }

    fn one_of(&mut self, case: &Case<'_>, values: &[Value], taken: &Taken) -> Option<Value> {
        let near =
            case.near.and_then(|near| values.binary_search_by(|it| value::order(it, near)).ok());
        let first = near.unwrap_or_else(|| self.below(values.len()) + taken.len());
        let (last, first) = values.split_at(first.checked_rem(values.len())?);
        first.iter().chain(last).find(|value| self.suits(case, value, taken)).cloned()
    }

    /// Whether a scalar meets the simple facts.
    fn suits(&mut self, case: &Case<'_>, value: &Value, taken: &Taken) -> bool {
        let text = value.as_str();
        self.spend(value::weight(value)).is_some()
            && value::kind(value) == case.kind
            && text.is_none_or(|_| (case.least..=case.most).contains(&value::size(value)))
            && (taken.is_empty() || !taken.contains(&mark(value)))
            && case.simple.iter().all(|&claim| self.is_true(claim, value) == Some(true))
            && case.patterns.iter().all(|&(pattern, is_wanted)| {
                let matches = pattern.matches(text.unwrap_or_default());
                matches.or_else(|| self.give_up(strings::UNREAD)) == Some(is_wanted)
            })
    }
}
