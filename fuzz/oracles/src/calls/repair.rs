//! `repair_call` mends arguments that were sent as JSON text or as null, and nothing else.

use serde_json::{Map, Value};
use toolsieve_core::call::Outcome;
use toolsieve_core::registry::Entry;
use toolsieve_judge::schema::{self, Reach};

use crate::{Violation, ensure};

const MOST_SPOILT: usize = 64;

/// Whatever is made of a call, or of that call with all its arguments as text, fits.
pub(super) fn fits(entry: &Entry, call: &Value) -> Result<(), Violation> {
    let members = call.as_object().into_iter().flatten();
    let encoded: Value =
        members.map(|(key, it)| (key, as_text(it).unwrap_or(it.clone()))).collect();
    for text in [call.to_string(), encoded.to_string()] {
        let (before, repaired) =
            (entry.check_call(text.as_bytes()), entry.repair_call(text.as_bytes()));
        let is_right = repaired.as_ref().is_none_or(|it| {
            let fits = entry.check_call(it.as_bytes()).outcome() == Outcome::Accepted;
            fits && before.outcome() != Outcome::Accepted && !it.contains(['\n', '\r'])
        });
        ensure!(is_right, "repair", "{text} becomes {repaired:?}");
    }
    Ok(())
}

fn as_text(value: &Value) -> Option<Value> {
    (!value.is_string() && !value.is_null()).then(|| format!(" {value:#}").into())
}

/// A fitting call comes back when its arguments are sent as text and the absent ones as null,
/// wherever that is refused: each alone, and all at once.
pub(super) fn undoes(
    repair: impl Fn(&[u8]) -> Option<String>,
    entry: &Entry,
    root: &Value,
    call: &Map<String, Value>,
) -> Result<(), Violation> {
    let with = |changes: &[(&String, Value)]| {
        let mut spoilt = call.clone();
        spoilt.extend(changes.iter().map(|(key, it)| ((*key).clone(), it.clone())));
        Value::Object(spoilt).to_string()
    };
    let named = root["properties"].as_object().into_iter().flat_map(Map::keys);
    let nulls = named.filter(|key| !call.contains_key(*key)).map(|key| (key, Value::Null));
    let texts = call.iter().filter_map(|(key, it)| Some((key, as_text(it)?)));
    let mut changes = Vec::from_iter(texts.chain(nulls).take(MOST_SPOILT));
    changes.retain(|change| {
        let check = entry.check_call(with(std::slice::from_ref(change)).as_bytes());
        let is_there = check.problems().iter().all(|it| it.pointer() == schema::step(change.0));
        check.outcome() == Outcome::Refused && is_there
    });
    // Under a union or a condition, one argument decides what another must be.
    let is_plain =
        root.get("$ref").is_none() && schema::children(root).all(|it| it.0 != Reach::Same);
    // serde_json may read a float back one step off.
    let wanted: Option<Value> = serde_json::from_str(&with(&[])).ok();
    let all = (is_plain && changes.len() > 1).then_some(&changes[..]);
    for spoilt in changes.chunks(1).take(3).chain(all).map(with) {
        let repaired = repair(spoilt.as_bytes());
        let is_undone = repaired.as_ref().and_then(|it| serde_json::from_str(it).ok()) == wanted;
        ensure!(is_undone, "not-repaired", "{spoilt} becomes {repaired:?}");
    }
    Ok(())
}

#[test]
fn a_repair_of_only_one_argument_trips_it() {
    let integer = serde_json::json!({"type": "integer"});
    let root = serde_json::json!({"properties": {"a": integer, "b": integer}});
    let list = format!(r#"[{{"name":"t","inputSchema":{root}}}]"#);
    let registry = super::registry(&toolsieve_core::intake(list.as_bytes()), &["lax"]);
    let person = toolsieve_core::registry::Audience::Person;
    let entry = registry.tool(person, "lax", "t", std::time::UNIX_EPOCH).unwrap();
    let call = serde_json::from_str(r#"{"a":1}"#).unwrap();
    assert_eq!(undoes(|it| entry.repair_call(it), entry, &root, &call), Ok(()));
    let one = |it: &[u8]| entry.repair_call(it).filter(|_| it.len() < 17);
    assert_eq!(undoes(one, entry, &root, &call).unwrap_err().cause(), "/not-repaired");
}
