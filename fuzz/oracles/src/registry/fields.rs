//! How the fields of two cleaned schemas differ, found by following every path, however often it
//! comes to the same place.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::Value;
use toolsieve_judge::schema::{self, inside};

use crate::drawing::members;

/// A subschema, and whether it applies whatever branch is taken.
type Place<'s> = (&'s Value, bool);

/// An event's code and its field, and the last step of the path to that.
pub(super) type Difference = (&'static str, String, String);

/// What a schema says about one value.
#[derive(Default)]
struct Described<'s> {
    wording: BTreeSet<&'s str>,
    /// By the step that leads to each value inside: whether it is required, and its subschemas.
    inside: BTreeMap<String, (bool, Vec<Place<'s>>)>,
}

/// The differences down to the level at which `steps` run out, and whether those are all.
pub(super) fn compare(old: &Value, new: &Value, mut steps: usize) -> (Vec<Difference>, bool) {
    let mut level = vec![(String::new(), vec![(old, true)], vec![(new, true)])];
    let mut found = Vec::new();
    while !level.is_empty() {
        let above = found.len();
        for (path, before, after) in std::mem::take(&mut level) {
            let (was, is) = (describe(old, before, &mut steps), describe(new, after, &mut steps));
            let (Some(was), Some(mut is), ..200) = (was, is, path.len()) else {
                found.truncate(above);
                return (found, false);
            };
            let mut note = |code, step: &str| {
                let field = path.clone() + step;
                let field = field.strip_prefix('.').unwrap_or(&field);
                let shown = if field.is_empty() { "inputSchema" } else { field };
                found.push((code, shown.to_owned(), step.trim_start_matches('.').to_owned()));
            };
            if was.wording != is.wording {
                note("description-changed", "");
            }
            let is_new = |step| !was.inside.get(step).is_some_and(|it: &(bool, _)| it.0);
            let required = is.inside.iter().filter(|(step, it)| it.0 && is_new(*step));
            required.for_each(|(step, _)| note("required-field-added", step));
            for (step, (_, before)) in was.inside {
                // Only a property or a position can be removed. The other steps have a mark.
                match is.inside.remove(&step) {
                    Some(it) => level.push((path.clone() + &step.replace('\0', ""), before, it.1)),
                    None if step.starts_with('\0') => {}
                    None => note("field-removed", &step),
                }
            }
        }
    }
    (found, true)
}

fn describe<'s>(
    root: &'s Value,
    mut open: Vec<Place<'s>>,
    steps: &mut usize,
) -> Option<Described<'s>> {
    let (mut described, mut reached) = (Described::default(), HashSet::new());
    while let Some((at, is_certain)) = open.pop() {
        described.wording.extend(at["description"].as_str());
        for name in inside(&at["required"]).filter_map(Value::as_str) {
            *steps = steps.checked_sub(1 + name.len() / 32)?;
            described.inside.entry(format!(".{name}")).or_default().0 |= is_certain;
        }
        *steps = steps.checked_sub(1 + at["description"].as_str().map_or(0, str::len) / 32)?;
        let target = schema::target(root, at)
            .filter(|&it| reached.insert((std::ptr::from_ref(it), is_certain)));
        open.extend(target.map(|it| (it, is_certain)));
        // `anyOf: [X, null]` is how an optional X is written.
        let branches = inside(&at["anyOf"]).chain(inside(&at["oneOf"]));
        let is_single = branches.filter(|it| it["type"] != "null").count() == 1;
        for (keyword, held) in members(at) {
            for (key, child) in schema::in_any_dialect(keyword, held) {
                let key = key.unwrap_or_default();
                let step = match keyword.as_str() {
                    "properties" => format!(".{key}"),
                    "prefixItems" => format!("[{key}]"),
                    "items" | "contains" | "unevaluatedItems" => "\0[]".to_owned(),
                    "propertyNames" => "\0.(names)".to_owned(),
                    _ if keyword.ends_with("Properties") => "\0.*".to_owned(),
                    "not" | "contentSchema" | "$defs" | "definitions" => continue,
                    _ => {
                        let is_part = keyword == "allOf" || keyword.ends_with("Of") && is_single;
                        open.push((child, is_certain && is_part));
                        continue;
                    }
                };
                *steps = steps.checked_sub(1 + key.len() / 32)?;
                let place = (child, is_certain && keyword != "contains");
                described.inside.entry(step).or_default().1.push(place);
            }
        }
    }
    Some(described)
}
