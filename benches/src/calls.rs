//! Calls that make a bare validator slow, and the work that is measured on them.
//!
//! A call is written `SCHEMA<value>VALUE`, in the marks of a [`Recipe`]. The schema is that of one
//! argument, and may refer to itself as `#/$defs/a`.

use std::time::UNIX_EPOCH;

use toolsieve_core::call::Check;
use toolsieve_core::registry::{Audience, Entry, Refusal, Registry};

use crate::recipe::Recipe;

/// More than any of the [`worst_cases`] needs, so that each repeat reaches its count.
pub const FULL_SIZE: usize = 2 << 20;

/// A list of one tool, and arguments for it.
#[derive(Clone, Debug)]
pub struct Call {
    list: Vec<u8>,
    /// As JSON.
    pub arguments: Vec<u8>,
}

impl Call {
    /// The call of about `size` bytes that `recipe` stands for, if it has a `<value>`.
    pub fn of(recipe: &Recipe, size: usize) -> Option<Call> {
        let text = String::from_utf8(recipe.list(size)).ok()?;
        let (schema, value) = text.split_once(recipe.value_mark())?;
        let root = r##""type":"object","properties":{"a":{"$ref":"#/$defs/a"}}"##;
        let list = format!(r#"[{{"name":"t","inputSchema":{{{root},"$defs":{{"a":{schema}}}}}}}]"#);
        Some(Call {
            list: list.into_bytes(),
            arguments: format!(r#"{{"a":{value}}}"#).into_bytes(),
        })
    }

    /// The size of the list and the arguments.
    pub fn bytes(&self) -> usize {
        self.list.len() + self.arguments.len()
    }

    /// Takes the list in, and gives its tool unless that is unusable.
    pub fn entry(&self) -> Result<Entry, Refusal> {
        let mut registry = Registry::default();
        registry.refresh("s", toolsieve_core::intake(&self.list), UNIX_EPOCH);
        registry.tool(Audience::Person, "s", "t", UNIX_EPOCH).cloned()
    }

    /// Takes the list in, compiles the schema, and checks the arguments.
    pub fn check(&self) -> Check {
        self.entry().map_or_else(Check::from, |entry| entry.check_call(&self.arguments))
    }
}

/// Each worst case that is known, by name. Those named `just-under` spend nearly all that the
/// bound allows, and so test its prices.
pub fn worst_cases() -> Vec<(String, Recipe)> {
    let cases = [unions(), references(), values(), patterns()].into_iter().flatten();
    cases.map(|(name, recipe)| (name, recipe.into())).collect()
}

const ITSELF: &str = r##"{"$ref":"#/$defs/a"}"##;
const NEXT: &str = r##"{"$ref":"#/$defs/a/$defs/<n+1>"}"##;

fn nested(depth: usize, innermost: &str) -> String {
    format!("{}{innermost}{}", "[".repeat(depth), "]".repeat(depth))
}

/// Definitions that each lead to the next, and then `last`.
fn chain(links: usize, link: &str, last: &str) -> String {
    format!(r##"{{"$ref":"#/$defs/a/$defs/0","$defs":{{<*{links}:"<n>":{link},*>"<n>":{last}}}}}"##)
}

fn unions() -> Vec<(String, String)> {
    let branch = format!(r#"{{"type":"array","items":{ITSELF}}}"#);
    let recursive =
        |depth| format!(r#"{{"anyOf":[{branch},{branch}]}}<value>{}"#, nested(depth, "1"));
    let mut cases = Vec::from(
        [7, 15, 16, 40].map(|depth| (format!("recursive-union/{depth}-deep"), recursive(depth))),
    );
    for union in ["allOf", "anyOf", "oneOf"] {
        for links in [10, 15, 20] {
            let doubling =
                chain(links, &format!(r#"{{"{union}":[{NEXT},{NEXT}]}}"#), r#"{"type":"string"}"#);
            cases.push((format!("doubling/{union}/{links}-references"), doubling + "<value>1"));
        }
    }
    for (keyword, value) in [("unevaluatedProperties", r#"{"b":1}"#), ("unevaluatedItems", "[1]")] {
        for (union, depth) in [("anyOf", 10), ("anyOf", 18), ("allOf", 18)] {
            let schema = format!(
                r#"<*{depth}:{{"{keyword}":false,"{union}":[*>{{"{keyword}":true}}<*{depth}:]}}*>"#
            );
            cases.push((
                format!("{keyword}/{union}/{depth}-deep"),
                format!("{schema}<value>{value}"),
            ));
        }
    }
    cases
}

fn references() -> Vec<(String, String)> {
    let again = format!(r#"{{"type":"array","items":{ITSELF}}}"#);
    let recursive = |links| format!("{}<value>{}", chain(links, NEXT, &again), nested(120, "1"));
    let mut cases = Vec::from(
        [4, 10, 100].map(|links| (format!("recursive-chain/{links}-links"), recursive(links))),
    );
    let through_items = |links| chain(links, &format!(r#"{{"items":{NEXT}}}"#), "{}") + "<value>[]";
    cases.extend([
        ("chain/10000-links".into(), chain(10_000, NEXT, "{}") + "<value>1"),
        ("chain/10000-links-through-items".into(), through_items(10_000)),
        ("chain/just-under".into(), through_items(2_000)),
        (
            "subschemas/just-under".into(),
            r#"{"anyOf":[<,12000:{"minLength":<n>},>]}<value>1"#.into(),
        ),
    ]);
    cases
}

fn values() -> Vec<(String, String)> {
    // 16,000 arrays that hold nothing but arrays, each nested in a way of its own.
    let shape = |n: usize| {
        [n % 26, n / 26 % 26, n / 676]
            .map(|depth| nested(depth / 5 + 1, "") + &",[]".repeat(depth % 5))
    };
    let shapes: Vec<_> = (0..16_000).map(|n| format!("[[{}]]", shape(n).join("],["))).collect();
    [
        (
            "unique-items/nested-empty-arrays",
            format!(r#"{{"uniqueItems":true}}<value>[{}]"#, shapes.join(",")),
        ),
        (
            "enum/5000-objects",
            r#"{"items":{"enum":[<,5000:{"n":<n>},>]}}<value>[<,20000:{"n":4999},>]"#.into(),
        ),
        (
            "enum/just-under",
            r#"{"items":{"enum":[<,5000:{"n":<n>},>]}}<value>[<,70:{"n":4999},>]"#.into(),
        ),
        (
            "multiple-of/extremes",
            r#"{"items":{"multipleOf":1.3e-300}}<value>[<,20000:1.3e300,>]"#.into(),
        ),
        ("multiple-of/whole", r#"{"items":{"multipleOf":1}}<value>[<,20000:1.3e300,>]"#.into()),
        ("errors/many", r#"{"items":{"required":[<,100:"n<n>",>]}}<value>[<,20000:{},>]"#.into()),
        (
            "errors/under-a-long-key",
            r#"{"additionalProperties":{"items":false}}<value>{"<*100000:k*>":[<,20000:1,>]}"#
                .into(),
        ),
        (
            "errors/copies-of-the-value",
            r#"{"anyOf":[<,1000:{"type":"null"},>]}<value>[<,20000:{"n":1},>]"#.into(),
        ),
    ]
    .map(|(name, recipe)| (name.to_owned(), recipe))
    .into()
}

fn patterns() -> Vec<(String, String)> {
    // No lazy automaton can remember its way through text without a period.
    let noise = |length: u64| -> String {
        (0..length)
            .map(|n| if (n * n * n / 7 % 1_000_003).count_ones() % 2 == 0 { 'a' } else { 'b' })
            .collect()
    };
    let many = |count, pattern| {
        format!(r#"{{"properties":{{<,{count}:"p<n>":{{"pattern":"{pattern}"}},>}}}}<value>{{}}"#)
    };
    let matching =
        |pattern: &str, text: String| format!(r#"{{"pattern":"{pattern}"}}<value>"{text}""#);
    [
        ("compile/unicode-classes", many(100, r"^(\\p{L}|<n>1){1,200}$")),
        ("compile/just-under", many(20, r"^\\p{L}+<n>\\p{L}+$")),
        ("compile/many-just-under", many(350, r"^(?:a|<n>)+[0-9a-f]*x?$")),
        (
            "match/look-ahead-in-a-loop",
            matching("^(?:(?=[a-z]*!)[a-z])*!$", "a".repeat(40_000) + "!"),
        ),
        ("match/wide-automaton", matching("[ab]*a[ab]{5000}c", noise(100_000))),
        ("compile/counts-just-under", many(1, "a{1000000}b")),
        ("match/look-ahead-at-each-character", matching(r"^(?:(?!\\.\\.).)+$", noise(200_000))),
        ("match/just-under", matching("[ab]*a[ab]{20}c", noise(100_000))),
    ]
    .map(|(name, recipe)| (format!("pattern/{name}"), recipe))
    .into()
}
