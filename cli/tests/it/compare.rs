//! `toolsieve compare`.

use serde_json::json;

use crate::support::{Run, Sandbox, utf16};

fn compare(a: impl AsRef<[u8]>, b: &str, format: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", a).write("b.json", b);
    sandbox.run(&["compare", "a.json", "b.json", "--format", format])
}

#[test]
fn each_direction_has_its_witness() {
    let (a, b) = (r#"{"type":"string","maxLength":1}"#, r#"{"type":"string","minLength":1}"#);
    insta::assert_snapshot!(compare(a, b, "human").stdout);
    let run = compare(a, b, "json");
    let witnesses = json!([{"value": "", "fits": "a"}, {"value": "aa", "fits": "b"}]);
    assert_eq!((run.status, &run.json()["outcome"]), (1, &json!("different")));
    assert_eq!(run.json()["witnesses"], witnesses);
}

#[test]
fn a_file_in_utf_16_is_read_like_any_other() {
    let run = compare(utf16(r#"{"enum":["é"]}"#), r#"{"const":"é"}"#, "json");
    assert_eq!((run.status, &run.json()["outcome"]), (0, &json!("no-difference-found")));
    assert_eq!(run.json()["keywords"]["tried"], json!(["const", "enum"]));
}

#[test]
fn a_witness_keeps_every_digit() {
    let with = |bound| format!(r#"{{"type":"integer","maximum":{bound}}}"#);
    let run = compare(with("18446744073709551616"), &with("18446744073709551617"), "json");
    assert!(run.stdout.contains(r#""value": 18446744073709551617"#), "{run:?}");
}

#[test]
fn what_cannot_be_compared_says_why() {
    for (file, cause) in [
        ("", "a.json is empty"),
        ("{", "line 1"),
        ("[]", "neither an object nor a boolean"),
        (r#"{"type":"text"}"#, r#"malformed at "/type""#),
        (r##"{"$ref":"#/a"}"##, "which is not in it"),
        (r#"{"name":"a","inputSchema":{}}"#, "holds a tool"),
        (r#"{"type":"string","minLength":2,"maxLength":1}"#, "no value was found that fits"),
    ] {
        let run = compare(file, "false", "json");
        let report = run.json();
        run.assert_ends(2, cause);
        assert_eq!(
            [&report["outcome"], &report["witnesses"]],
            [&json!("not-compared"), &json!([])]
        );
        assert!(report["reason"].as_str().unwrap().contains(cause), "{run:?}");
    }
}
