use std::io::Write;
use std::process::Stdio;

use super::*;

fn column(run: &Run, field: &str) -> Vec<Value> {
    run.json()["servers"].as_array().unwrap().iter().map(|server| server[field].clone()).collect()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let marked = format!("\u{feff}{MIXED}");
    let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let [crlf, cr] = ["\r\n", "\r"].map(|end| MIXED.replace('\n', end).into_bytes());
    for saved in [marked.into_bytes(), little, big, crlf, cr] {
        assert_eq!(check(saved, &[]).stdout, check(MIXED, &[]).stdout);
    }
}

#[test]
fn a_source_that_holds_no_list_is_named_and_the_others_are_still_checked() {
    let sandbox = Sandbox::new();
    sandbox
        .write("page.html", "<html>")
        .write("docs.json", HEALTHY)
        .write("cut.json", &HEALTHY[..HEALTHY.len() - 2]);
    let run = sandbox.run_line("check page.html gone.json cut.json docs.json --format json");
    assert_eq!(column(&run, "status"), ["failed", "failed", "partial", "ok"]);
    run.assert_ends(2, "page: this is not a tool list");
    run.assert_ends(2, "cannot read gone.json");
    assert_eq!(sandbox.run_line("check cut.json").status, 1);
}

#[test]
fn a_source_that_is_taken_for_a_file_gets_the_way_to_name_it() {
    for (words, advice) in [
        (&["https://docs.invalid/mcp"][..], "to --url"),
        (&["."], "DIR/*.json"),
        (&["node", "server.js"], "put `--` before its command"),
        (&["npx", "-y", "some-server"], "put `--` before that program"),
    ] {
        let run = Sandbox::new().run(&[&["check"], words].concat());
        assert!(
            run.status == 2 && format!("{}{}", run.stdout, run.stderr).contains(advice),
            "{run:?}"
        );
    }
}

#[test]
fn files_with_one_stem_stay_apart() {
    let files =
        ["x/a/tools.json", "x/b/tools.json", "x/mail.json", "d.json", "d.txt", "e.json", "e.json"];
    let sandbox = Sandbox::new();
    files.iter().for_each(|file| _ = sandbox.write(file, HEALTHY));
    let run = sandbox.run(&[&["check", "--format", "json"][..], &files].concat());
    assert_eq!(column(&run, "id"), ["a/tools", "b/tools", "mail", "d.json", "d.txt", "e", "e#2"]);
}

#[test]
fn a_dash_is_standard_input_once() {
    let run = Sandbox::new().run_with_input(&["check", "-", "--format", "json"], HEALTHY);
    assert_eq!((run.status, column(&run, "id")), (0, vec![json!("stdin")]));
    assert_eq!(Sandbox::new().run_with_input(&["check", "-", "-"], HEALTHY).status, 2);
}

#[test]
fn an_endless_input_is_refused_at_the_limit() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["check", "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"[\"").unwrap();
    while stdin.write_all(&[b'a'; 1 << 16]).is_ok() {}
    let run = Run::from(child.wait_with_output().unwrap());
    assert!(run.status == 2 && run.stdout.contains("list-too-large"), "{run:?}");
}

#[test]
fn the_profile_is_chosen_by_a_flag() {
    let nested = r#"[{"name": "a", "inputSchema": {"type": "object", "properties": {"b": {"type": "array"}}}}]"#;
    assert_eq!((check(nested, &[]).status, check(nested, &["--profile", "strict"]).status), (0, 1));
}

#[test]
fn the_log_times_each_tool_and_phase_and_holds_none_of_the_list() {
    let sandbox = Sandbox::new();
    let schema = json!({"pattern": "private+", "items": {"$ref": "#"}});
    sandbox.write("a.json", json!([0, {"name": "private", "inputSchema": schema}]).to_string());
    let output = sandbox
        .command(&["check", "a.json"])
        .env("RUST_LOG", "trace")
        .env("NO_COLOR", "1")
        .output();
    let log = String::from_utf8(output.unwrap().stderr).unwrap();
    for phase in ["scan", "text", "walk", "pattern", "resolve", "measure", "rewrite", "write"] {
        let is_timed =
            |line: &str| line.contains(&format!(":{phase}:")) && line.contains("time.busy");
        assert!(
            log.lines().any(|line| line.contains("tool{index=1") && is_timed(line)),
            "{phase}: {log}"
        );
    }
    assert!(!log.contains("private"), "{log}");
}
