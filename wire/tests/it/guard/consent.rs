use serde_json::{Value, json};
use toolsieve_core::registry::Approval;
use toolsieve_wire::lock_file;

use super::{Era, front, guard, older, refusal};
use crate::support::{assert_has, text, tool};

fn risky() -> Value {
    let mut tool = tool("delete_all");
    tool["annotations"] = json!({"destructiveHint": true});
    json!([tool])
}

fn call(text: &str) -> Value {
    json!({"name": "delete_all", "arguments": {"text": text}})
}

fn yes() -> Value {
    json!({"action": "accept", "content": {"allow": true}})
}

/// `call` again, with the user's `action` as the answer to `question`.
fn retry(question: &Value, action: &str, mut call: Value) -> Value {
    call["requestState"] = question["requestState"].clone();
    call["inputResponses"] = json!({"toolsieve": {"action": action, "content": {"allow": true}}});
    call
}

#[tokio::test(start_paused = true)]
async fn an_older_host_is_asked_and_only_a_yes_lets_the_call_through() {
    let (mut host, mut server) = older(risky()).await;
    host.request("tools/call", call("first")).await;
    let question = host.peer.answer("elicitation/create", json!({"action": "decline"})).await;
    assert_has(&question["params"]["message"], "delete_all");
    assert_has(refusal(&host.result().await), "did not confirm");

    host.request("tools/call", call("second")).await;
    host.peer.answer("elicitation/create", yes()).await;
    assert_eq!(server.answer("tools/call", text("done")).await["params"], call("second"));
    assert_eq!(host.result().await, text("done"));
}

#[tokio::test(start_paused = true)]
async fn a_newer_hosts_yes_counts_once_and_only_for_the_call_it_was_asked_about() {
    let (mut host, mut server) = front(guard(), Era::Modern, Era::Legacy, risky()).await;
    let question = host.ask("tools/call", call("harmless")).await;
    assert_eq!(question["inputRequests"]["toolsieve"]["method"], "elicitation/create");
    host.request("tools/call", retry(&question, "accept", call("swapped"))).await;
    assert_eq!(host.peer.next().await["error"]["code"], -32602);

    let unasked =
        host.ask("tools/call", retry(&json!({"requestState": "x"}), "accept", call("a"))).await;
    assert_eq!(unasked["resultType"], "input_required");

    let accepted = retry(&host.ask("tools/call", call("meant")).await, "accept", call("meant"));
    let (result, sent) = tokio::join!(
        host.ask("tools/call", accepted.clone()),
        server.answer("tools/call", text("done"))
    );
    assert_eq!((&sent["params"], &result["resultType"]), (&call("meant"), &json!("complete")));
    host.request("tools/call", accepted).await;
    assert_eq!(host.peer.next().await["error"]["code"], -32602);
}

#[tokio::test(start_paused = true)]
async fn a_host_that_cannot_ask_is_given_the_command_that_approves() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("toolsieve.lock");
    let (mut host, mut server) =
        front(guard().lock(&path), Era::Modern, Era::Modern, risky()).await;
    host.capabilities = json!({"elicitation": {"url": {}}});
    host.names().await;
    let result = host.ask("tools/call", call("a")).await;
    assert_has(refusal(&result), "toolsieve approve docs delete_all --lock");
    assert!(refusal(&result).ends_with(" --always"));

    lock_file::update(&path, |lock| {
        lock.approve("docs", "delete_all", None, Approval::Always).unwrap()
    })
    .unwrap();
    let (result, _) =
        tokio::join!(host.ask("tools/call", call("a")), server.answer("tools/call", text("done")));
    assert_eq!(result["content"], text("done")["content"]);
}

#[tokio::test(start_paused = true)]
async fn a_yes_does_not_cover_a_tool_that_changed_meanwhile() {
    let (mut host, mut server) = older(risky()).await;
    host.names().await;
    host.request("tools/call", call("a")).await;
    let question = host.peer.expect("elicitation/create").await;

    let mut changed = risky();
    changed[0]["description"] = "And the backups.".into();
    server.send(json!({"method": "notifications/tools/list_changed"})).await;
    server.answer("tools/list", json!({"tools": changed})).await;
    host.peer.expect("notifications/tools/list_changed").await;
    host.peer.reply(&question, yes()).await;
    assert_has(refusal(&host.result().await), "changed while");
}
