//! Guarantee 6: what comes out is a valid tool of MCP 2026-07-28 with a valid schema, within the
//! limits and free of hidden text.

use std::collections::HashSet;

use serde_json::Value;
use toolsieve_core::Profile;

use super::judged::Judged;
use super::subject::{ALLOWED_PATTERN, Entry, Setup};
use crate::reference::FORMATS;
use crate::reference::NOTHING_TO_JUDGE;
use crate::reference::json::Spelling;
use crate::reference::schema::{self, inside};
use crate::reference::{measure, text};
use crate::{Tally, Violation, ensure, is_valid_tool};

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    for entry in judged.fresh(tally) {
        match &entry.definition {
            Some(definition) => {
                is_clean(judged.subject, entry, definition).and_then(|()| tally.pass())?
            }
            None => tally.skip(NOTHING_TO_JUDGE)?,
        }
    }
    Ok(())
}

fn is_clean(subject: &Setup, entry: &Entry, definition: &str) -> Result<(), Violation> {
    let Some((json, tool)) = entry.kept() else {
        return Err(Violation::new("not-json", definition));
    };
    ensure!(!json.repeats_a_key(), "repeated-key", "in {definition}");
    ensure!(json.spell(Spelling::Compact) == definition, "not-compact", "{definition}");
    ensure!(is_valid_tool(tool), "invalid", "{definition}");
    measure::roots(tool).try_for_each(is_plain)?;
    for (limit, used) in measure::usage(json, tool) {
        ensure!(
            used <= subject.limits.get(limit),
            format!("over-{limit}"),
            "{used} in {definition}"
        );
    }
    is_harmless(tool)?;
    ensure!(has_sound_headers(tool), "header", "in {definition}");
    if subject.profile == Profile::Strict {
        is_flat(tool, subject.switched)?;
    }
    accessors_agree(entry, tool)
}

/// 2020-12 with known words only, patterns that compile, and references that a validator finishes.
fn is_plain(root: &Value) -> Result<(), Violation> {
    let schemas = schema::all(root);
    let places: HashSet<_> = schemas.iter().map(|&it| std::ptr::from_ref(it)).collect();
    for &at in &schemas {
        for keyword in at.as_object().into_iter().flat_map(|keywords| keywords.keys()) {
            ensure!(schema::is_keyword(keyword), "unknown-keyword", "{keyword} in {root}");
        }
        let format = at["format"].as_str();
        ensure!(format.is_none_or(|it| FORMATS.contains(&it)), "unknown-format", "in {root}");
        let lands =
            schema::target(root, at).is_some_and(|it| places.contains(&std::ptr::from_ref(it)));
        ensure!(lands || at.get("$ref").is_none(), "dangling", "{} in {root}", at["$ref"]);
        for pattern in schema::patterns(at) {
            ensure!(schema::is_ecmascript(pattern), "pattern", "{pattern} does not compile");
        }
    }
    ensure!(schema::longest_chain(root).is_some(), "loop", "in {root}");
    Ok(())
}

fn is_harmless(tool: &Value) -> Result<(), Violation> {
    let hides = text::strings(tool).into_iter().any(text::hides);
    ensure!(!hides, "hidden-text", "in {tool}");
    let invisible = text::strings(tool).into_iter().any(text::has_unseen);
    ensure!(!invisible, "invisible-text", "in {tool}");
    let name = tool["name"].as_str().unwrap_or_default();
    let odd = |c: char| c.is_control() || text::is_invisible(c);
    ensure!(!name.trim().is_empty() && !name.contains(odd), "name", "{name:?} is passed on");
    // A host keeps its tools by name, as it keeps members by key.
    let pollutes = name == "__proto__"
        || text::descendants(tool).iter().any(|it| it.get("__proto__").is_some());
    ensure!(!pollutes, "proto", "in {tool}");
    for icon in inside(&tool["icons"]) {
        let source = icon["src"].as_str().unwrap_or_default().to_ascii_lowercase();
        ensure!(
            source.starts_with("https:") || source.starts_with("data:image/"),
            "icon",
            "{source}"
        );
    }
    Ok(())
}

