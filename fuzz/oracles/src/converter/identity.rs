//! What tells one bug of a converter from another: what its schema needs, and what was changed.

use std::collections::BTreeSet;

use serde_json::Value;
use toolsieve_engine::{Failure, Identity};
use toolsieve_judge::schema::{all, holds_by_name, holds_schemas, in_any_dialect, step};
use toolsieve_judge::{Schema, is_constraint};

use super::PASSED_ON;
use super::forms::Output;
use super::shape::{Shape, is_telling};
use super::sites::{DEFINITIONS, members, parts};

/// The keywords that shrinking puts in the place of others.
pub const STAND_INS: [&str; 3] = ["type", "minimum", "required"];
/// The forms that code may not expect at all: another type of JSON than a keyword usually holds,
/// and a keyword's name where it is no keyword.
const FORMS: [&str; 5] =
    ["keyword-as-data", "keyword-as-name", "boolean-schema", "items-list", "type-list"];
/// The provider's rules that are broken by not visiting a subschema.
const NOT_VISITED: &[&str] = &["object-open", "optional", "items-missing", "properties-missing"];

/// One keyword in which an output differs from its schema.
#[derive(Debug)]
pub struct Edit {
    /// The JSON pointer of the subschema, in both.
    pub pointer: String,
    /// As in `-allOf`, `+anyOf` or, for another value, `~enum`. To lose one property is
    /// `-properties`. All that is done to resolve a reference is `~$ref`, and all that is done to
    /// merge an `allOf` is `-allOf`. A union that is merged into one schema is `^anyOf`.
    pub name: String,
    keyword: String,
}

/// All that a converter has done to `schema`, if it gave this `answer`.
pub fn edits(schema: &Value, answer: &Value) -> Vec<Edit> {
    let (output, mut found) = (Output::of_tool(answer, false).schema, Vec::new());
    if output.is_object() {
        compare("", schema, &output, &mut found);
    }
    found
}

/// The names of the edits that a failure comes with.
#[derive(Debug)]
pub struct Edits {
    /// Those of keywords that can name a bug.
    pub telling: BTreeSet<String>,
    /// Those that are each enough for the failure.
    pub harmful: BTreeSet<String>,
}

impl Edits {
    /// The edits that led from `schema` to the output of `failure`.
    pub fn of(schema: &Value, failure: &Failure) -> Edits {
        let output = &Output::of_tool(&failure.evidence["output"], false).schema;
        let all = edits(schema, output);
        let refuses = |it: &Value| match failure.kind() {
            "invalid" => Some(Schema::check(it, false).is_err()),
            "narrowed" | "loosened" => {
                Some(!Schema::of(it).ok()?.accepts(&failure.evidence["value"])?)
            }
            _ => None,
        };
        // One side takes the value. An edit is harmful if the other side's keyword changes that.
        let (lax, strict) =
            if failure.kind() == "loosened" { (output, schema) } else { (schema, output) };
        let is_harmful = |name: &str| {
            let mut mixed = lax.clone();
            for Edit { pointer, keyword, .. } in all.iter().filter(|it| it.name == name) {
                if let Some(Value::Object(keywords)) = mixed.pointer_mut(pointer) {
                    keywords.remove(keyword);
                    let theirs = strict.pointer(pointer).and_then(|it| it.get(keyword));
                    keywords.extend(theirs.map(|held| (keyword.clone(), held.clone())));
                }
            }
            refuses(&mixed) == Some(true)
        };
        let names = BTreeSet::from_iter(all.iter().map(|it| it.name.clone()));
        let is_sound = !all.is_empty() && refuses(lax) == Some(false);
        let harmful = names.iter().filter(|it| is_sound && is_harmful(it)).cloned().collect();
        // Every schema has `properties`, but to drop one of them is a bug of its own.
        let is_partial = |it: &Edit| {
            it.name == "-properties"
                && output.pointer(&format!("{}/properties", it.pointer)).is_some()
        };
        let telling = all.iter().filter(|it| is_telling(&it.name[1..]) || is_partial(it));
        Edits { harmful, telling: telling.map(|it| it.name.clone()).collect() }
    }
}

