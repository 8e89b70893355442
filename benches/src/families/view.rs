//! The guard's view: from lists that have been taken in to the one list that a host gets.

use toolsieve_core::policy::Policy;
use toolsieve_core::{ToolList, intake};
use toolsieve_wire::Revision;
use toolsieve_wire::guard::Guard;

use super::{generated, typical_list};
use crate::{Family, Job, SIZES};

/// The members of tools that are costly to show, to hide or to rewrite for a host.
const WORST: [(&str, &str); 7] = [
    ("tiny-tools", r#""inputSchema":{"type":"object"}"#),
    ("hidden-tools", r#""inputSchema":0"#),
    (
        "output-wide",
        r#""inputSchema":{"type":"object"},"outputSchema":{"properties":{<,490:"<n>":{},>}}"#,
    ),
    (
        "output-deep",
        r#""inputSchema":{"type":"object"},"outputSchema":<*15:{"items":*>{"enum":[<,1000:<n>,>]}<*15:}*>"#,
    ),
    (
        "output-references",
        r##""inputSchema":{"type":"object"},"outputSchema":{"anyOf":[<,60:{"$ref":"#/$defs/<n>"},>],"$defs":{<,400:"<n>":{},>}}"##,
    ),
    (
        "output-recursion",
        r##""inputSchema":{"type":"object"},"outputSchema":{"properties":{<,12:"<n>":{"$ref":"#"},>}}"##,
    ),
    (
        "deep-header-mark",
        r#""inputSchema":<*15:{"type":"object","properties":{"a":*>{"type":"string","x-mcp-header":"A","enum":[<,1000:"<n>",>]}<*15:}}*>"#,
    ),
];

pub(super) fn families() -> Vec<Family> {
    let worst = WORST.map(|(name, recipe)| Family::recipe(format!("view/{name}"), recipe));
    // One, ten and a hundred servers.
    let servers = |size| vec![typical_list(SIZES[0]); size / SIZES[0]];
    let typical = [generated("view/typical"), Family::lists("view/many-servers", servers)];
    typical.into_iter().chain(worst).map(|family| family.then(|lists| viewing(lists))).collect()
}

/// What a host gets from a guard in front of these lists and of an empty one, so that every name
/// needs a prefix. The host is of the older era, for which tools take the most fitting.
pub fn view_of(lists: Vec<ToolList>) -> Vec<u8> {
    let lists = lists.into_iter().chain([intake(b"[]")]).enumerate();
    let servers = lists.map(|(index, list)| (format!("s{index}"), list));
    Guard::new(Policy::default()).preview(Revision::LATEST_LEGACY, servers)
}

fn viewing(sent: &[Vec<u8>]) -> Job {
    let lists: Vec<_> = sent.iter().map(|list| intake(list)).collect();
    let usable: usize = lists.iter().map(|list| list.usable().count()).sum();
    let shown = view_of(lists.clone()).windows(9).filter(|it| it == br#""name":"s"#).count();
    assert_eq!(shown, usable, "all are shown");
    // A definition keeps its model, so each run takes copies that have none yet.
    Job::new(sent.iter().map(Vec::len).sum(), move || view_of(lists.clone()))
}
