//! Functions in Python and JavaScript. Without the interpreter a test has nothing to try; CI has both.

use std::process::Command;

use super::{execute, finds, fuzz};
use crate::support::{Run, Sandbox};

const PYTHON: &str = r#"
import json, os
print("loading")

def noisy(schema):
    print({"schema": 1}); os.write(1, b'{"error": "no line end"}')
    return schema

def brittle(schema):
    text = json.dumps(schema)
    if '"anyOf"' in text:
        raise KeyError(text)
    if '"enum"' in text:
        raise KeyError(len(text))
    if '"not"' in text:
        raise NotImplementedError
    return schema

class Walker:
    def __init__(self, tool): self.schema = tool.inputSchema
    def walk(self): return {"name": "a", "input_schema": json.loads(json.dumps(self.schema).replace('"maxLength":', '"x":'))}
"#;

const JAVASCRIPT: &str = r#"
console.log("loading");
exports.noisy = async (schema) => { console.log({ schema: 1 }); return schema; };
exports.brittle = (schema) => {
  const text = JSON.stringify(schema);
  if (text.includes('"anyOf"')) throw new TypeError(text);
  if (text.includes('"enum"')) throw new TypeError(String(text.length));
  if (text.includes('"not"')) throw new RangeError(`${text.repeat(99)} is unsupported`);
  return schema;
};
"#;

/// The flag, the interpreter with its arguments, and a sandbox with the converters.
fn languages() -> impl Iterator<Item = (&'static str, &'static [&'static str], Sandbox)> {
    let all: [(_, &[&str], _, _); 2] = [
        ("--python", &["python3", "-c"], "converters.py", PYTHON),
        ("--node", &["node", "--input-type=module", "-e"], "converters.js", JAVASCRIPT),
    ];
    all.into_iter().filter(|it| has(it.1[0])).map(|(flag, command, file, source)| {
        let sandbox = Sandbox::new();
        sandbox.write(file, source);
        (flag, command, sandbox)
    })
}

pub(super) fn has(interpreter: &str) -> bool {
    let found = Command::new(interpreter).arg("--version").output().is_ok();
    assert!(found || std::env::var_os("CI").is_none(), "CI needs {interpreter}");
    found
}

fn reproduce(sandbox: &Sandbox, command: &[&str], find: &serde_json::Value) -> Run {
    execute(sandbox, &[command, &[find["reproduce"].as_str().unwrap()]].concat())
}

#[test]
fn a_function_may_print() {
    for (flag, _, sandbox) in languages() {
        let run = fuzz(&sandbox, "", &[flag, "converters:noisy"]);
        assert_eq!((run.status, &run.json()["runs"]), (0, &60.into()), "{run:?}");
    }
}

#[test]
fn each_line_that_throws_is_one_find_wherever_it_moves_and_its_reproducer_throws() {
    for (flag, command, sandbox) in languages() {
        let (subject, options) =
            ([flag, "converters:brittle"], "--refusal RuntimeError --refusal unsupported");
        let run = fuzz(&sandbox, options, &subject);
        assert_eq!(finds(&run).len(), 2, "{run:?}");
        for find in run.json()["finds"].as_array().unwrap() {
            let again = reproduce(&sandbox, command, find);
            assert!(again.status == 1 && again.stderr.contains("Error: "), "{again:?}");
        }
        sandbox
            .write("converters.py", format!("\n\n{PYTHON}"))
            .write("converters.js", format!("\n\n{JAVASCRIPT}"));
        let moved = fuzz(&sandbox, &format!("{options} --seed 2"), &subject);
        assert_eq!(finds(&moved).join(" ").replace("known", "new"), finds(&run).join(" "));
        assert_eq!(moved.status, 0);
    }
}

#[test]
fn a_function_that_cannot_be_loaded_is_named_with_the_cause() {
    for (flag, _, sandbox) in languages() {
        sandbox
            .write("broken.py", "import no_such_library")
            .write("broken.js", "require('no_such_library')");
        for (function, causes) in [
            ("converters:nosy", ["nosy", "noisy"]),
            ("absent:convert", ["cannot import", "absent"]),
            ("broken:convert", ["cannot import broken", "no_such_library"]),
        ] {
            let run = fuzz(&sandbox, "", &[flag, function]);
            assert!(run.status == 2 && causes.iter().all(|it| run.stderr.contains(it)), "{run:?}");
            assert!(!sandbox.path().join("finds").exists());
        }
    }
}

#[test]
fn a_method_of_a_class_gets_a_tool_with_attributes() {
    for (flag, command, sandbox) in languages().filter(|(flag, ..)| *flag == "--python") {
        let run = fuzz(&sandbox, "--tool", &[flag, "converters:Walker.walk"]);
        assert_eq!(finds(&run), ["new loosened/maxLength"]);
        assert!(reproduce(&sandbox, command, &run.json()["finds"][0]).stdout.contains("'x'"));
    }
}

#[test]
fn a_correct_inliner_gives_no_find() {
    for (flag, _, sandbox) in languages().filter(|(flag, ..)| *flag == "--python") {
        sandbox.write("inline.py", include_str!("../../../../docs/examples/inline.py"));
        let run = fuzz(&sandbox, "--runs 150", &[flag, "inline:inline"]);
        assert_eq!((run.status, finds(&run)), (0, vec![]), "{run:?}");
    }
}
