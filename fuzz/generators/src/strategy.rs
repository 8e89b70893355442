//! Lists for proptest. What shrinks is the plan, so each smaller list still knows its answer.

use proptest::prelude::{Arbitrary, BoxedStrategy, Strategy, any};
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;

use crate::choices::Choices;
use crate::plan::Plan;
use crate::{Generator, List};

impl Arbitrary for List {
    type Parameters = ();
    type Strategy = BoxedStrategy<List>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        Generator::new().strategy().boxed()
    }
}

#[derive(Debug)]
pub(crate) struct Lists(pub(crate) Generator);

impl Strategy for Lists {
    type Tree = Shrinking;
    type Value = List;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let seed = any::<u64>().new_tree(runner)?.current();
        let failing = self.0.plan(&mut Choices::from_seed(seed));
        Ok(Shrinking { failing, trying: None, step: 0, refusals: 0 })
    }
}

pub(crate) struct Shrinking {
    /// The simplest plan that is known to fail.
    failing: Plan,
    trying: Option<Plan>,
    /// Which of the simpler plans is next. It goes round, so that each gets its turn.
    step: usize,
    /// How many in a row have passed.
    refusals: usize,
}

impl Shrinking {
    fn try_next(&mut self) {
        let steps = self.failing.steps();
        self.trying = (self.refusals < steps.len()).then(|| {
            self.step %= steps.len();
            self.failing.after(steps[self.step])
        });
    }
}

impl ValueTree for Shrinking {
    type Value = List;

    fn current(&self) -> List {
        self.trying.as_ref().unwrap_or(&self.failing).build()
    }

    fn simplify(&mut self) -> bool {
        if let Some(simpler) = self.trying.take() {
            (self.failing, self.refusals) = (simpler, 0);
        }
        self.try_next();
        self.trying.is_some()
    }

    fn complicate(&mut self) -> bool {
        if self.trying.is_none() {
            return false;
        }
        (self.step, self.refusals) = (self.step + 1, self.refusals + 1);
        self.try_next();
        true
    }
}
