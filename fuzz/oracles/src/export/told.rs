//! The model is told of each tool under its own name and in its own words, as far as the provider
//! allows. Whatever else happens to a tool has its finding.

use std::sync::LazyLock;

use serde_json::Value;
use toolsieve_core::export::{Export, ExportedTool, Exporter, Provider};
use toolsieve_core::{Code, Definition, Severity, ToolList};
use toolsieve_generators::Choices;

use super::rules::{self, Shown};
use crate::{Violation, ensure};
use toolsieve_judge::schema::{self, inside};
use toolsieve_judge::text::strings;

/// More than any provider takes strict tools.
const COPIES: usize = 22;

/// `shown` has the tools that were not left out.
pub(super) fn check(
    provider: Provider,
    export: &Export,
    definitions: &[&Definition],
    shown: &[Shown],
) -> Result<(), Violation> {
    ensure!(export.tools().len() == definitions.len(), "unaccounted", "{provider}");
    let mut earlier = 0;
    for (tool, definition) in export.tools().iter().zip(definitions) {
        let (sent, story) = (definition.to_value(), format_args!("{provider}: {definition:?}"));
        let visibility = sent["_meta"]["ui"]["visibility"].as_array();
        let is_for_an_app =
            provider != Provider::Mcp && visibility.is_some_and(|to| !to.contains(&"model".into()));
        let Some(json) = tool.as_json() else {
            let explained = has(tool, Code::ExportTooCostly)
                || (has(tool, Code::ExportTooManyTools) && earlier == rules::most_tools(provider))
                || (has(tool, Code::ExportAppOnly) && is_for_an_app);
            ensure!(explained, "left-out-in-silence", "{story}");
            continue;
        };
        ensure!(!is_for_an_app, "app-only-shown", "{story}");
        let found = shown
            .get(earlier)
            .filter(|it| export.find(&it.name).is_some_and(|found| found.index() == tool.index()));
        let Some(shown) = found else { return Err(Violation::new("name-lost", story)) };
        earlier += 1;
        if shown.name != definition.name() {
            ensure!(has(tool, Code::ExportRenamed), "renamed-in-silence", "{story}");
            let is_needed = !rules::takes_name(provider, shown, definition.name());
            ensure!(is_needed, "renamed-needlessly", "{story}");
        }
        let (from, to) = (definition.as_json().len(), json.len());
        ensure!(to <= 64 * from + 16 * 1024, "swollen", "{to} bytes from {story}");
        let is_told = to <= 2 * from + 4096 || has(tool, Code::ExportSwollen);
        ensure!(is_told, "swollen-in-silence", "{to} bytes from {story}");
        let lost = lost_description(tool, &sent, shown);
        ensure!(lost.is_none(), "description-lost", "{lost:?} of {story} in {json}");
    }
    Ok(())
}

/// Lists seldom reach a provider's limits. So where strict tools share a quota, the list is sent
/// many times over. A tool goes without its share only if that is too large for what is left.
pub(super) fn within_quota(definitions: &[&Definition]) -> Result<(), Violation> {
    let provider = Provider::AnthropicStrict;
    let shown = |tools: Vec<&Definition>| -> Result<Vec<_>, _> {
        let named = tools.into_iter().enumerate().map(|(at, tool)| (format!("t{at}"), tool));
        let export = Exporter::new(provider).export(named);
        let tools = export.tools().iter().map(|it| it.as_json().map(super::parse).transpose());
        tools.map(|it| it?.map(|it| rules::unwrap(provider, &it)).transpose()).collect()
    };
    let alone = definitions.iter().take(COPIES).map(|&it| Ok(shown(vec![it])?.pop().flatten()));
    let alone: Vec<_> = alone.collect::<Result<_, Violation>>()?;
    let together = shown(definitions.iter().copied().cycle().take(COPIES).collect())?;
    let mut strict = Vec::new();
    for (tool, alone) in together.into_iter().zip(alone.iter().cycle()) {
        let is_strict = tool.as_ref().is_some_and(|it| it.strict);
        let wanted = if is_strict { tool } else { alone.clone() };
        let Some(wanted) = wanted.filter(|it| it.strict) else { continue };
        strict.push(wanted);
        let has_room = rules::is_within_claudes_quota(&strict);
        ensure!(has_room == is_strict, "quota", "{provider}: {} in {definitions:?}", strict.len());
        strict.pop_if(|_| !is_strict);
    }
    Ok(())
}

