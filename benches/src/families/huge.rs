//! Many of everything. A family that stops at a limit makes intake do all the work that it can be
//! made to do; one without a cap shows what a refusal costs.

use toolsieve_core::{Intake, Limit, Limits};

use super::{generated, property, root};
use crate::{Family, Job, SIZES, judge};

/// Enough for 10,000 entries of the size that `tools` has.
const FULL_LIST: &[usize] = &[5_300, 53_000, 530_000];

pub(super) fn families() -> Vec<Family> {
    [entries(), schemas(), values(), findings()].into_iter().flatten().collect()
}

fn entries() -> Vec<Family> {
    let list = |name, entry| Family::recipe(name, format!(r#"{{"tools":[<,10000:{entry},>]}}"#));
    let limited = Intake::new().limits(Limits::default().with(Limit::ListBytes, SIZES[2] / 2));
    vec![
        list("huge/tools", r#"{"name":"tool_<n>","inputSchema":{"type":"object"}}"#).at(FULL_LIST),
        list("huge/tools-of-one-name", r#"{"name":"a","inputSchema":{},"title":"<n>"}"#)
            .at(&SIZES[..3]),
        list("huge/entries-of-one-byte", "0").at(&[4_096, 20_480]),
        list("huge/entries-empty", "{}").at(&[4_096, 30_720]),
        list("huge/entries-broken", "{x}").at(&SIZES[..2]),
        Family::recipe("huge/members-beside-tools", r#"{<,"<n>":0,>,"tools":[]}"#),
        Family::recipe("huge/white-space", "\"inputSchema\":{<* \n*>}"),
        // Its time must not grow with the part past the limit.
        generated("huge/over-the-list-limit")
            .then(move |lists| Job::intake(lists.clone(), limited.clone(), judge))
            .at(&SIZES[2..]),
    ]
}

fn schemas() -> Vec<Family> {
    let properties = |cap| format!(r#""properties":{{<,{cap}:"field<n>":{{"type":"string"}},>}}"#);
    let prefix = "k".repeat(200);
    vec![
        root("huge/properties-at-limit", &properties(1_000)),
        root("huge/properties-5000", &properties(5_000)),
        root("huge/properties-20000", &properties(20_000)),
        root("huge/properties-tiny", r#""properties":{<,1000:"<n>":{},>}"#),
        root(
            "huge/properties-of-properties",
            r#""properties":{<,"<n>":{"properties":{<,"<n>":{},>}},>}"#,
        ),
        root("huge/keys-with-common-prefix", &format!(r#""$defs":{{<,"{prefix}<n>":{{}},>}}"#)),
        root("huge/keys-escaped", r#""$defs":{<,"\u0061\u0062\u0063\n<n>":{},>}"#),
        root(
            "huge/required-known",
            r#""properties":{<,1000:"<n>":{},>},"required":[<,1000:"<n>",>]"#,
        ),
        root(
            "huge/required-unknown",
            r#""properties":{<,1000:"p<n>":{},>},"required":[<,"<n>",>]"#,
        ),
        root("huge/required-repeated", r#""required":[<,"",>]"#),
        root("huge/dependent-required", r#""dependentRequired":{<,"<n>":["<n+1>"],>}"#),
        root("huge/empty-schemas", r#""allOf":[<,{},>]"#),
        root("huge/boolean-schemas", r#""anyOf":[<,true,>]"#),
        root("huge/definitions", r#""$defs":{<,"<n>":{},>}"#),
        root(
            "huge/headers",
            r#""properties":{<,1000:"<n>":{"type":"string","x-mcp-header":"h<n>"},>}"#,
        ),
    ]
}

fn values() -> Vec<Family> {
    let tool = |name, member| Family::recipe(name, format!(r#""inputSchema":{{}},{member}"#));
    vec![
        property("huge/enum-of-strings", r#"{"enum":[<,5000:"<n>",>]}"#),
        property("huge/enum-of-numbers", r#"{"enum":[<,5000:<n>,>]}"#),
        property("huge/enum-of-objects", r#"{"enum":[<,5000:{"a":<n>,"b":[]},>]}"#),
        property("huge/enum-past-limit", r#"{"enum":[<,<n>,>]}"#),
        property("huge/default-at-limit", r#"{"default":[<,8000:0,>]}"#),
        property("huge/default-past-limit", r#"{"default":[<,[],>]}"#),
        property("huge/examples", r#"{"examples":[<,0,>]}"#),
        property("huge/numbers-with-exponents", r#"{"examples":[<,1.<n>e307,>]}"#),
        property("huge/number-of-many-digits", r#"{"multipleOf":0.<*1*>}"#),
        tool("huge/meta-keys", r#""_meta":{<,"<n>":0,>}"#),
        tool("huge/meta-objects", r#""_meta":{"a":[<,{"b":0,"a":0},>]}"#),
        tool("huge/icons", r#""icons":[<,{"src":"https://a.invalid/<n>"},>]"#),
    ]
}

/// A finding on every node.
fn findings() -> Vec<Family> {
    let each = |name, schema| root(name, &format!(r#""allOf":[<,{schema},>]"#));
    vec![
        each("huge/findings/not-schemas", "0"),
        each("huge/findings/unknown-types", r#"{"type":"x"}"#),
        each("huge/findings/nullable", r#"{"type":"int","nullable":true}"#),
        each("huge/findings/under-not", r#"{"not":0}"#),
        root("huge/findings/unknown-keywords", r#"<,"<n>":0,>"#),
        root("huge/findings/required-flags", r#""properties":{<,1000:"<n>":{"required":true},>}"#),
        root("huge/findings/under-a-long-key", r#""properties":{"<*k*>":{"allOf":[<,0,>]}}"#),
    ]
}
