//! The one table of faults. The flags, the trial and the reference page come from it.
//!
//! A row is `Variant "name" "what the client receives" => its effect;`.

use serde_json::{Value, json};

use super::Effect::{Cursor, Delay, Deliver, Spoil};
use super::spoil::{self, STRUCTURED};
use super::{Delivery, Next, faults};
use crate::raw;
use crate::serve::ledger;

faults! {
    Error "error" "A tool error (`isError`) takes the place of the result."
        => Spoil(|result, _| {
            result.remove(STRUCTURED);
            result.insert("content".into(), json!([ledger::text("The service is unavailable.")]));
            result.insert("isError".into(), true.into());
        });
    Empty "empty" "The result has no content, and no `structuredContent`."
        => Spoil(|result, _| {
            result.remove(STRUCTURED);
            result.insert("content".into(), json!([]));
        });
    Latency "latency" "The true answer comes late: by a second, unless the profile says otherwise."
        => Delay;
    Truncate "truncate" "Each text stops halfway, and `structuredContent` is dropped."
        => Spoil(|result, _| {
            result.remove(STRUCTURED);
            for text in spoil::texts(result) {
                *text = text.chars().take(text.chars().count() / 2).collect();
            }
        });
    SchemaTypeSwap "schema-type-swap"
        "One field of `structuredContent` changes its type: a number becomes a string."
        => Spoil(|result, call| {
            if let Some(structured) = result.get_mut(STRUCTURED) {
                spoil::swap_type(structured, call);
            }
        });
    SchemaDropRequired "schema-drop-required" "One required field of `structuredContent` is left out."
        => Spoil(|result, call| {
            if let Some(Value::Object(fields)) = result.get_mut(STRUCTURED)
                && let Some(name) = spoil::victim(fields, call)
            {
                fields.remove(&name);
            }
        });
    SchemaWrongContainer "schema-wrong-container"
        "`structuredContent` is wrapped in an array; one that was an array, in an object."
        => Spoil(|result, _| {
            if let Some(value) = result.get_mut(STRUCTURED) {
                *value = if value.is_array() { json!({"items": value}) } else { json!([value]) };
            }
        });
    CorruptPlausible "corrupt-plausible"
        "A neighbour's row comes under the requested id. Text and `structuredContent` agree."
        => Spoil(|result, call| match &call.neighbour {
            Some(Value::Object(neighbour)) => result.clone_from(neighbour),
            _ => spoil::corrupt(result, call.arguments, [1, 1]),
        });
    CorruptGeneric "corrupt-generic"
        "The numbers in the text and in `structuredContent` are altered apart, and disagree."
        => Spoil(|result, call| spoil::corrupt(result, call.arguments, [1, 2]));

    Noise "noise" "A banner and a line of a JSON log come before the true answer."
        => Deliver(|id, respond| {
            let log = r#"{"level":"info","msg":"request received"}"#;
            Delivery::Several(vec!["Listening on standard input...".into(), log.into(), respond(id)])
        });
    Cut "cut" "The message stops halfway."
        => Deliver(|id, respond| {
            let message = respond(id);
            Delivery::Message(message[..message.len() / 2].to_vec())
        });
    WrongId "wrong-id" "The answer bears an id that the client did not use."
        => Deliver(|id, respond| Delivery::Message(respond(&another_id(id))));
    Hang "hang" "The request is never answered. Others still are."
        => Deliver(|_, _| Delivery::Hang);
    Exit "exit" "The server exits without answering."
        => Deliver(|_, _| Delivery::Exit);

    CursorEmpty "cursor-empty"
        "The cursor of the second page is the empty string, which a client must follow."
        => Cursor(|page| (page.index == 0).then_some(Next::Empty));
    CursorNull "cursor-null" "The last page has a `nextCursor` of null."
        => Cursor(|page| page.is_last.then_some(Next::Null));
    CursorRepeat "cursor-repeat" "A page's cursor leads back to the same page."
        => Cursor(|page| Some(Next::Page(page.index)));
    CursorEndless "cursor-endless"
        "After the last tool come empty pages for ever, each with a new cursor."
        => Cursor(|page| page.is_last.then_some(Next::Page(page.index.saturating_add(1))));
}

/// An id of the same type that no client is likely to be waiting for.
fn another_id(id: &[u8]) -> Vec<u8> {
    match raw::string(id) {
        Some(text) => raw::quote(&format!("not-{text}")),
        None => {
            let number: i64 = serde_json::from_slice(id).unwrap_or_default();
            number.wrapping_add(1_000_000_000).to_string().into_bytes()
        }
    }
}