/// Nor do names. So a tool is also sent under some that are nearly the same, and just about too long.
pub(super) fn under_any_name(provider: Provider, seed: u64) -> Result<(), Violation> {
    static PLAIN: LazyLock<ToolList> =
        LazyLock::new(|| toolsieve_core::intake(br#"[{"name":"a","inputSchema":{}}]"#));
    let choices = &mut Choices::from_seed(seed);
    let stem = format!("{}{}", choices.pick(&["", "", "a", "1", "-"]), choices.name());
    let names = [(); 4].map(|()| {
        let name = if choices.one_in(2) { choices.nearly(&stem) } else { stem.clone() };
        let length = rules::LONGEST_NAME + choices.below(3) - 1;
        let length = choices.pick(&[length, length, name.chars().count().clamp(1, length)]);
        String::from_iter(name.chars().chain(std::iter::repeat('a')).take(length))
    });
    let export = Exporter::new(provider)
        .export(names.iter().filter_map(|it| Some((it, PLAIN.usable().next()?))));
    let shown = rules::check(provider, &super::parse(&export.to_json())?)?;
    let found = shown.iter().filter_map(|it| Some(export.find(&it.name)?.index()));
    ensure!(found.eq(0..names.len()), "name-lost", "{provider}: {names:?}");
    Ok(())
}

/// The limit on tools is moved to the list.
pub(super) fn within_room(
    provider: Provider,
    whole: &Export,
    definitions: &[&Definition],
) -> Result<(), Violation> {
    let all = Vec::from_iter(whole.tools().iter().filter_map(ExportedTool::as_json));
    for room in [all.len(), all.len().saturating_sub(1)] {
        let exporter = Exporter::new(provider).max_tools(room);
        let export = exporter.export(definitions.iter().map(|tool| (tool.name(), *tool)));
        let is_right =
            export.tools().iter().filter_map(ExportedTool::as_json).eq(all[..room].iter().copied());
        ensure!(is_right, "room", "{provider} has room for {room}, and gets {}", export.to_json());
    }
    Ok(())
}

fn has(tool: &ExportedTool, code: Code) -> bool {
    tool.findings().iter().any(|finding| finding.code() == code)
}

fn lost_description<'s>(tool: &ExportedTool, sent: &'s Value, shown: &Shown) -> Option<&'s str> {
    let own = sent["description"].as_str().unwrap_or_default();
    let told = shown.description().unwrap_or_default();
    let is_cut = has(tool, Code::ExportAnnotationDropped)
        && own.starts_with(told)
        && told.chars().count() == rules::LONGEST_DESCRIPTION;
    if !(own.is_empty() || own == told || is_cut) {
        return Some(own);
    }
    if tool.findings().iter().any(|it| it.code().severity() > Severity::Cosmetic) {
        return None;
    }
    let (root, texts) = (&sent["inputSchema"], strings(&shown.schema));
    schema::all(root).into_iter().all(is_plain).then_some(())?;
    // Of an argument that is no more than a type, or a reference to one.
    inside(&root["properties"]).find_map(|argument| {
        let target = schema::target(root, argument).unwrap_or(argument);
        let is_simple = target["type"].is_string();
        let descriptions = [argument, target].map(|it| it["description"].as_str());
        let is_lost = |own: &&str| is_simple && !texts.iter().any(|told| told.contains(own));
        descriptions.into_iter().flatten().find(is_lost)
    })
}

/// Whether nothing in it can make a part unfit for any value, which is then left out.
fn is_plain(at: &Value) -> bool {
    let rivals = ["allOf", "anyOf", "oneOf", "not", "if", "enum", "const", "patternProperties"];
    rivals.iter().all(|it| at.get(it).is_none())
        && (at.get("$ref").is_none() || at.get("type").is_none())
}

#[test]
fn another_name_or_other_words_trip_it() {
    let cause = |from, to| {
        let list = r#"[{"name":"a","description":"One.","inputSchema":
            {"properties":{"b":{"type":"string","description":"Two."}}}}]"#;
        let (own, other) = (list.as_bytes(), list.replace(from, to).into_bytes());
        let export = super::export(Provider::OpenAi, &toolsieve_core::intake(&other));
        let shown = rules::check(Provider::OpenAi, &export.to_json().parse().unwrap()).unwrap();
        let own = toolsieve_core::intake(own);
        check(Provider::OpenAi, &export, &Vec::from_iter(own.usable()), &shown).unwrap_err().cause()
    };
    assert_eq!([cause("One.", "On"), cause("Two.", "")], ["/description-lost"; 2]);
    assert_eq!(cause(r#":"a""#, r#":"c""#), "/renamed-in-silence");
}
