//! Whether something is a schema, and if not, which fault that is.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Value, json};
use toolsieve_judge::schema::{is_ecmascript, patterns};
use toolsieve_judge::text::descendants;
use toolsieve_judge::value::replacing;
use toolsieve_judge::{Schema, Unread, with_ample_stack};

use super::shape::known_keyword;
use super::sites::sites;
use super::{Fault, Kind};

/// Whether `schema` is fit to be an `inputSchema`: for an object, with references that all resolve
/// within it and do not only go round. It and all that they reach must be valid in its dialect,
/// with patterns that compile.
pub fn is_valid_schema(schema: &Value) -> bool {
    let is_dialect = |uri: &str| {
        let path = uri.trim_end_matches('#').split_once("://json-schema.org/draft");
        path.is_some_and(|(scheme, path)| {
            ["http", "https"].contains(&scheme) && path.ends_with("/schema")
        })
    };
    let is_valid = |read: Rc<Schema>| {
        // No meta-schema looks into data or unknown keywords, though a reference may lead there.
        let targets = BTreeSet::from_iter(read.references().map(|(_, to)| to));
        let reached = targets.into_iter().map(|to| (to, schema.pointer(to).cloned()));
        let mut held = json!({"definitions": Value::from_iter(reached)});
        schema.get("$schema").into_iter().for_each(|it| held["$schema"] = it.clone());
        let mut all = sites(schema).into_iter().chain(sites(&held));
        all.all(|site| patterns(site.schema).all(is_ecmascript))
            && !matches!(Schema::check(&held, false), Err(Unread::Malformed { .. }))
    };
    schema["type"] == "object"
        && schema["$schema"].as_str().is_none_or(is_dialect)
        && with_ample_stack(|| Schema::check(schema, true).is_ok_and(is_valid))
}

/// `None` if the output may well be valid.
pub(super) fn fault(unread: &Unread) -> Option<Fault> {
    let (rule, keyword) = match unread {
        Unread::Dangling(_) => ("dangling-reference", ""),
        Unread::Loop => ("reference-loop", ""),
        Unread::Ambiguous(_) => ("repeated-identifier", ""),
        Unread::Dialect(_) => ("malformed", "$schema"),
        Unread::Malformed { pointer, .. } => {
            ("malformed", pointer.rsplit('/').find_map(known_keyword).unwrap_or_default())
        }
        Unread::NotJson(_) | Unread::TooLarge => return None,
    };
    let message = format!("the converter gave a schema that {unread}");
    Some(Fault { keyword, ..Fault::new(Kind::Invalid, rule, message, None) })
}

/// A double that is exactly an integer of `schema` has lost nothing, though the shortest decimal
/// that it is printed as may be another number.
pub(super) fn with_exact_integers<'a>(answer: &'a Value, schema: &Value) -> Cow<'a, Value> {
    let double = |it: &Value| it.as_f64().filter(|double| double.abs() > 2f64.powi(53));
    let is_exact = |it: &&Value| {
        let integer = it.as_number().and_then(serde_json::Number::as_i128);
        integer.is_some() && integer == double(it).map(|double| double as i128)
    };
    let own = descendants(schema);
    let integers = Vec::from_iter(own.iter().copied().filter(is_exact));
    let exact = |it: &Value| integers.iter().find(|own| it.is_f64() && own.as_f64() == it.as_f64());
    match integers.is_empty() {
        true => Cow::Borrowed(answer),
        false => Cow::Owned(replacing(answer, &mut |it| {
            exact(it).filter(|_| !own.contains(&it)).map(|&own| own.clone())
        })),
    }
}
