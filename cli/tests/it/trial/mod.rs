//! `toolsieve trial`, on clients whose flaws are known.

mod client;

use std::fs;

use serde_json::{Value, json};

use self::client::{replay, try_client};
use crate::support::Sandbox;

const NULL_ENTRY: [&str; 2] = ["--case", "classic/entry-null"];

fn report(sandbox: &Sandbox, flaw: &str, options: &[&str]) -> Value {
    try_client(sandbox, flaw, &[options, &["--format", "json"]].concat()).json()
}

fn read(sandbox: &Sandbox, path: &str) -> String {
    fs::read_to_string(sandbox.path().join(path)).unwrap()
}

#[test]
fn a_client_that_sieves_its_tools_passes_the_classic_cases() {
    let run = try_client(&Sandbox::new(), "sieve", &["--case", "classic", "--format", "json"]);
    assert_eq!((run.status, &run.json()["totals"]), (0, &json!({"corpus": {"kept": 12}})));
}

#[test]
fn behind_the_guard_a_brittle_client_passes_them_too() {
    let found = report(&Sandbox::new(), "brittle", &["--case", "classic", "--guard"]);
    assert_eq!(found["totals"], json!({"corpus": {"kept": 12}}));
}

#[test]
fn the_table_shows_each_cause_once_and_each_result_fault() {
    let cases = "classic/entry-null,classic/name-number,classic/property-proto,\
                 fault/clean,fault/empty,fault/corrupt-plausible";
    let run = try_client(&Sandbox::new(), "brittle", &["--case", cases]);
    assert_eq!(run.status, 1);
    let adapter = std::env::current_exe().unwrap();
    let adapter = shlex::try_quote(adapter.to_str().unwrap()).unwrap();
    insta::assert_snapshot!(run.stdout.replace(&*adapter, "ADAPTER"));
}

#[test]
fn each_way_to_fail_is_told_from_the_others() {
    for (flaw, outcome, detail) in [
        ("brittle", "lost", "entry 1 has no name"),
        ("one-shot", "lost", "entry 1 has no name"),
        ("silent", "lost", "a healthy tool is missing, with no error"),
        ("crash", "crashed", "3: Error: no name"),
    ] {
        let run = &report(&Sandbox::new(), flaw, &NULL_ENTRY)["runs"][0];
        assert_eq!(run["outcome"], outcome, "{flaw}");
        assert!(run["detail"].as_str().unwrap().ends_with(detail), "{run}");
    }
}

#[cfg(unix)]
mod unix {
    use rustix::process::{Pid, Signal, kill_process, test_kill_process};

    use super::*;

    fn hung_adapter(sandbox: &Sandbox) -> Option<Pid> {
        let id = fs::read_to_string(sandbox.path().join("hung.pid")).ok()?;
        Pid::from_raw(id.strip_suffix('\n')?.parse().ok()?)
    }

    #[test]
    fn a_client_that_hangs_is_ended() {
        let sandbox = Sandbox::new();
        let options = [&NULL_ENTRY[..], &["--timeout", "5", "--shrink", "0"]].concat();
        assert_eq!(report(&sandbox, "hang", &options)["runs"][0]["outcome"], "hung");
        assert!(test_kill_process(hung_adapter(&sandbox).unwrap()).is_err());
    }

    #[test]
    fn an_interrupted_trial_leaves_no_adapter_behind() {
        let sandbox = Sandbox::new();
        let options = [&NULL_ENTRY[..], &["--timeout", "60"]].concat();
        let mut command = client::command(&sandbox, "hang", &options);
        let mut trial = command.stderr(std::process::Stdio::null()).spawn().unwrap();
        while hung_adapter(&sandbox).is_none() && trial.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&trial), Signal::INT).unwrap();
        assert_eq!(trial.wait().unwrap().code(), Some(2));
        assert!(test_kill_process(hung_adapter(&sandbox).unwrap()).is_err());
    }
}

