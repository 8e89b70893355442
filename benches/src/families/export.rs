//! Export to each provider, and calls mapped back. Intake is done beforehand.

use std::hint::black_box;

use toolsieve_core::ToolList;
use toolsieve_core::export::{Exporter, Provider};

use super::typical_list;
use crate::recipe::Recipe;
use crate::{Family, Job, SIZES};

/// The keywords of a root that is costly to rebuild, as recipes. A `$` key forces a rebuild even
/// for a provider that would take the rest.
const WORST: [(&str, &str); 12] = [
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
    let mut families = vec![Family::job("export/restore", restoring)];
    for &provider in Provider::ALL {
        let typical = move |size| exporting(&typical_list(size), provider);
        families.push(Family::job(format!("export/typical/{provider}"), typical));
        for (name, recipe) in worst_recipes() {
            let job = move |size| exporting(&recipe.list(size), provider);
            families.push(Family::job(format!("export/{name}/{provider}"), job));
        }
    }
    families.into_iter().map(|family| family.at(&SIZES[..3])).collect()
}

pub(super) fn worst_recipes() -> impl Iterator<Item = (&'static str, Recipe)> {
    let recipes = export_recipes().map(|recipe| Recipe::parse(recipe.as_bytes()));
    WORST.into_iter().map(|(name, _)| name).zip(recipes)
}

/// The recipes of the worst cases, from which the hunter also starts.
pub fn export_recipes() -> impl Iterator<Item = String> {
    WORST
        .into_iter()
        .map(|(_, keywords)| format!(r#""inputSchema":{{"type":"object",{keywords}}}"#))
}

/// Exports every usable tool to each provider in turn.
pub fn export_to_all(list: &ToolList) {
    Provider::ALL.iter().for_each(|&provider| export_to(list, provider));
}

fn export_to(list: &ToolList, provider: Provider) {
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
    let list = toolsieve_core::intake(&Recipe::parse(schema.as_bytes()).list(600));
    let export = Exporter::new(Provider::Gemini).export(list.usable().map(|t| (t.name(), t)));
    let call = format!(r#"{{"a":[{}]}}"#, vec![r#"{"_":"7"}"#; size / 10].join(","));
    assert!(export.tools()[0].restore(&call).is_ok_and(|call| call.ends_with(r#"{"$":7}]}"#)));
    Job::new(call.len(), move || export.tools()[0].restore(&call).is_ok())
}
