//! The plainest client there is: lines in, lines out.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Sandbox;

pub(crate) const DEADLINE: Duration = Duration::from_secs(60);
pub(crate) const TRUE_TEXT: &str = "ACC-4471: balance_minor 4071877 EUR as of 2026-01-31";

pub(crate) struct Peer {
    pub(crate) server: Child,
    lines: Receiver<Vec<u8>>,
}

impl Peer {
    pub(crate) fn start(args: &[&str]) -> Peer {
        // The server may not have read its working directory yet when a sandbox would be dropped.
        let mut command = Sandbox::new().command(&[&["serve"], args].concat());
        Peer::spawn(command.current_dir(env!("CARGO_MANIFEST_DIR")))
    }

    pub(crate) fn start_in(sandbox: &Sandbox, args: &[&str]) -> Peer {
        Peer::spawn(&mut sandbox.command(&[&["serve"], args].concat()))
    }

    pub(crate) fn spawn(command: &mut std::process::Command) -> Peer {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.split(b'\n').try_for_each(|line| sender.send(line.unwrap()))
        });
        Peer { server, lines }
    }

    pub(crate) fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// The next line, or none once the server has closed its output.
    pub(crate) fn line(&mut self) -> Option<Vec<u8>> {
        match self.lines.recv_timeout(DEADLINE) {
            Err(RecvTimeoutError::Timeout) => panic!("the server is silent"),
            line => line.ok(),
        }
    }

    pub(crate) fn message(&mut self) -> Value {
        serde_json::from_slice(&self.line().expect("the server has gone")).unwrap()
    }

    pub(crate) fn ask(&mut self, request: &Value) -> Value {
        self.send(request);
        self.message()
    }

    pub(crate) fn result(&mut self, request: &Value) -> Value {
        let reply = self.ask(request);
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub(crate) fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

pub(crate) fn list() -> Value {
    request("tools/list", json!({}))
}

pub(crate) fn call(tool: &str, arguments: Value) -> Value {
    request("tools/call", json!({"name": tool, "arguments": arguments}))
}

pub(crate) fn balance() -> Value {
    call("get_account_balance", json!({"account_id": "ACC-4471"}))
}

pub(crate) fn initialize(version: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    request(
        "initialize",
        json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client}),
    )
}

pub(crate) fn with_id(id: Value, mut request: Value) -> Value {
    request["id"] = id;
    request
}

/// The request as 2026-07-28 has it.
pub(crate) fn modern(mut request: Value) -> Value {
    request["params"]["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    request
}

pub(crate) fn true_row() -> Value {
    json!({"account_id": "ACC-4471", "balance_minor": 4071877, "currency": "EUR", "as_of": "2026-01-31"})
}

pub(crate) fn true_result() -> Value {
    json!({"content": [{"type": "text", "text": TRUE_TEXT}], "structuredContent": true_row()})
}

pub(crate) fn names(page: &Value) -> Vec<&str> {
    page["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}
