//! A host, the guard and its client, a scripted server and perhaps a healthy one, all in memory.
//!
//! The input's first byte picks the host's era, a neighbour and a provider. Each further line is
//! what the server does at its next request: `r` and `e` answer with the rest of the line as the
//! result or the error, `w` writes it and goes on to the next line, `s` is silent, `x` hangs up,
//! and anything else is a healthy answer.

use std::io;
use std::time::Duration;

use crate::{Tally, Violation, ensure};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, DuplexStream, ReadHalf, WriteHalf, duplex, split};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use toolsieve_core::export::{Exporter, Provider};
use toolsieve_core::policy::Policy;
use toolsieve_core::{Verdict, intake};
use toolsieve_generators::Choices;
use toolsieve_wire::client::Options;
use toolsieve_wire::guard::Guard;
use toolsieve_wire::rpc::{self, Lines, Message};

const BUFFER: usize = 1 << 20;
const DEADLINE: Duration = Duration::from_secs(1);
/// More than any number of deadlines that one request can meet.
const PATIENCE: Duration = Duration::from_secs(120);
const TOOLS: &str = r#"{"tools":[{"name":"get","inputSchema":{"type":"object"}}]}"#;
const ANSWER: &str = r#"{"content":[{"type":"text","text":"healthy"}]}"#;
const GREETING: &str = r#"{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}"#;

/// Whatever the server does, the host gets one answer to each request, in valid JSON, sees only
/// usable tools, and keeps the neighbour.
pub async fn check(input: &[u8], tally: &mut Tally) -> Result<(), Violation> {
    let Some((setup, script)) = input.split_first() else { return tally.skip("empty") };
    let [modern, neighbour, fitted] = [1, 2, 4].map(|bit| setup & bit != 0);
    let options = Options::default().deadline(DEADLINE).call_deadline(DEADLINE);
    let mut guard = Guard::new(Policy::default()).options(options);
    for (id, script) in
        [("wild", script), ("tame", b"")].into_iter().take(1 + usize::from(neighbour))
    {
        guard = with_server(guard, id, script, TOOLS.into());
    }
    if fitted {
        guard = guard.provider(Provider::Anthropic);
    }
    let (mut host, serving) = Host::greet(guard, modern).await?;
    for _ in 0..2 {
        let list = intake(host.ask("tools/list", json!({})).await?.bytes());
        let usable = list.problem().is_none()
            && list.tools().iter().all(|it| it.verdict() == Verdict::Usable);
        ensure!(usable, "unusable-listed", "{list:?}");
        let kept = list.usable().any(|tool| tool.name() == "tame__get");
        ensure!(kept || !neighbour, "neighbour-lost", "{list:?}");
        for tool in list.usable().take(2) {
            host.ask("tools/call", json!({"name": tool.name()})).await?;
        }
    }
    host.ask("resources/read", json!({"uri": "x:a"})).await?;
    if neighbour {
        let response = host.ask("tools/call", json!({"name": "tame__get"})).await?;
        let text = String::from_utf8_lossy(response.bytes());
        ensure!(text.contains("healthy"), "neighbour-unanswered", "{text}");
    }
    let _ = host.writer.shutdown().await;
    let ended = timeout(PATIENCE, serving).await;
    ensure!(matches!(ended, Ok(Ok(Ok(())))), "no-end", "{ended:?}");
    tally.pass()
}

/// With more tools than a provider takes, the host sees as many as fit, and can call just those.
pub async fn crowded(seed: u64, tally: &mut Tally) -> Result<(), Violation> {
    let choices = &mut Choices::from_seed(seed);
    let (provider, servers) = (choices.pick(Provider::ALL), choices.between(1, 3));
    let (mut guard, mut names) = (Guard::new(Policy::default()).provider(provider), Vec::new());
    for id in &["a", "b", "c"][..servers] {
        let own = (0..choices.size(300)).map(|number| format!("get_{number}"));
        let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}});
        let tools = json!({"tools": Value::from_iter(own.clone().map(tool))});
        guard = with_server(guard, id, b"", tools.to_string());
        names.extend(own.map(|name| if servers > 1 { format!("{id}__{name}") } else { name }));
    }
    let (mut host, _) = Host::greet(guard, choices.one_in(2)).await?;
    let list = intake(host.ask("tools/list", json!({})).await?.bytes());
    let (all, room) = (names.len(), Exporter::new(provider).room().min(names.len()));
    let is_full = list.usable().map(|tool| tool.name()).eq(&names[..room]);
    ensure!(is_full, "crowd-mislisted", "{provider}: {} of {all}", list.tools().len());
    for at in [room.saturating_sub(1), room, choices.below(all)].into_iter().filter(|&at| at < all)
    {
        let response = host.ask("tools/call", json!({"name": names[at]})).await?;
        let text = String::from_utf8_lossy(response.bytes());
        ensure!(
            text.contains("healthy") == (at < room),
            "crowd-miscalled",
            "{at} of {room}: {text}"
        );
    }
    tally.pass()
}

