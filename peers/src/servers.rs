//! Real servers from their makers: listed and called, directly and through the guard.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::host::Host;
use super::install;
use crate::support::{Outcome, files, process};

const EVERYTHING: &str = "@modelcontextprotocol/server-everything@2026.8.31";
const FILESYSTEM: &str = "@modelcontextprotocol/server-filesystem@2026.8.31";
const TIME: &str = "mcp-server-time==2026.10.19";
const STARTUP: Duration = Duration::from_secs(60);

struct Server {
    name: &'static str,
    source: Vec<String>,
    tool: &'static str,
    arguments: Value,
    /// What the text of the result must contain.
    expected: String,
}

pub(super) fn run(toolsieve: &Path) -> Result<Outcome> {
    let node = install::npm("servers", &[EVERYTHING, FILESYSTEM])?.join("node_modules/.bin");
    let time = install::pip("time", &[TIME])?.join("mcp-server-time");
    let rmcp = install::example("rmcp_server")?;
    let everything = node.join("mcp-server-everything");
    let (_running, url) = start_on_http(&everything)?;
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("megabyte.txt");
    let content = "line\r\n\u{0}\u{1b}[2J\u{202e}\u{1f469}\u{200d}\u{1f680}\t\"\\\n".repeat(40_000);
    files::write(&file, &content)?;

    let command = |words: &[&Path]| -> Vec<String> {
        ["--".to_owned()]
            .into_iter()
            .chain(words.iter().map(|it| it.display().to_string()))
            .collect()
    };
    let server = |name, source, tool, arguments, expected: &str| Server {
        name,
        source,
        tool,
        arguments,
        expected: expected.to_owned(),
    };
    let echo = json!({"message": "hello"});
    let filesystem = command(&[&node.join("mcp-server-filesystem"), folder.path()]);
    let servers = [
        server("server-everything, stdio", command(&[&everything]), "echo", echo.clone(), "hello"),
        server("server-everything, HTTP", vec!["--url".to_owned(), url], "echo", echo, "hello"),
        server("server-filesystem", filesystem, "read_text_file", json!({"path": file}), &content),
        server(
            "mcp-server-time",
            command(&[&time]),
            "get_current_time",
            json!({"timezone": "UTC"}),
            "datetime",
        ),
        server("built on rmcp", command(&[&rmcp]), "sum", json!({"a": 40, "b": 2}), "42"),
    ];

    println!(
        "| Server | Directly | Guard, host of 2026-07-28 | Guard, host of 2025-11-25 |\n|---|---|---|---|"
    );
    let log = folder.path().join("guard.jsonl").display().to_string();
    let mut failed = false;
    for server in &servers {
        let guard =
            [&["guard".to_owned(), "--log".to_owned(), log.clone()][..], &server.source].concat();
        let guarded = [command(&[toolsieve]), guard.clone()].concat();
        let cells = [
            server.try_commands(toolsieve, &server.source),
            server.try_commands(toolsieve, &guarded),
            server.try_older_host(toolsieve, &guard),
        ];
        failed |= cells.iter().any(Result::is_err);
        let cells = cells.map(|cell| match cell {
            Ok(tools) => format!("{tools} listed, call right"),
            Err(error) => format!("FAILED: {error:#}"),
        });
        println!("| {} | {} |", server.name, cells.join(" | "));
    }
    Ok(Outcome::found_if(failed))
}

impl Server {
    /// Runs `check`, which fails unless every tool is usable, and `call`. Gives the count of tools.
    fn try_commands(&self, toolsieve: &Path, source: &[String]) -> Result<usize> {
        let run = |args: &[&str]| -> Result<Value> {
            Ok(serde_json::from_str(&process::read(
                process::command(toolsieve).args(args).args(source),
            )?)?)
        };
        let report = run(&["check", "--format", "json"])?;
        let result =
            run(&["call", "--tool", self.tool, "--arguments", &self.arguments.to_string()])?;
        self.judge(&report["servers"][0], &result)
    }

    fn try_older_host(&self, toolsieve: &Path, guard: &[String]) -> Result<usize> {
        let mut host = Host::start(process::command(toolsieve).args(guard))?;
        let list = host.ask("tools/list", json!({}))?;
        let result =
            host.ask("tools/call", json!({"name": self.tool, "arguments": self.arguments}))?;
        self.judge(&list, &result)
    }

    fn judge(&self, list: &Value, result: &Value) -> Result<usize> {
        let text = result["content"][0]["text"].as_str().context("the result has no text")?;
        let right = result["isError"] != true && text.contains(&self.expected);
        ensure!(right, "the result is {:?}", text.chars().take(200).collect::<String>());
        Ok(list["tools"].as_array().context("there is no list")?.len())
    }
}

fn start_on_http(everything: &Path) -> Result<(process::Running, String)> {
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let mut command = process::command(everything);
    command.arg("streamableHttp").env("PORT", address.port().to_string());
    let running = process::spawn(command.stdout(Stdio::null()).stderr(Stdio::null()))?;
    let start = Instant::now();
    while TcpStream::connect(address).is_err() {
        ensure!(start.elapsed() < STARTUP, "server-everything does not listen on {address}");
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok((running, format!("http://{address}/mcp")))
}
