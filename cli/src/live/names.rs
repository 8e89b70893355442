//! A name for a server that was given none. It must not change from run to run, nor hold a token.

use std::ffi::{OsStr, OsString};
use std::path::Path;

/// Programs that only run another, and their subcommands.
const LAUNCHERS: &[&str] = &[
    "bun", "bunx", "deno", "dlx", "exec", "node", "npm", "npx", "pipx", "pnpm", "python",
    "python3", "run", "uv", "uvx",
];
/// Flags of launchers that take no value. What follows any other flag may be its value.
const SWITCHES: &[&str] = &["-y", "--yes", "-q", "--quiet", "-m", "-u", "--"];

/// The host and port of `scheme://host:port`.
pub(super) fn of_origin(origin: &str) -> Option<String> {
    origin.strip_prefix("http://").or(origin.strip_prefix("https://")).map(str::to_owned)
}

/// What the command runs: `server-everything` for `npx -y @scope/server-everything@2`.
pub(super) fn of_command(program: &OsStr, args: &[OsString]) -> String {
    let name = stem(program);
    if !LAUNCHERS.contains(&name.as_str()) {
        return name;
    }
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        let word = arg.to_string_lossy();
        if word.starts_with('-') && !word.contains('=') && !SWITCHES.contains(&&*word) {
            args.next();
        } else if !word.starts_with('-') && !LAUNCHERS.contains(&&*word) {
            return stem(arg);
        }
    }
    name
}

/// The last step of a path or a package's name, without its version or extension.
pub(super) fn stem(word: &OsStr) -> String {
    let last = Path::new(word).file_name().unwrap_or(word).to_string_lossy();
    let stem = last.split(['@', '=', '.', '?']).find(|part| !part.is_empty());
    stem.unwrap_or("server").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_named_after_what_it_runs() {
        for (command, name) in [
            ("npx -y @modelcontextprotocol/server-everything@2026.8.31 stdio", "server-everything"),
            (
                "uvx --from git+https://token@host.invalid/repo mcp-server-time==1.0",
                "mcp-server-time",
            ),
            ("/usr/bin/python3 -m mcp_server_time", "mcp_server_time"),
            ("uv run --directory /srv weather.py", "weather"),
            ("python3 -c print(1)", "python3"),
            ("./target/debug/ledger --port 1", "ledger"),
        ] {
            let words: Vec<OsString> = command.split(' ').map(Into::into).collect();
            assert_eq!(of_command(&words[0], &words[1..]), name);
        }
    }
}