/// The dialect of the `strict` profile.
fn is_flat(tool: &Value, allows_a_pattern: bool) -> Result<(), Violation> {
    let root = &tool["inputSchema"];
    let short =
        |it: &Value, most| it["description"].as_str().is_none_or(|it| it.chars().count() <= most);
    ensure!(short(tool, 500), "strict-text", "in {tool}");
    ensure!(root["additionalProperties"] == false, "strict-open", "{root}");
    let fields: Vec<_> = root["properties"].as_object().into_iter().flatten().collect();
    let flat = fields.len() <= 100 && schema::all(root).len() == fields.len() + 2;
    ensure!(flat && root.get("$ref").is_none(), "strict-nested", "{root}");
    let is_field =
        |name: &Value| name.as_str().is_some_and(|it| root["properties"].get(it).is_some());
    ensure!(inside(&root["required"]).all(is_field), "strict-required", "{root}");
    for (name, field) in fields {
        ensure!(is_strict_name(name), "strict-name", "{name}");
        ensure!(short(field, 300), "strict-text", "in {field}");
        let simple =
            matches!(field["type"].as_str(), Some("string" | "number" | "integer" | "boolean"));
        let members = || inside(&field["enum"]);
        let small =
            members().count() <= 100 && members().all(|it| it.is_string() || it.is_number());
        let capped = field["maxLength"].as_f64().is_none_or(|most| most <= 10_000.0);
        let listed =
            field.get("pattern").is_none_or(|it| allows_a_pattern && it == ALLOWED_PATTERN);
        ensure!(
            simple && small && capped && listed && field.get("$ref").is_none(),
            "strict-field",
            "{field}"
        );
    }
    Ok(())
}

/// RFC 9110's `token`.
pub(super) fn is_token(name: &str) -> bool {
    let is_legal = |c: char| c.is_ascii_graphic() && !r#""(),/:;<=>?@[\]{}"#.contains(c);
    !name.is_empty() && name.chars().all(is_legal)
}

/// Each `x-mcp-header` is a token of its own, on a simple value that only `properties` lead to.
fn has_sound_headers(tool: &Value) -> bool {
    let (mut reached, mut names, mut next) = (vec![&tool["inputSchema"]], HashSet::new(), 0);
    while let Some(&at) = reached.get(next) {
        reached.extend(inside(&at["properties"]));
        next += 1;
    }
    let is_simple =
        |name: &Value| ["string", "integer", "boolean", "null"].iter().any(|it| name == it);
    let all = measure::roots(tool).flat_map(schema::all);
    all.filter_map(|at| Some((at, at.get("x-mcp-header")?))).all(|(at, name)| {
        reached[1..].iter().any(|&it| std::ptr::eq(it, at))
            && (is_simple(&at["type"])
                || (at["type"].is_array() && inside(&at["type"]).all(is_simple)))
            && name.as_str().is_some_and(|it| is_token(it) && names.insert(it.to_lowercase()))
    })
}

pub(super) fn is_strict_name(name: &str) -> bool {
    let legal = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
    let special = name.starts_with(['.', '-']) || matches!(name, "constructor" | "prototype");
    legal && !special && (1..=128).contains(&name.len())
}

/// Every way to read a definition gives what its JSON says.
fn accessors_agree(entry: &Entry, tool: &Value) -> Result<(), Violation> {
    let (Some(definition), Some((json, _))) = (entry.tool.definition(), entry.kept()) else {
        return Err(Violation::new("accessor", format_args!("{entry} has no definition")));
    };
    let member = |key| json.get(key).map(|value| value.spell(Spelling::Compact));
    let agree = tool["name"] == definition.name()
        && entry.tool.name() == Some(definition.name())
        && tool["title"].as_str() == definition.title().as_deref()
        && tool["description"].as_str() == definition.description().as_deref()
        && member("inputSchema").as_deref() == Some(definition.input_schema())
        && member("outputSchema").as_deref() == definition.output_schema()
        && serde_json::to_string(definition).is_ok_and(|text| text == definition.as_json())
        && definition.to_value() == *tool;
    ensure!(agree, "accessor", "one of them differs from {tool}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::Oracle;
    use crate::intake::wrong::*;

    macro_rules! passing_on {
        ($keywords:literal) => {
            trip(Oracle::Clean, &tool_with(r#""minProperties":1"#), |subject, pages| {
                miswriting(subject, pages, r#""minProperties":1"#, $keywords)
            })
        };
    }

    #[test]
    fn each_kind_of_dirt_trips_it() {
        assert_eq!(passing_on!(r#""required":"a""#), "clean/invalid");
        assert_eq!(passing_on!(r##""allOf":[{"$ref":"#"}]"##), "clean/loop");
        assert_eq!(passing_on!(r##""$ref":"#/type""##), "clean/dangling");
        assert_eq!(passing_on!(r#""pattern":"(?P<a>b)""#), "clean/pattern");
        assert_eq!(passing_on!("\"const\":\"\u{e0041}\""), "clean/hidden-text");
        assert_eq!(passing_on!(r#""default":{"__proto__":1}"#), "clean/proto");
        assert_eq!(passing_on!("\"default\":\"a\u{1d173}\""), "clean/invisible-text");
        assert_eq!(passing_on!("\"default\":\"é\u{e0141}\""), "clean/invisible-text");
    }

    #[test]
    fn limits_that_are_ignored_trip_it() {
        let cause = trip(Oracle::Clean, &tool_with(r#""enum":[{},1,2]"#), |subject, pages| {
            read_honestly(&Setup { limits: Default::default(), ..subject.clone() }, pages)
        });
        assert_eq!(cause, "clean/over-enum_members");
    }
}
