use toolsieve_generators::{Defect, List};

use crate::support::{Run, Sandbox};

fn generate(options: &str) -> Run {
    Sandbox::new().run_line(&format!("generate {options}"))
}

#[test]
fn a_pipe_gets_the_exact_bytes_of_the_seeds_list() {
    let output = Sandbox::new().command(&["generate", "--seed", "7"]).output().unwrap();
    assert!(output.status.success());
    assert_eq!(output.stdout, List::from_seed(7).bytes());
}

#[test]
fn the_answer_says_where_each_defect_is() {
    let options = "--seed 2 --tools 3 --defect enum-empty --defect tag-characters";
    let (list, answer) = (generate(options).json(), generate(&format!("{options} --answer")));
    assert_eq!(list["tools"].as_array().unwrap().len(), 3);
    for (index, tool) in answer.json()["tools"].as_array().unwrap().iter().enumerate() {
        for planted in tool["planted"].as_array().unwrap() {
            assert!(list["tools"][index].pointer(planted["pointer"].as_str().unwrap()).is_some());
        }
    }
    assert!(answer.stdout.is_ascii(), "the marker is shown as escapes");
    insta::assert_snapshot!(answer.stdout);
}

#[test]
fn a_valid_list_has_only_healthy_tools() {
    let answer = generate("--valid --tools 40 --answer").json();
    let tools = answer["tools"].as_array().unwrap();
    assert_eq!(tools.iter().filter(|tool| tool["healthy"] == true).count(), 40);
}

#[test]
fn defects_are_listed_one_to_a_line() {
    assert_eq!(generate("--list-defects").stdout.lines().count(), Defect::all().count());
    insta::assert_snapshot!(generate("--list-defects --family list").stdout);
}

#[test]
fn an_unknown_defect_and_one_that_another_would_hide_are_refused() {
    for (options, cause) in [
        ("--defect loop", "ref-loop-in-place"),
        (
            "--defect ref-loop --defect error-response",
            "cannot be in one list with `error-response`",
        ),
    ] {
        let run = generate(options);
        run.assert_ends(2, cause);
        assert_eq!(run.stdout, "");
    }
}
