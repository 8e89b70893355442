//! `toolsieve trial`, on clients whose flaws are known.

mod client;

use serde_json::{Value, json};

use self::client::{replay, try_client};
use crate::support::Sandbox;

const NULL_ENTRY: [&str; 2] = ["--case", "classic/entry-null"];

fn report(sandbox: &Sandbox, flaw: &str, options: &[&str]) -> Value {
    try_client(sandbox, flaw, &[options, &["--format", "json"]].concat()).json()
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

#[test]
fn by_default_a_client_must_read_past_the_first_page() {
    assert!(Sandbox::new().run_line("trial --names").stdout.contains("fault/second-page\n"));
    let found = report(&Sandbox::new(), "sieve", &["--case", "fault/second-page"]);
    assert_eq!(
        [&found["runs"][0]["cause"], &found["runs"][0]["blame"]],
        ["lost/second-page", "client"]
    );
}

#[test]
fn a_crash_that_its_list_does_not_repeat_is_a_failure() {
    let found = report(&Sandbox::new(), "tires", &["--case", "classic/entry-null", "--jobs=1"]);
    assert_eq!(found["failures"][0]["outcome"], "crashed");
    assert_eq!(found["failures"][0]["repeatable"], false);
}

#[cfg(unix)]
mod unix {
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process, test_kill_process};

    use super::*;

    fn hung_adapter(sandbox: &Sandbox) -> Option<Pid> {
        let id = std::fs::read_to_string(sandbox.path().join("hung.pid")).ok()?;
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
    fn an_interrupted_trial_keeps_what_it_found_and_leaves_no_adapter_behind() {
        let sandbox = Sandbox::new();
        sandbox.write("null.json", "[null]");
        let options =
            ["--case", "classic/property-proto", "--list", "null.json", "--timeout=60", "--jobs=1"];
        let mut command = client::command(&sandbox, "hang", &options);
        let mut trial = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while hung_adapter(&sandbox).is_none() && trial.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&trial), Signal::INT).unwrap();
        assert_eq!(trial.wait().unwrap().code(), Some(2));
        let report: Value = sandbox.read("toolsieve-trial/report.json").parse().unwrap();
        assert_eq!(report["finished"], false);
        assert_eq!(report["failures"][0]["runs"], json!(["classic/property-proto"]));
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
    let list: Value = sandbox.read(failure["file"].as_str().unwrap()).parse().unwrap();
    assert!(list["tools"].as_array().unwrap().len() == 2 && list.to_string().len() < 70, "{list}");

    let again = replay(&sandbox, "brittle", failure["replay"].as_str().unwrap());
    assert!(again.status == 1 && again.stdout.contains("has no name"), "{again:?}");
    assert_eq!(sandbox.read("my out/report.json").parse::<Value>().unwrap(), found);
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
    assert_eq!(sandbox.read("known.json"), include_str!("../../formats/trial-baseline-2.json"));
    assert_eq!(hold("brittle", known, &[]).status, 0);
    assert_eq!(sandbox.read("toolsieve-trial/junit.xml").matches("<skipped").count(), 2);

    let worse = hold("brittle", &format!("{known},classic/entry-empty"), &[]);
    assert!(worse.status == 1 && !worse.stdout.contains("entry-null"), "{worse:?}");
    assert_eq!(sandbox.read("toolsieve-trial/junit.xml").matches("<failure").count(), 1);
    assert_eq!(hold("crash", known, &[]).status, 1);
    assert!(hold("sieve", known, &[]).stdout.contains("2 in the baseline no longer fail"));
    let narrower = hold("brittle", known, &["--fail-on", "hung", "--update-baseline"]);
    assert!(!narrower.stdout.contains("no longer fail"));
    assert_eq!(hold("brittle", known, &[]).status, 0);

    hold("sieve", "classic/entry-null", &["--update-baseline"]);
    let left: Value = sandbox.read("known.json").parse().unwrap();
    assert_eq!(
        left["failures"],
        json!({"classic/property-proto": "dangerous/server/property-proto"})
    );
}

