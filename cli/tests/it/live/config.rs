use serde_json::{Value, json};

use super::{BINARY, assert_has, entry};
use crate::support::{Run, Sandbox, utf16};

fn statuses(run: &Run) -> Value {
    let report = run.json();
    report["servers"].as_array().unwrap().iter().map(|it| json!([it["id"], it["status"]])).collect()
}

/// `check` on a configuration, with these variables set.
fn check(sandbox: &Sandbox, config: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = sandbox.command(&["check", "--format", "json", "--config", config]);
    Run::of(command.envs(variables.iter().copied()))
}

#[test]
fn a_file_is_read_as_people_keep_it() {
    let text = format!(
        r#"// Servers for this project
{{
  "inputs": [{{"id": "list-name", "type": "promptString"}}],
  "servers": {{
    "zeta": {{"type": "stdio", "command": "${{env:SERVER}}", "args": ["serve", "${{workspaceFolder}}/${{input:list-name}}",],}},
    /* not today */ "off": {{"command": "absent", "disabled": true}},
    "alpha": {{"command": "${{FROM_FILE}}", "args": ["serve", "--era", "${{ERA:-legacy}}"], "envFile": ".env", "env": {{"PORT": 1}}}},
    "guard": {{"command": {BINARY:?}, "args": ["guard", "--config", "mcp.json"]}},
    "needy": {{"command": "absent", "env": {{"KEY": "${{env:NOT_SET}}"}}}},
  }},
}}"#
    );
    for bytes in [utf16(&text.replace('\n', "\r\n")), text.into_bytes()] {
        let sandbox = Sandbox::new();
        sandbox.write(".vscode/mcp.json", bytes).write("tools.json", "[]");
        sandbox.write(".env", format!("# keys\nexport FROM_FILE='{BINARY}'\n"));
        let variables = [("SERVER", BINARY), ("TOOLSIEVE_INPUT_LIST_NAME", "tools.json")];
        let run = check(&sandbox, ".vscode/mcp.json", &variables);
        let expected = json!([["zeta", "ok"], ["alpha", "ok"], ["needy", "failed"]]);
        assert_eq!(statuses(&run), expected, "{run:?}");
        assert_has(&run.stderr, "skipping `guard`: it is the guard itself");
        assert_has(&run.stderr, "the environment variable NOT_SET is not set");
    }
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_the_cause() {
    for (text, cause) in [
        ("{\n\"mcpServers\": {", "line 2"),
        ("[]", "neither `mcpServers` nor `servers`"),
        (r#"{"mcpServers": {}}"#, "names no server"),
        (r#"{"mcpServers": {"a": {}, "a": {}}}"#, "`a` twice"),
        (r#"{"mcpServers": {"a": {"command": "x", "args": "y"}}}"#, "`args` is no array"),
    ] {
        let run = Sandbox::new().write("mcp.json", text).run_line("check --config mcp.json");
        assert_eq!(run.status, 2);
        assert_has(&(run.stdout + &run.stderr), cause);
    }
}

#[cfg(unix)]
#[test]
fn servers_are_asked_at_the_same_time() {
    let after = |own: &str, other: &str| {
        let script =
            format!(r#": >{own}; until [ -e {other} ]; do sleep 0.01; done; exec "$0" serve"#);
        json!({"command": "sh", "args": ["-c", script, BINARY]})
    };
    let servers =
        json!({"mcpServers": {"a": after("a", "b"), "b": after("b", "a"), "c": entry(&[])}});
    let run = Sandbox::new()
        .write("mcp.json", servers.to_string())
        .run_line("check --format json --config mcp.json --server a --server b");
    assert_eq!(statuses(&run), json!([["a", "ok"], ["b", "ok"]]));
}

#[cfg(unix)]
#[test]
fn a_server_of_vs_code_starts_as_it_would_there() {
    let script = r#"test -z "$KEY" && test -e "$1" && exec toolsieve serve tools.json"#;
    let folder = std::path::Path::new(BINARY).parent().unwrap();
    let env = json!({"PATH": folder, "KEY": "${env:NOT_SET}"});
    let server = json!({"command": "sh", "args": ["-c", script, "sh", "~/note"], "env": env});
    let sandbox = Sandbox::new();
    sandbox.write("app/.vscode/mcp.json", json!({"servers": {"a": server}}).to_string());
    sandbox.write("app/tools.json", "[]").write("home/note", "");
    let home = sandbox.path().join("home");
    let run = check(&sandbox, "app/.vscode/mcp.json", &[("HOME", home.to_str().unwrap())]);
    assert_eq!(statuses(&run), json!([["a", "ok"]]), "{run:?}");
}

#[test]
fn what_gemini_cli_leaves_out_is_left_out_or_refused_by_name() {
    let mut picky = entry(&[]);
    picky["excludeTools"] = json!(["get_account_balance"]);
    let servers =
        json!({"a": {"command": "$SERVER", "args": ["serve"]}, "off": entry(&[]), "picky": picky});
    let file = json!({"mcpServers": servers, "mcp": {"excluded": ["off"]}});
    let sandbox = Sandbox::new();
    sandbox.write(".gemini/settings.json", file.to_string());
    let run = check(&sandbox, ".gemini/settings.json", &[("SERVER", BINARY)]);
    assert_eq!(statuses(&run), json!([["a", "ok"], ["picky", "failed"]]), "{run:?}");
    assert_has(&run.stdout, "`excludeTools` is not applied; move its names to `deny`");
}

#[test]
fn claude_codes_settings_for_the_current_project_count() {
    let sandbox = Sandbox::new();
    let here = sandbox.path().canonicalize().unwrap().display().to_string();
    let file = json!({
        "mcpServers": {"a": {"command": "absent"}, "off": entry(&[])},
        "projects": {
            here: {"mcpServers": {"a": entry(&[])}, "disabledMcpServers": ["off"]},
            "/elsewhere": {"mcpServers": {"b": entry(&[])}},
        },
    });
    let run = sandbox
        .write("claude.json", file.to_string())
        .run_line("check --format json --config claude.json");
    assert_eq!(statuses(&run), json!([["a", "ok"]]), "{run:?}");
}

#[test]
fn a_pinned_server_that_has_left_the_configuration_is_drift() {
    let (sandbox, server) = (Sandbox::new(), json!({"command": BINARY, "args": ["serve", "l"]}));
    let run = |line| sandbox.run_line(line);
    sandbox.write("l", "[]").write("c", json!({"servers": {"a": server, "b": server}}).to_string());
    run("pin --config c");
    sandbox.write("c", json!({"servers": {"a": server}}).to_string());
    assert_has(&run("diff --config c --server a").stderr, "no drift; 1 pinned server not compared");
    run("pin --config c");
    let diff = run("diff --config c");
    assert_eq!((diff.status, diff.stdout.as_str()), (1, "b: server removed\n"));
    // A server behind a guard has not left.
    let guard = json!({"command": "toolsieve", "args": ["guard", "--", "b"]});
    sandbox.write("g", json!({"servers": {"a": server, "files": guard}}).to_string());
    assert_eq!(run("diff --config g").status, 0);
    run("pin --config g --prune");
    assert_eq!(run("diff --config c").status, 1);
    run("pin --config c --prune");
    assert_eq!(run("diff --config c").status, 0);
}

#[test]
#[cfg(unix)]
fn an_input_reaches_only_the_server_that_names_it() {
    let script = r#"echo "<$TOOLSIEVE_INPUT_PIN|$PIN>" >&2"#;
    let entry = json!({"command": "sh", "args": ["-c", script], "env": {"PIN": "${input:pin}"}});
    let sandbox = Sandbox::new();
    sandbox.write("mcp.json", json!({"mcpServers": {"a": entry}}).to_string());
    let mut command = sandbox.command(&["check", "--config", "mcp.json"]);
    let run = Run::of(command.env("TOOLSIEVE_INPUT_PIN", "123"));
    assert_has(&(run.stdout + &run.stderr), "<|123>");
}
