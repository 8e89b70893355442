//! Checks of calls: large ordinary values, and the worst cases, whose cost is capped.

use crate::calls::{Call, FULL_SIZE, worst_cases};
use crate::recipe::Recipe;
use crate::{Family, Job, SIZES};

pub(super) fn families() -> Vec<Family> {
    let row = r#"{"properties":{"id":{"type":"integer"},"name":{"type":"string"}}}"#;
    let tree = r##"{"properties":{"children":{"items":{"$ref":"#/$defs/a"}}}}"##;
    let families = [
        call(
            "calls/rows",
            &format!(r#"{{"items":{row}}}<value>[<,{{"id":<n>,"name":"an ordinary name"}},>]"#),
        ),
        call(
            "calls/tree",
            &format!(r#"{tree}<value>{{"children":[<,{{"name":"an ordinary name <n>"}},>]}}"#),
        ),
        call("calls/unique-items", r#"{"uniqueItems":true}<value>[<,"an ordinary name <n>",>]"#),
        call("calls/base64", r#"{"pattern":"^[A-Za-z0-9+/]*={0,2}$"}<value>"<*QUJD*>""#),
        call(
            "calls/base64-in-fours",
            r#"{"pattern":"^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"}<value>"<*QUJD*>""#,
        ),
    ];
    let families = families.into_iter().chain(worst_cases().into_iter().map(worst));
    #[cfg(feature = "all-peers")]
    let families = families
        .chain(super::ordinary::calls(|name| super::generated(format!("calls/ordinary/{name}"))));
    families.collect()
}

/// Intake, compiling and the first check. The cap is the same for any size, so each counts as a megabyte.
fn worst((name, recipe): (String, Recipe)) -> Family {
    let prepare = move |_| {
        let call = Call::of(&recipe, FULL_SIZE).expect("a schema and a value");
        Job::new(1_000_000, move || call.check())
    };
    Family::job(format!("calls/worst/{name}"), prepare).at(&[FULL_SIZE])
}

fn call(name: &str, recipe: &str) -> Family {
    let recipe = Recipe::from(recipe);
    let prepare = move |size| {
        let call = Call::of(&recipe, size).expect("a schema and a value");
        let entry = call.entry().expect("a usable tool");
        Job::new(call.bytes(), move || entry.check_call(&call.arguments))
    };
    // A parsed value takes many times its text, which intake's budget for memory does not allow for.
    Family::job(name, prepare).at(&SIZES[..3])
}
