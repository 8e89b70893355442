//! `toolsieve export`.

use serde_json::{Value, json};

use crate::support::Sandbox;

const LIST: &str = r#"[
  {"name": "find.pages", "description": "Finds pages.", "inputSchema": {"type": "object", "properties": {
    "page[size]": {"type": "integer", "enum": [10, 50]}, "score": {"type": "number", "maximum": 1.0}}}},
  {"name": "guess", "inputSchema": {"type": "object", "required": "a"}}
]"#;

fn names(request: &Value) -> Vec<&str> {
    request.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[test]
fn tools_go_to_standard_output_and_findings_to_standard_error() {
    let run = Sandbox::new().write("docs.json", LIST).run_line("export docs.json --to gemini");
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(format!("{}\n{}", run.stdout, run.stderr));
}

#[test]
fn several_servers_get_prefixes() {
    let list = r#"[{"name": "search", "inputSchema": {"type": "object"}}]"#;
    let sandbox = Sandbox::new();
    let run = sandbox
        .write("a.json", list)
        .write("b.json", list)
        .run_line("export a.json b.json --to anthropic");
    assert_eq!((run.status, names(&run.json())), (0, vec!["a__search", "b__search"]));
}

#[test]
fn many_findings_are_summed_up_and_the_limit_on_tools_can_be_replaced() {
    let list: Value =
        (0..50).map(|n| json!({"name": format!("t.{n}"), "inputSchema": {}})).collect();
    let export = |flags: &[&str]| {
        Sandbox::new().run_with_input(
            &[&["export", "-", "--to", "anthropic"], flags].concat(),
            list.to_string(),
        )
    };
    let (short, all) = (export(&["--max-tools", "49"]), export(&["--all"]));
    assert_eq!(
        (short.status, names(&short.json()).len(), short.stderr.lines().count()),
        (1, 49, 22)
    );
    assert!(short.stderr.lines().next().unwrap().contains("export-too-many-tools"));
    assert_eq!((all.status, all.stderr.matches("[export-renamed]").count()), (0, 50));
}

#[test]
fn nothing_is_written_when_no_source_holds_a_list() {
    let run = Sandbox::new().run_line("export gone.json --to openai");
    assert_eq!((run.status, run.stdout.as_str()), (2, ""));
}

#[test]
fn a_policy_table_that_misses_its_server_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("docs.json", "[]");
    let stderr = |policy: &str| {
        sandbox.write("policy.toml", policy);
        sandbox.run_line("export docs.json --for mcp --policy policy.toml").stderr
    };
    let warning = "defaults apply to docs; no server here matches its table for doc";
    assert!(stderr("servers.doc.deny = ['*']").contains(warning));
    assert!(!stderr("servers.docs.deny = ['*']\nservers.mail.deny = ['*']").contains("warning"));
}
