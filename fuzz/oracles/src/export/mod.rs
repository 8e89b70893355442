//! Guarantee 9: an export obeys its provider's rules, and a call made to it maps back to the
//! server's names and values.
//!
//! Nothing here reads the exporter's table of rules, or its map of calls.

mod calls;
mod encode;
mod excuses;
mod feedback;
mod needed;
mod rules;
mod told;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use toolsieve_core::export::{Export, ExportedTool, Exporter, Provider};
use toolsieve_core::{Code, Definition, Finding, Severity, Tool, ToolList};

use self::calls::Pair;
use self::excuses::Excuses;
use crate::values::{Source, seed_of};
use crate::{Counts, Tally, Violation, ensure};
use toolsieve_judge::json::{Json, Spelling};
use toolsieve_judge::{NOTHING_TO_JUDGE, PASSED_BEFORE, Schema, with_ample_stack};

const STACK_BYTES: usize = 512 * 1024;
/// Past so many findings, an export lists only the first of each further code.
const LISTED: usize = 100;
/// A name that is made up to avoid a clash can clash in its turn.
const FEEDBACK_ROUNDS: usize = 2;

/// Exports every tool of `list` that has a definition to each provider, and judges the result.
///
/// The checks are counted as `portable` (one for each export) and `round-trip` (one for each tool
/// of an export whose calls were tried).
pub fn judge(
    list: &ToolList,
    providers: &[Provider],
    counts: &mut Counts,
) -> Result<(), Violation> {
    let exports = judge_for(providers, list, counts)?;
    // The strictest provider respells the most.
    let mut last =
        exports.into_iter().find(|it| it.0 == Provider::Gemini).map(|it| (list.clone(), it));
    for _ in 0..FEEDBACK_ROUNDS {
        let Some((list, (provider, export))) = last.take() else { break };
        let Some(list) = feedback::with_inventions(&list, &export) else { break };
        last = judge_for(&[provider], &list, counts)?.pop().map(|export| (list, export));
    }
    Ok(())
}

fn judge_for(
    providers: &[Provider],
    list: &ToolList,
    counts: &mut Counts,
) -> Result<Vec<(Provider, Export)>, Violation> {
    let definitions: Vec<&Definition> = list.tools().iter().filter_map(Tool::definition).collect();
    if definitions.is_empty() {
        return counts.run("portable", |tally| tally.skip(NOTHING_TO_JUDGE)).map(|()| Vec::new());
    }
    let mut exports = Vec::new();
    counts.run("portable", |tally| {
        let export = |&provider: &Provider| {
            std::hint::black_box(Exporter::new(provider).refusals(list.tools()));
            (provider, export(provider, list))
        };
        exports = stacker::grow(STACK_BYTES, || providers.iter().map(export).collect());
        exports.iter().try_for_each(|(provider, export)| obeys(*provider, export, list, tally))?;
        let seed = seed_of(definitions[0].as_json());
        let Some((provider, export)) = exports.get(seed as usize % exports.len().max(1)) else {
            return Ok(());
        };
        told::within_room(*provider, export, &definitions)?;
        told::under_any_name(*provider, seed)?;
        let is_strict = |(provider, export): &(_, Export)| {
            *provider == Provider::AnthropicStrict && export.to_json().contains(r#""strict":true"#)
        };
        if exports.iter().any(is_strict) { told::within_quota(&definitions) } else { Ok(()) }
    })?;
    let sent = list.tools().iter().filter(|tool| tool.definition().is_some());
    let sent = sent.map(|tool| serde_json::from_slice(tool.raw()).unwrap_or_default());
    for (index, (sent, definition)) in sent.zip(definitions).enumerate() {
        let mut own = Own {
            definition,
            server: parse(definition.as_json())?,
            merges_numbers: merges_numbers(definition.input_schema()),
            source: Source::of(&sent),
            values: OnceCell::new(),
            judged: HashSet::new(),
        };
        for (provider, export) in &exports {
            let tool = &export.tools()[index];
            counts.run("round-trip", |tally| round_trip(*provider, tool, &mut own, tally))?;
        }
    }
    Ok(exports)
}

/// What the exports of one tool share.
struct Own<'a> {
    definition: &'a Definition,
    server: Value,
    merges_numbers: bool,
    source: Source,
    values: OnceCell<Vec<Value>>,
    /// Several providers are mostly shown the same, with the same findings.
    judged: HashSet<String>,
}

