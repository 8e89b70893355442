//! Live SOURCEs, `call` and `guard`, over real pipes and loopback sockets.

mod call;
mod config;
mod guard;
mod sources;

use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_toolsieve");
const BALANCE: &str = r#"{"account_id": "ACC-4471"}"#;

/// `args`, followed by a fault server with these `flags` as the SOURCE.
fn against<'a>(args: &[&'a str], flags: &[&'a str]) -> Vec<&'a str> {
    [args, &["--", BINARY, "serve"], flags].concat()
}

/// The entry of a configuration file that starts a fault server.
fn entry(flags: &[&str]) -> Value {
    json!({"command": BINARY, "args": ([&["serve"], flags].concat())})
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
