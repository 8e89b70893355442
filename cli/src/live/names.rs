//! A name for a server that was given none. It must not change from run to run, nor hold a token.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path};

/// Programs that only run another, and their subcommands.
#[rustfmt::skip]
const LAUNCHERS: &[&str] = &[
    "bash", "bun", "bunx", "deno", "dlx", "docker", "env", "exec", "node", "npm", "npx", "pipx",
    "pnpm", "podman", "python", "python3", "run", "sh", "tsx", "uv", "uvx",
];
/// Flags of launchers that take no value. What follows any other flag may be its value.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "-y", "--yes", "-q", "--quiet", "-m", "-u", "--", "-i", "--interactive", "--rm", "--init",
];
/// Files and folders that many servers have, so that the folder above says more.
#[rustfmt::skip]
const GENERIC: &[&str] = &[
    "__main__", "app", "bin", "build", "cli", "dist", "index", "lib", "main", "mcp", "out", "server",
    "src",
];

/// The host and port of `scheme://host:port`.
pub(super) fn of_origin(origin: &str) -> Option<String> {
    origin.strip_prefix("http://").or(origin.strip_prefix("https://")).map(str::to_owned)
}

/// What the command runs: `server-everything` for `npx -y @scope/server-everything@2`.
pub(super) fn of_command(program: &OsStr, args: &[OsString]) -> String {
    let name = stem(program);
    if !LAUNCHERS.contains(&name.as_str()) {
        return telling_stem(Path::new(program));
    }
    let mut folder = Path::new("");
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        let word = arg.to_string_lossy();
        if word.starts_with('-') && !word.contains('=') && !SWITCHES.contains(&&*word) {
            let value = args.next().filter(|_| word == "--directory");
            folder = value.map_or(folder, Path::new);
        } else if !word.starts_with('-') && !is_assignment(&word) && !is_launcher(arg) {
            return telling_stem(&folder.join(arg));
        }
    }
    name
}

/// By its whole file name: `run.py` is a script, and what follows it may be a token.
fn is_launcher(arg: &OsStr) -> bool {
    Path::new(arg).file_name().and_then(OsStr::to_str).is_some_and(|it| LAUNCHERS.contains(&it))
}

/// `NAME=VALUE`, as `env` takes it; not a package's `name==1.0`.
fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, value)| {
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && !value.starts_with('=')
    })
}

/// `weather` for `weather/dist/index.js`.
fn telling_stem(path: &Path) -> String {
    let folders = path.components().rev().skip(1).map_while(|step| match step {
        // An address may hold a token before its host.
        Component::Normal(step) if !step.as_encoded_bytes()[1..].contains(&b'@') => {
            Some(stem(step))
        }
        _ => None,
    });
    let own = stem(path.as_os_str());
    let mut stems = std::iter::once(own.clone()).chain(folders);
    stems.find(|stem| !GENERIC.contains(&stem.as_str())).unwrap_or(own)
}

/// The last step of a path or a package's name, without its version or extension.
pub(super) fn stem(word: &OsStr) -> String {
    let last = Path::new(word).file_name().unwrap_or(word).to_string_lossy();
    let stem = last.split(['@', '=', '.', '?', ':']).find(|part| !part.is_empty());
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
            ("python3 weather/server.py", "weather"),
            ("node /srv/mail/dist/index.js", "mail"),
            ("uv --directory /srv/weather run main.py", "weather"),
            ("npx @playwright/mcp@latest", "playwright"),
            ("python3 run.py a-token", "run"),
            ("python3 ./server.py", "server"),
            ("uvx git+https://token@host.invalid/server", "server"),
            ("env TOKEN=a/b /usr/bin/node mail.js", "mail"),
            ("docker run -i --rm -e TOKEN registry.invalid/me/github:1", "github"),
        ] {
            let words: Vec<OsString> = command.split(' ').map(Into::into).collect();
            assert_eq!(of_command(&words[0], &words[1..]), name);
        }
    }
}
