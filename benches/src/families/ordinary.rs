//! Ordinary calls to ordinary tools. Their yardstick is the bare validator on the same calls.

use std::hint::black_box;
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use toolsieve_core::call::{Cause, Check, Outcome};
use toolsieve_core::registry::{Audience, Entry, Registry};

use super::example::{Fill, example};
use crate::family::Lists;
use crate::{Family, Job, SIZES};

/// Each call is repeated, so that the figure is the check's and not that of a cold cache.
const REPEATS: usize = 20;

struct Call {
    entry: Entry,
    bare: jsonschema::Validator,
    value: Value,
    text: String,
}

/// The fullest call that fits each tool of a family's lists, `parsed` and as `text`.
pub(super) fn calls(family: impl Fn(&str) -> Family) -> [Family; 2] {
    let parsed = |lists: &_| job(lists, |call| call.entry.check_arguments(&call.value));
    let text = |lists: &_| job(lists, |call| call.entry.check_call(call.text.as_bytes()));
    fn bare_text(call: &Call) -> bool {
        serde_json::from_str(&call.text).is_ok_and(|value| call.bare.is_valid(&value))
    }
    [
        Family {
            yardstick: |lists| Some(job(lists, |call| call.bare.is_valid(&call.value))),
            ..family("parsed").then(parsed)
        },
        Family { yardstick: |lists| Some(job(lists, bare_text)), ..family("text").then(text) },
    ]
    .map(|family| family.at(&SIZES[2..3]))
}

fn job<T>(lists: &Lists, check: impl Fn(&Call) -> T + 'static) -> Job {
    let mut registry = Registry::default();
    for (index, list) in lists.iter().enumerate() {
        registry.refresh(&index.to_string(), toolsieve_core::intake(list), UNIX_EPOCH);
    }
    let calls = Vec::from_iter(registry.tools(Audience::Person, UNIX_EPOCH).filter_map(fullest));
    Job::new(calls.iter().map(|call| REPEATS * call.text.len()).sum(), move || {
        calls.iter().for_each(|call| (0..REPEATS).for_each(|_| _ = black_box(check(call))))
    })
}

/// Panics if an ordinary call or result, fitting or just missing, meets a bound.
fn fullest(entry: &Entry) -> Option<Call> {
    let fits = |check: Check| {
        let is_bounded = check.problems().iter().any(|it| matches!(it.cause(), Cause::Bound(_)));
        assert!(!is_bounded, "an ordinary value for {:?} is refused: {check}", entry.tool());
        check.outcome() == Outcome::Accepted
    };
    let tool = entry.definition()?.to_value();
    let examples = |schema| Fill::ALL.map(|fill| example(schema, fill));
    for structure in tool.get("outputSchema").into_iter().flat_map(examples) {
        let result = json!({"content": [], "structuredContent": structure});
        fits(entry.check_result(result.to_string().as_bytes()));
    }
    let values = examples(&tool["inputSchema"]).into_iter();
    let values = values.filter(|value| fits(entry.check_arguments(value)));
    let value = values.max_by_key(|value| value.to_string().len())?;
    let bare = jsonschema::validator_for(&tool["inputSchema"]).ok()?;
    Some(Call { entry: entry.clone(), bare, text: value.to_string(), value })
}
