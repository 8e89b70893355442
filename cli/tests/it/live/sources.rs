use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::{BALANCE, against, assert_has};
use crate::support::{Run, Sandbox};

#[test]
fn a_command_is_a_source_for_every_command() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "calls.jsonl",
        format!(r#"{{"tool": "get_account_balance", "arguments": {BALANCE}}}"#),
    );
    for (args, expected) in [
        (&["check", "--format", "json"][..], r#""id": "bank""#),
        (&["export", "--to", "openai"], "get_account_balance"),
        (&["validate", "--calls", "calls.jsonl"], "accepted"),
        (&["pin", "--lock", "lock"], "bank: pinned"),
        (&["diff", "--lock", "lock"], ""),
    ] {
        let run = sandbox.run(&against(&[args, &["--name", "bank"]].concat(), &[]));
        assert_eq!(run.status, 0, "{run:?}");
        assert_has(&(run.stdout + &run.stderr), expected);
    }
}

#[test]
fn a_url_is_a_source_and_its_tokens_are_in_no_report_log_or_lock() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.command(&["serve", "--http"]).stdout(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let url = format!("{url}?key=sk-in-the-url");
    let source = ["--url", &url, "--header", "Authorization: Bearer ${BANK_TOKEN}"];
    let runs = [&["check", "--format", "sarif"][..], &["pin", "--lock", "lock"]].map(|args| {
        let mut command = sandbox.command(&[args, &source].concat());
        Run::of(command.env("BANK_TOKEN", "sk-in-a-header").env("RUST_LOG", "trace"))
    });
    server.kill().unwrap();
    server.wait().unwrap();
    let lock = sandbox.read("lock");
    assert_has(&lock, "get_account_balance");
    assert_eq!([runs[0].status, runs[1].status], [0, 0]);
    assert!(!format!("{runs:?}{lock}").contains("sk-in"));
    assert_has(&sandbox.run(&[&["check"], &source[..]].concat()).stderr, "BANK_TOKEN is not set");
}

#[test]
fn what_was_received_is_saved_page_by_page_and_gives_the_same_verdicts() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "list.json",
        r#"[{"name":"a","inputSchema":{"type":"object"}},{"name":"b","x":NaN}]"#,
    );
    let check = ["check", "--format", "json", "--save", "kept", "--name", "../etc/docs"];
    sandbox.write("longer.json", "[1, 2, 3]");
    sandbox.run(&against(&check, &["longer.json", "--page-size", "1"]));
    sandbox.write("kept/etc-docs.4.json", "mine");
    let live = sandbox.run(&against(&check, &["list.json", "--page-size", "1"])).json();
    let saved = sandbox.run_line("check --format json kept/etc-docs.2.json").json();
    assert_eq!(
        live["servers"][0]["tools"][1]["fingerprint"],
        saved["servers"][0]["tools"][0]["fingerprint"]
    );
    assert_eq!(saved["servers"][0]["tools"][0]["verdict"], json!("unusable"));
    let exists = |page| sandbox.path().join(format!("kept/etc-docs.{page}.json")).exists();
    assert_eq!([2, 3, 4].map(exists), [true, false, true]);
}

#[test]
fn no_command_writes_in_a_folder_or_a_file_that_is_not_ours() {
    let sandbox = Sandbox::new();
    let mine = ["state.json", ".gitignore", "report.json", "list.json"];
    mine.iter().for_each(|name| _ = sandbox.write(name, "[]"));
    for (command, cause) in [
        ("check list.json --save .", "holds other files"),
        ("fuzz --runs 1 --dir . -- cat", "holds other files"),
        ("trial --out . -- cat", "holds other files"),
        ("serve --journal list.json", "is no journal"),
    ] {
        sandbox.run_line(command).assert_ends(2, cause);
    }
    assert_eq!(sandbox.path().read_dir().unwrap().count(), mine.len());
    assert!(mine.iter().all(|name| std::fs::read(sandbox.path().join(name)).unwrap() == b"[]"));
}

#[test]
fn faults_of_paging_and_transport_end_with_a_status() {
    for (fault, statuses) in [
        ("noise", [0, 0]),
        ("cursor-empty", [0, 0]),
        ("cursor-null", [0, 0]),
        ("cursor-repeat", [1, 1]),
        ("cut", [1, 2]),
        ("exit", [2, 2]),
    ] {
        let run = Sandbox::new().run(&against(&["check"], &["--list-fault", fault]));
        assert!(statuses.contains(&run.status), "{fault}: {run:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_no_server_running() {
    for command in [&["check"][..], &["guard", "--log", "log"]] {
        let sandbox = Sandbox::new();
        // The server holds the pipe `out` open, so the pipe's end is the end of them all.
        let script = "exec 3>out; trap '' TERM; sleep 600 & kill -TERM $PPID; wait";
        let made = std::process::Command::new("mkfifo").arg(sandbox.path().join("out")).status();
        assert!(made.unwrap().success());
        let mut command = sandbox.command(&[command, &["--", "sh", "-c", script]].concat());
        let mut running = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut input = running.stdin.take().unwrap();
        let opening = b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\"}\n";
        let _ = std::io::Write::write_all(&mut input, opening);
        let (ended, end) = std::sync::mpsc::channel();
        let pipe = sandbox.path().join("out");
        std::thread::spawn(move || ended.send(std::fs::read(pipe).unwrap()));
        end.recv_timeout(std::time::Duration::from_secs(60)).expect("a server still runs");
        assert!(running.wait().unwrap().code().is_some());
    }
}
