//! References: loops, chains, doubling, dense graphs, anchors and identifiers.

use super::root;
use crate::Family;

const NEXT: &str = r##"{"$ref":"#/$defs/<n+1>"}"##;

pub(super) fn families() -> Vec<Family> {
    [graphs(), targets()].into_iter().flatten().collect()
}

/// Definitions that each lead to the next, as many as `cap` allows, and then `last`.
fn chain(name: &str, cap: &str, link: &str, last: &str) -> Family {
    let start = r##""properties":{"a":{"$ref":"#/$defs/0"}}"##;
    root(name, &format!(r#"{start},"$defs":{{<*{cap}"<n>":{link},*>"<n>":{last}}}"#))
}

fn graphs() -> Vec<Family> {
    let first = r##"{"$ref":"#/$defs/0"}"##;
    let twice = format!(r#"{{"allOf":[{NEXT},{NEXT}]}}"#);
    let descend = format!(r#"{{"items":{NEXT}}}"#);
    vec![
        chain("recursive/chain-at-limit", "127:", NEXT, "{}"),
        chain("recursive/chain-past-limit", "", NEXT, "{}"),
        chain("recursive/loop", "", NEXT, first),
        chain("recursive/ring-through-items", "", &descend, first).choking_validators(),
        chain("recursive/fault-at-the-end", "", &format!(r#"{{"not":{descend}}}"#), "0")
            .choking_validators(),
        chain("recursive/doubling-under-limit", "15:", &twice, "{}").choking_validators(),
        chain("recursive/doubling-past-limit", "100:", &twice, "{}").choking_validators(),
        root("recursive/to-the-root", r##""prefixItems":[<,{"$ref":"#"},>]"##),
        root(
            "recursive/dense-graph",
            r##""$ref":"#/$defs/0","$defs":{<,"<n>":{"prefixItems":[<,{"$ref":"#/$defs/<n>"},>]},>}"##,
        ),
    ]
}

fn targets() -> Vec<Family> {
    let inner =
        Vec::from_iter((1..15).map(|n| format!(r##"{{"$ref":"#{}"}}"##, "/allOf/0".repeat(n))));
    let each = |name, definition| root(name, &format!(r#""$defs":{{<,"<n>":{definition},>}}"#));
    vec![
        each("recursive/anchors", r##"{"$anchor":"a<n>","items":{"$ref":"#a<n>"}}"##),
        each("recursive/dynamic", r##"{"$dynamicAnchor":"a<n>","items":{"$dynamicRef":"#a<n>"}}"##),
        each("recursive/ids", r#"{"$id":"s<n>","items":{"$ref":"s<n>"}}"#),
        each(
            "recursive/one-dynamic-anchor-in-many-ids",
            r##"{"$id":"s<n>","$dynamicAnchor":"a","items":{"$dynamicRef":"#a"}}"##,
        )
        .choking_validators(),
        each("recursive/dangling", r##"{"$ref":"#/$defs/x<n>"}"##),
        root(
            "recursive/ids-under-a-long-base",
            r##""$id":"https://a.invalid/<*a/*>","items":{"$ref":"#"},"allOf":[<,{"$id":"<n>"},>]"##,
        )
        .choking_validators(),
        root(
            "recursive/anchor-under-a-long-key",
            r##""$defs":{"<*k*>":{"$anchor":"a"}},"allOf":[<,{"$ref":"#a"},>]"##,
        ),
        root("recursive/into-an-array", r##""allOf":[<,{"items":{"$ref":"#/allOf/<n>"}},>]"##),
        // With shorter keys, only a large list would have the allowance for all its copies.
        root(
            "recursive/into-unknown-keywords",
            r##""x":{<,"aa<n>":{},>},"allOf":[<,{"$ref":"#/x/aa<n>"},>]"##,
        ),
        root(
            "recursive/targets-inside-each-other",
            &format!(r#""allOf":[<*14:{{"allOf":[*><,{{}},><*14:]}}*>,{}]"#, inner.join(",")),
        ),
        root(
            "recursive/long-pointers",
            r##"<*55:"items":{*><*55:}*>,"allOf":[<,{"$ref":"#<*55:/items*>"},>]"##,
        ),
    ]
}
