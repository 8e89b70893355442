//! A fuzzer as the engine's subject: from a failing input to a small case.

use std::time::Duration;

use anyhow::Result;
use toolsieve_engine::{Budget, Example, Failure, Form, Subject, shrink};

use super::{Fuzzer, Input, RunOptions};

const BUDGET: Budget = Budget { runs: 50_000, time: Duration::from_secs(30) };
/// Each step that keeps a hang costs a second, so hangs get longer.
const BUDGET_FOR_A_HANG: Budget = Budget { time: Duration::from_secs(90), ..BUDGET };
const BRIEFLY: Duration = Duration::from_secs(1);

/// A failing input at its smallest.
pub(crate) struct Shrunk {
    pub(crate) failure: Failure,
    /// What fails comes first: the target's own input where a list alone does not, and then the
    /// list that a server would send, where there is one.
    pub(crate) forms: Vec<(Form, Vec<u8>)>,
}

impl Fuzzer {
    /// Shrinks as JSON where a list alone gives the same cause, and as the target's input otherwise.
    pub(crate) fn shrink(&self, example: Example, options: RunOptions) -> Result<Shrunk> {
        let budget = if example.failure.is_hang { BUDGET_FOR_A_HANG } else { BUDGET };
        let mut as_list = Replayed(self, RunOptions { as_list: true, ..options });
        let list = match self.target.input {
            Input::Other => None,
            Input::Structured if !options.as_list => self.list_of(&example.input)?,
            Input::Structured | Input::List => Some(example.input.clone()),
        };
        if let Some(input) = list
            && (input == example.input
                || as_list.run(&input)?.iter().any(|it| it.cause == example.failure.cause))
        {
            let Example { input, failure } =
                shrink(&mut as_list, Example { input, ..example }, budget)?;
            return Ok(Shrunk { failure, forms: vec![(Form::Json, input)] });
        }
        let Example { input, failure } = shrink(&mut Replayed(self, options), example, budget)?;
        let list = if self.target.input == Input::Other { None } else { self.list_of(&input)? };
        let forms = [(Form::Bytes, input)].into_iter().chain(list.map(|list| (Form::Json, list)));
        Ok(Shrunk { failure, forms: forms.collect() })
    }
}

/// Each input gets a process of its own.
struct Replayed<'a>(&'a Fuzzer, RunOptions<'a>);

impl Subject for Replayed<'_> {
    fn run(&mut self, input: &[u8]) -> Result<Vec<Failure>> {
        Ok(Vec::from_iter(self.0.replay(input, self.1)?))
    }

    fn run_briefly(&mut self, input: &[u8]) -> Result<Vec<Failure>> {
        Replayed(self.0, RunOptions { timeout: BRIEFLY, ..self.1 }).run(input)
    }
}
