//! `toolsieve explain`.

use toolsieve_core::Code;

use crate::support::Sandbox;

#[test]
fn a_code_is_explained_with_its_verdict_its_limit_and_its_fix() {
    insta::assert_snapshot!(Sandbox::new().run_line("explain properties-too-many").stdout);
}

#[test]
fn a_misspelled_code_gets_the_nearest() {
    let run = Sandbox::new().run_line("explain requierd-not-array");
    run.assert_ends(2, "did you mean `required-not-array`?");
}

#[test]
fn without_a_code_every_one_is_listed() {
    let listed = Sandbox::new().run(&["explain"]).stdout;
    let codes = listed.lines().map(|line| line.split(' ').next().unwrap());
    assert!(codes.eq(Code::ALL.iter().map(|code| code.as_str())));
}
