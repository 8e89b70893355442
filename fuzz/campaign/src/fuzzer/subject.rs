//! Fuzzers as the engine's subject. Each input gets a process of its own.

use std::time::Duration;

use anyhow::Result;
use toolsieve_engine::{
    Budget, Cost, Example, Failure, Form, Identity, Input, Mode, Outcome, Shrinker, Subject, sealed,
};

use super::{Fuzzer, RunOptions};

/// For shrinking one input.
pub(crate) const SHRINKING: Budget = Budget { runs: 50_000, time: Duration::from_secs(30) };
const BRIEFLY: Duration = Duration::from_secs(1);
/// One input is searched for so many failures, each behind the last.
const MOST_FAILURES: usize = 8;

/// What a bug can need of a list. Nearly every schema has `type` and `properties`, and a bug about
/// text does not care which keyword holds it.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "$ref", "$dynamicRef", "$id", "$anchor", "$schema", "allOf", "anyOf", "oneOf", "not", "if", "enum",
    "const", "nullable", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
    "minLength", "maxLength", "pattern", "format", "items", "prefixItems", "additionalItems",
    "unevaluatedItems", "contains", "minContains", "maxContains", "minItems", "maxItems", "uniqueItems",
    "required", "additionalProperties", "patternProperties", "unevaluatedProperties", "propertyNames",
    "minProperties", "maxProperties", "dependencies", "dependentRequired", "dependentSchemas",
];

/// Runs each input with the fuzzer that it names as its target.
pub struct Fuzzers<'a> {
    all: &'a [Fuzzer],
    /// The other causes of the input that is being shrunk, which would hide its own.
    in_the_way: Vec<String>,
}

impl<'a> Fuzzers<'a> {
    /// A subject for one job.
    pub fn new(all: &'a [Fuzzer]) -> Self {
        Self { all, in_the_way: Vec::new() }
    }

    fn of(&self, input: &Input) -> Option<&'a Fuzzer> {
        self.all.iter().find(|fuzzer| fuzzer.target.name == input.target)
    }

    fn is_list(&self, input: &Input) -> bool {
        match self.of(input).map(|fuzzer| fuzzer.target.input) {
            Some(super::Input::List) => true,
            Some(super::Input::Choices | super::Input::Other) => false,
            _ => input.form == Form::Json,
        }
    }

    fn options(&self, input: &Input) -> RunOptions<'static> {
        let builds = self.of(input).is_some_and(|it| it.target.input == super::Input::Structured);
        RunOptions { as_list: builds && self.is_list(input), ..RunOptions::default() }
    }

    /// The list that an input of choices stands for.
    pub(crate) fn list_of(&self, input: &Input) -> Result<Option<Vec<u8>>> {
        let builds =
            |it: &&Fuzzer| it.target.input == super::Input::Structured && !self.is_list(input);
        self.of(input).filter(builds).map_or(Ok(None), |fuzzer| fuzzer.list_of(&input.bytes))
    }
}

/// How a fuzzer is told to pass over `cause` in each list that has all of `needs`.
pub(crate) fn passing_over((cause, needs): (String, Vec<String>)) -> String {
    needs.iter().fold(cause, |entry, need| format!("{entry}+\"{need}\""))
}

