//! `--base`, `--replay` and `--accept`.

use std::fs;

use super::{DROPS_MAX_LENGTH, DROPS_UNIQUE_ITEMS, adapter, execute, finds, fuzz};
use crate::support::Sandbox;

#[test]
fn only_what_the_base_passes_fails_the_run_and_nothing_is_remembered() {
    let sandbox = Sandbox::new();
    let subject = adapter(&sandbox, "", DROPS_MAX_LENGTH);
    sandbox.write("before/adapter.sh", fs::read(sandbox.path().join("adapter.sh")).unwrap());
    let same = fuzz(&sandbox, "--base before", &subject);
    assert_eq!((same.status, finds(&same)), (0, vec![]), "{same:?}");

    let subject = adapter(&sandbox, "", &format!("{DROPS_MAX_LENGTH};{DROPS_UNIQUE_ITEMS}"));
    for _again in 0..2 {
        let worse = fuzz(&sandbox, "--base before --runs 120", &subject);
        assert_eq!((worse.status, finds(&worse)), (1, vec!["new loosened/uniqueItems".into()]));
    }
    sandbox.write("before/adapter.sh", r#"while read -r _; do echo '{"error": "no"}'; done"#);
    let broken = fuzz(&sandbox, "--base before", &subject);
    assert!(broken.status == 2 && broken.stderr.contains("and --base"), "{broken:?}");
    let absent = fuzz(&sandbox, "--base finds", &subject);
    assert!(absent.status == 2 && absent.stderr.contains("in --base"), "{absent:?}");
}

#[test]
fn a_replay_runs_one_find_and_draws_nothing() {
    let sandbox = Sandbox::new();
    let both = format!("{DROPS_MAX_LENGTH};{DROPS_UNIQUE_ITEMS}");
    fuzz(&sandbox, "--runs 120", &adapter(&sandbox, "", &both));
    let replay =
        |flag: &str| sandbox.run(&["fuzz", flag, "--dir=finds", "--format=json", "--", "cat"]);
    let one = replay("--replay=loosened/maxLength");
    assert_eq!((one.status, finds(&one)), (0, vec!["fixed loosened/maxLength".into()]), "{one:?}");
    assert_eq!(one.json()["runs"], 0);
    assert_eq!(finds(&replay("--replay")), ["fixed loosened/uniqueItems"]);
    assert!(replay("--replay=loosened").stderr.contains("could be any of"));
}

#[test]
fn an_accepted_find_is_kept_in_git() {
    let sandbox = Sandbox::new();
    let git = |line: &str| execute(&sandbox, &Vec::from_iter(line.split(' ')));
    let report = fuzz(&sandbox, "", &adapter(&sandbox, "", DROPS_MAX_LENGTH)).json();
    let id = report["finds"][0]["id"].as_str().unwrap();
    let accepted = sandbox.run(&["fuzz", "--dir=finds", "--accept", id, "--reason", "by design"]);
    assert_eq!(accepted.status, 0, "{accepted:?}");
    git("git init -q .");
    git("git add finds");
    let tracked = git("git ls-files").stdout;
    assert!(tracked.contains("accepted.json") && tracked.contains("/case.json"), "{tracked}");
    assert!(!tracked.contains("report") && !tracked.contains("lock"), "{tracked}");
    let run = fuzz(&sandbox, "--runs 1", &adapter(&sandbox, "", DROPS_MAX_LENGTH));
    assert_eq!(finds(&run), ["accepted loosened/maxLength"]);
    assert_eq!(run.json()["finds"][0]["reason"], "by design");
}
