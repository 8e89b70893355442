//! Where no fault strikes, the server keeps to the specification.

use serde_json::json;

use super::peer::*;
use crate::support::Sandbox;

#[test]
fn a_legacy_client_gets_the_revision_it_asks_for_or_else_the_latest() {
    let mut peer = Peer::start(&[]);
    assert_eq!(peer.result(&initialize("2024-11-05"))["protocolVersion"], "2024-11-05");
    assert_eq!(peer.result(&initialize("1999-01-01"))["protocolVersion"], "2025-11-25");
    assert_eq!(peer.result(&request("ping", json!({}))), json!({}));
}

#[test]
fn a_modern_client_discovers_the_server() {
    let found = Peer::start(&[]).result(&modern(request("server/discover", json!({}))));
    assert_eq!(found["supportedVersions"][0], "2026-07-28");
    assert_eq!(found["capabilities"], json!({"tools": {}}));
    assert_eq!((&found["resultType"], &found["ttlMs"]), (&json!("complete"), &json!(0)));
}

#[test]
fn a_server_of_one_era_refuses_the_other_as_the_specification_says() {
    let refusal = Peer::start(&["--era", "modern"]).ask(&initialize("2025-11-25"));
    assert_eq!(refusal["error"]["code"], -32022);
    assert_eq!(
        refusal["error"]["data"],
        json!({"supported": ["2026-07-28"], "requested": "2025-11-25"})
    );
    let discover = modern(request("server/discover", json!({})));
    assert_eq!(Peer::start(&["--era", "legacy"]).ask(&discover)["error"]["code"], -32601);
}

#[test]
fn a_line_that_is_no_request_is_refused_and_the_next_is_answered() {
    let run = Sandbox::new().run_with_input(&["serve"], format!("{{\"jsonrpc\n{}\n", balance()));
    let lines: Vec<&str> = run.stdout.lines().collect();
    assert!(lines[0].contains("-32700") && lines[1].contains(TRUE_TEXT), "{run:?}");
}

#[test]
fn a_cancelled_call_is_not_answered() {
    let sandbox = Sandbox::new();
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    let input = format!("{}\n{}\n{cancel}\n", balance(), with_id(json!(2), balance()));
    let run = sandbox.run_with_input(&["serve", "--fault", "latency"], input);
    assert_eq!(run.json()["id"], 2);
}
