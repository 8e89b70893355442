//! A host and a guard in front of servers that a history does not have: one that does anything at
//! all, and ones whose tools are too many or whose names are nearly the same.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, DuplexStream, duplex, split};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use toolsieve_core::export::{Exporter, Provider};
use toolsieve_core::policy::Policy;
use toolsieve_core::registry::qualified_name;
use toolsieve_core::{Verdict, intake};
use toolsieve_generators::{Choices, mutate_value};
use toolsieve_judge::schema::inside;
use toolsieve_wire::client::Options;
use toolsieve_wire::guard::Guard;
use toolsieve_wire::rpc::{self, Lines, Message};

use super::Tamper;
use super::peer::{self, Peer, Seen, meta};
use crate::drawing::similar_words;
use crate::story::{Checked, holds, with_story};
use crate::{Tally, ensure};

const DEADLINE: Duration = Duration::from_secs(1);
/// More than any number of deadlines that one request can meet.
const PATIENCE: Duration = Duration::from_secs(120);
const TOOLS: &str = r#"{"tools":[{"name":"get","inputSchema":{"type":"object"}}]}"#;
const GREETING: &str = r#"{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}"#;

/// Whatever the server does, the host gets one answer to each request, in valid JSON, sees only
/// usable tools, and keeps the neighbour.
///
/// The input's first byte picks the host's era, a neighbour and a provider. Each further line is
/// what the server does at its next request: `r` and `e` answer with the rest of the line as the
/// result or the error, `w` writes it and goes on to the next line, `s` is silent, `x` hangs up,
/// `h` gives a healthy answer, and anything else chooses an edit of that.
pub async fn check(input: &[u8], tally: &mut Tally) -> Checked {
    with_story(converse(input, tally).await)
}

async fn converse(input: &[u8], tally: &mut Tally) -> Checked {
    let Some((setup, script)) = input.split_first() else { return tally.skip("empty") };
    let [modern, neighbour, fitted] = [1, 2, 4].map(|bit| setup & bit != 0);
    let options = Options::default().deadline(DEADLINE).call_deadline(DEADLINE);
    let mut guard = Guard::new(Policy::default()).options(options);
    guard = with_server(guard, "wild", script, TOOLS);
    guard = if neighbour { with_server(guard, "tame", b"", TOOLS) } else { guard };
    let host = Host::of(if fitted { guard.provider(Provider::Anthropic) } else { guard }, modern);
    host.ask(if modern { "server/discover" } else { "initialize" }, json!({})).await?;
    for _ in 0..2 {
        let list = intake(host.ask("tools/list", json!({})).await?.line.as_bytes());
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
        let reached = host.reach("tools/call", json!({"name": "tame__get"})).await?;
        ensure!(reached == "tame get", "neighbour-unanswered", "{reached}");
    }
    host.peer.hang_up();
    let ended = timeout(PATIENCE, host.serving).await;
    ensure!(matches!(ended, Ok(Ok(Ok(())))), "no-end", "{ended:?}");
    tally.pass()
}

/// The host sees as many tools as its provider takes. Each listed name leads to its own tool, and no
/// other name to any. A tool's page comes from its server, unless another claims it too.
pub async fn crowded(choices: &mut Choices<'_>, tally: &mut Tally) -> Checked {
    with_story(crowded_with(choices, |guard| guard).await).and_then(|()| tally.pass())
}

