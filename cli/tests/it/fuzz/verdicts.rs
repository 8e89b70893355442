//! That `new`, `known`, `fixed` and the exit status are true.

use std::fs;

use super::languages::has;
use super::{DROPS_MAX_LENGTH, adapter, case, execute, finds, fuzz, hand_in};
use crate::support::{Run, Sandbox};

/// `None` without Python.
fn python(sandbox: &Sandbox, source: &str, options: &str) -> Option<Run> {
    sandbox.write("c.py", source);
    // Python tells an edit from its cache by the second and the size.
    let _ = fs::remove_dir_all(sandbox.path().join("__pycache__"));
    has("python3").then(|| fuzz(sandbox, options, &["--python", "c:f"]))
}

#[test]
fn a_crash_that_its_input_does_not_repeat_is_a_find() {
    let sandbox = Sandbox::new();
    let dies = "n=0; while read -r line; do n=$((n+1)); [ $n != 20 ] || exit 139; printf '%s\\n' \"$line\"; done";
    let run = fuzz(&sandbox, "", &["--", "sh", "-c", dies]);
    assert_eq!((run.status, finds(&run)), (1, vec!["new crashed/unrepeatable".into()]));
    assert_eq!(run.json()["finds"][0]["repeatable"], false);
}

#[test]
fn what_cannot_be_judged_is_neither_fixed_nor_a_pass() {
    let sandbox = Sandbox::new();
    fuzz(&sandbox, "", &adapter(&sandbox, "", DROPS_MAX_LENGTH));
    let too_deep =
        format!(r#"s/.*/{{"schema":{{"default":{}{}}}}}/"#, "[".repeat(200), "]".repeat(200));
    let run = fuzz(&sandbox, "--runs 5", &adapter(&sandbox, "", &too_deep));
    assert_eq!((run.status, finds(&run)), (2, vec!["known loosened/maxLength".into()]));
    assert!(run.stderr.contains("nothing was tested"), "{run:?}");
}

#[test]
fn a_find_is_not_fixed_by_a_run_that_cannot_see_it() {
    let sandbox = Sandbox::new();
    fuzz(&sandbox, "--tool --for openai-strict --runs 10", &["--", "cat"]);
    for options in ["--tool --runs 1", "--tool --for anthropic --runs 1"] {
        let found = finds(&fuzz(&sandbox, options, &["--", "cat"]));
        assert!(found.contains(&"known refused-by-provider/object-open".into()), "{found:?}");
    }

    let (sandbox, string) = (Sandbox::new(), r#""type":"string""#);
    let adds = |keyword| adapter(&sandbox, "", &format!("s/{string}/&,{keyword}/"));
    hand_in(&sandbox, [case(&format!("{{{string}}}"))]);
    assert_eq!(finds(&fuzz(&sandbox, "--runs 1", &adds(r#""minLength":1"#))).len(), 1);
    let replay = |subject: [&str; 3]| {
        let flags = ["fuzz", "--replay", "--dir=finds", "--format=json"];
        let run = sandbox.run(&[&flags[..], &subject].concat());
        (run.status, finds(&run))
    };
    let refuses = adapter(&sandbox, "", r#"s/.*/{"refused":true}/"#);
    assert_eq!(replay(refuses), (2, vec!["known narrowed/minLength".into()]));
    let (_, found) = replay(adds(r#""pattern":"[^]""#));
    assert!(found.contains(&"known narrowed/minLength".into()), "{found:?}");
}

#[test]
fn a_converter_that_always_throws_is_never_green() {
    let sandbox = Sandbox::new();
    let subject = adapter(&sandbox, "", r#"s/.*/{"error":"no name"}/"#);
    assert_eq!([(); 2].map(|()| fuzz(&sandbox, "--runs 5", &subject).status), [1, 2]);
}

#[test]
fn half_a_surrogate_pair_ends_no_run_and_hides_no_loss() {
    for (answer, find) in [
        (r#"{"error":"no \\ud83d"}"#, "new raised/no"),
        (r#"{"schema":{"type":"object","title":"\\ud83d"}}"#, "new loosened/type"),
    ] {
        let sandbox = Sandbox::new();
        let run = fuzz(&sandbox, "--runs 10", &adapter(&sandbox, "", &format!("s/.*/{answer}/")));
        assert_eq!(finds(&run), [find]);
    }
}

const ONE_LINE: &str = "
def helper(p): p.get('type')
def f(s):
    for p in s.get('properties', {}).values():
        for inner in [p] + ([p['items']] if isinstance(p, dict) and 'items' in p else []):
            helper(inner)
    return s
";

#[test]
fn two_bugs_on_one_line_are_two_finds_wherever_that_moves() {
    let sandbox = Sandbox::new();
    let tuple = r#"{"format":1,"schema":{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","properties":{"q":{"items":[{}]}}}}"#;
    hand_in(&sandbox, [tuple.into(), case("true")]);
    let night = |source: &str| {
        let report = python(&sandbox, source, "--runs 20")?.json();
        let line = |it: &serde_json::Value| {
            format!("{} {}", it["status"], &it["message"].as_str().unwrap()[17..21])
        };
        let mut lines: Vec<_> = report["finds"].as_array().unwrap().iter().map(line).collect();
        lines.sort();
        Some(lines.join(", ").replace('"', ""))
    };
    let Some(first) = night(ONE_LINE) else { return };
    assert_eq!(first, "new bool, new list");
    assert_eq!(night(&ONE_LINE.replace("helper", "renamed")).unwrap(), "known bool, known list");
    let mended = ONE_LINE.replace("p.get('type')", "isinstance(p, bool) or p.get('type')");
    assert_eq!(night(&mended).unwrap(), "fixed bool, known list");
}

/// A converter that does `BUG` to each subschema `s`, which the keyword `holder` holds.
const EACH: &str = "
def f(s, holder=''):
    if isinstance(s, list): return [f(it, holder) for it in s]
    if not isinstance(s, dict): return s
    for k in s.keys() & {'properties', 'dependentSchemas'}: s[k] = {n: f(it, k) for n, it in s[k].items()}
    for k in s.keys() & {'items', 'not', 'else', 'anyOf', 'allOf', 'oneOf'}: s[k] = f(s[k], k)
    BUG
    return s
";

#[test]
fn each_bug_is_one_find_whatever_shows_it() {
    #[rustfmt::skip]
    let rows: [(_, _, &[&str], &[&str]); 14] = [
        ("s.pop('maxLength', 0)", "", &[r#"{"not":{"maxLength":9}}"#, r#"{"items":{"maxLength":3}}"#], &["loosened/maxLength"]),
        ("if 'anyOf' in s and holder: s = {'anyOf': s['anyOf']}", "",
            &[r#"{"anyOf":[{}],"maxLength":1}"#, r#"{"anyOf":[{}],"enum":[1]}"#], &["loosened/anyOf"]),
        ("if holder in ('items', 'anyOf'): s.pop('required', 0)", "",
            &[r#"{"items":{"required":["b"]}}"#, r#"{"anyOf":[{"required":["b"]}]}"#], &["loosened/anyOf", "loosened/items"]),
        ("if holder and ('oneOf' in s or s.get('type') == 'object' and 'properties' not in s): s = {'type': 'boolean'}", "",
            &[r#"{"oneOf":[{"type":"null"}]}"#, r#"{"type":"object","enum":[{}]}"#], &["narrowed/oneOf", "narrowed/type"]),
        ("if s.get('type') == 'object': s['additionalProperties'] = False", "--for openai-strict --allow refused-by-provider",
            &[r#"{"type":"object","properties":{"b":{"type":"string"}},"allOf":[{"type":"object"}]}"#,
              r#"{"type":"object","properties":{"b":{"type":"string"}},"dependentSchemas":{"b":{"type":"object"}}}"#,
              r#"{"type":"object","anyOf":[{"type":"object","properties":{"title":{"type":"string"}}}]}"#], &["narrowed/anyOf"]),
        ("for it in s.pop('allOf', []): s.update(it if isinstance(it, dict) else {})", "",
            &[r#"{"allOf":[{"minimum":2},{"minimum":1}]}"#, r#"{"not":{"allOf":[{"maxLength":1},{"maxLength":2}]}}"#], &["loosened/allOf"]),
        ("if '$ref' in s: s = {'$ref': s['$ref']}", "",
            &[r##"{"$id":"a","$defs":{"$ref":{"type":"object"}},"allOf":[{"$ref":"#/$defs/$ref","type":"string"}]}"##,
              r##"{"$id":"a/b","$defs":{"c":{"type":"string"}},"not":{"$ref":"b#/$defs/c","minLength":1}}"##], &["loosened/$ref-sibling"]),
        ("if holder == 'properties' and s.get('type') == 'object' and 'properties' not in s: s = {'type': 'string'}", "--allow narrowed",
            &[r#"{"type":"object"}"#, r#"{"type":"object","oneOf":[{"type":"string"},{"type":"string"}]}"#], &["loosened/type"]),
        ("if 'properties' in s: s['properties'] = {n: it or {'type': 'null'} for n, it in s['properties'].items() if it != {'type': 'object'}}", "--allow narrowed",
            &["false", r#"{"type":"object"}"#], &["loosened/boolean-schema", "loosened/type"]),
        ("holder and s.pop('maxProperties', 0); holder or s.update(properties={n: it for n, it in s.get('properties', {}).items() if isinstance(it, bool) or it.get('type') != 'object'})", "",
            &[r#"{"maxProperties":1}"#, r#"{"type":"object"}"#], &["loosened/type", "loosened/untyped+maxProperties"]),
        ("s.pop('minimum', 0); s.pop('multipleOf', 0)", "", &[r#"{"multipleOf":3}"#], &["loosened/multipleOf"]),
        ("s = {k: s[k] for k in s.keys() & {'type', 'properties', 'required', 'minimum'}}", "",
            &[r#"{"maxItems":1}"#, r#"{"maxLength":1000}"#, r#"{"uniqueItems":true}"#], &["loosened/maxItems"]),
        ("s.pop('contains', 0); 'oneOf' in s and s.update(anyOf=s.pop('oneOf'))", "--allow loosened,narrowed",
            &[r##"{"contains":{"$anchor":"b"}},"b":{"$ref":"#b"}"##, r##"{"oneOf":[{}]},"b":{"$ref":"#/properties/q/oneOf/0"}"##],
            &["invalid/dangling-reference/$ref-pointer"; 2]),
        ("if s.get('type') == 'object': s['required'] = list(s.get('properties', []))", "--allow loosened",
            &[r#"{"type":"object"}},"$schema":"http://json-schema.org/draft-04/schema#","definitions":{"a":{}"#, "{}"],
            &["invalid/malformed/required", "narrowed/required"]),
    ];
    for (bug, options, properties, causes) in rows {
        let (sandbox, options) = (Sandbox::new(), format!("{options} --runs 1 --allow grew"));
        hand_in(&sandbox, properties.iter().map(|it| case(it)));
        let night = || python(&sandbox, &EACH.replace("BUG", bug), &options);
        let Some(run) = night() else { return };
        let all = |status| Vec::from_iter(causes.iter().map(|it| format!("{status} {it}")));
        assert_eq!(finds(&run), all("new"), "{bug}");

        // A checkout that has only the accepted finds knows all their inputs.
        for find in run.json()["finds"].as_array().unwrap() {
            let id = find["id"].as_str().unwrap();
            sandbox.run(&["fuzz", "--dir=finds", "--accept", id, "--reason=by design"]);
        }
        execute(&sandbox, &["rm", "-r", "finds/finds", "finds/state.json"]);
        hand_in(&sandbox, properties.iter().map(|it| case(it)));
        assert_eq!(finds(&night().unwrap()), all("accepted"), "{bug}");
    }
}

#[test]
fn growth_is_scaled_until_it_shows_and_stays_known_in_a_faster_converter() {
    let doubling = |bytes| {
        format!(
            "def f(s): return {{**s, 'title': 'x' * {bytes} * 2 ** sum(len(it.get('required', '')) == 2 for it in s.get('$defs', {{}}).values())}}"
        )
    };
    let sandbox = Sandbox::new();
    let Some(first) = python(&sandbox, &doubling(100), "--runs 1 --allow raised") else { return };
    assert_eq!(finds(&first), ["new grew/references"]);
    assert!(first.json()["finds"][0]["schema"].to_string().len() < 3_000);
    let second = python(&sandbox, &doubling(10), "--runs 1 --allow raised").unwrap();
    assert_eq!(finds(&second), ["known grew/references"]);
}

#[test]
fn a_coroutine_a_class_and_a_file_elsewhere_all_work() {
    let source = "
async def convert(s, option): return type('Model', (), {'model_json_schema': staticmethod(lambda: s)})
def f(s): return convert(s, 1)
";
    let sandbox = Sandbox::new();
    sandbox.write("some where/conv.py", source).write("other/keep", "");
    sandbox.write(
        "main.mjs",
        "(await import('node:fs')).realpathSync(process.argv[1]); export const f = (s) => s;",
    );
    for (interpreter, subject) in [
        ("python3", ["--python", "other/../some where/conv.py:f"]),
        ("node", ["--node", "main.mjs:f"]),
    ] {
        if has(interpreter) {
            let run = fuzz(&sandbox, &format!("--runs 9 --interpreter {interpreter}"), &subject);
            assert_eq!((run.status, &run.json()["compared"]), (0, &9.into()), "{run:?}");
            let run = fuzz(&sandbox, "--interpreter bin/absent", &subject);
            assert!(run.status == 2 && run.stderr.contains("bin/absent"), "{run:?}");
        }
    }
}

#[test]
fn only_the_private_side_quotes_private_lists() {
    let sandbox = Sandbox::new();
    let schema = r#"{"type":"object","properties":{"payroll":{"type":"string"}}}"#;
    sandbox.write("lists/a.json", format!(r#"[{{"name":"t","inputSchema":{schema}}}]"#));
    let subject = adapter(&sandbox, r#"*payroll*) echo '{"error": "no payroll here"}';;"#, "");
    let run = fuzz(&sandbox, "--runs 5 --lists lists", &subject);
    assert_eq!((run.status, finds(&run)), (1, vec!["new raised/no".into()]));
    assert!(!(run.stdout + &run.stderr).contains("payroll"));
    let quoting = execute(&sandbox, &["grep", "-rl", "payroll", "finds"]).stdout;
    assert!(quoting.contains("private/report.html"), "{quoting}");
    assert!(quoting.lines().all(|file| file.starts_with("finds/private/")), "{quoting}");
}

/// The sample is what release 13715bf left after one run on this adapter.
#[test]
fn the_finds_of_a_frozen_folder_stay_known() {
    let sandbox = Sandbox::new();
    let frozen = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/fuzz-folder-1");
    execute(&sandbox, &["cp", "-R", frozen, "finds"]);
    sandbox.write("finds/.gitignore", "*\n");
    let cases = r#"*'"uniqueItems":'*) echo '{"error": "no sets", "at": "sets.go:9"}';; *'"multipleOf":'*) exit 3;;"#;
    let night = || fuzz(&sandbox, "", &adapter(&sandbox, cases, DROPS_MAX_LENGTH));
    let known = ["crashed/multipleOf", "loosened/maxLength", "raised/error@sets.go:9"];
    sandbox.run(&["fuzz", "--dir=finds", "--accept", known[1], "--reason=by design"]);
    for run in [night(), night()] {
        let statuses = [("accepted", 1), ("known", 0), ("known", 2)];
        let expected = statuses.map(|(status, at)| format!("{status} {}", known[at]));
        assert_eq!((run.status, finds(&run)), (0, expected.into()));
    }
    assert_eq!(execute(&sandbox, &["grep", "!/finds", "finds/.gitignore"]).status, 0);
    let run = fuzz(&sandbox, "--runs 1", &["--", "cat"]);
    assert_eq!(finds(&run), known.map(|it| format!("fixed {it}")));
}