#[test]
fn a_baseline_of_the_first_format_still_passes() {
    let sandbox = Sandbox::new();
    sandbox.write("old.json", include_str!("../../formats/trial-baseline-1.json"));
    // That release took an error on this list for no failure, so its baselines do not have it.
    sandbox.write("unusual.json", r#"[{"name": "a b", "inputSchema": {"type": "object"}}, null]"#);
    let cases = ["--case", "classic/entry-null,classic/property-proto", "--list", "unusual.json"];
    let run = try_client(&sandbox, "brittle", &[&cases[..], &["--baseline", "old.json"]].concat());
    assert!(run.status == 0 && run.stdout.contains("3 of them as the baseline expects"), "{run:?}");
}

#[test]
fn a_known_cause_stays_known_under_another_seed() {
    let sandbox = Sandbox::new();
    let hold = |more: &[&str]| {
        let options = ["--suite=generated", "--runs=8", "--shrink=0", "--baseline=known.json"];
        report(&sandbox, "flat", &[&options[..], &["--fail-on=unfaithful"], more].concat())
    };
    hold(&["--update-baseline"]);
    let later = hold(&["--seed=100"]);
    let failures = later["failures"].as_array().unwrap();
    let known = failures.iter().find(|it| it["cause"] == "unfaithful/client/accepts-more");
    assert_eq!(known.unwrap()["new"], false);
}

#[test]
fn the_client_is_blamed_only_for_what_it_did_with_a_valid_list() {
    let sandbox = Sandbox::new();
    // No tool is healthy here, but this one is usable.
    let tool = json!({"name": "a", "title": "A", "inputSchema": {"type": "object", "x-a": 1}});
    sandbox.write("valid.json", json!({"tools": [tool]}).to_string());
    sandbox.write("rubbish.json", json!({"tools": [tool], "nextCursor": null}).to_string());
    let options = ["--list", "valid.json", "--list", "rubbish.json", "--blame", "client"];
    let found = report(&sandbox, "titles", &options);
    let runs = found["runs"].as_array().unwrap().iter();
    let runs: Value = runs.map(|run| json!([run["outcome"], run["blame"], run["new"]])).collect();
    assert_eq!(runs, json!([["lost", "client", true], ["lost", "server", false]]));
}

#[test]
fn valid_is_held_on_request_and_the_outcomes_that_fail_can_be_chosen() {
    let sandbox = Sandbox::new();
    let hold = |flaw, case, options: &[&str]| {
        let options = [&["--case", case, "--format", "json"], options].concat();
        let run = try_client(&sandbox, flaw, &options);
        (run.status, run.json()["runs"][0]["cause"].clone())
    };
    let (required, passes) = ("classic/required-string", (0, Value::Null));
    assert_eq!(hold("flat", required, &["--fail-on", "lost"]), passes);
    assert_eq!(hold("brittle", required, &[]), passes);
    let unfaithful = hold("flat", required, &[]);
    assert_eq!(unfaithful, (1, json!("unfaithful/client/accepts-more")));
    let invalid = hold("brittle", required, &["--fail-on", "unfaithful,invalid"]);
    assert_eq!(invalid, (1, json!("invalid/server/required")));
    assert_eq!(hold("sieve", required, &["--fail-on", "unfaithful,invalid"]), passes);
    assert_eq!(hold("brittle", "classic/property-proto", &["--fail-on", "lost"]), passes);
}

#[test]
fn shrinking_keeps_the_point_of_a_case() {
    let found = report(&Sandbox::new(), "brittle", &["--case", "envelope/icon-javascript"]);
    let list = found["failures"][0]["list"].as_str().unwrap();
    assert!(list.contains(r#""src":"javascript:alert(1)""#) && list.len() < 100, "{list}");
}

#[test]
fn hostile_text_stays_text_in_every_report() {
    let sandbox = Sandbox::new();
    let run = try_client(&sandbox, "hostile", &NULL_ENTRY);
    assert!(run.stdout.contains("alert(1)") && !run.stdout.contains(['\u{1b}', '\0']), "{run:?}");
    for file in ["report.html", "junit.xml"] {
        let text = sandbox.read(&format!("toolsieve-trial/{file}"));
        assert!(text.contains("alert") && !text.contains("<script") && !text.contains("]]>"));
        assert!(!text.contains(['\u{1b}', '\0', '\u{ffff}']), "{file}");
    }
}

#[test]
fn a_trial_that_cannot_be_held_says_why() {
    let sandbox = Sandbox::new();
    sandbox.write("newer.json", r#"{"format": 3}"#);
    let toolsieve = env!("CARGO_BIN_EXE_toolsieve");
    for (args, cause) in [
        (&["--", "./absent"][..], "cannot start `./absent`"),
        (
            &["--", toolsieve, "--version"],
            "must pass on a healthy list first, but the outcome is `crashed`",
        ),
        (&["--case", "class", "--", "x"], "nothing is named \"class\""),
        (&["--baseline", "newer.json", "--", "x"], "newer.json has format 3"),
        (&["--baseline", "absent.json", "--", "x"], "cannot read absent.json"),
    ] {
        let run = sandbox.run(&[&["trial"], args].concat());
        run.assert_ends(2, cause);
    }
}
