//! The `jsonschema` validator, asked only what the bound affords.

use std::collections::BTreeSet;
use std::thread;

use jsonschema::{Draft, PatternOptions, ValidationError};
use serde_json::Value;

use super::bound::ceiling::Ceiling;
use super::bound::estimate::{AUTOMATON_BYTES, CACHE_BYTES};
use super::bound::graph::Graph;
use super::bound::size::Size;
use super::bound::tags;
use super::bound::walk::{self, Question, SHALLOW, Spent};
use super::keys::{self, StandIns};
use super::pattern::PatternKeyword;
use super::rounding::{self, Written};
use super::unique::UniqueItems;
use super::{Bound, Cause, Problem, explain};
use crate::inert;
use crate::model::{Outline, ROOT};

/// Holds [`Bound::CheckDepth`] levels in a debug build. Only the pages that are used cost memory.
const ROOMY_STACK: usize = 32 << 20;
/// Compiling takes far more stack for a level than checking does.
const SHALLOW_TO_COMPILE: u64 = 10;

pub(super) struct Validator {
    compiled: jsonschema::Validator,
    pub(super) graph: Graph,
    /// No value can pass the bound, so there is nothing to count.
    free: bool,
    rounds_constants: bool,
    /// What it was compiled from, if some value may need stand-ins for its keys.
    source: Option<(Outline, bool)>,
}

impl Validator {
    /// With `close`, the root refuses the properties that it does not name.
    pub(super) fn compile(outline: &Outline, close: bool) -> Result<Validator, Problem> {
        let compile = |outline: &Outline, mut graph: Graph| {
            if close {
                graph.close_root();
            }
            let compiled = build(outline, close, &graph, &StandIns::new())?;
            let free = Ceiling::of(&graph).is_some_and(Ceiling::admits_every_value);
            let rounds_constants = rounding::rounds_constants(&graph);
            let source = (graph.keys.values().any(|key| key.needs_stand_in))
                .then(|| (Outline::new("", outline.schema(ROOT)), close));
            Ok(Validator { compiled, graph, free, rounds_constants, source })
        };
        let graph = Graph::of(outline)?;
        let is_deep = Size::of_json(outline.schema(ROOT)).depth > SHALLOW_TO_COMPILE;
        if !graph.has_references() || Ceiling::of(&graph).is_some() {
            return on_stack(is_deep || graph.has_references(), || compile(outline, graph))?;
        }
        on_stack(true, || {
            let gated = Outline::new("", &tags::gate_branches(outline));
            compile(&gated, Graph::of(&gated)?)
        })?
    }

    /// About the bytes that it holds.
    pub(super) fn bytes(&self) -> u64 {
        self.graph.compiling.bytes
    }

    /// Whether `value`, whose numbers were so `written`, fits. An error says why there is no telling.
    #[inline]
    pub(super) fn fits(&self, value: &Value, written: &Written) -> Result<bool, Problem> {
        let fits = self.fits_when_rounded(value)?;
        if written.is_exact() && !self.rounds_constants {
            return Ok(fits);
        }
        rounding::doubt(&self.graph, value, written).map_or(Ok(fits), Err)
    }

    #[inline]
    pub(super) fn fits_when_rounded(&self, value: &Value) -> Result<bool, Bound> {
        if self.free {
            return Ok(self.compiled.is_valid(value));
        }
        self.ask(value, Question::Fits, |compiled| compiled.is_valid(value))
    }

    /// Why `value` does not fit, in as much detail as the bound affords. Never empty.
    pub(super) fn problems(&self, value: &Value) -> Vec<Problem> {
        self.ask(value, Question::AllErrors, |it| explain::problems(it.iter_errors(value)))
            .or_else(|_| {
                self.ask(value, Question::FirstError, |it| {
                    explain::problems(it.validate(value).err())
                })
            })
            .ok()
            .filter(|problems| !problems.is_empty())
            .unwrap_or_else(|| {
                let message = format!(
                    "does not fit the schema; finding the place would pass the bound `{}`",
                    Bound::CheckSteps.name()
                );
                vec![Problem::new(Cause::Misfit, "", message)]
            })
    }

