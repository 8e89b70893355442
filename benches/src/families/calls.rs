//! Checks of large ordinary values. `benches/calls.rs` has the worst cases, whose cost is capped.

use crate::calls::Call;
use crate::recipe::Recipe;
use crate::{Family, Job, SIZES};

pub(super) fn families() -> Vec<Family> {
    let row = r#"{"properties":{"id":{"type":"integer"},"name":{"type":"string"}}}"#;
    let tree = r##"{"properties":{"children":{"items":{"$ref":"#/$defs/a"}}}}"##;
    vec![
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
    ]
}

fn call(name: &str, recipe: &str) -> Family {
    let recipe = Recipe::parse(recipe.as_bytes());
    let prepare = move |size| {
        let call = Call::of(&recipe, size).expect("a schema and a value");
        let entry = call.entry().expect("a usable tool");
        Job::new(call.bytes(), move || entry.check_call(call.arguments()))
    };
    // A parsed value takes many times its text, which intake's budget for memory does not allow for.
    Family::job(name, prepare).at(&SIZES[..3])
}
