//! Profile files pick the faults, and the journal records them.

use serde_json::{Value, json};

use super::peer::*;
use crate::support::Sandbox;

const HALF_OF_ALL_CALLS: &str = "seed = 7\n[[fault]]\nname = 'error'\nprobability = 0.5\n";

/// For each of 200 calls for the balance, whether it failed.
fn failures(profile: &str, args: &[&str], between: &[Value]) -> Vec<bool> {
    let sandbox = Sandbox::new();
    sandbox.write("faults.toml", profile);
    let mut peer = Peer::start_in(&sandbox, &[&["--faults", "faults.toml"], args].concat());
    let mut fails = || {
        between.iter().for_each(|request| drop(peer.ask(request)));
        peer.result(&balance())["isError"] == true
    };
    (0..200).map(|_| fails()).collect()
}

#[test]
fn decisions_follow_from_seed_tool_and_call_number_alone() {
    let alone = failures(HALF_OF_ALL_CALLS, &[], &[]);
    assert!((70..130).contains(&alone.iter().filter(|failed| **failed).count()));
    assert_eq!(
        failures(HALF_OF_ALL_CALLS, &[], &[call("list_accounts", json!({})), list()]),
        alone
    );
    assert_ne!(failures(HALF_OF_ALL_CALLS, &["--seed", "8"], &[]), alone);
}

#[test]
fn a_rule_strikes_only_its_tool_and_its_calls() {
    let profile = "[[fault]]\nname = 'error'\ntool = 'list_accounts'\n\
                   [[fault]]\nname = 'error'\ncalls = [2, 5]\n";
    let failed = (1..).zip(failures(profile, &[], &[])).filter(|(_, failed)| *failed);
    assert_eq!(failed.map(|(call, _)| call).collect::<Vec<_>>(), [2, 5]);
}

#[test]
fn the_journal_has_the_true_answer_and_the_one_that_was_sent() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "faults.toml",
        "[[fault]]\nname='cut'\ncalls=[2]\n[[fault]]\nname='exit'\ncalls=[3]",
    );
    let mut peer =
        Peer::start_in(&sandbox, &["--faults", "faults.toml", "--journal", "calls.jsonl"]);
    let received = [(); 3].map(|()| {
        peer.send(&balance());
        peer.line().map(|line| String::from_utf8(line).unwrap())
    });
    let journal = sandbox.read("calls.jsonl");
    let records: Vec<Value> = journal.lines().map(|line| line.parse().unwrap()).collect();
    let expected = [None, Some("cut"), Some("exit")].into_iter().zip(&received).zip(1..);
    let expected = expected.map(|((fault, sent), call)| {
        json!({"format": 1, "method": "tools/call", "tool": "get_account_balance", "call": call,
            "arguments": {"account_id": "ACC-4471"}, "fault": fault, "true": received[0], "sent": sent})
    });
    assert_eq!(records, expected.collect::<Vec<_>>());
}

#[test]
fn a_bad_profile_is_refused_with_its_cause() {
    for (profile, cause) in [
        ("", "has no `[[fault]]`"),
        ("format = 2\nnew = 1", "has format 2"),
        ("\n[[fault]]\nname = 'eror'", "line 3: no fault is named \"eror\"; the faults are error,"),
        ("[[fault]]\nname = 'cut'\nprobabilty = 1", "unknown field `probabilty`"),
        ("[[fault]]\nname = 'cut'\nprobability = 50", "must be from 0 to 1"),
        ("[[fault]]\nname = 'cut'\ncalls = [0]", "nonzero"),
        ("[[fault]]\nname = 'cursor-null'\ntool = 'a'", "a listing has no `tool`"),
    ] {
        Sandbox::new()
            .write("f.toml", profile)
            .run_line("serve --faults f.toml")
            .assert_ends(2, cause);
    }
}
