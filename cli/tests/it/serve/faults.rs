//! Each fault, as it arrives.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use toolsieve_wire::serve::{Fault, Layer};

use super::peer::*;

/// What each result fault makes of the balance of ACC-4471.
pub(super) fn spoilt(fault: Fault) -> Value {
    let text = |text: &str| json!([{"type": "text", "text": text}]);
    let balance = |in_text: &str, in_row: Value| {
        let mut row = true_row();
        row["balance_minor"] = in_row;
        row.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        json!({"content": text(&TRUE_TEXT.replace("4071877", in_text)), "structuredContent": row})
    };
    match fault.name() {
        "error" => json!({"content": text("The service is unavailable."), "isError": true}),
        "empty" => json!({"content": []}),
        "latency" => true_result(),
        "truncate" => json!({"content": text("ACC-4471: balance_minor 40")}),
        "schema-type-swap" => balance("4071877", json!("4071877")),
        "schema-drop-required" => balance("4071877", Value::Null),
        "schema-wrong-container" => {
            json!({"content": text(TRUE_TEXT), "structuredContent": [true_row()]})
        }
        "corrupt-plausible" => balance("3918240", json!(3918240)),
        "corrupt-generic" => balance("5071877", json!(6071877)),
        other => panic!("say what `{other}` delivers"),
    }
}

pub(super) fn result_faults() -> impl Iterator<Item = Fault> {
    Fault::ALL
        .iter()
        .copied()
        .filter(|fault| fault.layer() == Layer::Result && *fault != Fault::Latency)
}

#[test]
fn without_a_fault_the_ledger_gives_the_true_balance_as_text_and_as_structure() {
    let mut peer = Peer::start(&[]);
    assert_eq!(peer.result(&balance()), true_result());
    let required = &peer.result(&list())["tools"][0]["outputSchema"]["required"];
    assert_eq!(*required, json!(["account_id", "balance_minor", "currency", "as_of"]));
}

#[test]
fn every_result_fault_arrives_in_both_eras_whether_or_not_the_schema_is_shown() {
    for fault in result_faults() {
        for (choice, shown) in [("publish", true), ("hide", false)] {
            let mut peer = Peer::start(&["--fault", fault.name(), "--output-schema", choice]);
            assert_eq!(peer.result(&list())["tools"][0].get("outputSchema").is_some(), shown);
            let mut expected = spoilt(fault);
            assert_eq!(peer.result(&balance()), expected, "{fault}");
            expected["resultType"] = "complete".into();
            assert_eq!(peer.result(&modern(balance())), expected, "{fault}");
        }
    }
}

#[test]
fn latency_delays_the_true_answer() {
    let mut peer = Peer::start(&["--fault", "latency"]);
    let asked = Instant::now();
    assert_eq!(peer.result(&balance()), spoilt(Fault::Latency));
    assert!(asked.elapsed() >= Duration::from_secs(1));
}

#[test]
fn noise_comes_before_the_true_answer() {
    let mut peer = Peer::start(&["--fault", "noise"]);
    peer.send(&balance());
    assert_eq!(peer.line().unwrap(), b"Listening on standard input...");
    assert_eq!(peer.message()["level"], "info");
    assert_eq!(peer.message()["result"], true_result());
}

#[test]
fn a_cut_message_is_the_first_half_of_the_true_one() {
    let answer = |args: &[&str]| {
        let mut peer = Peer::start(args);
        peer.send(&list());
        peer.line().unwrap()
    };
    let whole = answer(&[]);
    assert_eq!(answer(&["--list-fault", "cut"]), whole[..whole.len() / 2]);
}

#[test]
fn a_wrong_id_keeps_the_type_of_the_right_one() {
    let mut peer = Peer::start(&["--fault", "wrong-id"]);
    assert_eq!(peer.ask(&balance())["id"], 1_000_000_001);
    assert_eq!(peer.ask(&with_id(json!("a"), balance()))["id"], "not-a");
}

#[test]
fn a_hung_call_is_never_answered_while_other_requests_are() {
    let mut peer = Peer::start(&["--fault", "hang"]);
    peer.send(&balance());
    assert_eq!(peer.ask(&with_id(json!(2), list()))["id"], 2);
    drop(peer.server.stdin.take());
    assert_eq!(peer.line(), None);
    assert!(peer.server.wait().unwrap().success());
}

#[test]
fn the_server_exits_unasked_and_without_an_answer() {
    let mut peer = Peer::start(&["--fault", "exit"]);
    peer.result(&list());
    peer.send(&balance());
    assert_eq!(peer.line(), None);
    assert_eq!(peer.server.wait().unwrap().code(), Some(1));
}

#[test]
fn each_paging_fault_gives_its_pages() {
    // The tools and the cursor of each page, following string cursors for at most four pages.
    let walk = |fault| {
        let (mut peer, mut pages) = (Peer::start(&["--fault", fault]), Vec::new());
        let mut params = json!({});
        while pages.len() < 4 {
            let page = peer.result(&request("tools/list", params));
            pages.push((names(&page).concat(), page.get("nextCursor").cloned()));
            let Some(cursor) = page["nextCursor"].as_str() else { break };
            params = json!({"cursor": cursor});
        }
        pages
    };
    let [first, second] = ["get_account_balance", "list_accounts"];
    assert_eq!(walk("cursor-empty"), [(first.into(), Some(json!(""))), (second.into(), None)]);
    assert_eq!(walk("cursor-null")[1..], [(second.into(), Some(Value::Null))]);
    let [repeated, endless] = ["cursor-repeat", "cursor-endless"].map(walk);
    assert_eq!(repeated, vec![repeated[0].clone(); 4]);
    assert_eq!(Vec::from_iter(endless.iter().map(|(tools, _)| tools)), [first, second, "", ""]);
    assert!(endless.windows(2).all(|pair| pair[1].1.is_some() && pair[0].1 != pair[1].1));
}
