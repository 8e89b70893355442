//! `toolsieve fuzz`, on converters whose bugs are known. Here they are `sed` and `sh`.

mod gate;
mod languages;
mod roles;
mod verdicts;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

// They leave a property or a definition of that name alone, which would be another bug.
const DROPS_MAX_LENGTH: &str = r#"s/"maxLength":\([0-9]\)/"x":\1/g"#;
const DROPS_UNIQUE_ITEMS: &str = r#"s/"uniqueItems":true/"y":true/g"#;

/// A run that no clock has a part in, unless it scales the families.
fn fuzz(sandbox: &Sandbox, options: &str, subject: &[&str]) -> Run {
    let usual = "fuzz --time 1h --timeout 600 --jobs 1 --dir finds --format json";
    let defaults = [["--seed", "1"], ["--runs", "60"], ["--allow", "grew"]];
    let mut args: Vec<&str> = usual.split(' ').chain(options.split_whitespace()).collect();
    args.extend(defaults.iter().filter(|[flag, _]| !options.contains(flag)).flatten());
    sandbox.run(&[&args, subject].concat())
}

/// An adapter that gives each request to `sed`, or answers it by one of `cases`.
fn adapter(sandbox: &Sandbox, cases: &str, edit: &str) -> [&'static str; 3] {
    let each = format!("{cases} *) printf '%s\\n' \"$line\" | sed '{edit}';;");
    sandbox.write("adapter.sh", format!("while read -r line; do case $line in {each} esac; done"));
    ["--", "sh", "adapter.sh"]
}

/// Leaves these cases for the next run to start with.
fn hand_in(sandbox: &Sandbox, cases: impl IntoIterator<Item = String>) {
    sandbox.write("finds/.toolsieve", r#"{"format": 1, "holds": "finds"}"#);
    for (number, case) in cases.into_iter().enumerate() {
        sandbox.write(&format!("finds/inbox/cases/{number}"), case);
    }
}

/// A case with this one property.
fn case(property: &str) -> String {
    format!(r#"{{"format":1,"schema":{{"type":"object","properties":{{"q":{property}}}}}}}"#)
}

/// Runs another program in the sandbox.
fn execute(sandbox: &Sandbox, words: &[&str]) -> Run {
    Command::new(words[0]).args(&words[1..]).current_dir(sandbox.path()).output().unwrap().into()
}

fn finds(run: &Run) -> Vec<String> {
    let text = |find: &Value| format!("{} {}", find["status"], find["cause"]).replace('"', "");
    let mut finds: Vec<String> = run.json()["finds"].as_array().unwrap().iter().map(text).collect();
    finds.sort();
    finds
}

#[test]
fn the_identity_gives_no_find_at_any_size() {
    let run = fuzz(&Sandbox::new(), "--runs 300 --allow hung", &["--", "cat"]);
    let report = run.json();
    assert_eq!((run.status, &report["finds"]), (0, &json!([])), "{run:?}");
    assert_eq!(
        [&report["format"], &report["runs"], &report["compared"], &report["seed"]],
        [1, 300, 300, 1]
    );
}

#[test]
fn a_find_is_new_then_known_under_another_seed_then_fixed_then_regressed() {
    let sandbox = Sandbox::new();
    let night = |edit, options| {
        let run = fuzz(&sandbox, options, &adapter(&sandbox, "", edit));
        (run.status, finds(&run).join(", "))
    };
    assert_eq!(night(DROPS_MAX_LENGTH, ""), (1, "new loosened/maxLength".into()));
    assert_eq!(night(DROPS_MAX_LENGTH, "--seed 2"), (0, "known loosened/maxLength".into()));
    assert_eq!(night("", "--allow grew,loosened --runs 1"), (0, String::new()));
    assert_eq!(night("", "--runs 1"), (0, "fixed loosened/maxLength".into()));
    assert_eq!(night(DROPS_MAX_LENGTH, "--runs 1"), (1, "regressed loosened/maxLength".into()));
}

#[test]
fn a_find_is_ready_to_file() {
    let sandbox = Sandbox::new();
    let report = fuzz(&sandbox, "", &adapter(&sandbox, "", DROPS_MAX_LENGTH)).json();
    let find = &report["finds"][0];
    let most = find["schema"]["properties"]["a"]["maxLength"].as_u64().unwrap();
    let with =
        |key: &str| json!({"type": "object", "properties": {"a": {"type": "string", key: most}}});
    assert_eq!(
        [&find["kind"], &find["schema"], &find["output"]],
        [&json!("loosened"), &with("maxLength"), &with("x")]
    );
    assert!(find["value"]["a"].as_str().unwrap().len() as u64 > most);

    let again = execute(&sandbox, &["sh", "-c", find["reproduce"].as_str().unwrap()]);
    assert_eq!(again.json()["schema"], find["output"]);
    for file in ["report.html", "junit.xml", "report.json"] {
        let text = fs::read_to_string(sandbox.path().join("finds").join(file)).unwrap();
        assert!(text.contains("maxLength"), "{file}");
    }
}

#[test]
fn a_bug_that_every_schema_meets_hides_no_other() {
    let sandbox = Sandbox::new();
    let closes = r#"s/^{"schema":{/&"additionalProperties":false,/"#;
    let edit = format!("{closes};{DROPS_MAX_LENGTH};{DROPS_UNIQUE_ITEMS}");
    let found = finds(&fuzz(&sandbox, "--runs 120", &adapter(&sandbox, "", &edit)));
    let expected = ["loosened/maxLength", "loosened/uniqueItems", "narrowed/additionalProperties"];
    assert_eq!(found, expected.map(|cause| format!("new {cause}")));
}

#[test]
fn errors_are_grouped_by_place_crashes_are_survived_and_refusals_are_counted() {
    let sandbox = Sandbox::new();
    let cases = r#"*'"maxLength":'*) exit 3;;
        *'"anyOf":'*) echo "{\"error\": \"no union of ${#line} bytes\", \"at\": \"unions.go\"}";;
        *'"allOf":'*) echo '{"error": "unsupported: allOf"}';;
        *'"not":'*) echo 'a stray line'; echo '{"refused": "no negation"}';;"#;
    let run = fuzz(&sandbox, "--refusal unsupported", &adapter(&sandbox, cases, ""));
    assert_eq!(finds(&run), ["new crashed/maxLength", "new raised/error@unions.go"]);
    assert!(run.json()["refused"].as_u64().unwrap() > 1);
    assert_eq!(run.json()["finds"][0]["output"], Value::Null);
}

