use std::fs;
use std::process::Command;

use serde_json::{Map, Value, json};

use super::{against, assert_has, entry};
use crate::serve::peer::{self, Peer};
use crate::support::{Run, Sandbox};

const CHANGED: &str = "notifications/tools/list_changed";

fn host(sandbox: &Sandbox, args: &[&str]) -> Peer {
    let mut command = sandbox.command(&[&["guard", "--log", "log.jsonl"], args].concat());
    let mut host =
        Peer::spawn(command.stderr(fs::File::create(sandbox.path().join("stderr")).unwrap()));
    host.result(&peer::initialize("2025-11-25"));
    host
}

/// The result of `request`, past any announcement.
fn result(host: &mut Peer, request: &Value) -> Value {
    host.send(request);
    std::iter::repeat_with(|| host.message()).find(|it| it["method"] != CHANGED).unwrap()["result"]
        .clone()
}

/// A guard whose host says these things, and leaves.
fn scripted(sandbox: &Sandbox, args: &[&str], messages: &[Value]) -> Command {
    sandbox.write("input", String::from_iter(messages.iter().map(|it| format!("{it}\n"))));
    let mut command = sandbox.command(&[&["guard", "--wait", "60"], args].concat());
    command.stdin(fs::File::open(sandbox.path().join("input")).unwrap());
    command
}

fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object", "properties": {"text": {}}}})
}

#[test]
fn a_megabyte_with_crlf_control_characters_and_emoji_comes_through_unchanged() {
    let sandbox = Sandbox::new();
    sandbox.write("list.json", json!([tool("echo", "")]).to_string());
    let file =
        "line\r\n\u{0}\u{1b}[2J\u{7f}\u{202e}\u{200b}\u{2028}\u{1f469}\u{200d}\u{1f680}\t\"\\\n"
            .repeat(30_000);
    assert!(file.len() > 1 << 20);
    let call = peer::call("echo", json!({"text": file}));
    let direct = Peer::start_in(&sandbox, &["list.json"]).result(&call);
    let guarded = result(&mut host(&sandbox, &against(&[], &["list.json"])), &call);
    assert!(guarded == direct);
    let echoed: Value =
        serde_json::from_str(guarded["content"][0]["text"].as_str().unwrap()).unwrap();
    assert!(echoed["text"] == file);
}

#[test]
fn four_servers_stay_listed_and_callable_while_the_fifth_bloats_hangs_and_dies() {
    let sandbox = Sandbox::new();
    let properties: Map<_, _> = (0..20_000).map(|n| (format!("p{n}"), json!({}))).collect();
    let huge = json!({"name": "huge", "inputSchema": {"type": "object", "properties": properties}});
    sandbox.write("fifth.json", json!([huge, tool("hang", ""), tool("die", "")]).to_string());
    let faults = "format = 1\n[[fault]]\nname = 'hang'\ntool = 'hang'\n[[fault]]\nname = 'exit'\ntool = 'die'";
    let fifth = entry(&["fifth.json", "--faults", "faults.toml"]);
    let servers = json!({"a": entry(&[]), "b": entry(&["--era", "modern"]), "c": entry(&[]), "d": entry(&[]), "e": fifth});
    sandbox
        .write("faults.toml", faults)
        .write("mcp.json", json!({"mcpServers": servers}).to_string());
    let mut host = host(&sandbox, &["--config", "mcp.json", "--wait", "60"]);
    let check_the_four = |host: &mut Peer| {
        let list = result(host, &peer::list());
        for name in ["a", "b", "c", "d"].map(|id| format!("{id}__get_account_balance")) {
            assert!(peer::names(&list).contains(&&*name));
            let answer = result(host, &peer::call(&name, json!({"account_id": "ACC-4471"})));
            assert_eq!(answer["structuredContent"], peer::true_row());
        }
        list
    };

    assert_eq!(peer::names(&check_the_four(&mut host))[8..], ["e__hang", "e__die"]);
    host.send(&peer::with_id(json!("hung"), peer::call("e__hang", json!({}))));
    check_the_four(&mut host);
    assert_eq!(result(&mut host, &peer::call("e__die", json!({})))["isError"], true);
    let other =
        std::iter::repeat_with(|| host.message()).find(|it| it["method"] != CHANGED).unwrap();
    assert_has(other["result"]["content"][0]["text"].as_str().unwrap(), "exited");
    check_the_four(&mut host);
    while !peer::names(&result(&mut host, &peer::list())).contains(&"e__die") {
        assert_eq!(host.message()["method"], CHANGED, "the fifth is started again");
    }
}

#[test]
fn the_command_in_a_refusal_approves_the_tool_while_the_guard_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("old.json", json!([tool("read", "Old.")]).to_string());
    sandbox.write("new.json", json!([tool("read", "New.")]).to_string());
    assert_eq!(sandbox.run(&against(&["pin", "--lock", "lock"], &["old.json"])).status, 0);
    let mut host = host(&sandbox, &against(&["--lock", "lock"], &["new.json"]));
    assert_eq!(result(&mut host, &peer::list())["tools"], json!([]));

    let refusal = result(&mut host, &peer::call("read", json!({})));
    let (_, command) =
        refusal["content"][0]["text"].as_str().unwrap().split_once("with: toolsieve ").unwrap();
    assert_eq!(sandbox.run_line(command).status, 0);
    assert_eq!(host.message()["method"], CHANGED);
    assert_eq!(result(&mut host, &peer::list())["tools"][0]["description"], "New.");
}