#[test]
fn failures_of_one_cause_become_one_minimal_list_whose_command_replays_it() {
    let sandbox = Sandbox::new();
    let tool =
        |name| json!({"name": name, "description": "Works.", "inputSchema": {"type": "object"}});
    sandbox
        .write("it's.json", json!({"tools": [tool("a"), tool("b"), null, tool("c")]}).to_string());
    sandbox.write(
        "b.json",
        json!({"tools": [tool("a"), null, tool("b"), tool("c"), tool("d")]}).to_string(),
    );
    let found = report(
        &sandbox,
        "brittle",
        &["--list", "it's.json", "--list", "b.json", "--out", "my out"],
    );
    let [failure] = &found["failures"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!(failure["runs"], json!(["it's.json", "b.json"]));
    let list: Value = read(&sandbox, failure["file"].as_str().unwrap()).parse().unwrap();
    assert!(list["tools"].as_array().unwrap().len() == 2 && list.to_string().len() < 70, "{list}");

    let again = replay(&sandbox, "brittle", failure["replay"].as_str().unwrap());
    assert!(again.status == 1 && again.stdout.contains("has no name"), "{again:?}");
    assert_eq!(read(&sandbox, "my out/report.json").parse::<Value>().unwrap(), found);
}

#[test]
fn shrinking_does_not_slip_to_another_cause() {
    let sandbox = Sandbox::new();
    let output = json!({"type": "object", "title": "Rows", "minProperties": 1});
    let tool = json!({"name": "a", "inputSchema": {"type": "object"}, "outputSchema": output});
    sandbox.write("titled.json", json!({"tools": [tool]}).to_string());
    let failure = &report(&sandbox, "picky", &["--list", "titled.json"])["failures"][0];
    assert_eq!(failure["detail"], "an output schema has a title");
    assert!(!failure["list"].as_str().unwrap().contains("minProperties"), "{failure}");
}

#[test]
fn the_same_seed_gives_the_same_trial_whatever_the_number_of_jobs() {
    let options =
        ["--suite", "generated", "--runs", "10", "--seed", "40", "--shrink", "0", "--jobs"];
    let outcomes = |jobs| {
        let found = report(&Sandbox::new(), "brittle", &[&options[..], &[jobs]].concat());
        let runs = found["runs"].as_array().unwrap().iter();
        runs.map(|run| json!([run["name"], run["outcome"], run["tools"]])).collect::<Vec<_>>()
    };
    let alone = outcomes("1");
    assert_eq!((alone.len(), &alone[0][0]), (10, &json!("generated/40")));
    assert_eq!(outcomes("3"), alone);
}

#[test]
fn with_a_baseline_only_new_failures_fail() {
    let sandbox = Sandbox::new();
    let known = "classic/entry-null,classic/property-proto";
    let hold = |flaw, cases: &str, more: &[&str]| {
        try_client(&sandbox, flaw, &[&["--baseline", "known.json", "--case", cases], more].concat())
    };
    assert_eq!(hold("brittle", known, &["--update-baseline"]).status, 0);
    assert_eq!(read(&sandbox, "known.json"), include_str!("../../formats/trial-baseline-1.json"));
    assert_eq!(hold("brittle", known, &[]).status, 0);
    assert_eq!(read(&sandbox, "toolsieve-trial/junit.xml").matches("<skipped").count(), 2);

    let worse = hold("brittle", &format!("{known},classic/entry-empty"), &[]);
    assert!(worse.status == 1 && !worse.stdout.contains("entry-null"), "{worse:?}");
    assert_eq!(read(&sandbox, "toolsieve-trial/junit.xml").matches("<failure").count(), 1);
    assert_eq!(hold("crash", known, &[]).status, 1);
    assert!(hold("sieve", known, &[]).stdout.contains("2 in the baseline no longer fail"));

    hold("sieve", "classic/entry-null", &["--update-baseline"]);
    let left: Value = read(&sandbox, "known.json").parse().unwrap();
    assert_eq!(left["failures"], json!({"classic/property-proto": "dangerous"}));
}

#[test]
fn hostile_text_stays_text_in_every_report() {
    let sandbox = Sandbox::new();
    let run = try_client(&sandbox, "hostile", &NULL_ENTRY);
    assert!(run.stdout.contains("alert(1)") && !run.stdout.contains(['\u{1b}', '\0']), "{run:?}");
    for file in ["report.html", "junit.xml"] {
        let text = read(&sandbox, &format!("toolsieve-trial/{file}"));
        assert!(text.contains("alert") && !text.contains("<script") && !text.contains("]]>"));
        assert!(!text.contains(['\u{1b}', '\0', '\u{ffff}']), "{file}");
    }
}

#[test]
fn a_trial_that_cannot_be_held_says_why() {
    let sandbox = Sandbox::new();
    sandbox.write("newer.json", r#"{"format": 2}"#);
    let toolsieve = env!("CARGO_BIN_EXE_toolsieve");
    for (args, cause) in [
        (&["--", "./absent"][..], "cannot start `./absent`"),
        (
            &["--", toolsieve, "--version"],
            "must pass on a healthy list first, but the outcome is `crashed`",
        ),
        (&["--case", "class", "--", "x"], "nothing is named \"class\""),
        (&["--baseline", "newer.json", "--", "x"], "newer.json has format 2"),
        (&["--baseline", "absent.json", "--", "x"], "cannot read absent.json"),
    ] {
        let run = sandbox.run(&[&["trial"], args].concat());
        assert!(run.status == 2 && run.stderr.contains(cause), "{run:?}");
    }
}