#[test]
fn a_hang_is_survived_and_shrunk() {
    let sandbox = Sandbox::new();
    let subject = adapter(&sandbox, r#"*'"maxLength":'*) sleep 600;;"#, "");
    hand_in(&sandbox, [case(r#"{"type": "string", "maxLength": 1}"#)]);
    let options = "fuzz --timeout 1 --runs 1 --seed 1 --allow grew --dir finds --format json";
    let run = sandbox.run(&options.split(' ').chain(subject).collect::<Vec<_>>());
    assert!(finds(&run).contains(&"new hung/maxLength".into()), "{run:?}");
}

#[test]
fn with_hostile_inputs_only_the_process_can_fail() {
    let sandbox = Sandbox::new();
    let cases = r#"*'"required":'[tf\"]*) exit 3;; *'"anyOf":'*) echo '{"error": "no"}';;"#;
    let run = fuzz(&sandbox, "--hostile --runs 400", &adapter(&sandbox, cases, DROPS_MAX_LENGTH));
    let report = run.json();
    assert!(finds(&run).iter().all(|find| find.starts_with("new crashed/")), "{run:?}");
    let schema = report["finds"][0]["schema"].to_string();
    assert!(["t", "f", "\""].iter().any(|it| schema.contains(&format!(r#""required":{it}"#))));
}

#[test]
fn a_provider_refuses_what_is_not_fitted_to_it() {
    let run = fuzz(&Sandbox::new(), "--tool --for openai-strict --runs 10", &["--", "cat"]);
    assert!(finds(&run).contains(&"new refused-by-provider/object-open".into()), "{run:?}");
}

#[test]
fn an_interrupt_keeps_what_was_found() {
    let sandbox = Sandbox::new();
    let subject = adapter(&sandbox, "", DROPS_MAX_LENGTH);
    let mut command =
        sandbox.command(&[&["fuzz", "--time", "1h", "--dir", "finds"], &subject[..]].concat());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("Found loosened/maxLength")));
    execute(&sandbox, &["kill", "-INT", &child.id().to_string()]);
    let run = Run::from(child.wait_with_output().unwrap());
    assert!(run.status == 1 && run.stdout.contains("new: loosened/maxLength"), "{run:?}");
    // The next run to end tells it, though that one does not look for it.
    assert_eq!(finds(&fuzz(&sandbox, "--runs 1 --hostile", &subject)), ["new loosened/maxLength"]);
}

#[test]
fn a_case_of_the_first_format_is_replayed_with_its_values() {
    let sandbox = Sandbox::new();
    let subject = adapter(&sandbox, "", r#"s/"pattern":"b"/"pattern":"^b"/"#);
    hand_in(&sandbox, [include_str!("../../formats/fuzz-case-1.json").into()]);
    let run = fuzz(&sandbox, "--runs 1", &subject);
    assert_eq!(run.json()["finds"][0]["value"], json!({"a": "ab"}), "{run:?}");
}

#[test]
fn a_job_that_cannot_be_done_names_the_cause() {
    let refuses = "while read -r line; do echo '{\"refused\": true}'; done";
    for (options, subject, cause) in [
        ("", &["--", "no-such-adapter"][..], "no-such-adapter"),
        ("", &["--", "sh", "-c", "echo no licence >&2; exit 1"], "no licence"),
        (
            "",
            &["--", "sh", "-c", "read -r line; echo '{\"schema\": NaN}'"],
            "cannot read the adapter's answer",
        ),
        ("", &["--python", "convert"], "with a colon"),
        ("--lists nowhere", &["--", "cat"], "nowhere"),
        ("", &["--", "sh", "-c", refuses], "refused every schema"),
    ] {
        let run = fuzz(&Sandbox::new(), options, subject);
        assert!(run.status == 2 && run.stderr.contains(cause), "{cause}: {run:?}");
    }
    let sandbox = Sandbox::new();
    let run =
        Run::from(sandbox.command(&["fuzz", "--python", "a:b"]).env("PATH", "").output().unwrap());
    assert!(run.status == 2 && run.stderr.contains("python3") && run.stderr.len() < 200, "{run:?}");
}