fn compare(pointer: &str, ours: &Value, theirs: &Value, found: &mut Vec<Edit>) {
    let keywords = members(ours).chain(members(theirs)).map(|(keyword, _)| keyword);
    let is_gone = |keyword: &str| ours.get(keyword).is_some() && theirs.get(keyword).is_none();
    let has_left_a_trace = |branch| {
        members(branch)
            .any(|(it, held)| theirs.get(it).is_some_and(|new| it != "type" || new == held))
    };
    let mark = |union: &str| {
        let branches = ours[union].as_array().filter(|it| it.len() > 1 && union != "allOf");
        if branches.is_some_and(|it| it.iter().all(has_left_a_trace)) { '^' } else { '-' }
    };
    for keyword in BTreeSet::from_iter(keywords) {
        let has_it =
            |union: &str| parts(&ours[union]).iter().any(|(_, part)| part.get(keyword).is_some());
        let is_part = |union: &str| union == keyword || (!is_gone(keyword) && has_it(union));
        let merged = ["allOf", "anyOf", "oneOf"].into_iter().find(|it| is_gone(it) && is_part(it));
        let name = match (ours.get(keyword), theirs.get(keyword), merged) {
            (old, new, _) if old == new => continue,
            _ if is_gone("$ref") => "~$ref".to_owned(),
            (.., Some(union)) => format!("{}{union}", mark(union)),
            (Some(old), Some(new), _) => {
                let [old, new] = [old, new].map(|held| in_any_dialect(keyword, held));
                let pairs = old.iter().zip(&new).filter(|(old, new)| old != new);
                let is_edited = |((a, old), (b, new)): (&(_, &Value), &(_, &Value))| {
                    a == b && old.is_object() && new.is_object()
                };
                if !old.is_empty() && old.len() == new.len() && pairs.clone().all(is_edited) {
                    for ((key, old), (_, new)) in pairs {
                        let last = key.as_deref().map(step).unwrap_or_default();
                        compare(&format!("{pointer}/{keyword}{last}"), old, new, found);
                    }
                    continue;
                }
                let has_lost_one = holds_by_name(keyword) && new.len() < old.len();
                format!("{}{keyword}", if has_lost_one { '-' } else { '~' })
            }
            (old, ..) => format!("{}{keyword}", if old.is_some() { '-' } else { '+' }),
        };
        found.push(Edit { pointer: pointer.to_owned(), name, keyword: keyword.to_owned() });
    }
}

/// Whether the code in `sources` reads schemas, and yet never names this keyword.
fn is_unknown(keyword: &str, sources: &[String]) -> bool {
    let names = |word: &str| {
        let forms = [format!("\"{word}\""), format!("'{word}'"), format!(".{word}")];
        sources.iter().any(|code| forms.iter().any(|form| code.contains(form)))
    };
    ["type", "properties", "required", "items"].into_iter().all(names) && !names(keyword)
}

