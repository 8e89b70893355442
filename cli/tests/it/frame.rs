//! What every command shares.

use crate::support::{Run, Sandbox};

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let run = Sandbox::new().run(&["completions", shell]);
        assert_eq!(run.status, 0);
        assert!(run.stdout.contains("completions"), "{shell}");
    }
}

#[test]
fn a_closed_pipe_is_taken_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    let run = Run::of(sandbox.command(&["completions", "bash"]).stdout(writer));
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}
