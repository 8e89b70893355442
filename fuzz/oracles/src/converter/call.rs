//! The oracle for code that passes a call on: valid arguments must reach the server as they came.

use serde_json::Value;
use toolsieve_judge::schema::step;
use toolsieve_judge::value::order;
use toolsieve_judge::with_ample_stack;

use super::validator::Questions;
use super::{Fault, Kind, Verdict};

/// The calls for one schema. The subject is asked once for each.
const MOST_CALLS: usize = 24;

impl Questions {
    /// Some of the values that fit: the first, and an even share of the rest.
    pub fn calls(&self) -> Vec<&Value> {
        let fitting = self.values.iter().zip(&self.fits).filter(|(_, fits)| **fits);
        let mut calls: Vec<&Value> = fitting.map(|(value, _)| value).collect();
        let rest = calls.split_off(calls.len().min(MOST_CALLS / 2));
        calls.extend(rest.iter().step_by(rest.len().div_ceil(MOST_CALLS / 2).max(1)));
        calls
    }

    /// Whether a second validator agrees that `call` fits. It is for the call that is to be reported.
    pub fn is_valid(&self, call: &Value) -> bool {
        with_ample_stack(|| self.readings.confirm(call, true))
    }

    /// Judges what `arrived` of a call that was `sent`. A declared default may be filled in.
    pub fn judge_call(&self, sent: &Value, arrived: &Value) -> Verdict {
        let mut verdict = Verdict { faults: Vec::new(), compared: true };
        if order(sent, arrived).is_eq() {
            return verdict;
        }
        let schema = &self.readings.0[0];
        let meetings = schema.meetings(arrived);
        let applying = |place: &str| {
            let here = meetings.iter().filter(|(_, it)| it == place);
            Vec::from_iter(here.filter_map(|(pointer, _)| schema.json.pointer(pointer)))
        };
        let mut pending = vec![(String::new(), Some(sent), Some(arrived))];
        while let Some((place, before, after)) = pending.pop() {
            let (rule, what) = match (before, after) {
                (Some(Value::Object(a)), Some(Value::Object(b))) => {
                    let names = a.keys().chain(b.keys().filter(|name| !a.contains_key(*name)));
                    let member = |it: &String| (place.clone() + &step(it), a.get(it), b.get(it));
                    pending.extend(names.map(member));
                    continue;
                }
                (Some(Value::Array(a)), Some(Value::Array(b))) if a.len() == b.len() => {
                    pending.extend(
                        (0..a.len()).map(|at| (format!("{place}/{at}"), a.get(at), b.get(at))),
                    );
                    continue;
                }
                (Some(a), Some(b)) if order(a, b).is_eq() => continue,
                (None, Some(added)) => {
                    let defaults = applying(&place).into_iter().filter_map(|it| it.get("default"));
                    // The default's own members may have been filled in too.
                    if let Some(default) = defaults.min_by_key(|it| order(it, added).is_ne()) {
                        pending.push((place, Some(default), after));
                        continue;
                    }
                    match added {
                        Value::Null => ("null-added", "gains a null"),
                        _ => ("added", "gains a member"),
                    }
                }
                (Some(Value::Null), None) => ("null-dropped", "loses a null"),
                (_, None) if !is_named(schema, sent, &place) => {
                    ("unnamed-dropped", "loses a member that the schema allows but does not name")
                }
                (_, None) => ("dropped", "loses a member"),
                (Some(a), Some(b)) if std::mem::discriminant(a) != std::mem::discriminant(b) => {
                    ("retyped", "has a value of another type")
                }
                _ => ("changed", "has another value"),
            };
            let message = format!("a valid call {what}, at {place:?}");
            verdict.add(Fault::new(Kind::Altered, rule, message, Some(sent.clone())));
        }
        if self.is_valid(sent) { verdict } else { Verdict::default() }
    }
}

/// Whether some `properties` has the member at `place`.
fn is_named(schema: &toolsieve_judge::Schema, call: &Value, place: &str) -> bool {
    let ending = format!("/properties/{}", place.rsplit('/').next().unwrap_or_default());
    schema.meetings(call).iter().any(|(pointer, it)| it == place && pointer.ends_with(&ending))
}

#[test]
fn only_a_declared_default_may_be_added() {
    use serde_json::json;

    let schema = json!({"properties": {"a": {}, "b": {"$ref": "#/$defs/b"}}, "$defs": {"b": {"default": 2}}});
    let questions = super::Judge::default().questions(&schema, &[], None).unwrap();
    for (sent, arrived, rules) in [
        (json!({"a": [1]}), json!({"a": [1.0], "b": 2}), &[][..]),
        (json!({}), json!({"b": 3}), &["changed"]),
        (json!({}), json!({"a": null}), &["null-added"]),
        (json!({"a": null}), json!({}), &["null-dropped"]),
        (json!({"a": 1, "c": 1}), json!({}), &["unnamed-dropped", "dropped"]),
        (json!({"a": "[1]"}), json!({"a": [1]}), &["retyped"]),
        (json!({"a": 9007199254740993u64}), json!({"a": 9007199254740992u64}), &["changed"]),
    ] {
        let faults = questions.judge_call(&sent, &arrived).faults;
        assert_eq!(Vec::from_iter(faults.iter().map(|it| it.rule)), rules, "{sent} and {arrived}");
    }
}
