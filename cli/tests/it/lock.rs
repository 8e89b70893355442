//! `pin`, `diff` and `approve`.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::support::Sandbox;

const BEFORE: &str = r#"[
    {"name": "search", "description": "Finds pages.", "inputSchema": {"type": "object", "properties": {"query": {}}}},
    {"name": "old", "inputSchema": {"type": "object"}}
]"#;
const AFTER: &str = r#"[
    {"name": "search", "description": "Finds more.", "inputSchema": {"type": "object", "required": ["key"]}},
    {"name": "new", "inputSchema": {"type": "object"}}
]"#;

fn drifted() -> Sandbox {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.write("docs.json", BEFORE).run_line("pin docs.json").status, 0);
    assert_eq!(sandbox.run_line("diff docs.json").status, 0);
    sandbox.write("docs.json", AFTER);
    sandbox
}

fn lock(sandbox: &Sandbox) -> String {
    sandbox.read("toolsieve.lock")
}

#[test]
fn diff_reports_drift_and_leaves_the_lock_alone() {
    let sandbox = drifted();
    let before = lock(&sandbox);
    let run = sandbox.run_line("diff docs.json");
    assert_eq!((run.status, lock(&sandbox)), (1, before));
    insta::assert_snapshot!(run.stdout + &run.stderr);
    insta::assert_snapshot!(
        "diff_as_json",
        sandbox.run_line("diff docs.json --format json").stdout
    );
}

#[test]
fn pinning_again_accepts_everything_and_leaves_no_other_file() {
    let sandbox = drifted();
    assert!(sandbox.run_line("pin docs.json").stderr.contains(r#"docs: removed "old""#));
    assert_eq!(sandbox.run_line("diff docs.json").status, 0);
    assert_eq!(fs::read_dir(sandbox.path()).unwrap().count(), if cfg!(windows) { 3 } else { 2 });
}

#[test]
fn one_pending_change_can_be_approved() {
    let sandbox = drifted();
    sandbox.run_line("diff docs.json --pending");
    assert_eq!(sandbox.run_line("approve docs search").status, 0);
    assert_eq!(
        sandbox.run_line("diff docs.json").stdout,
        "docs: added \"new\"\ndocs: removed \"old\"\n"
    );
}

#[test]
fn what_cannot_be_done_changes_nothing() {
    let sandbox = drifted();
    let before = lock(&sandbox);
    sandbox.write("docs.json", "<html>").write("other.lock", "<<<<<<< HEAD");
    for (line, cause) in [
        ("pin docs.json", "not a tool list"),
        ("approve docs absent", r#"no tool "absent""#),
        ("approve mail search", r#"no server "mail""#),
        ("diff docs.json --lock absent.lock", "toolsieve pin"),
        ("pin docs.json --lock other.lock", "other.lock: this is not a lock file"),
    ] {
        sandbox.run_line(line).assert_ends(2, cause);
    }
    assert_eq!(lock(&sandbox), before);
}

#[test]
fn approvals_at_the_same_time_are_all_kept() {
    let sandbox = Sandbox::new();
    let names: Vec<String> = (0..8).map(|n| format!("t{n}")).collect();
    let tools: Vec<_> =
        names.iter().map(|name| json!({"name": name, "inputSchema": {"type": "object"}})).collect();
    sandbox.write("docs.json", json!(tools).to_string()).run_line("pin docs.json");
    let start = |name: &String| {
        sandbox
            .command(&["approve", "docs", name, "--always"])
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let running: Vec<_> = names.iter().map(start).collect();
    running.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    assert_eq!(lock(&sandbox).matches(r#""approval": "always""#).count(), names.len());
}

#[test]
fn a_first_page_removes_no_tool_and_a_piped_list_can_be_named() {
    let sandbox = Sandbox::new();
    let [a, b] = ["a", "b"].map(|name| format!(r#"{{"name":"{name}","inputSchema":{{}}}}"#));
    let pinned = sandbox.run_with_input(&["pin", "-", "--name", "docs"], format!("[{a},{b}]"));
    assert_eq!(pinned.status, 0, "{pinned:?}");
    sandbox.write("docs.json", format!(r#"{{"tools":[{a}],"nextCursor":"2"}}"#));

    let diff = sandbox.run_line("diff docs.json --format json");
    let server = &diff.json()["servers"][0];
    assert_eq!((diff.status, &server["changes"]), (1, &serde_json::json!([])));
    assert_eq!(server["error_code"], "list-interrupted");
    assert!(sandbox.run_line("pin docs.json").stderr.contains("pinned 2 tools"));
    let check = sandbox.run_line("check docs.json");
    check.assert_ends(0, "one page of a longer list");
}

#[test]
fn approving_with_nothing_pending_says_which_definition_that_was() {
    let sandbox = Sandbox::new();
    sandbox.write("docs.json", r#"[{"name":"a","inputSchema":{}}]"#).run_line("pin docs.json");
    let says_so = || sandbox.run_line("approve docs a").stderr.contains("none was pending");
    assert!(says_so());
    sandbox.write("docs.json", r#"[{"name":"a","title":"New","inputSchema":{}}]"#);
    sandbox.run_line("diff docs.json --pending");
    assert!(!says_so());
}

#[test]
fn a_lock_that_cannot_tell_whether_an_entry_is_new_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("toolsieve.lock", r#"{"format": 1, "servers": {"docs": {"pinned": {}}}}"#);
    let run = sandbox.write("docs.json", "[null]").run_line("diff docs.json");
    run.assert_ends(0, "pin it again");
    sandbox.run_line("pin docs.json");
    assert!(!sandbox.run_line("diff docs.json").stderr.contains("pin it again"));
}