/// The cheap part: every export, one provider's rules, and no calls. Says whether there was a tool to export.
pub fn glance(list: &ToolList, provider: Provider, counts: &mut Counts) -> Result<bool, Violation> {
    let has_tools = list.tools().iter().any(|tool| tool.definition().is_some());
    counts.run("portable", |tally| match has_tools {
        true => Provider::ALL.iter().try_for_each(|&each| {
            let export = export(each, list);
            if each == provider { obeys(provider, &export, list, tally) } else { Ok(()) }
        }),
        false => tally.skip(NOTHING_TO_JUDGE),
    })?;
    Ok(has_tools)
}

fn export(provider: Provider, list: &ToolList) -> Export {
    let definitions = list.tools().iter().filter_map(Tool::definition);
    Exporter::new(provider).export(definitions.map(|tool| (tool.name(), tool)))
}

fn obeys(
    provider: Provider,
    export: &Export,
    list: &ToolList,
    tally: &mut Tally,
) -> Result<(), Violation> {
    let definitions: Vec<&Definition> = list.tools().iter().filter_map(Tool::definition).collect();
    let shown = rules::check(provider, &parse(&export.to_json())?)?;
    told::check(provider, export, &definitions, &shown)?;
    tally.pass()
}

fn round_trip(
    provider: Provider,
    tool: &ExportedTool,
    Own { definition, server, merges_numbers, source, values, judged }: &mut Own<'_>,
    tally: &mut Tally,
) -> Result<(), Violation> {
    let Some(json) = tool.as_json() else { return tally.skip("left out") };
    if json.len().max(definition.as_json().len()) > toolsieve_judge::LARGEST_TOOL_BYTES {
        return tally.skip("too large for the validator");
    }
    if tool.findings().len() >= LISTED {
        return tally.skip("more findings than are listed");
    }
    if *merges_numbers {
        return tally.skip("a double does not tell two of its numbers apart");
    }
    let calls = RefCell::new(Vec::new());
    let restore = |call: &Value| {
        let text = call.to_string();
        let restored = match tool.restore(&text) {
            Ok(restored) if restored == text => Ok(call.clone()),
            Ok(restored) => parse(&restored),
            Err(error) => Err(Violation::new("not-restored", format!("{text}: {error}"))),
        };
        // A model may write a call in any way that JSON allows.
        if let (Ok(restored), 0..4) = (&restored, calls.borrow().len() % 16) {
            let odd = Json::parse(text.as_bytes()).map(|it| it.spell(Spelling::Contrary));
            let odd = odd.unwrap_or_else(|_| text.clone());
            let again = tool.restore(&odd).ok().and_then(|it| parse(&it).ok());
            let is_same = again.as_ref().is_some_and(|it| calls::same(it, restored));
            ensure!(
                is_same || (restored == call && again == parse(&text).ok()),
                "spelling",
                "{odd} becomes {again:?}, not {restored}"
            );
        }
        calls.borrow_mut().push(text);
        restored
    };
    let within = |finding: &Finding| {
        let pointer = finding.pointer().strip_prefix("/inputSchema")?;
        Some((finding.code(), pointer.to_owned()))
    };
    let mut findings: Vec<_> = tool.findings().iter().filter_map(within).collect();
    findings
        .retain(|(code, _)| code.severity() != Severity::Cosmetic || *code == Code::ExportEncoded);
    let shown = &rules::unwrap(provider, &parse(json)?)?;
    if !judged.insert(format!("{} {} {findings:?}", shown.strict, shown.schema)) {
        return tally.skip(PASSED_BEFORE);
    }
    let pair = Pair {
        provider,
        server,
        shown,
        excuses: Excuses::new(&server["inputSchema"], findings),
        source,
        values,
        names: OnceCell::new(),
        restore: &restore,
    };
    with_ample_stack(|| pair.check(tally))?;
    // Mapping a stack costs more than a call, so only the longest is made on the promised one.
    let longest = calls.into_inner().into_iter().max_by_key(String::len);
    if let Some(call) = longest.filter(|call| call.len() > 2 && call.ends_with('}')) {
        drop(stacker::grow(STACK_BYTES, || tool.restore(&call)));
        // What is no JSON must not come to look like a call.
        for broken in [call.clone() + &call, call[..call.len() - 1].into()] {
            let restored = tool.restore(&broken).ok();
            ensure!(
                restored.as_ref().is_none_or(|it| *it == broken),
                "mended",
                "{broken} becomes {restored:?}"
            );
        }
    }
    Ok(())
}

