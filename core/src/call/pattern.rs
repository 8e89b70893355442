//! A pattern, matched by an engine whose work is known.

use std::sync::Arc;

use fancy_regex::{Assertion, Expr};
use jsonschema::{Keyword, ValidationError};
use serde_json::Value;

use super::Bound;
use super::bound::CompileBudget;
use super::bound::estimate::Estimated;
use super::matcher::Matcher;
use super::respell::respell;
use crate::inert::shortened;

/// Steps to translate and parse one byte of a pattern, and the bytes of its tree.
const PARSE_BYTE: u64 = 500;
const TREE_BYTES: u64 = 40;

pub(super) enum Pattern {
    Metered(Matcher),
    /// It has a back-reference, or it is a key that the validator matches itself.
    Estimated(Estimated),
}

impl Pattern {
    pub(super) fn new(
        source: &str,
        is_key: bool,
        budget: &mut CompileBudget,
    ) -> Result<Pattern, Bound> {
        let (translated, tree) = parse(&respell(source), budget)?;
        let is_shared = is_key && tree.as_ref().is_some_and(is_regular);
        let Some(matcher) = tree.as_ref().filter(|_| !is_shared).and_then(Matcher::new) else {
            let tree = tree.unwrap_or(Expr::Empty);
            return Estimated::new(&translated, &tree, is_shared, budget).map(Pattern::Estimated);
        };
        budget.spend(matcher.bytes().saturating_mul(4))?;
        budget.hold(matcher.bytes() + translated.len() as u64 * TREE_BYTES);
        Ok(Pattern::Metered(matcher))
    }

    /// Whether `text` matches, and the steps that it took, unless those are over `most_steps`.
    pub(super) fn run(&self, text: &str, most_steps: u64) -> Result<(bool, u64), Bound> {
        match self {
            Pattern::Metered(matcher) => matcher.run(text, most_steps),
            Pattern::Estimated(estimated) => match estimated.steps(text.len()) {
                steps if steps > most_steps => Err(Bound::CheckSteps),
                steps => Ok((estimated.matches(text)?, steps)),
            },
        }
    }

    pub(super) fn compiles(&self) -> bool {
        match self {
            Pattern::Metered(matcher) => matcher.compiles(),
            Pattern::Estimated(estimated) => {
                estimated.is_faithful && estimated.matches("") != Err(Bound::CompileSteps)
            }
        }
    }
}

/// Whether an automaton alone matches it, and as ECMAScript does.
fn is_regular(expr: &Expr) -> bool {
    match expr {
        Expr::Assertion(it) => matches!(it, Assertion::StartText | Assertion::EndText),
        Expr::Empty | Expr::Any { .. } | Expr::Literal { .. } | Expr::Delegate { .. } => true,
        Expr::Group(_) | Expr::Concat(_) | Expr::Alt(_) | Expr::Repeat { .. } => {
            expr.children_iter().all(is_regular)
        }
        _ => false,
    }
}

/// The pattern in the dialect of fancy-regex, and its tree. What has no tree does not compile either.
fn parse(source: &str, budget: &mut CompileBudget) -> Result<(String, Option<Expr>), Bound> {
    // The translation parses the pattern again after each of these escapes.
    let parses = 1 + [r"\c", r"\0", r"\b"].map(|e| source.matches(e).count()).iter().sum::<usize>();
    budget.spend((source.len() * parses) as u64 * PARSE_BYTE)?;
    let translated = jsonschema_regex::to_rust_regex(source).unwrap_or(source.into()).into_owned();
    let tree = Expr::parse_tree(&translated).ok().map(|tree| tree.expr);
    Ok((translated, tree))
}

/// The keyword as the validator runs it, once the walk has found that affordable.
pub(super) struct PatternKeyword {
    pub(super) pattern: Arc<Pattern>,
    pub(super) source: String,
}

impl<'i> Keyword<'i> for PatternKeyword {
    fn validate(&self, instance: &'i Value) -> Result<(), ValidationError<'i>> {
        if self.is_valid(instance) {
            return Ok(());
        }
        let message = format!("must match the pattern {}", shortened(&self.source, 300));
        Err(ValidationError::custom(message))
    }

    fn is_valid(&self, instance: &'i Value) -> bool {
        let fits = |text| self.pattern.run(text, u64::MAX).is_ok_and(|(fits, _)| fits);
        instance.as_str().is_none_or(fits)
    }
}
