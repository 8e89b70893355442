//! Export to every provider, and calls mapped back. Intake is done beforehand.

use std::hint::black_box;

use toolsieve_core::ToolList;
use toolsieve_core::export::{Exporter, Provider};

use super::typical_list;
use crate::recipe::Recipe;
use crate::{Family, Job, SIZES};

/// The keywords of a root that is costly to rebuild, as recipes. A `$` key forces a rebuild even
/// for a provider that would take the rest.
const WORST: [(&str, &str); 10] = [
    ("untyped", r#""properties":{‹1000×"$№":{}›}"#),
    ("enum-of-numbers", r#""properties":{‹1000×"$№":{"enum":[‹1000×№›]}›}"#),
    ("colliding-keys", r#""properties":{‹1000×"«64×$»№":{"type":"null"}›}"#),
    ("root-union", r#""properties":{‹1000×"$№":{}›},"anyOf":[‹{"required":["$№"]}›]"#),
    ("union-of-unions", r#""allOf":[‹{"anyOf":[‹8×{"required":["↑-№"]}›]}›]"#),
    ("wide-union", r#""properties":{"$":{"anyOf":[‹{"const":№}›]}}"#),
    ("wide-all-of", r#""allOf":[‹{"properties":{"$№":{}},"additionalProperties":{}}›]"#),
    (
        "one-target-many-uses",
        r##""properties":{‹600×"$№":{"$ref":"#/$defs/a"}›},"$defs":{"a":{"properties":{‹600×"№":{}›}}}"##,
    ),
    (
        "doubling",
        r##""$ref":"#/$defs/0","$defs":{«15×"№":{"properties":{"$":{"$ref":"#/$defs/→"},"b":{"$ref":"#/$defs/→"}}},»"№":{}}"##,
    ),
    ("recursion", r##""properties":{‹1000×"$№":{"$ref":"#"}›}"##),
];

pub(super) fn families() -> Vec<Family> {
    let worst =
        WORST.into_iter().map(|(name, _)| name).zip(export_recipes()).map(|(name, recipe)| {
            let recipe = Recipe::parse(recipe.as_bytes());
            Family::job(format!("export/{name}"), move |size| exporting(&recipe.list(size)))
        });
    let others = [
        Family::job("export/typical", |size| exporting(&typical_list(size))),
        Family::job("export/restore", restoring),
    ];
    others.into_iter().chain(worst).map(|family| family.at(&SIZES[..3])).collect()
}

/// The recipes of the worst cases, from which the hunter also starts.
pub fn export_recipes() -> impl Iterator<Item = String> {
    WORST
        .into_iter()
        .map(|(_, keywords)| format!(r#""inputSchema":{{"type":"object",{keywords}}}"#))
}

/// Exports every usable tool to each of the six providers in turn.
pub fn export_to_all(list: &ToolList) {
    for &provider in Provider::ALL {
        let exporter = Exporter::new(provider).max_tools(usize::MAX);
        black_box(exporter.export(list.usable().map(|tool| (tool.name(), tool))));
    }
}

fn exporting(bytes: &[u8]) -> Job {
    let list = toolsieve_core::intake(bytes);
    assert_eq!(list.usable().count(), list.tools().len(), "only what is usable is exported");
    Job::new(bytes.len(), move || export_to_all(&list))
}

/// A call whose every item has to be tried against each branch of a union.
fn restoring(size: usize) -> Job {
    let schema = r#""inputSchema":{"properties":{"a":{"items":{"anyOf":
        [‹8×{"properties":{"$":{"const":№}},"required":["$"]}›]}}}}"#;
    let list = toolsieve_core::intake(&Recipe::parse(schema.as_bytes()).list(600));
    let export = Exporter::new(Provider::Gemini).export(list.usable().map(|t| (t.name(), t)));
    let call = format!(r#"{{"a":[{}]}}"#, vec![r#"{"_":"7"}"#; size / 10].join(","));
    assert!(export.tools()[0].restore(&call).is_ok_and(|call| call.ends_with(r#"{"$":7}]}"#)));
    Job::new(call.len(), move || export.tools()[0].restore(&call).is_ok())
}
