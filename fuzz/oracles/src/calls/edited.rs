//! Values as text that no serialiser writes, and that no keyword of the schema asks for.
//!
//! The judge's own values are as plain as the schema allows. From those that fit, a random walk
//! edits the text as a fuzzer edits a list, and stays where the check still accepts it.

use serde_json::Value;
use toolsieve_core::call::{Check, Outcome};
use toolsieve_generators::{Choices, mutate_value};
use toolsieve_judge::Schema;
use toolsieve_judge::json::Json;

use super::reference::Reference;
use super::{CHEAP_STEPS, Served};
use crate::{Tally, Violation};

const WALKS: usize = 4;
const STEPS: usize = 6;
const LONGEST_BYTES: usize = 4_000;

/// `check` takes the text of a value. `whole` gives what the pointers of its answer lead into.
pub(super) fn check(
    served: &Served<'_>,
    (schema, fitting): (&str, &[String]),
    check: impl Fn(&str) -> Check,
    whole: impl Fn(Value) -> Value,
    tally: &mut Tally,
) -> Result<(), Violation> {
    // With every digit of its numbers.
    let schema = Schema::parse(schema.as_bytes()).ok().filter(|_| !fitting.is_empty());
    let Some(reference) = schema.map(|it| Reference { schema: it.into() }) else { return Ok(()) };
    let choices = &mut Choices::from_seed(served.source.seed);
    for _ in 0..WALKS {
        let starts = [(); 2].map(|()| &fitting[choices.below(fitting.len())]);
        let mut at = starts.into_iter().max_by_key(|it| it.len()).cloned().unwrap_or_default();
        for _ in 0..STEPS {
            let edits = 0..choices.between(1, 2);
            let text = edits.fold(at.clone(), |text, _| mutate_value(&text, choices));
            let json = Some(&text).filter(|it| it.len() <= LONGEST_BYTES);
            let json = json.and_then(|it| Json::parse(it.as_bytes()).ok());
            let Some(json) = json.filter(|it| !it.repeats_a_key()) else { continue };
            let is_cheap = |it: &Value| reference.schema.is_checked_within(it, CHEAP_STEPS);
            let Some(exact) = json.to_exact().filter(is_cheap) else { continue };
            let check = check(&text);
            reference
                .compare(&check, &exact, &whole(json.to_value()), tally)
                .map_err(|broken| broken.within(format_args!("written as {text}")))?;
            if check.outcome() == Outcome::Accepted {
                at = text;
            }
        }
    }
    Ok(())
}
