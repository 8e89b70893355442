//! Validators, calls and further promises, and the tests that are written for their finds.

use super::languages::has;
use super::{DROPS_MAX_LENGTH, adapter, case, execute, finds, fuzz, hand_in};
use crate::support::Sandbox;

/// Each function has its bug only while the file `fixed` is missing.
const PYTHON: &str = r#"
import copy, os
BUGGY = not os.path.exists("fixed")

def passes(schema, arguments):
    return {name: it for name, it in arguments.items() if not BUGGY or it is not None}

def stamps(schema):
    schema = schema if BUGGY else copy.deepcopy(schema)
    schema["title"] = "Stamped"
    return schema

def throws(schema):
    if BUGGY and "required" in schema:
        raise KeyError("required")
    return schema

def trusts(schema):
    return lambda value: BUGGY or False

def forgets(schema):
    return 7 if BUGGY else lambda value: True
"#;

const JAVASCRIPT: &str = r#"
const buggy = !require("node:fs").existsSync("fixed");
exports.passes = (schema, given) => Object.fromEntries(Object.entries(given).filter(([, it]) => !buggy || it !== null));
exports.stamps = (schema) => Object.assign(buggy ? schema : structuredClone(schema), { title: "Stamped" });
exports.throws = (schema) => { if (buggy && schema.required) throw new TypeError("required"); return schema; };
exports.trusts = () => ({ "~standard": { validate: (value) => (buggy ? { value } : { issues: [] }) } });
exports.forgets = () => (buggy ? 7 : () => true);
"#;

/// What pytest would do, without needing it.
const RUN_TESTS: &str = "import sys, types; sys.modules['pytest'] = types.ModuleType('pytest')
import test_finds
for name in dir(test_finds): name.startswith('test_') and getattr(test_finds, name)()";

#[test]
fn the_test_of_a_find_fails_until_its_bug_is_fixed() {
    let languages: [(_, _, _, _, &[&str]); 2] = [
        ("--python", "subject_a.py", PYTHON, "test_finds.py", &["python3", "-B", "-c", RUN_TESTS]),
        ("--node", "subject_a.js", JAVASCRIPT, "finds.test.mjs", &["node", "finds.test.mjs"]),
    ];
    for (flag, file, source, tests, runner) in languages.into_iter().filter(|it| has(it.4[0])) {
        for (function, options, cause) in [
            ("passes", "--as call", "new altered/null-dropped"),
            ("stamps", "--keeps input", "new lost/input"),
            ("throws", "", "new raised/"),
            ("trusts", "--as validator", "new loosened/"),
            ("forgets", "--as validator", "new invalid/no-validator"),
        ] {
            let sandbox = Sandbox::new();
            sandbox.write(file, source);
            let options = format!("{options} --tests {tests} --runs 12");
            let run = fuzz(&sandbox, &options, &[flag, &format!("subject_a:{function}")]);
            assert!(finds(&run).iter().all(|it| it.starts_with(cause)), "{run:?}");
            let test = || execute(&sandbox, runner);
            assert_eq!(test().status, 1, "{function}: {:?}", test());
            sandbox.write("fixed", "");
            assert_eq!(test().status, 0, "{function}: {:?}", test());
        }
    }
}

#[test]
fn a_replay_judges_the_saved_call_though_another_throws() {
    let sandbox = Sandbox::new();
    hand_in(&sandbox, [case(r#"{"type": ["null", "string"]}"#)]);
    let drops = r#"s/.*"arguments":{"[aq]":null}}$/{"arguments":{}}/"#;
    let run = fuzz(&sandbox, "--as call --runs 1", &adapter(&sandbox, "", drops));
    assert_eq!(finds(&run), ["new altered/null-dropped"]);
    let subject = adapter(&sandbox, r#"*'"arguments":{}'*) echo '{"error": "no"}';;"#, "");
    let replay = ["fuzz", "--as=call", "--replay", "--dir=finds", "--format=json"];
    assert_eq!(
        finds(&sandbox.run(&[&replay[..], &subject].concat())),
        ["fixed altered/null-dropped"]
    );
}

#[test]
fn tests_replace_no_file_of_the_users() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.py", "print()");
    let run = fuzz(&sandbox, "--tests mine.py", &["--python", "json:dumps"]);
    assert!(run.status == 2 && run.stderr.contains("was not written by --tests"), "{run:?}");
}

#[test]
fn the_identity_passes_calls_on_and_keeps_all_but_being_an_inliner() {
    for (options, expected) in [
        ("--as call --runs 20", 0),
        ("--keeps description,default,format,order", 0),
        ("--keeps no-refs", 1),
    ] {
        let run = fuzz(&Sandbox::new(), options, &["--", "cat"]);
        assert_eq!((run.status, finds(&run).len()), (expected, expected as usize), "{run:?}");
    }
}

#[test]
fn a_refused_call_comes_before_a_lost_constraint_and_real_tools_are_named_in_private() {
    let sandbox = Sandbox::new();
    let tool = |name, a| {
        format!(r#"{{"name":"{name}","inputSchema":{{"type":"object","properties":{{"a":{a}}}}}}}"#)
    };
    let tools = [
        tool("one", r#"{"maxLength":1}"#),
        tool("two", r#"{"maxLength":2}"#),
        tool("three", r#"{"multipleOf":2}"#),
        tool("invalid", "7"),
    ];
    sandbox.write("lists/shop.json", format!("[{}]", tools.join(",")));
    let throws = r#"*'"multipleOf":'*) echo '{"error": "no", "at": "here"}';;"#;
    let run =
        fuzz(&sandbox, "--lists lists --runs 1", &adapter(&sandbox, throws, DROPS_MAX_LENGTH));
    let private = std::fs::read(sandbox.path().join("finds/private/report.json")).unwrap();
    let private: serde_json::Value = serde_json::from_slice(&private).unwrap();
    let hits = [0, 1].map(|at| private["finds"][at]["hits"].to_string());
    assert_eq!(hits, [r#"["shop/three"]"#, r#"["shop/one","shop/two"]"#]);
    assert_eq!([&run.json()["real_tools"], &run.json()["finds"][1]["real_tools"]], [3, 2]);
    assert!(!run.stdout.contains("shop/"), "{run:?}");
}
