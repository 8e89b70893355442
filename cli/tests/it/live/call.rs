use serde_json::json;

use super::{BALANCE, against, assert_has, entry};
use crate::support::Sandbox;

const LIST: &str = r#"[
  {"name": "sloppy", "inputSchema": {"type": "object", "properties": {"q": {"type": "string"}}, "required": "q"}},
  {"name": "broken", "inputSchema": null}
]"#;

#[test]
fn a_person_can_call_a_degraded_tool_with_arguments_that_fit() {
    let sandbox = Sandbox::new();
    sandbox.write("list.json", LIST);
    let call = |arguments| {
        sandbox
            .run(&against(&["call", "--tool", "sloppy", "--arguments", arguments], &["list.json"]))
    };
    let run = call(r#"{"q": "hello"}"#);
    assert_eq!(run.status, 0);
    assert_has(run.json()["content"][0]["text"].as_str().unwrap(), "hello");
    assert_has(&run.stderr, "degraded (required-not-array)");

    let run = call(r#"{"q": 1}"#);
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert_has(&run.stderr, "/q: must be of type string");
}

#[test]
fn an_unusable_tool_needs_both_the_flag_and_the_policy() {
    let sandbox = Sandbox::new();
    sandbox.write("list.json", LIST).write("raw.toml", "[servers.toolsieve]\nstrategy = \"raw\"");
    for (flags, status) in [
        (&[][..], 1),
        (&["--raw"], 1),
        (&["--policy", "raw.toml"], 1),
        (&["--raw", "--policy", "raw.toml"], 0),
    ] {
        let run =
            sandbox.run(&against(&[&["call", "--tool", "broken"], flags].concat(), &["list.json"]));
        assert_eq!(run.status, status, "{run:?}");
    }
}

#[test]
fn the_status_tells_an_error_or_misfit_from_no_result() {
    let call = ["call", "--tool", "get_account_balance", "--arguments", BALANCE];
    for (fault, status) in
        [("noise", 0), ("error", 1), ("schema-type-swap", 1), ("cut", 2), ("exit", 2)]
    {
        let run = Sandbox::new().run(&against(&call, &["--fault", fault]));
        assert_eq!(run.status, status, "{fault}: {run:?}");
    }
}

#[test]
fn a_name_that_two_servers_share_must_be_qualified() {
    let sandbox = Sandbox::new();
    sandbox
        .write("mcp.json", json!({"mcpServers": {"a": entry(&[]), "b": entry(&[])}}).to_string());
    let call = |tool| {
        sandbox.run(&["call", "--config", "mcp.json", "--tool", tool, "--arguments", BALANCE])
    };
    assert_has(&call("get_account_balance").stderr, "choose with --server");
    assert_eq!(
        call("b__get_account_balance").json()["structuredContent"]["balance_minor"],
        4071877
    );
}

#[test]
fn a_call_has_a_deadline_of_its_own() {
    let call = ["call", "--tool", "list_accounts", "--call-timeout", "200ms"];
    Sandbox::new()
        .run(&against(&call, &["--fault", "hang"]))
        .assert_ends(2, "did not answer `tools/call` within 200ms");
}