    /// Where `value` does not fit, if the bound affords to look everywhere.
    pub(super) fn places(&self, value: &Value) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        let _ = self.ask(value, Question::AllErrors, |it| {
            it.iter_errors(value).for_each(|error| explain::places(&error, &mut found));
        });
        found
    }

    /// The steps that are counted for `fits` and, if need be, `problems`. `None` past the bound.
    pub(super) fn steps(&self, value: &Value) -> Option<u64> {
        let count = |question| walk::afford(&self.graph, value, question).map(|spent| spent.steps);
        let all = Bound::CheckSteps.value();
        let details = match self.fits_when_rounded(value).ok()? {
            true => 0,
            false => count(Question::AllErrors)
                .unwrap_or_else(|_| all + count(Question::FirstError).unwrap_or(all)),
        };
        Some(count(Question::Fits).ok()? + details)
    }

    fn ask<T: Send>(
        &self,
        value: &Value,
        question: Question,
        answer: impl FnOnce(&jsonschema::Validator) -> T + Send,
    ) -> Result<T, Bound> {
        let Spent { depth, stand_ins, .. } = walk::afford(&self.graph, value, question)?;
        let Some((outline, close)) = self.source.as_ref().filter(|_| !stand_ins.is_empty()) else {
            return on_stack(depth > SHALLOW, || answer(&self.compiled));
        };
        let ask_anew = || build(outline, *close, &self.graph, &stand_ins).map(|it| answer(&it));
        on_stack(true, ask_anew)?.or(Err(Bound::CheckSteps))
    }
}

fn build(
    outline: &Outline,
    close: bool,
    graph: &Graph,
    stand_ins: &StandIns,
) -> Result<jsonschema::Validator, Problem> {
    let uncompiled = |cause: &str| {
        let cause = inert::shortened(cause, 200);
        Problem::new(Cause::NoSchema, "", format!("the schema cannot be compiled: {cause}"))
    };
    let unread = |source: &str| format!("no engine reads the pattern {source}");
    let mut keys = graph.nodes.iter().flat_map(|node| &node.pattern_properties);
    if let Some((key, _)) = keys.find(|(key, _)| !key.pattern.compiles()) {
        return Err(uncompiled(&unread(&key.source)));
    }
    let mut schema = keys::respelled(outline, graph, stand_ins).to_value();
    if close {
        schema["additionalProperties"] = false.into();
    }
    let patterns = PatternOptions::fancy_regex()
        .backtrack_limit(Bound::Backtracks.value() as usize)
        .size_limit(AUTOMATON_BYTES)
        .dfa_size_limit(CACHE_BYTES);
    let known = graph.patterns.clone();
    jsonschema::options()
        .with_keyword("pattern", move |_, source, _| {
            let source = source.as_str().unwrap_or_default().to_owned();
            match known.get(source.as_str()).filter(|pattern| pattern.compiles()).cloned() {
                Some(pattern) => Ok(Box::new(PatternKeyword { pattern, source })),
                None => Err(ValidationError::custom(unread(&source))),
            }
        })
        .with_draft(Draft::Draft202012)
        .offline()
        .should_validate_formats(false)
        .with_pattern_options(patterns)
        .with_keyword("uniqueItems", |_, value, _| Ok(Box::new(UniqueItems(value == true))))
        .build(&schema)
        .map_err(|error| uncompiled(&error.to_string()))
}

/// Runs `work` here, or if it needs a `roomy` stack, on a thread that ends with it.
fn on_stack<T: Send>(roomy: bool, work: impl FnOnce() -> T + Send) -> Result<T, Bound> {
    if !roomy {
        return Ok(work());
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(ROOMY_STACK);
        let running = builder.spawn_scoped(scope, work).map_err(|_| Bound::CheckDepth)?;
        Ok(running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
