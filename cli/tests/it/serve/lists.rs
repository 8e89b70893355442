//! Lists go out as they were given.

use serde_json::json;

use super::peer::*;
use crate::support::Sandbox;

fn sent_for(file: &[u8], request: &serde_json::Value) -> Vec<u8> {
    let sandbox = Sandbox::new();
    let mut peer = Peer::start_in(sandbox.write("list.json", file), &["list.json"]);
    peer.send(request);
    peer.line().unwrap()
}

fn response(result: &[u8]) -> Vec<u8> {
    [br#"{"jsonrpc":"2.0","id":1,"result":"#, result, b"}"].concat()
}

#[test]
fn a_list_goes_out_as_a_result_byte_for_byte_but_for_its_line_ends() {
    let broken = b"{\"tools\": [null, {\"a\":NaN,\"a\":1.50,\"b\":\"\xff\\ud800\"}, {\"cut";
    let rows: [(&[u8], &[u8]); 4] = [
        (broken, broken),
        (b"[1]\n", br#"{"tools":[1]}"#),
        (br#"{"jsonrpc":"2.0","id":9,"result":{"tools":[1]}}"#, br#"{"tools":[1]}"#),
        // A tab mends no string that a line end has broken.
        (b"{\r\n\"tools\":[\"a\nb\"]}\n", b"{\t\t\"tools\":[\"a\tb\"]}"),
    ];
    for (file, result) in rows {
        assert_eq!(sent_for(file, &list()), response(result));
    }
}

#[test]
fn a_modern_client_gets_the_same_bytes_after_the_members_it_requires() {
    let sent = sent_for(br#"{"tools": [NaN],"cacheScope":""}"#, &modern(list()));
    let expected = br#"{"resultType":"complete","ttlMs":0,"tools": [NaN],"cacheScope":""}"#;
    assert_eq!(sent, response(expected));
}

#[test]
fn an_error_response_is_served_as_that_error() {
    let sent = sent_for(br#"{"id":9,"error":{"code":1,"message":"no"}}"#, &list());
    assert_eq!(sent, br#"{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"no"}}"#);
}

#[test]
fn a_case_of_the_corpus_is_served_by_name_and_its_tools_echo() {
    let mut peer = Peer::start(&["--case", "classic/entry-null"]);
    peer.send(&list());
    let case = toolsieve_corpus::case("classic/entry-null").unwrap();
    assert_eq!(peer.line().unwrap(), response(case.bytes().trim_ascii()));
    let arguments = json!({"message": "hi"});
    assert_eq!(peer.result(&call("healthy", arguments.clone()))["structuredContent"], arguments);
    assert_eq!(peer.ask(&call("absent", json!({})))["error"]["code"], -32602);
}

#[test]
fn a_generated_list_is_served_by_its_seed() {
    let mut peer = Peer::start(&["--generate", "3"]);
    peer.send(&list());
    let generated = toolsieve_generators::List::from_seed(3);
    assert_eq!(peer.line().unwrap(), sent_for(generated.bytes(), &list()));
}

#[test]
fn pages_are_cut_to_size_and_a_cursor_that_was_never_given_is_refused() {
    let mut peer = Peer::start(&["--page-size", "1"]);
    let first = peer.result(&list());
    let second = peer.result(&request("tools/list", json!({"cursor": first["nextCursor"]})));
    assert_eq!([names(&first), names(&second)], [["get_account_balance"], ["list_accounts"]]);
    assert_eq!(second.get("nextCursor"), None);
    assert_eq!(peer.ask(&request("tools/list", json!({"cursor": "x"})))["error"]["code"], -32602);
}

pub(super) fn two_lists() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", r#"[{"name":"a"}]"#).write("b.json", r#"[{"name":"b"}]"#);
    sandbox
}

#[test]
fn the_next_list_takes_over_after_a_listing_and_a_legacy_client_is_told() {
    let sandbox = two_lists();
    let mut peer = Peer::start_in(&sandbox, &["a.json", "b.json"]);
    assert_eq!(
        peer.result(&initialize("2025-11-25"))["capabilities"]["tools"]["listChanged"],
        true
    );
    assert_eq!(names(&peer.result(&list())), ["a"]);
    assert_eq!(peer.message()["method"], "notifications/tools/list_changed");
    assert_eq!(names(&peer.result(&list())), ["b"]);
    assert_eq!(names(&peer.result(&list())), ["b"]);
}

#[test]
fn the_next_list_can_wait_for_a_call_and_a_subscriber_is_told() {
    let sandbox = two_lists();
    let mut peer = Peer::start_in(&sandbox, &["a.json", "b.json", "--drift-after", "call"]);
    let listen =
        request("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
    let acknowledged = peer.ask(&with_id(json!("s"), modern(listen)));
    assert_eq!(acknowledged["method"], "notifications/subscriptions/acknowledged");
    for _ in 0..2 {
        assert_eq!(names(&peer.result(&modern(list()))), ["a"]);
    }
    peer.result(&modern(call("a", json!({}))));
    let news = peer.message();
    assert_eq!(news["method"], "notifications/tools/list_changed");
    assert_eq!(news["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], "s");
    assert_eq!(names(&peer.result(&modern(list()))), ["b"]);
}

#[test]
fn what_cannot_be_served_is_named() {
    for (line, cause) in [
        ("serve --case nope", "the corpus has no case \"nope\""),
        ("serve absent.json --http", "cannot read absent.json"),
        ("serve -", "standard input is for the client"),
        ("serve --list-fault empty", "it strikes calls, not listings"),
        ("serve --upstream", "needs a server"),
        ("serve -- x", "add --upstream"),
    ] {
        Sandbox::new().run_line(line).assert_ends(2, cause);
    }
}
