//! The README shows real output.

use std::path::Path;
use std::process::Command;

#[test]
#[cfg(unix)]
fn each_console_block_is_what_its_command_prints() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let readme = std::fs::read_to_string(root.join("README.md")).unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_toolsieve")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let blocks: Vec<_> =
        readme.split("```").filter_map(|block| block.strip_prefix("console\n$ ")).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let (command, shown) = block.split_once('\n').unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).current_dir(&root).env("PATH", &path).env("NO_COLOR", "1");
        assert_eq!(String::from_utf8(shell.output().unwrap().stdout).unwrap(), shown, "{command}");
    }
}