async fn crowded_with(choices: &mut Choices<'_>, tamper: Tamper) -> Checked {
    let (provider, servers) = (choices.pick(Provider::ALL), choices.between(1, 3));
    let (ids, room) = (similar_words(servers, choices), Exporter::new(provider).room());
    let mut guard = Guard::new(Policy::default()).provider(provider);
    let (mut all, mut pages) = (Vec::new(), Vec::new());
    for id in &ids {
        let mut names = similar_words(choices.between(1, 3), choices);
        let left = room.saturating_sub(all.len() + names.len() + 2);
        let more = choices.rarely(4, &[0, 1, 2, 3]).filter(|_| left < 1_000);
        names.extend((0..more.map_or(0, |it| left + it)).map(|number| format!("get_{number}")));
        let page = format!("ui://{}", choices.below(3));
        let forms = [r#"{"ui":{"resourceUri":"@"}}"#, r#"{"ui/resourceUri":"@"}"#];
        let fields = choices.pick(&forms).replace('@', &page);
        let rest = format!(r#""inputSchema":{{"type":"object"}},"_meta":{fields}"#);
        let tool = |name| format!(r#"{{"name":"{name}","description":"{id} {name}",{rest}}}"#);
        let tools = Vec::from_iter(names.iter().map(tool)).join(",");
        guard = with_server(guard, id, b"", &format!(r#"{{"tools":[{tools}]}}"#));
        all.extend(names.into_iter().map(|name| (id, name)));
        pages.push(page);
    }
    let host = Host::of(tamper(guard), choices.one_in(2));
    let list = host.ask("tools/list", json!({})).await?.json;
    let listed = Vec::from_iter(inside(&list["result"]["tools"]));
    let fitting = all.iter().take(room).map(|(id, name)| json!(format!("{id} {name}")));
    holds(listed.iter().map(|it| it["description"].clone()).eq(fitting), "crowd-mislisted")?;
    let telling = all.iter().enumerate().filter(|it| it.0.abs_diff(room) < 2 || &*it.1.1 < "b");
    for (at, (id, own)) in telling {
        let hidden = json!(if ids.len() > 1 { qualified_name(id, own) } else { own.clone() });
        let name = listed.get(at).map_or(&hidden, |tool| &tool["name"]);
        let meant = listed.get(at).or_else(|| listed.iter().find(|tool| tool["name"] == *name));
        let reached = host.reach("tools/call", json!({"name": name})).await?;
        holds(reached == *meant.map_or(&Value::Null, |it| &it["description"]), "crowd-miscalled")?;
    }
    for (id, page) in ids.iter().zip(&pages).filter(|_| all.len() <= room) {
        let reached = host.reach("resources/read", json!({"uri": page})).await?;
        let is_own = pages.iter().filter(|it| *it == page).count() == 1;
        holds(reached == json!(is_own.then(|| format!("{id} "))), "page-misrouted")?;
    }
    Ok(())
}

struct Host {
    peer: Peer,
    modern: bool,
    serving: JoinHandle<std::io::Result<()>>,
}

impl Host {
    // As with a history, the guard must be spawned from the fuzz target's crate to get edges.
    #[inline(always)]
    fn of(guard: Guard, modern: bool) -> Host {
        let (peer, stream) = Peer::new("host", Choices::new(&[]), |message| {
            let answer = (!message["id"].is_null()).then(|| peer::result(&message["id"], "{}"));
            message["method"].is_string().then(|| Vec::from_iter(answer))
        });
        let (reader, writer) = split(stream);
        let serving = tokio::spawn(guard.serve(reader, writer, std::future::pending()));
        Host { peer, modern, serving }
    }

    async fn ask(&self, method: &str, mut params: Value) -> Checked<Seen> {
        if self.modern {
            params["_meta"] =
                json!({meta("protocolVersion"): "2026-07-28", meta("clientCapabilities"): {}});
        }
        self.peer.send(peer::request(&json!(method), method, &params.to_string()));
        let mut pause = Duration::from_millis(1);
        while self.peer.ensure_nothing_else().is_ok() && pause < PATIENCE {
            sleep(pause).await;
            pause *= 4;
        }
        let response = self.peer.response(&json!(method))?;
        self.peer.ensure_nothing_else().map(|()| response)
    }

    /// The server and the tool that say they got the request, or null.
    async fn reach(&self, method: &str, params: Value) -> Checked<Value> {
        Ok(self.ask(method, params).await?.json["result"]["reached"].clone())
    }
}

fn with_server(guard: Guard, id: &str, script: &[u8], tools: &str) -> Guard {
    let (ours, theirs) = duplex(1 << 20);
    tokio::spawn(play(theirs, id.to_owned(), script.to_vec(), tools.to_owned()));
    let (reader, writer) = split(ours);
    guard.streams(id, reader, writer)
}

async fn play(stream: DuplexStream, server: String, script: Vec<u8>, tools: String) -> Option<()> {
    let (reader, mut writer) = split(stream);
    let (mut requests, mut steps) =
        (Lines::new(reader, usize::MAX), script.split(|&it| it == b'\n'));
    loop {
        let request = Message::parse(requests.next().await.ok()??.bytes).ok()?;
        let Some(id) = request.id().filter(|_| !request.method().is_empty()) else { continue };
        let params: Value = serde_json::from_slice(request.params()).unwrap_or_default();
        let reached = format!("{server} {}", params["name"].as_str().unwrap_or_default());
        let healthy = match request.method() {
            "tools/list" => tools.clone(),
            "initialize" | "server/discover" => GREETING.to_owned(),
            _ => json!({"content": [], "reached": reached}).to_string(),
        };
        let healthy = String::from_utf8(rpc::result(id, healthy.as_bytes())).ok()?;
        let response = loop {
            match steps.next().unwrap_or_default() {
                [b'w', line @ ..] => writer.write_all(&[line, b"\n"].concat()).await.ok()?,
                [b'r', result @ ..] => break rpc::result(id, result),
                [b'e', it @ ..] => break [b"{\"id\":", id, b",\"error\":", it, b"}"].concat(),
                [b's', ..] => break Vec::new(),
                [b'x', ..] => return None,
                [] | [b'h', ..] => break healthy.into(),
                edit => break mutate_value(&healthy, &mut Choices::new(edit)).into(),
            }
        };
        writer.write_all(&rpc::one_line(response)).await.ok()?;
    }
}

#[test]
fn a_guard_with_more_room_than_its_provider_trips_it() {
    let tamper: Tamper = |guard| guard.provider(Provider::Mcp);
    let outcome = |seed| super::block_on(crowded_with(&mut Choices::from_seed(seed), tamper));
    assert!((0..100).any(|seed| outcome(seed).is_err_and(|it| it.cause() == "/crowd-mislisted")));
}
