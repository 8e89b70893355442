//! What scripts rely on. A line may be added to these snapshots; none may change or go.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::Sandbox;

/// The entries of each section of a short help, without their prose.
fn entries(help: &str) -> Vec<String> {
    let (options, _) = help.split_once("\nExample").expect("every help has an example");
    let entries =
        options.lines().filter(|line| line.starts_with("  ") && !line.starts_with("       "));
    entries.map(|line| line.trim_start().split("  ").next().unwrap().to_owned()).collect()
}

#[test]
fn every_command_keeps_its_flags_and_has_an_example() {
    let help = |args: &[&str]| Sandbox::new().run(args).stdout;
    let mut surface = String::new();
    for command in
        entries(&help(&["-h"])).iter().filter(|name| !name.starts_with('-') && *name != "help")
    {
        let help = help(&[command, "-h"]);
        assert!(help.contains(&format!("toolsieve {command} ")), "{command}");
        let choices =
            help.split("[possible values: ").skip(1).map(|rest| rest.split(']').next().unwrap());
        let lines =
            entries(&help).into_iter().chain(choices.map(|values| format!("one of {values}")));
        let lines: BTreeSet<String> = lines.filter(|line| line != "-h, --help").collect();
        surface.extend(lines.iter().map(|line| format!("{command} {line}\n")));
    }
    insta::assert_snapshot!(surface);
}

/// Each path of `value`, with the type found there.
fn add_fields(path: &str, value: &Value, fields: &mut BTreeSet<String>) {
    let kind = match value {
        // What lies below is the server's.
        Value::Object(_) if path.ends_with("definition") => "object",
        Value::Object(members) => {
            return members
                .iter()
                .for_each(|(key, value)| add_fields(&format!("{path}.{key}"), value, fields));
        }
        Value::Array(items) => {
            return items.iter().for_each(|item| add_fields(&format!("{path}[]"), item, fields));
        }
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    fields.insert(format!("{path}: {kind}\n"));
}

#[test]
fn every_json_report_keeps_its_fields() {
    let noisy: serde_json::Map<_, _> = (0..101).map(|n| (format!("x{n}"), json!(0))).collect();
    let closed =
        json!({"type": "object", "required": ["q"], "properties": {"q": {"type": "string"}}});
    let list =
        json!([{"name": "a", "inputSchema": closed}, {"name": "b", "inputSchema": noisy}, null]);
    let sandbox = Sandbox::new();
    sandbox.write("docs.json", list.to_string()).write("page.html", "<html>");
    sandbox.write("calls.jsonl", r#"{"tool": "a", "arguments": {}}"#);
    sandbox.write(
        "old/docs.json",
        r#"[{"name": "a", "inputSchema": {}}, {"name": "c", "inputSchema": {}}]"#,
    );
    assert_eq!(sandbox.run_line("pin old/docs.json --lock old.lock").status, 0);
    let commands = [
        "check docs.json page.html --for gemini --format json",
        "validate docs.json --calls calls.jsonl",
        "diff docs.json --lock old.lock --format json",
        "generate --seed 2 --defect enum-empty --answer",
    ];
    let mut fields = BTreeSet::new();
    for command in commands {
        let name = command.split_inclusive(' ').next().unwrap();
        add_fields(name, &sandbox.run_line(command).json(), &mut fields);
    }
    insta::assert_snapshot!(fields.into_iter().collect::<String>());
}
