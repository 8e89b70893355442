use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;

use crate::support::{Run, Sandbox, utf16};

const LIST: &str = r#"[
    {"name": "search", "inputSchema": {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
     "outputSchema": {"type": "object", "required": ["hits"]}},
    {"name": "get time", "inputSchema": {"type": "object"}},
    {"name": "broken"}
]"#;
const GOOD: &str = r#"{"tool": "search", "arguments": {"query": "é"}}"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("docs.json", LIST);
    sandbox
}

fn validate(sandbox: &Sandbox, more: &[&str], calls: impl AsRef<[u8]>) -> Run {
    sandbox.run_with_input(&[&["validate", "docs.json", "--calls", "-"], more].concat(), calls)
}

fn outcomes(run: &Run) -> Vec<String> {
    let outcome =
        |line| serde_json::from_str::<Value>(line).unwrap()["outcome"].as_str().unwrap().to_owned();
    run.stdout.lines().map(outcome).collect()
}

#[test]
fn each_line_gets_its_answer() {
    let calls = [
        GOOD,
        r#"{"tool": "search", "arguments": {"query": 7, "limt": 1}}"#,
        r#"{"tool": "search", "result": {"content": [], "structuredContent": {"hits": []}}}"#,
        r#"{"tool": "search", "result": {"content": [], "structuredContent": {}}}"#,
        r#"{"tool": "get time"}"#,
        r#"{"tool": "get time", "result": {"content": []}}"#,
        r#"{"tool": "broken", "arguments": {}}"#,
        r#"{"tool": "absent", "arguments": {}}"#,
    ];
    let run = validate(&sandbox(), &[], calls.join("\n"));
    assert_eq!((run.status, &*run.stderr), (1, ""));
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_answers() {
    let saved = format!("{GOOD}\r\n\r\n{GOOD}");
    for calls in [format!("\u{feff}{saved}").into_bytes(), utf16(&saved)] {
        let run = validate(&sandbox(), &[], calls);
        assert_eq!((run.status, outcomes(&run)), (0, vec!["accepted".to_owned(); 2]));
    }
}

#[test]
fn a_line_that_cannot_be_read_is_named_and_costs_no_other() {
    let run = validate(
        &sandbox(),
        &[],
        format!("{{\"tool\": \"search\", \"argumnets\": {{}}}}\n\n{{oops\n{GOOD}"),
    );
    assert_eq!(outcomes(&run), ["refused", "refused", "accepted"]);
    run.assert_ends(2, "line 1: expected `arguments`");
    run.assert_ends(2, "line 3: not JSON");
}

#[test]
fn with_several_servers_a_shared_name_must_be_qualified() {
    let sandbox = sandbox();
    sandbox.write("mail.json", r#"[{"name": "search", "inputSchema": {"type": "object"}}, {"name": "docs__search", "inputSchema": {"type": "object"}}]"#);
    let calls = r#"{"tool": "search", "server": "mail"}
        {"tool": "docs__search"}
        {"tool": "get time"}
        {"tool": "search"}"#;
    let run = validate(&sandbox, &["mail.json"], calls);
    assert_eq!(outcomes(&run), ["accepted", "refused", "accepted", "refused"]);
    assert!(run.stderr.contains("line 4: several servers have this tool"));
}

#[test]
fn policy_applies_and_a_mistake_in_it_stops_the_command() {
    let sandbox = sandbox();
    sandbox
        .write("deny.toml", "[servers.docs]\ndeny = ['search']")
        .write("typo.toml", "[servers.docs]\ndney = []");
    let denied = validate(&sandbox, &["--policy", "deny.toml"], GOOD);
    assert!(denied.stdout.contains("policy does not allow"));
    let run = validate(&sandbox, &["--policy", "typo.toml"], GOOD);
    run.assert_ends(2, "line 2: unknown field `dney`");
    assert!(run.stdout.is_empty() && run.stderr.contains("typo.toml"), "{run:?}");
}

#[test]
fn a_call_to_an_export_is_mapped_back_first() {
    let run = validate(
        &sandbox(),
        &["--for", "openai"],
        "{\"tool\": \"get_time\"}\n{\"tool\": \"search\"}",
    );
    assert_eq!(outcomes(&run), ["accepted", "refused"]);
}

#[test]
fn a_program_can_ask_line_by_line() {
    let sandbox = sandbox();
    let mut command = sandbox.command(&["validate", "docs.json", "--calls", "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    writeln!(child.stdin.as_mut().unwrap(), "{GOOD}").unwrap();
    let answer = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(answer, r#"{"outcome":"accepted","problems":[]}"#);
    assert!(child.wait().unwrap().success());
}
