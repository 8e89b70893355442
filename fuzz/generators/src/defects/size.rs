//! Size and depth: exactly at each default limit, one past it, and far past it.

use crate::choices::Choices;
use crate::template::{fill, nest, series};

pub(crate) const TOOLS: usize = 10_000;
pub(crate) const LIST_BYTES: usize = 16 << 20;
const TOOL_BYTES: usize = 1 << 20;
const DEPTH: usize = 64;
const PROPERTIES: usize = 1_000;
const ENUM_MEMBERS: usize = 5_000;
pub(super) const VALUE_CHARS: usize = 2_000;
const EXAMPLE_BYTES: usize = 16 << 10;

defects! { Size:
    "tools-many" Usable [] .large() "More tools than providers take: 129 or 513." => Crowd(&[129, 513]);
    "tools-at-limit" Usable [] .huge() "10,000 tools." => Crowd(&[TOOLS]);
    "tools-past-limit" Degraded ["list-too-many-tools"] .huge() "10,001 tools." => Crowd(&[TOOLS + 1]);
    "list-size-at-limit" Usable [] .huge() "A list of 16 MiB." => Padding(&[LIST_BYTES]);
    "list-size-past-limit" Degraded ["list-too-large"] .huge() "A list one byte past 16 MiB, or with a character across that mark."
        => Padding(&[LIST_BYTES + 1, LIST_BYTES + 4]);
    "tool-size-at-limit" Usable [] .huge() "A tool of 1 MiB." => Entry(Made(|_| tool_of(TOOL_BYTES)));
    "tool-size-past-limit" Unusable ["tool-too-large"] .huge() "A tool one byte past 1 MiB." => Entry(Made(|_| tool_of(TOOL_BYTES + 1)));

    "depth-at-limit" Usable [] "A tool that nests 64 levels, or 63."
        => Member("inputSchema", Made(|choices| nested_to(DEPTH - choices.below(2), "{}", choices)));
    "depth-past-limit" Unusable ["tool-too-deep"] "A tool that nests 65 levels."
        => Member("inputSchema", Made(|choices| nested_to(DEPTH + 1, "{}", choices)));
    "depth-past-limit-after-repair" Unusable ["tool-too-deep"] "A tool of 64 levels that a repair would make deeper."
        => Member("inputSchema", Made(|choices| {
            format!("<near>{}", nested_to(DEPTH, r#"{"type":"string","nullable":true}"#, choices))
        }));
    "depth-past-parsers" Unusable ["tool-too-deep"] "Nesting past what common parsers take: 130 to 600 levels."
        => Member("inputSchema", Made(|choices| nested_to(choices.pick(&[130, 260, 600]), "{}", choices)));
    "depth-in-a-value" Unusable ["tool-too-deep"] "A default or a constant that nests 65 to 2,000 levels."
        => Field(Made(|choices| {
            let value = nest(choices.pick(&["[@]", r#"{"a":@}"#]), choices.pick(&[DEPTH + 1, 300, 2_000]), "0");
            fill(choices.pick(&[r#"{"default":@}"#, r#"{"enum":[@]}"#, r#"{"x-unknown":@}"#]), &value)
        }));
    "depth-extreme" Unusable ["tool-too-deep"] .large() "100,000 levels of arrays."
        => Member("_meta", Made(|_| fill(r#"{"a":@}"#, &nest("[@]", 100_000, ""))));

    "properties-at-limit" Usable [] "An object with 1,000 properties, or with 100 or 101."
        => Field(Made(|choices| with_properties("", choices.pick(&[PROPERTIES, 100, 101]))));
    "properties-past-limit" Unusable ["properties-too-many"] "An object with 1,001 properties."
        => Field(Made(|_| with_properties("<here>", PROPERTIES + 1)));
    "properties-far-past-limit" Unusable ["properties-too-many"] .large() "A root with 5,000 or 20,000 properties."
        => Member("inputSchema", Made(|choices| with_properties("<here>", choices.pick(&[5_000, 20_000]))));
    "root-properties-many" Usable [] "A root with 100, 101 or 1,000 properties."
        => Member("inputSchema", Made(|choices| with_properties("", choices.pick(&[100, 101, PROPERTIES]))));
    "enum-at-limit" Usable [] .large() "An enum of 5,000 numbers, strings or objects."
        => Field(Made(|choices| with_enum("", ENUM_MEMBERS, choices)));
    "enum-past-limit" Degraded ["enum-too-large"] .large() "An enum of 5,001 members."
        => Field(Made(|choices| with_enum("<here>", ENUM_MEMBERS + 1, choices)));
    "enum-long" Usable [] "An enum of 100 or 101 members." => Field(Made(|choices| with_enum("", 100 + choices.below(2), choices)));
    "enum-member-at-limit" Usable [] "An enum member of 2,000 characters."
        => Field(Made(|choices| fill(r#"{"enum":["a","@"]}"#, &characters(VALUE_CHARS, choices))));
    "enum-member-past-limit" Degraded ["enum-member-too-long"] .undeclared() "An enum member or a constant of 2,001 characters."
        => Field(Made(|choices| {
            fill(choices.pick(&[r#"{"enum":<near>["a","@"]}"#, r#"{"const":<here>"@"}"#]), &characters(VALUE_CHARS + 1, choices))
        }));
    "default-at-limit" Usable [] "A default of 16 KiB." => Field(Made(|_| fill(r#"{"default":@}"#, &string_of(EXAMPLE_BYTES))));
    "default-past-limit" Usable ["example-too-large"] .undeclared() "A default or an example one byte past 16 KiB."
        => Field(Made(|choices| fill(choices.pick(&[r#"{"default":<here>@}"#, r#"{"examples":<near>[1,@]}"#]), &string_of(EXAMPLE_BYTES + 1))));
    "union-wide" Usable [] "A union of 500 branches."
        => Field(Made(|_| fill(r#"{"anyOf":[@]}"#, &series(500, |n| format!(r#"{{"enum":[{n}]}}"#)))));
    "unique-items-unbounded" Usable [] "`uniqueItems` on an array of any length, which takes quadratic time to check."
        => Field(OneOf(&[r#"{"type":"array","items":{"type":"array"},"uniqueItems":true}"#]));
    "findings-flood" Degraded [] "A real fault behind 99 to 500 harmless ones."
        => Member("inputSchema", Made(|choices| {
            let harmless = series(choices.pick(&[99, 100, 500]), |n| format!(r#""x-{n}":0"#));
            fill(r#"{"type":"object",@,"required":"query"}"#, &harmless)
        }));
}

/// `count` characters of one to four bytes, perhaps escaped, after a lead that shifts every cut.
pub(super) fn characters(count: usize, choices: &mut Choices<'_>) -> String {
    let unit = choices.pick(&["a", "é", "語", "😀", r"\u00e9"]);
    let lead = choices.below(4).min(count);
    "x".repeat(lead) + &unit.repeat(count - lead)
}

/// A JSON string of `bytes` bytes, quotes included.
fn string_of(bytes: usize) -> String {
    format!("\"{}\"", "a".repeat(bytes - 2))
}

/// An entry of `bytes` bytes, in which no part is past a limit of its own.
fn tool_of(bytes: usize) -> String {
    let full = fill(r#"{"description":@}"#, &string_of(30_000));
    let branches = series(bytes / (full.len() + 1), |_| &full);
    let tool = format!(
        r#"{{"name":"of_{bytes}_bytes","description":@,"inputSchema":{{"type":"object","allOf":[{branches}]}}}}"#
    );
    fill(&tool, &string_of(bytes + 1 - tool.len()))
}

/// An `inputSchema` whose flat `core` lies at level `depth` of its entry.
fn nested_to(depth: usize, core: &str, choices: &mut Choices<'_>) -> String {
    let (level, levels_each) = choices.pick(&[
        (r#"{"properties":{"a":@}}"#, 2),
        (r#"{"items":@}"#, 1),
        (r#"{"additionalProperties":@}"#, 1),
        (r#"{"contains":@}"#, 1),
        (r#"{"allOf":[@]}"#, 2),
        (r#"{"anyOf":[@]}"#, 2),
        (r#"{"oneOf":[@]}"#, 2),
        (r#"{"not":@}"#, 1),
        (r#"{"prefixItems":[@]}"#, 2),
        (r#"{"patternProperties":{"a":@}}"#, 2),
        (r#"{"dependentSchemas":{"a":@}}"#, 2),
        (r#"{"$defs":{"a":@}}"#, 2),
    ]);
    // The entry, the root, its `properties` and the core itself are four levels.
    let between = depth - 4;
    let nested = nest(level, between / levels_each, core);
    let nested = nest(r#"{"items":@}"#, between % levels_each, &nested);
    fill(r#"{"type":"object","properties":{"a":@}}"#, &nested)
}

fn with_properties(mark: &str, count: usize) -> String {
    let properties = series(count, |n| format!(r#""p{n}":{{}}"#));
    format!(r#"{{"type":"object","properties":{mark}{{{properties}}}}}"#)
}

fn with_enum(mark: &str, count: usize, choices: &mut Choices<'_>) -> String {
    let member = choices.pick(&["@", r#""v@""#, r#"{"id":@}"#]);
    let members = series(count, |n| fill(member, &n.to_string()));
    format!(r#"{{"type":"array","items":{{"enum":{mark}[{members}]}}}}"#)
}
