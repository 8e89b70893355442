//! A list that also has the names and values that its export has made up.
//!
//! What an export respells must stay apart from what the server spells so. Chance seldom draws both.

use serde_json::{Value, json};
use toolsieve_core::ToolList;
use toolsieve_core::export::Export;
use toolsieve_judge::schema::inside;
use toolsieve_judge::text::{descendants, strings};
use toolsieve_judge::value::replacing;

/// Of each kind.
const MOST_ADDED: usize = 3;

/// `None` if nothing was made up for the first tool.
pub(super) fn with_inventions(list: &ToolList, export: &Export) -> Option<ToolList> {
    let (tool, exported) =
        (list.tools().iter().find_map(|it| it.definition())?, &export.tools()[0]);
    let (sent, shown): (_, Value) = (tool.to_value(), exported.as_json()?.parse().ok()?);
    let (own, parts) = (strings(&sent), descendants(&shown));
    let members = parts.iter().flat_map(|it| inside(&it["enum"]).filter_map(Value::as_str));
    let keys = parts.iter().filter_map(|it| it["properties"].as_object()).flat_map(|it| it.keys());
    let is_new = |text: &&str| !own.contains(text);
    let members = Vec::from_iter(members.filter(is_new).take(MOST_ADDED));
    let keys = Vec::from_iter(keys.map(String::as_str).filter(is_new).take(MOST_ADDED));
    let name = Some(exported.name()).filter(is_new);
    if members.is_empty() && keys.is_empty() && name.is_none() {
        return None;
    }
    let twin = name.map(|name| json!({"name": name, "inputSchema": {"type": "object"}}));
    let tools = [widened(&sent, &members, &keys)].into_iter().chain(twin).collect();
    Some(toolsieve_core::Intake::new().read_value(&tools))
}

fn widened(at: &Value, members: &[&str], keys: &[&str]) -> Value {
    replacing(at, &mut |part| {
        let inner = part.as_object()?.iter();
        let mut part: Value = inner.map(|(key, it)| (key, widened(it, members, keys))).collect();
        if let Some(Value::Object(properties)) = part.get_mut("properties") {
            properties.extend(keys.iter().map(|&key| (key.into(), json!({"type": "boolean"}))));
        }
        if let Some(Value::Array(listed)) = part.get_mut("enum").filter(|_| !members.is_empty()) {
            listed.extend(members.iter().map(|&member| member.into()));
            part.as_object_mut()?.remove("type");
        }
        Some(part)
    })
}

#[test]
fn a_respelt_name_key_and_member_each_get_their_twin() {
    use toolsieve_core::export::Provider;

    let list = br#"[{"name":"a b","inputSchema":{"properties":{"c d":{"enum":[1]}}}}]"#;
    let list = toolsieve_core::intake(list);
    let twins = with_inventions(&list, &super::export(Provider::Gemini, &list)).unwrap();
    let tools = Vec::from_iter(twins.usable().map(|tool| tool.to_value()));
    let properties = json!({"c d": {"enum": [1, "1"]}, "c_d": {"type": "boolean"}});
    assert_eq!(
        (&tools[0]["inputSchema"]["properties"], &tools[1]["name"]),
        (&properties, &json!("a_b"))
    );
}