/// The identity of the bug for which the shrunk `schema` fails so. `sources` is the subject's code.
pub fn identify(schema: &Value, failure: &Failure, sources: &[String]) -> Identity {
    let Failure { cause, symptom, place, .. } = failure;
    let (shape, Edits { harmful, telling }) = (Shape::of(schema), Edits::of(schema, failure));
    let (name, rule) = (shape.name(), cause.split('/').nth(1).unwrap_or_default());
    let gist = failure.gist(schema.to_string().as_bytes());
    let has = |feature: &str| shape.features().any(|it| it == feature);
    let mut marks = match failure.kind() {
        // One line can fail for several reasons, which differ both in input and in message.
        "raised" => [&name, &gist].map(|reason| format!("{symptom}@{place} {reason}")).into(),
        "narrowed" | "loosened" if !name.contains("$ref-") => {
            let is_stand_in = |it: &&String| it.starts_with('-') && STAND_INS.contains(&&it[1..]);
            let own = Vec::from_iter(harmful.iter().filter(|it| !is_stand_in(it)));
            vec![format!("{cause} {own:?}")]
        }
        // A reference dangles because its target is gone, or because that is in a new union.
        "invalid" => {
            let is_moved = telling.iter().any(|it| it.starts_with('+') && it.ends_with("Of"));
            vec![format!("{cause}{}", if is_moved { " moved" } else { "" })]
        }
        _ => vec![cause.clone()],
    };
    // One wrong edit can refuse too much here, and too little there.
    let rewrite = |edit: &String| {
        // Any subschema stands under one of these, so they say nothing about what is done to it.
        let (keyword, is_merged) = (&edit[1..], edit.starts_with('^'));
        let is_holder =
            holds_schemas(keyword) && keyword != "properties" && !DEFINITIONS.contains(&keyword);
        (is_holder && !edit.starts_with('+')).then(|| format!("rewrites {keyword} {is_merged}"))
    };
    // A property can be lost for its schema, or for a name that shrinking could not make plain.
    let names = all(schema).into_iter().flat_map(|it| members(&it["properties"]));
    let for_name = harmful.contains("-properties") && { names }.any(|(name, _)| name.len() != 1);
    let blamed = harmful.get(&format!("+{}", symptom.rsplit(' ').next().unwrap_or_default()));
    let only_holds = |it: &str| holds_schemas(it) || it.starts_with("$ref") || it.is_empty();
    marks.extend(blamed.or(harmful.first().filter(|_| harmful.len() == 1)).map(|edit| {
        // What is added to one subschema clashes with another, whichever keyword holds that.
        let is_addition = edit.starts_with('+') && name.split('+').all(only_holds);
        let of_any_shape = if is_addition { Some(edit.clone()) } else { rewrite(edit) };
        let is_apart = !is_addition && name.contains("$ref");
        of_any_shape.filter(|_| !is_apart).unwrap_or_else(|| format!("{edit} for {name}"))
    }));
    marks.iter_mut().filter(|_| for_name).for_each(|mark| mark.push_str(" for its name"));
    let hints = match failure.kind() {
        _ if name.starts_with("keyword-as-") => vec![format!("trips over {name}")],
        // Code that does not expect a form trips over it in many places, and one line may stand in several.
        "raised" => {
            let form = FORMS.into_iter().find(|form| has(form));
            let line = place.split_once('#').map(|(_, line)| format!("{symptom} on {line} {gist}"));
            Vec::from_iter(form.map(|form| format!("trips over {form}")).or(line))
        }
        // Code cannot tell apart the keywords that it does not know.
        "loosened" if name.split('+').any(|it| is_constraint(it) && is_unknown(it, sources)) => {
            vec!["unknown keyword".to_owned()]
        }
        // What is wrong in writing a reference out shows in both directions.
        "narrowed" | "loosened" if name.contains("$ref") => {
            let is_inlined = !failure.evidence["output"].to_string().contains("\"$ref\"");
            Vec::from_iter(is_inlined.then(|| format!("inlines {name}")))
        }
        // It also leaves the references dangling that lead into what it has moved.
        "invalid" => {
            let is_beside = has("$ref-sibling") && harmful.iter().any(|it| rewrite(it).is_some());
            let beside = is_beside.then(|| "loosened/$ref-sibling".to_owned());
            harmful.iter().filter_map(rewrite).chain(beside).collect()
        }
        "refused-by-provider" => vec![match rule {
            _ if PASSED_ON.contains(&rule) => "passed on".to_owned(),
            _ if NOT_VISITED.contains(&rule) && (shape.is_odd() || has("$defs")) => {
                format!("not visited {name}")
            }
            "items-missing" | "properties-missing" => "left empty".to_owned(),
            "type-missing" if shape.is_odd() => "left untyped".to_owned(),
            _ => cause.clone(),
        }],
        _ => Vec::new(),
    };
    // A symptom that is its own cause says all that there is to say.
    let has_needs = symptom != cause || failure.kind() == "raised";
    let needs = shape.needs().into_iter().filter(|_| has_needs).map(str::to_owned);
    Identity { needs: needs.collect(), marks, hints }
}

#[test]
fn a_schema_with_a_name_is_not_taken_for_a_tool() {
    let schema = serde_json::json!({"type": "object", "name": "a", "required": ["b"]});
    assert!(edits(&schema, &schema).is_empty());
}

#[test]
fn a_property_that_is_lost_for_its_name_is_another_bug() {
    use serde_json::json;

    let marks = |name: &str, kind: &str| {
        let schema = json!({"type": "object", "properties": {name: {"type": kind}}});
        let output = json!({"type": "object", "properties": {}});
        let evidence = json!({"output": output, "value": {name: 1}});
        identify(&schema, &Failure::new("loosened/type", "").with_evidence(evidence), &[]).marks
    };
    assert_eq!(marks("a", "object")[0], marks("b", "array")[0]);
    assert!(marks("valueOf", "string").iter().all(|it| !marks("a", "object").contains(it)));
}

#[test]
fn only_the_edit_that_the_value_shows_is_harmful() {
    use serde_json::json;

    let schema = json!({"title": "A", "properties": {"a": {"maxLength": 1, "format": "x"}}});
    let output = json!({"properties": {"a": {"minLength": 1, "format": "y"}}});
    for (kind, value, harmful) in [("loosened", "aa", "-maxLength"), ("narrowed", "", "+minLength")]
    {
        let evidence = json!({"output": output, "value": {"a": value}});
        let edits = Edits::of(&schema, &Failure::new(kind, "").with_evidence(evidence));
        assert_eq!(Vec::from_iter(edits.harmful), [harmful]);
        assert_eq!(
            Vec::from_iter(edits.telling),
            ["+minLength", "-maxLength", "-title", "~format"]
        );
    }
}
