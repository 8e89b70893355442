//! Any short text as a pattern, and as keys that are nearly the same. Intake refuses it only if
//! regress does, and what intake and an export pass on is valid and matches what was sent.

use serde_json::{Value, json};
use toolsieve_core::export::{Exporter, Provider};
use toolsieve_core::{Code, Intake};
use toolsieve_generators::Choices;

use crate::reference::json::Json;
use crate::reference::schema::is_ecmascript;
use crate::reference::spellings::means_the_same;
use crate::{Tally, Violation, ensure};

/// Draws a few patterns from a stream of choices.
pub fn check(choices: &[u8], tally: &mut Tally) -> Result<(), Violation> {
    let choices = &mut Choices::new(choices);
    for _ in 0..4 {
        let sent = choices.scribble(5);
        let keys = [(); 2].map(|()| {
            let escape =
                |c: char| [(!c.is_alphanumeric() && choices.one_in(3)).then_some('\\'), Some(c)];
            (String::from_iter(sent.chars().flat_map(escape).flatten()), json!({}))
        });
        let a = json!({"type": "string", "pattern": sent});
        let schema =
            json!({"properties": {"a": a, "b": {"patternProperties": Value::from_iter(keys)}}});
        let list = Intake::new().read_value(&json!([{"name": "t", "inputSchema": schema}]));
        let Some((tool, definition)) =
            list.tools().iter().find_map(|it| Some((it, it.definition()?)))
        else {
            return Err(Violation::new("unusable", schema));
        };
        let is_sound =
            Json::parse(definition.as_json().as_bytes()).is_ok_and(|it| !it.repeats_a_key());
        ensure!(is_sound, "repeated-key", "{schema} becomes {}", definition.as_json());
        let is_refused = |it: &toolsieve_core::Finding| {
            it.code() == Code::PatternInvalid && it.pointer().ends_with("/a/pattern")
        };
        ensure!(
            !tool.findings().iter().any(is_refused) || !is_ecmascript(&sent),
            "refused",
            "{sent}"
        );
        let kept = definition.to_value();
        let Some(kept) = kept["inputSchema"]["properties"]["a"]["pattern"].as_str() else {
            tally.pass()?;
            continue;
        };
        means_the_same(&sent, kept)?;
        let export = Exporter::new(Provider::OpenAi).export([("t", definition)]).to_json();
        let export: Value = export.parse().unwrap_or_default();
        let shown = export[0]["function"]["parameters"]["properties"]["a"]["pattern"].as_str();
        shown.map_or(Ok(()), |shown| means_the_same(kept, shown)).and_then(|()| tally.pass())?;
    }
    Ok(())
}
