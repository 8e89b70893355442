//! Ordinary calls: their cost beside the bare validator's, and their distance from the bound.

use std::hint::black_box;
use std::time::{Duration, UNIX_EPOCH};

use cpu_time::ThreadTime;
use serde_json::Value;
use toolsieve_benches::verdict::{BETWEEN_PROCESSORS, Verdict, best_and_noise, margin};
use toolsieve_core::Code;
use toolsieve_core::call::{Cause, Outcome};
use toolsieve_core::registry::{Audience, Entry, Registry};

use crate::example::{Fill, example};

const MOST_RATIO: f64 = 1.5;
const ROUNDS: usize = 30;
/// Each call is repeated, so that the figure is the check's and not that of a cold cache.
const REPEATS: usize = 20;

struct Call<'r> {
    entry: &'r Entry,
    bare: jsonschema::Validator,
    value: Value,
    text: Vec<u8>,
}

/// Prints the figures for `lists`, and says whether they are within the budget.
pub(crate) fn measure(name: &str, lists: &[Vec<u8>]) -> bool {
    let mut registry = Registry::default();
    for (index, list) in lists.iter().enumerate() {
        registry.refresh(&index.to_string(), toolsieve_core::intake(list), UNIX_EPOCH);
    }
    let entries: Vec<&Entry> = registry.tools(Audience::Person, UNIX_EPOCH).collect();
    let calls: Vec<Call<'_>> = entries.iter().filter_map(|entry| fullest_call(entry)).collect();
    println!("{name}: {} tools, {} of them with a call that fits", entries.len(), calls.len());

    let parse = |call: &Call<'_>| serde_json::from_slice::<Value>(&call.text).unwrap();
    let parsed = ratio(
        "parsed",
        &calls,
        |call| call.entry.check_arguments(&call.value),
        |call| call.bare.is_valid(&call.value),
    );
    let text = ratio(
        "as text",
        &calls,
        |call| call.entry.check_call(&call.text),
        |call| call.bare.is_valid(&parse(call)),
    );

    let count = |what: &str, is: &dyn Fn(&Entry) -> bool| {
        let count = entries.iter().filter(|entry| is(entry)).count();
        println!("  {what}: {count} ({:.2}%)", 100.0 * count as f64 / entries.len() as f64);
        count
    };
    let bounded = count("meet a bound or do not compile", &meets_a_bound);
    count("have flagged wording", &|entry| {
        entry.tool().has(Code::WordingOverride) || entry.tool().has(Code::WordingSecrets)
    });
    count("ask for confirmation", &|entry| registry.needs_confirmation(entry));
    parsed.max(text) != Verdict::Over && bounded == 0
}

fn values(schema: Option<&str>) -> Vec<Value> {
    let schema = schema.and_then(|schema| serde_json::from_str(schema).ok());
    schema.map_or_else(Vec::new, |schema| Fill::ALL.map(|fill| example(&schema, fill)).into())
}

fn fullest_call(entry: &Entry) -> Option<Call<'_>> {
    let schema = entry.definition()?.input_schema();
    let fits = |value: &Value| entry.check_arguments(value).outcome() == Outcome::Accepted;
    let value = values(Some(schema))
        .into_iter()
        .filter(fits)
        .max_by_key(|value| value.to_string().len())?;
    let bare = jsonschema::validator_for(&serde_json::from_str(schema).ok()?).ok()?;
    Some(Call { entry, bare, text: value.to_string().into_bytes(), value })
}

/// Whether any call or result, fitting or just missing, is refused without its place.
fn meets_a_bound(entry: &Entry) -> bool {
    let Some(definition) = entry.definition() else { return false };
    let calls = values(Some(definition.input_schema()))
        .into_iter()
        .map(|value| entry.check_arguments(&value));
    let result =
        |value| entry.check_result(format!(r#"{{"structuredContent":{value}}}"#).as_bytes());
    let mut checks = calls.chain(values(definition.output_schema()).into_iter().map(result));
    checks.any(|check| {
        let words = check.to_string();
        let past =
            check.problems().iter().any(|problem| matches!(problem.cause(), Cause::Bound(_)));
        past || words.contains("pass the bound") || words.contains("cannot be compiled")
    })
}

/// Takes the best round of each, in turns.
fn ratio<A, B>(
    name: &str,
    calls: &[Call<'_>],
    ours: impl Fn(&Call<'_>) -> A,
    bare: impl Fn(&Call<'_>) -> B,
) -> Verdict {
    let each = |time: Duration| time.as_nanos() as f64 / (calls.len() * REPEATS) as f64;
    let rounds = (0..ROUNDS).map(|_| (each(time(calls, &ours)), each(time(calls, &bare))));
    let (ours, bare): (Vec<_>, Vec<_>) = rounds.unzip();
    let [(ours, our_noise), (bare, bare_noise)] = [ours, bare].map(best_and_noise);
    let margin = margin(our_noise + bare_noise, BETWEEN_PROCESSORS);
    let verdict = Verdict::of(ours / bare, MOST_RATIO, margin);
    println!(
        "  {name}: {ours:.0} ns a call, the bare validator {bare:.0} ns: {:.2} times  {}",
        ours / bare,
        verdict.mark()
    );
    verdict
}

fn time<T>(calls: &[Call<'_>], check: impl Fn(&Call<'_>) -> T) -> Duration {
    let start = ThreadTime::now();
    for call in calls {
        (0..REPEATS).for_each(|_| drop(black_box(check(black_box(call)))));
    }
    start.elapsed()
}
