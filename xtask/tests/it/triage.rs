use crate::stage::Stage;

#[test]
fn inputs_are_grouped_by_cause_and_shrunk() {
    let stage = Stage::with_bugs(&["ant clean/hidden", "bee total/stack-overflow"]);
    stage.write("a.json", r#"{"tools":[{"name":"healthy"},{"name":"ant"}]}"#);
    stage.write("b.json", r#"{"tools":[{"name":"an elephant","title":"with more text"}]}"#);
    stage.write("c", r#"[1,2,3,"bee"]"#);
    stage.write("d.json", "[]");
    let run = stage.run("triage --target bytes --dir out a.json b.json c d.json").exits(1);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn a_case_from_private_input_stays_private() {
    let stage = Stage::with_bugs(&["ant clean/hidden"]);
    stage.write("theirs/PRIVATE", "");
    stage.write("theirs/a.json", r#"["ant"]"#);
    let run = stage.run("triage --target bytes --dir out theirs/a.json").exits(1);
    assert!(!run.stdout.contains("corpus add"), "{}", run.stdout);
    assert!(
        stage.texts("out/triaged").is_empty() && !stage.texts("out/private/triaged").is_empty()
    );
}
