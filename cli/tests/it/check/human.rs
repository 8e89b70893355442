use super::*;

#[test]
fn a_healthy_list_gets_one_line_and_status_0() {
    let run = check(HEALTHY, &[]);
    assert_eq!(
        (run.status, run.stdout.as_str()),
        (0, "1 tool in 1 list: 1 usable, 0 degraded, 0 unusable\n")
    );
}

#[test]
fn each_finding_shows_its_line_and_its_fix() {
    let run = check(MIXED, &[]);
    assert_eq!(run.status, 1);
    assert_snapshot!(run.stdout);
}

#[test]
fn a_providers_refusals_fail_a_list_that_is_usable() {
    let run = check(HEALTHY, &["--for", "openai"]);
    assert_eq!((run.status, check(HEALTHY, &["--for", "anthropic"]).status), (1, 0));
    assert_snapshot!(run.stdout);
}

#[test]
fn each_of_several_providers_is_counted_once() {
    let run = check(HEALTHY, &["--for", "anthropic,openai", "--for", "anthropic"]);
    assert!(run.stdout.ends_with("; anthropic would refuse 0; openai would refuse 1\n"), "{run:?}");
    assert_eq!(run.status, 1);
    let run = check(HEALTHY, &["--for", "openai,anthropic", "--format", "json"]);
    let tool = &run.json()["servers"][0]["tools"][0];
    assert_eq!((&tool["verdict"], &tool["refused"]), (&json!("usable"), &json!(true)));
    assert_eq!(tool["findings"][0]["code"], "export-properties-missing");
}

#[test]
fn ten_thousand_broken_tools_give_a_short_report_and_all_shows_every_one() {
    let broken = |tools| format!("[{}]", vec!["null"; tools].join(","));
    let short = check(broken(10_000), &[]).stdout;
    assert!(short.lines().count() < 50, "{short}");
    assert!(short.contains("9996  error[entry-not-object]") && short.ends_with("10000 unusable\n"));
    assert_eq!(check(broken(40), &["--all"]).stdout.matches("error[entry-not-object]").count(), 40);
}

#[test]
fn a_rare_finding_is_not_crowded_out_by_a_common_one() {
    let list = format!(r#"[{}{{"name": 1, "inputSchema": {{}}}}]"#, "null,".repeat(100));
    assert!(check(list, &[]).stdout.contains("error[name-not-string]: "));
}

#[test]
fn four_hundred_files_give_a_short_report() {
    let sandbox = Sandbox::new();
    let names: Vec<String> = (0..400).map(|number| format!("{number}.json")).collect();
    names.iter().for_each(|name| _ = sandbox.write(name, MIXED));
    let report = Run::of(sandbox.command(&["check"]).args(&names)).stdout;
    assert!(report.lines().count() < 120 && report.contains("1200 tools in 400 lists"), "{report}");
}

#[test]
fn a_line_of_megabytes_is_shown_as_an_excerpt_at_its_true_column() {
    let report = check(format!("[{}null]", " ".repeat(5_000_000)), &[]).stdout;
    assert!(report.len() < 500 && report.contains("docs.json:1:5000002"), "{report}");
}

#[test]
#[cfg(unix)]
fn neither_a_servers_text_nor_a_file_name_reaches_the_terminal() {
    let hostile = "\x1b[2J\u{9b}\u{202e}\u{e0041}";
    let tool = json!({"name": hostile, "inputSchema": {"properties": {hostile: 1}}});
    let (name, missing) = (format!("{hostile}\n.json"), format!("{hostile}.txt"));
    let sandbox = Sandbox::new();
    sandbox.write(&name, format!("[{tool}, \"\x1b[2J\"]"));
    for format in ["human", "json", "sarif"] {
        let mut command = sandbox.command(&["check", &name, &missing, "--format", format]);
        let run = Run::of(command.env("CLICOLOR_FORCE", "1").env("RUST_LOG", "trace"));
        for active in ["\x1b[2J", "\u{9b}", "\u{202e}", "\u{e0041}", "\n.json"] {
            assert!(
                !run.stdout.contains(active) && !run.stderr.contains(active),
                "{format}: {active:?}"
            );
        }
    }
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let sandbox = Sandbox::new();
    sandbox.write("docs.json", MIXED);
    let is_coloured = |variables: &[(&str, &str)]| {
        let output =
            sandbox.command(&["check", "docs.json"]).envs(variables.iter().copied()).output();
        output.unwrap().stdout.contains(&0x1b)
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_leaves_the_exit_status_as_it_is() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    let mut command = sandbox.write("docs.json", MIXED).command(&["check", "docs.json"]);
    let run = Run::of(command.stdout(writer));
    assert_eq!((run.status, run.stderr.as_str()), (1, ""));
}