#[test]
fn what_is_hidden_is_on_standard_error_and_in_the_default_log_in_the_frozen_format() {
    let sandbox = Sandbox::new();
    sandbox.write("list.json", r#"[{"name": "bad\u001b[2J", "inputSchema": null}]"#);
    let says = [peer::initialize("2024-11-05"), peer::with_id(json!(2), peer::list())];
    let mut command = scripted(&sandbox, &against(&[], &["list.json"]), &says);
    let run = Run::of(command.env("XDG_STATE_HOME", sandbox.path()));
    assert_eq!((run.status, run.stdout.lines().count()), (0, 2), "{run:?}");
    assert_has(&run.stderr, "hidden toolsieve/bad");
    assert!(!run.stderr.contains('\x1b'));

    let log = sandbox.read("toolsieve/guard.jsonl");
    let [line, frozen] = [&log, include_str!("../../formats/guard-log-1.jsonl")]
        .map(|log| serde_json::from_str::<Value>(log.lines().last().unwrap()).unwrap());
    let is_fixed = |key: &str| !["time", "message", "codes"].contains(&key);
    for (key, value) in frozen.as_object().unwrap().iter().filter(|(key, _)| is_fixed(key)) {
        assert_eq!(&line[key], value, "{key}");
    }
    assert!(line["time"].is_u64() && line["message"].is_string() && line["codes"][0].is_string());
}

#[test]
#[cfg(unix)]
fn the_log_is_its_owners_alone_and_keeps_nothing_that_a_server_printed() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let args = ["--log", "log", "--", "sh", "-c", "echo Jane Roe; echo John Doe >&2"];
    let says = [peer::initialize("2025-11-25")];
    let run = Run::of(&mut scripted(sandbox.write("log", ""), &args, &says));
    assert!(run.stderr.contains("Jane Roe") && run.stderr.contains("John Doe"), "{run:?}");
    let log = sandbox.read("log");
    assert!(log.contains("exited") && !log.contains("oe"), "{log}");
    let mode = fs::metadata(sandbox.path().join("log")).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn spans_say_where_the_time_goes_and_hold_no_content() {
    let sandbox = Sandbox::new();
    let says = [peer::initialize("2025-11-25"), peer::with_id(json!(2), peer::balance())];
    let mut command = scripted(&sandbox, &against(&["--log", "log"], &[]), &says);
    let run = Run::of(command.env("RUST_LOG", "toolsieve_wire=debug"));
    assert_has(&run.stdout, "4071877");
    for span in ["connect", "exchange", "page", "view", "request", "arguments", "answer"] {
        assert_has(&run.stderr, &format!("{span}{{"));
    }
    assert!(!run.stderr.contains("ACC-4471") && !run.stderr.contains("4071877"), "{run:?}");
}

#[test]
fn a_lock_that_cannot_be_used_or_a_file_as_source_stops_the_guard_at_once() {
    let sandbox = Sandbox::new();
    sandbox.write("lock", "not a lock").write("list.json", "[]");
    for (lock, cause) in [("lock", "cannot read lock"), ("no/lock", "cannot write no/lock")] {
        sandbox
            .run(&against(&["guard", "--log", "log", "--lock", lock], &[]))
            .assert_ends(2, cause);
    }
    assert_has(&sandbox.run_line("guard list.json").stderr, "a list in a file cannot be called");
}

#[test]
fn flags_choose_what_is_confirmed_and_a_refusal_names_them() {
    let sandbox = Sandbox::new();
    sandbox.write("list.json", json!([tool("delete", ""), tool("read", "")]).to_string());
    let rows: [(&[&str], _); 4] = [
        (&[], [true, false]),
        (&["--confirm", "host"], [false, false]),
        (&["--never-confirm", "del*"], [false, false]),
        (&["--confirm", "host", "--always-confirm", "read"], [false, true]),
    ];
    for (flags, expected) in rows {
        let mut host = host(&sandbox, &against(flags, &["list.json"]));
        let refused = ["delete", "read"].map(|name| {
            result(&mut host, &peer::call(name, json!({}))).to_string().contains("--confirm host")
        });
        assert_eq!(refused, expected, "{flags:?}");
    }
}

#[test]
fn a_policy_that_sets_nothing_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("list.json", "[]");
    let rows = [
        ("", true),
        ("format = 1\n# deny = []\n[defaults]", true),
        ("[defaults]\ndeny = []", false),
    ];
    for (policy, is_blank) in rows {
        let run = sandbox.write("p.toml", policy).run_line("check list.json --policy p.toml");
        assert_eq!(run.stderr.contains("p.toml sets nothing"), is_blank, "{policy}");
    }
}
