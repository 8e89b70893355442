//! The manual shows real commands and real output.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use crate::support::{pages, root};

/// The code blocks in `language`, from every page.
fn blocks(language: &str) -> Vec<String> {
    let pages = pages().into_iter().map(|page| fs::read_to_string(page).unwrap());
    let (text, start) = (pages.collect::<String>(), format!("{language}\n"));
    let blocks: Vec<_> =
        text.split("```").filter_map(|block| block.strip_prefix(&start)).map(From::from).collect();
    assert!(!blocks.is_empty());
    blocks
}

fn run(command: &str) -> Output {
    let programs = Path::new(env!("CARGO_BIN_EXE_toolsieve")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(root()).env("PATH", path).env("NO_COLOR", "1");
    shell.output().unwrap()
}

/// Output that varies, or that needs another program, belongs in a `text` block.
#[test]
fn each_console_block_is_what_its_command_prints() {
    for block in blocks("console") {
        let (command, shown) = block.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        assert_eq!(String::from_utf8(run(command).stdout).unwrap(), shown, "{command}");
    }
}

#[test]
fn each_command_in_a_shell_block_has_only_flags_that_exist() {
    let blocks = blocks("sh").concat();
    let commands: Vec<_> = blocks.lines().filter(|line| line.starts_with("toolsieve ")).collect();
    assert!(!commands.is_empty());
    for command in commands {
        let mut words = command.split_whitespace().take_while(|it| !["--", "#", "|"].contains(it));
        let help = run(&format!("toolsieve {} --help", words.nth(1).unwrap()));
        assert!(help.status.success(), "{command}");
        let help = String::from_utf8(help.stdout).unwrap();
        for flag in words.filter(|word| word.starts_with("--")) {
            assert!(help.split_whitespace().any(|word| word == flag), "{flag} in {command}");
        }
    }
}