/// Whether reading `schema` in 64 bits changes how two of its numbers compare, or makes a fraction
/// whole. An export keeps every digit, and the values here do not.
fn merges_numbers(schema: &str) -> bool {
    let Ok(json) = Json::parse(schema.as_bytes()) else { return false };
    let whole = Schema::of(&json!({"type": "integer"}));
    let (mut unread, mut near) = (vec![&json], HashMap::new());
    while let Some(part) = unread.pop() {
        unread.extend(part.children());
        let Json::Atom(text) = part else { continue };
        let Ok(double) = text.parse::<f64>() else { continue };
        let (exact, read) = (part.to_exact(), part.to_value());
        let is_whole =
            |it: &Value| whole.as_ref().is_ok_and(|whole| whole.accepts(it) == Some(true));
        if exact.as_ref().is_none_or(|exact| is_whole(exact) != is_whole(&read)) {
            return true;
        }
        let first = &*near.entry(double.to_bits()).or_insert((exact.clone(), read.clone()));
        let is_same = || {
            Schema::of(&json!({"const": first.1})).is_ok_and(|it| it.accepts(&read) == Some(true))
        };
        if *first != (exact.clone(), read.clone()) && (first.0 == exact) != is_same() {
            return true;
        }
    }
    false
}

fn parse(text: &str) -> Result<Value, Violation> {
    let json = Json::parse(text.as_bytes());
    let json = json.map_err(|why| Violation::new("not-json", format_args!("{why:?}: {text}")))?;
    ensure!(!json.repeats_a_key(), "repeated-key", "{text}");
    Ok(json.to_value())
}

#[cfg(test)]
mod tests {
    use toolsieve_generators::{Generator, Sample};

    use super::*;

    /// Judges the lists, and returns how many tools had calls tried.
    fn tried(lists: impl Iterator<Item = Vec<u8>>) -> u64 {
        let mut counts = Counts::default();
        for list in lists {
            let outcome = judge(&toolsieve_core::intake(&list), Provider::ALL, &mut counts);
            assert_eq!(outcome, Ok(()), "{}", String::from_utf8_lossy(&list));
        }
        counts.iter().find(|(name, _)| *name == "round-trip").unwrap().1.checked()
    }

    #[test]
    fn exports_of_valid_schemas_are_portable() {
        assert!(tried((0..60).map(|seed| Sample::from_seed(seed).list().to_vec())) > 60);
    }

    #[test]
    fn names_that_look_alike_are_not_mistaken_for_each_other() {
        let list = br#"[{"name":"a","inputSchema":{"type":"object","anyOf":[
            {"properties":{"_a":{"type":"string"}}},{"properties":{"$a":{"type":"integer"}}}]}}]"#;
        assert!(tried([list.to_vec()].into_iter()) > 0);
    }

    #[test]
    fn a_string_that_is_the_text_of_an_allowed_value_stands_for_that_value() {
        let list = br#"[{"name":"a","inputSchema":{"anyOf":[
            {"properties":{"a":{"type":"integer","enum":[2,"2"]}}},{}]}}]"#;
        assert!(tried([list.to_vec()].into_iter()) > 0);
    }

    #[test]
    fn items_that_two_schemas_forbid_are_loosened_as_one() {
        let list = br#"[{"name":"a","inputSchema":{"properties":
            {"a":{"allOf":[{"items":false},{"items":false}]}}}}]"#;
        assert!(tried([list.to_vec()].into_iter()) > 0);
    }

    #[test]
    fn only_numbers_that_compare_otherwise_once_read_keep_calls_from_being_tried() {
        assert!(merges_numbers("[-9007199254740993,-9007199254740993.0]"));
        assert!(merges_numbers("[0.1,0.10000000000000000001]"));
        assert!(!merges_numbers(
            "[1,1.0,9007199254740992,9007199254740993,0.10000000000000000001]"
        ));
    }

    #[test]
    fn exports_of_hostile_lists_are_portable() {
        let generator = Generator::new().small();
        assert!(tried((0..12).map(|seed| generator.generate(seed).bytes().to_vec())) > 12);
    }
}
