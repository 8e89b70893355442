//! Whether something is a schema, and if not, which fault that is.

use serde_json::{Value, json};
use toolsieve_judge::schema::{is_ecmascript, patterns, target};
use toolsieve_judge::{Schema, Unread, with_ample_stack};

use super::shape::known_keyword;
use super::sites::sites;
use super::{Change, Fault};

/// Whether `schema` is fit to be an `inputSchema`: valid in its dialect, for an object, with
/// patterns that compile, and with references that all resolve within it and do not only go round.
pub fn is_valid_schema(schema: &Value) -> bool {
    let is_dialect = |uri: &str| {
        let path = uri.trim_end_matches('#').split_once("://json-schema.org/draft");
        path.is_some_and(|(scheme, path)| {
            ["http", "https"].contains(&scheme) && path.ends_with("/schema")
        })
    };
    schema["type"] == "object"
        && schema["$schema"].as_str().is_none_or(is_dialect)
        && with_ample_stack(|| {
            sites(schema).iter().flat_map(|site| patterns(site.schema)).all(is_ecmascript)
                && Schema::check(schema, true).is_ok()
                && schema.get("$schema").is_none_or(|dialect| has_valid_targets(schema, dialect))
        })
}

/// The meta-schema of an old draft does not look into `$defs`, though a reference may lead there.
fn has_valid_targets(schema: &Value, dialect: &Value) -> bool {
    sites(schema).iter().filter_map(|site| target(schema, site.schema)).all(|part| {
        let held = json!({"$schema": dialect, "definitions": {"a": part}});
        !matches!(Schema::check(&held, false), Err(Unread::Malformed { .. }))
    })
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
    Some(Fault { keyword, ..Fault::new(Change::Invalid, rule, message, None) })
}
