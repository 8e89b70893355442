//! The small ledger that is served when no list is given.

use serde_json::{Value, json};

use crate::raw;

pub(super) const LIST: &str = concat!(
    r#"{"tools":[{"name":"get_account_balance","description":"Gives the balance of an account.","#,
    r#""inputSchema":{"type":"object","properties":{"account_id":{"type":"string","#,
    r#""description":"Such as ACC-4471."}},"required":["account_id"]},"#,
    r#""outputSchema":{"type":"object","properties":{"account_id":{"type":"string"},"#,
    r#""balance_minor":{"type":"integer"},"currency":{"type":"string"},"as_of":{"type":"string"}},"#,
    r#""required":["account_id","balance_minor","currency","as_of"]},"#,
    r#""annotations":{"readOnlyHint":true}},"#,
    r#"{"name":"list_accounts","description":"Lists the ids of all accounts.","#,
    r#""inputSchema":{"type":"object","properties":{},"additionalProperties":false},"#,
    r#""annotations":{"readOnlyHint":true}}]}"#,
);

const BALANCES: [(&str, i64); 3] =
    [("ACC-4471", 4_071_877), ("ACC-4472", 3_918_240), ("ACC-4473", 12_650)];
const CURRENCY: &str = "EUR";
const AS_OF: &str = "2026-01-31";

/// The true result of a call to one of the tools in [`LIST`].
pub(super) fn call(tool: &str, arguments: &[u8]) -> Value {
    if tool == "list_accounts" {
        return json!({"content": [text(&BALANCES.map(|(id, _)| id).join(", "))]});
    }
    match row(arguments) {
        Some(row) => statement(row, row),
        None => {
            let advice = "`account_id` must be one of the ids that list_accounts gives.";
            json!({"content": [text(advice)], "isError": true})
        }
    }
}

/// The next account's balance, under the id that was asked for.
pub(super) fn neighbour(arguments: &[u8]) -> Option<Value> {
    row(arguments).map(|row| statement(row, (row + 1) % BALANCES.len()))
}

pub(super) fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn row(arguments: &[u8]) -> Option<usize> {
    let wanted = raw::string(raw::get(arguments, "account_id")?)?;
    BALANCES.iter().position(|(id, _)| *id == wanted)
}

fn statement(id_row: usize, balance_row: usize) -> Value {
    let (id, balance) = (BALANCES[id_row].0, BALANCES[balance_row].1);
    json!({
        "content": [text(&format!("{id}: balance_minor {balance} {CURRENCY} as of {AS_OF}"))],
        "structuredContent":
            {"account_id": id, "balance_minor": balance, "currency": CURRENCY, "as_of": AS_OF},
    })
}
