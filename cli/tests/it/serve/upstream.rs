//! Faults in front of another server.

use serde_json::json;
use toolsieve_wire::serve::Fault;

use super::faults::{result_faults, spoilt};
use super::lists::two_lists;
use super::peer::*;

/// `options`, in front of a second `toolsieve serve` with options of its own.
fn fronting<'a>(options: &[&'a str], upstream: &[&'a str]) -> Vec<&'a str> {
    [options, &["--upstream", "--", env!("CARGO_BIN_EXE_toolsieve"), "serve"], upstream].concat()
}

#[test]
fn every_result_fault_spoils_the_result_of_a_real_server() {
    for fault in result_faults() {
        let mut expected = spoilt(fault);
        if fault == Fault::CorruptPlausible {
            // There is no neighbouring row to be had.
            expected["content"][0]["text"] = TRUE_TEXT.replace("4071877", "5071877").into();
            expected["structuredContent"]["balance_minor"] = 5_071_877.into();
        }
        let mut peer = Peer::start(&fronting(&["--fault", fault.name()], &["--era", "legacy"]));
        assert_eq!(peer.result(&balance()), expected, "{fault}");
    }
}

#[test]
fn a_client_and_a_server_of_different_eras_understand_each_other() {
    for (era, request) in [("legacy", modern(balance())), ("modern", balance())] {
        let result = Peer::start(&fronting(&[], &["--era", era])).result(&request);
        assert_eq!(result["structuredContent"], true_row());
    }
}

#[test]
fn the_servers_pages_can_be_cut_anew_and_its_schemas_hidden() {
    let options = ["--page-size", "9", "--output-schema", "hide"];
    let page = Peer::start(&fronting(&options, &["--page-size", "1"])).result(&list());
    assert_eq!(names(&page), ["get_account_balance", "list_accounts"]);
    assert_eq!(page["tools"][0].get("outputSchema"), None);
}

#[test]
fn a_change_of_the_servers_list_is_announced() {
    let sandbox = two_lists();
    let upstream = ["a.json", "b.json", "--drift-after", "call"];
    let mut peer = Peer::start_in(&sandbox, &fronting(&[], &upstream));
    peer.result(&initialize("2025-11-25"));
    peer.send(&call("a", json!({})));
    let both = [peer.message(), peer.message()];
    assert!(both.iter().any(|message| message["method"] == "notifications/tools/list_changed"));
    assert_eq!(names(&peer.result(&list())), ["b"]);
}

#[test]
fn a_server_that_has_died_is_an_error_and_not_an_empty_list() {
    let mut peer = Peer::start(&fronting(&[], &["--fault", "exit"]));
    for request in [balance(), list()] {
        let reply = peer.ask(&request);
        assert!(
            reply["error"]["message"].as_str().is_some_and(|text| text.contains("exited")),
            "{reply}"
        );
    }
}
