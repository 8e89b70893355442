//! Holds rmcp, the official Rust SDK, to one guarantee, and prints the smallest list that breaks it.
//!
//! `cargo run -p toolsieve-oracles --example rmcp`

use serde_json::Value;
use toolsieve_oracles::{Find, Guarantee, hunt};

/// What an rmcp client makes of a `tools/list` result.
fn rmcp(list: &[u8]) -> Vec<Value> {
    let result = serde_json::from_slice::<rmcp::model::ListToolsResult>(list);
    let tools = result.map(|result| result.tools).unwrap_or_default();
    tools.iter().filter_map(|tool| serde_json::to_value(tool).ok()).collect()
}

fn find() -> Option<Find> {
    hunt(&rmcp, &[Guarantee::KeepsHealthy], 0..1_000)
}

fn main() {
    match find() {
        Some(find) => println!("{find}"),
        None => println!("rmcp kept every healthy tool"),
    }
}

#[test]
fn the_fuzzer_finds_and_shrinks_a_list_that_rmcp_loses() {
    let find = find().unwrap();
    assert!(find.list.len() < 100, "{find:?}");
    assert_eq!(
        (rmcp(&find.list).len(), toolsieve_core::intake(&find.list).usable().count()),
        (0, 1)
    );
}