impl Subject for Fuzzers<'_> {
    fn run(&mut self, input: &Input, mode: Mode) -> Result<Outcome> {
        let Some(fuzzer) = self.of(input) else { return Ok(Outcome::stopped(None)) };
        let usual = self.options(input);
        if let Mode::Shrink | Mode::ShrinkHang = mode {
            let timeout = if mode == Mode::ShrinkHang { BRIEFLY } else { usual.timeout };
            let options = RunOptions { known: &self.in_the_way, timeout, ..usual };
            return Ok(Outcome::of(fuzzer.replay(&input.bytes, options)?));
        }
        let (mut outcome, mut known) = (Outcome::default(), Vec::new());
        self.in_the_way.clear();
        while let Some(failure) =
            fuzzer.replay(&input.bytes, RunOptions { known: &known, ..usual })?
        {
            let is_last = failure.cost != Cost::Run || known.len() == MOST_FAILURES;
            let is_again = known.contains(&failure.cause);
            // An oracle stops at its first violation, and a panic may have cut any of them short.
            let stops_all = is_last || is_again || failure.kind() == "total";
            let unjudged = if stops_all { String::new() } else { format!("{}/", failure.kind()) };
            outcome.unjudged.push(unjudged);
            known.push(failure.cause.clone());
            outcome.failures.extend((!is_again).then_some(failure));
            if is_last || is_again {
                break;
            }
        }
        Ok(outcome)
    }

    /// A find is not fixed by an input that its oracle has come to skip.
    fn replay(&mut self, Example { input, failure }: &Example) -> Result<Outcome> {
        let mut outcome = self.run(input, Mode::Search)?;
        if let Some(fuzzer) = self.of(input).filter(|_| outcome.has_judged(&failure.symptom)) {
            let known = Vec::from_iter(outcome.failures.iter().map(|it| it.cause.clone()));
            let options = RunOptions { known: &known, ..self.options(input) };
            let is_skipped = fuzzer.skips(failure.kind(), &input.bytes, options)?;
            outcome.unjudged.extend(is_skipped.then(|| format!("{}/", failure.kind())));
        }
        Ok(outcome)
    }

    /// Takes the list in place of the target's own input, where a list alone fails alike.
    fn prepare(&mut self, Example { mut input, failure }: Example) -> Result<Example> {
        if let Some(list) = self.list_of(&input)? {
            let list = Input { form: Form::Json, ..input.with(list) };
            if self.run(&list, Mode::Search)?.failures.iter().any(|it| it.is_like(&failure)) {
                input = list;
            }
        }
        input.form = if self.is_list(&input) { Form::Json } else { input.form };
        if failure.cost == Cost::Run {
            let all = self.run(&input, Mode::Search)?.failures.into_iter();
            self.in_the_way = all.map(|it| it.cause).filter(|it| *it != failure.cause).collect();
        }
        Ok(Example { input, failure })
    }

    fn shrinker(&self) -> Shrinker {
        Box::new(|probe| {
            let input = probe.smallest().input.bytes.clone();
            let (input, constants) = sealed::split(&input);
            toolsieve_generators::shrink(input, SHRINKING.runs, |candidate| {
                probe.attempt(&sealed::join(candidate, constants))
            });
        })
    }

    fn identify(&self, Example { input, failure }: &Example) -> Identity {
        let (needs, cause) = (self.features(input), &failure.cause);
        let mut marks: Vec<_> = needs.iter().map(|need| format!("{cause} {need}")).collect();
        marks.extend(needs.is_empty().then(|| cause.clone()));
        marks.extend(
            (!failure.place.is_empty()).then(|| format!("{cause}: {}", failure.gist(&input.bytes))),
        );
        // One bug can show on many keywords, and to several oracles.
        let hints = [Some(cause.clone()), (!needs.is_empty()).then(|| needs.join("+"))];
        Identity { needs, marks, hints: hints.into_iter().flatten().collect() }
    }

    /// Found as the harness finds them, so that the two agree on what is known.
    fn features(&self, input: &Input) -> Vec<String> {
        let list = String::from_utf8_lossy(if self.is_list(input) { &input.bytes } else { &[] });
        let has = |keyword: &&&str| list.contains(&format!("\"{keyword}\""));
        KEYWORDS.iter().filter(has).map(|keyword| (*keyword).to_owned()).collect()
    }

    fn without(&self, input: &Input, needs: &[String]) -> Option<Vec<u8>> {
        let (list, need) = (str::from_utf8(&input.bytes).ok()?, needs.first()?);
        let key = format!("\"{need}\"");
        Some(list.replace(&key, &key.to_uppercase()).into_bytes())
    }

    fn may_be_noise(&self, failure: &Failure) -> bool {
        super::needs_confirming(&failure.cause)
    }
}