fn with_server(guard: Guard, id: &str, script: &[u8], tools: String) -> Guard {
    let (ours, theirs) = duplex(BUFFER);
    tokio::spawn(play(theirs, script.to_vec(), tools));
    let (reader, writer) = split(ours);
    guard.streams(id, reader, writer)
}

struct Host {
    lines: Lines<ReadHalf<DuplexStream>>,
    writer: WriteHalf<DuplexStream>,
    modern: bool,
    last_id: u32,
}

impl Host {
    async fn greet(
        guard: Guard,
        modern: bool,
    ) -> Result<(Host, JoinHandle<io::Result<()>>), Violation> {
        let (ours, theirs) = duplex(BUFFER);
        let ((reader, writer), (their_reader, their_writer)) = (split(ours), split(theirs));
        let serving = tokio::spawn(guard.serve(their_reader, their_writer, std::future::pending()));
        let mut host = Host { lines: Lines::new(reader, usize::MAX), writer, modern, last_id: 0 };
        host.ask(if modern { "server/discover" } else { "initialize" }, json!({})).await?;
        Ok((host, serving))
    }

    async fn ask(&mut self, method: &str, mut params: Value) -> Result<Message, Violation> {
        if self.modern {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        self.last_id += 1;
        let id = self.last_id.to_string();
        self.send(rpc::request(id.as_bytes(), method, params.to_string().as_bytes())).await;
        loop {
            let message = self.next(method).await?;
            match (message.method(), message.id()) {
                ("", got) => {
                    ensure!(got == Some(id.as_bytes()), "stray-response", "{got:?} for {id}");
                    return Ok(message);
                }
                (_, Some(theirs)) => self.send(rpc::result(theirs, b"{}")).await,
                (_, None) => {}
            }
        }
    }

    async fn send(&mut self, message: Vec<u8>) {
        let _ = self.writer.write_all(&rpc::one_line(message)).await;
    }

    async fn next(&mut self, awaited: &str) -> Result<Message, Violation> {
        let Ok(Ok(Some(line))) = timeout(PATIENCE, self.lines.next()).await else {
            return Err(Violation::new("unanswered", awaited));
        };
        let text = String::from_utf8_lossy(&line.bytes).into_owned();
        ensure!(serde_json::from_slice::<&RawValue>(&line.bytes).is_ok(), "not-json", "{text}");
        Message::parse(line.bytes).map_err(|_| Violation::new("no-message", text))
    }
}

async fn play(stream: DuplexStream, script: Vec<u8>, tools: String) -> Option<()> {
    let (reader, mut writer) = split(stream);
    let (mut requests, mut steps) =
        (Lines::new(reader, usize::MAX), script.split(|&it| it == b'\n'));
    loop {
        let request = Message::parse(requests.next().await.ok()??.bytes).ok()?;
        let Some(id) = request.id().filter(|_| !request.method().is_empty()) else { continue };
        let response = loop {
            match steps.next().unwrap_or_default() {
                [b'w', line @ ..] => writer.write_all(&[line, b"\n"].concat()).await.ok()?,
                [b'r', result @ ..] => break rpc::result(id, result),
                [b'e', error @ ..] => {
                    break [b"{\"id\":", id, b",\"error\":", error, b"}"].concat();
                }
                [b's', ..] => break Vec::new(),
                [b'x', ..] => return None,
                _ => break rpc::result(id, healthy(request.method(), &tools).as_bytes()),
            }
        };
        writer.write_all(&rpc::one_line(response)).await.ok()?;
    }
}

fn healthy<'a>(method: &str, tools: &'a str) -> &'a str {
    match method {
        "tools/list" => tools,
        "tools/call" => ANSWER,
        _ => GREETING,
    }
}
