//! Export to each provider, and calls mapped back. Intake is done beforehand.

use std::hint::black_box;

use toolsieve_core::ToolList;
use toolsieve_core::export::{Exporter, Provider};

use super::{generated, root};
use crate::recipe::Recipe;
use crate::{Family, Job, SIZES};

/// The keywords of a root that is costly to rebuild, as recipes. A `$` key forces a rebuild even
/// for a provider that would take the rest.
pub(super) const WORST: [(&str, &str); 12] = [
    ("untyped", r#""properties":{<,1000:"$<n>":{},>}"#),
    ("enum-of-numbers", r#""properties":{<,1000:"$<n>":{"enum":[<,1000:<n>,>]},>}"#),
    ("colliding-keys", r#""properties":{<,1000:"<*64:$*><n>":{"type":"null"},>}"#),
    ("root-union", r#""properties":{<,1000:"$<n>":{},>},"anyOf":[<,{"required":["$<n>"]},>]"#),
    ("union-of-unions", r#""allOf":[<,{"anyOf":[<,8:{"required":["<outer>-<n>"]},>]},>]"#),
    ("wide-union", r#""properties":{"$":{"anyOf":[<,{"const":<n>},>]}}"#),
    ("wide-all-of", r#""allOf":[<,{"properties":{"$<n>":{}},"additionalProperties":{}},>]"#),
    (
        "one-target-many-uses",
        r##""properties":{<,600:"$<n>":{"$ref":"#/$defs/a"},>},"$defs":{"a":{"properties":{<,600:"<n>":{},>}}}"##,
    ),
    (
        "doubling",
        r##""$ref":"#/$defs/0","$defs":{<*15:"<n>":{"properties":{"$":{"$ref":"#/$defs/<n+1>"},"b":{"$ref":"#/$defs/<n+1>"}}},*>"<n>":{}}"##,
    ),
    ("small-recursion", r##""properties":{<,12:"$<n>":{"$ref":"#"},>}"##),
    ("small-untyped", r#""properties":{<,12:"$<n>":{},>}"#),
    ("recursion", r##""properties":{<,1000:"$<n>":{"$ref":"#"},>}"##),
];

pub(super) fn families() -> Vec<Family> {
    let mut families = vec![Family::job("export/restore", restoring).at(&SIZES[..3])];
    for &provider in Provider::ALL {
        let worst =
            WORST.map(|(name, keywords)| root(format!("export/{name}/{provider}"), keywords));
        let lists = [generated(format!("export/typical/{provider}"))].into_iter().chain(worst);
        families.extend(lists.map(|it| it.then(move |lists| exporting(&lists[0], provider))));
    }
    families
}

/// Exports every usable tool.
pub fn export_to(list: &ToolList, provider: Provider) {
    let exporter = Exporter::new(provider).max_tools(usize::MAX);
    black_box(exporter.export(list.usable().map(|tool| (tool.name(), tool))));
}

fn exporting(bytes: &[u8], provider: Provider) -> Job {
    let list = toolsieve_core::intake(bytes);
    assert_eq!(list.usable().count(), list.tools().len(), "only what is usable is exported");
    // A definition keeps its model, so each run takes copies that have none yet.
    Job::new(bytes.len(), move || export_to(&list.clone(), provider))
}

/// A call whose every item has to be tried against each branch of a union.
fn restoring(size: usize) -> Job {
    let schema = r#""inputSchema":{"properties":{"a":{"items":{"anyOf":
        [<,8:{"properties":{"$":{"const":<n>}},"required":["$"]},>]}}}}"#;
    let list = toolsieve_core::intake(&Recipe::from(schema).list(600));
    let export = Exporter::new(Provider::Gemini).export(list.usable().map(|t| (t.name(), t)));
    let call = format!(r#"{{"a":[{}]}}"#, vec![r#"{"_":"7"}"#; size / 10].join(","));
    assert!(export.tools()[0].restore(&call).is_ok_and(|call| call.ends_with(r#"{"$":7}]}"#)));
    Job::new(call.len(), move || export.tools()[0].restore(&call).is_ok())
}
