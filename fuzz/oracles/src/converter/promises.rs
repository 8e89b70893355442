//! What a converter may promise to keep, beside the meaning.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use toolsieve_judge::Schema;
use toolsieve_judge::json::Json;
use toolsieve_judge::value::order;

use super::{Fault, Kind};

/// A further promise of a converter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Promise {
    /// Each description still stands at its part of a value. More may be added to it.
    Description,
    /// So does each default.
    Default,
    /// So does each format.
    Format,
    /// Properties stay in their order.
    Order,
    /// The converter does not change its argument.
    Input,
    /// No reference is left, unless the schema is recursive.
    NoRefs,
}

impl Promise {
    /// Every promise.
    pub const ALL: [Promise; 6] = [
        Promise::Description,
        Promise::Default,
        Promise::Format,
        Promise::Order,
        Promise::Input,
        Promise::NoRefs,
    ];

    /// Its name in flags and causes.
    pub const fn name(self) -> &'static str {
        match self {
            Promise::Description => "description",
            Promise::Default => "default",
            Promise::Format => "format",
            Promise::Order => "order",
            Promise::Input => "input",
            Promise::NoRefs => "no-refs",
        }
    }

    /// The fault of breaking it. `value` is what was lost, if that is one thing.
    pub fn broken(self, message: &str, value: Option<Value>) -> Fault {
        Fault::new(Kind::Lost, self.name(), message, value)
    }

    /// The breach, if it is one that the two schemas show.
    pub(super) fn check(self, before: &Schema, after: &Schema) -> Option<Fault> {
        match self {
            Promise::NoRefs => {
                let message = "the output has a reference, though the schema is not recursive";
                (after.has_references() && !before.is_recursive())
                    .then(|| self.broken(message, None))
            }
            Promise::Order | Promise::Input => None,
            _ => self.lost_note(before, after),
        }
    }

    /// Follows values into both schemas, so a note is found wherever its subschema has moved.
    fn lost_note(self, before: &Schema, after: &Schema) -> Option<Fault> {
        let (keyword, mut seen) = (self.name(), BTreeSet::new());
        let noted = |schema: &'_ Schema, value| {
            let at = |(pointer, place): (&str, String)| {
                let note = schema.json.pointer(pointer)?.get(keyword)?;
                Some((pointer.to_owned(), place, note.clone()))
            };
            Vec::from_iter(schema.meetings(value).into_iter().filter_map(at))
        };
        let fitting = before.values().iter().filter(|(_, fits)| *fits);
        fitting.map(|(value, _)| value).find_map(|value| {
            let ours = noted(before, value);
            let is_new = |pointer: &String| seen.insert(pointer.clone());
            let new: Vec<_> = ours.iter().map(|it| it.0.clone()).filter(is_new).collect();
            let theirs = if new.is_empty() { Vec::new() } else { noted(after, value) };
            let is_kept = |place: &str, note: &Value| {
                theirs.iter().filter(|it| it.1 == place).any(|it| match (self, note, &it.2) {
                    (Promise::Description, Value::String(a), Value::String(b)) => b.contains(a),
                    _ => order(note, &it.2).is_eq(),
                })
            };
            // Where a reference or `allOf` makes one subschema of two, either note may stand for both.
            let is_merged = |pointer: &str, place: &str| {
                let merges = |at: &str| {
                    at.contains("/allOf/")
                        || before.json.pointer(at).is_some_and(|it| it.get("$ref").is_some())
                };
                ours.iter().any(|(other, at, note)| {
                    at == place && (merges(other) || merges(pointer)) && is_kept(place, note)
                })
            };
            let (pointer, _, note) = ours.iter().find(|(pointer, place, note)| {
                new.contains(pointer) && !is_kept(place, note) && !is_merged(pointer, place)
            })?;
            let message = format!("the output lacks the {keyword} at \"#{pointer}\"");
            Some(self.broken(&message, Some(json!({keyword: note}))))
        })
    }
}

/// The breach of [`Promise::Order`], if the JSON of an `answer` has the properties of an object of
/// the `request` in another order. JavaScript sorts names that are numbers, so those do not count.
pub fn reordering(request: &str, answer: &str) -> Option<Fault> {
    fn orders(json: &Json, found: &mut Vec<Vec<String>>) {
        if let Some(Json::Object(members)) = json.get("properties") {
            let names = members.iter().map(|(name, _)| name.clone());
            found.push(names.filter(|name| name.parse::<u32>().is_err()).collect());
        }
        json.children().into_iter().for_each(|child| orders(child, found));
    }
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    orders(&Json::parse(request.as_bytes()).ok()?, &mut ours);
    orders(&Json::parse(answer.as_bytes()).ok()?, &mut theirs);
    let set = |names: &[String]| BTreeSet::from_iter(names.iter().cloned());
    let is_moved = |names: &&Vec<String>| {
        !theirs.contains(names) && theirs.iter().any(|it| set(it) == set(names))
    };
    let names = ours.iter().find(is_moved)?;
    let message = "the output has these properties in another order";
    Some(Promise::Order.broken(message, Some(names.clone().into())))
}

#[cfg(test)]
mod tests {
    use super::super::Judge;
    use super::*;

    #[test]
    fn a_note_may_move_and_may_not_go() {
        let text = |more: &str| json!({"type": "string", "format": "date", "default": "a", "description": more});
        let with = |a: Value| json!({"type": "object", "properties": {"a": a}, "$defs": {"a": text("One.")}});
        let judge = Judge { promises: Promise::ALL.into(), ..Judge::default() };
        let schema = with(json!({"$ref": "#/$defs/a"}));
        for (output, rules) in [
            (with(text("One. Two.")), &[][..]),
            (schema.clone(), &["no-refs"]),
            (
                with(json!({"type": "string", "default": "b"})),
                &["description", "default", "format"],
            ),
        ] {
            let faults = judge.judge(&schema, &[], &output).faults;
            assert_eq!(Vec::from_iter(faults.iter().map(|it| it.rule)), rules, "{output}");
        }
        let tree = json!({"type": "object", "properties": {"a": {"$ref": "#"}}});
        assert!(judge.judge(&tree, &[], &tree).faults.is_empty());
    }

    #[test]
    fn properties_that_are_sorted_have_lost_their_order() {
        let sent = r#"{"properties":{"b":{},"a":{},"1":{}}}"#;
        assert!(reordering(sent, r#"{"items":{"properties":{"1":{},"b":{},"a":{}}}}"#).is_none());
        assert!(reordering(sent, r#"{"properties":{"1":{},"a":{},"b":{}}}"#).is_some());
    }
}
