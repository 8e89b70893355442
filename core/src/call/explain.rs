//! Turns the validator's errors into words that a model can act on.

use std::collections::BTreeSet;

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;

use super::check::MAX_PROBLEMS;
use super::quoting::{ROOM, in_quotes, list, literal, short};
use super::{Cause, Problem};
use crate::inert::cut;
use crate::json::push_segment;

/// What each branch of a union gets of a message.
const BRANCH_ROOM: usize = 200;

/// The first problems that `errors` stand for.
pub(super) fn problems<'e>(errors: impl IntoIterator<Item = ValidationError<'e>>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for error in errors.into_iter().take(MAX_PROBLEMS) {
        explain(&error, &mut problems);
    }
    problems
}

fn explain(error: &ValidationError<'_>, problems: &mut Vec<Problem>) {
    let pointer = error.instance_path().as_str();
    let mut add = |pointer: &str, message: &str| {
        let problem = Problem::new(Cause::Misfit, pointer, message);
        if problems.len() < MAX_PROBLEMS && !problems.contains(&problem) {
            problems.push(problem);
        }
    };
    match error.kind() {
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            for name in unexpected.iter().take(MAX_PROBLEMS) {
                add(
                    &child(pointer, name),
                    &format!("{} is not allowed here; remove it", in_quotes(name)),
                );
            }
        }
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            if let Some(errors) = meant(context, pointer) {
                return errors.iter().take(MAX_PROBLEMS).for_each(|error| explain(error, problems));
            }
            add(pointer, &alternatives(context, pointer));
        }
        _ => add(pointer, &words(error, ROOM)),
    }
}

/// Adds the places of all the problems that `error` stands for, however many.
pub(super) fn places(error: &ValidationError<'_>, found: &mut BTreeSet<String>) {
    let pointer = error.instance_path().as_str();
    found.insert(pointer.to_owned());
    if let Kind::AnyOf { context } | Kind::OneOfNotValid { context } = error.kind() {
        meant(context, pointer).into_iter().flatten().for_each(|error| places(error, found));
    }
}

/// The errors of the one branch of a union that is not ruled out.
fn meant<'b, 'e>(
    branches: &'b [Vec<ValidationError<'e>>],
    pointer: &str,
) -> Option<&'b Vec<ValidationError<'e>>> {
    let mut left = branches.iter().filter(|errors| !rules_out(errors, pointer));
    left.next().filter(|_| left.next().is_none())
}

/// Whether the errors of a union's branch show that another was meant: a wrong type or a wrong tag.
fn rules_out(errors: &[ValidationError<'_>], pointer: &str) -> bool {
    errors.iter().any(|error| {
        let below = error.instance_path().as_str().get(pointer.len()..).unwrap_or_default();
        match error.kind() {
            Kind::Type { .. } | Kind::FalseSchema => below.is_empty(),
            Kind::Constant { .. } => below.matches('/').count() <= 1,
            Kind::Enum { options } => {
                below.matches('/').count() <= 1
                    && options.as_array().is_some_and(|all| all.len() == 1)
            }
            _ => false,
        }
    })
}

fn alternatives(branches: &[Vec<ValidationError<'_>>], pointer: &str) -> String {
    let first_errors = branches.iter().filter_map(|errors| errors.first());
    let described = first_errors.map(|error| {
        match error.instance_path().as_str().get(pointer.len()..).unwrap_or_default() {
            "" => words(error, BRANCH_ROOM),
            below => format!("{} {}", short(below), words(error, BRANCH_ROOM)),
        }
    });
    let described: Vec<String> = described.take(8).map(|text| cut(&text, BRANCH_ROOM)).collect();
    format!("fits none of the {} alternatives: {}", branches.len(), described.join("; or "))
}

fn words(error: &ValidationError<'_>, room: usize) -> String {
    match error.kind() {
        Kind::Type { kind } => {
            let wanted: Vec<String> = match kind {
                TypeKind::Single(single) => vec![single.to_string()],
                TypeKind::Multiple(set) => set.iter().map(|one| one.to_string()).collect(),
            };
            format!("must be of type {}, not {}", wanted.join(" or "), describe(error.instance()))
        }
        Kind::Required { property } => format!("lacks the required property {}", literal(property)),
        Kind::Enum { options } => {
            let options = options.as_array().map_or(&[][..], Vec::as_slice);
            format!("must be one of {}", list(options.iter().map(literal), room))
        }
        Kind::Constant { expected_value } => format!("must be {}", literal(expected_value)),
        Kind::Minimum { limit } => format!("must be at least {limit}"),
        Kind::Maximum { limit } => format!("must be at most {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("must be greater than {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("must be less than {limit}"),
        Kind::MultipleOf { multiple_of } => format!("must be a multiple of {multiple_of}"),
        Kind::MinLength { limit } => format!("must have a length of at least {limit}"),
        Kind::MaxLength { limit } => format!("must have a length of at most {limit}"),
        Kind::MinItems { limit } => format!("has too few items; the minimum is {limit}"),
        Kind::MaxItems { limit } => format!("has too many items; the maximum is {limit}"),
        Kind::MinProperties { limit } => format!("has too few properties; the minimum is {limit}"),
        Kind::MaxProperties { limit } => format!("has too many properties; the maximum is {limit}"),
        Kind::Contains => "must hold an item that fits the schema's `contains`".into(),
        Kind::MinContains { limit } => {
            format!("must hold {limit} or more items that fit `contains`")
        }
        Kind::MaxContains { limit } => {
            format!("must hold {limit} or fewer items that fit `contains`")
        }
        Kind::UnevaluatedItems { .. } => "holds more items than the schema describes".into(),
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            format!("must not have {}", list(unexpected.iter().map(|name| in_quotes(name)), room))
        }
        Kind::PropertyNames { error } => {
            format!(
                "has the property name {}, which {}",
                literal(error.instance()),
                words(error, room)
            )
        }
        Kind::FalseSchema => "is not allowed here; remove it".into(),
        Kind::Not { schema } => format!("must not fit {}", literal(schema)),
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => "fits none of its alternatives".into(),
        Kind::OneOfMultipleValid { .. } => {
            "fits several alternatives, and must fit exactly one".into()
        }
        Kind::Custom { message, .. } => message.clone(),
        other => format!("breaks the schema's `{}`", other.keyword()),
    }
}

/// A value's kind. Its content is not repeated, since it may be secret or huge.
pub(super) fn describe(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if number.is_f64() => "a number with a fraction or an exponent",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}

/// The pointer to the member `name` of the value at `pointer`.
pub(super) fn child(pointer: &str, name: &str) -> String {
    let mut child = pointer.to_owned();
    push_segment(&mut child, name.chars());
    child
}
