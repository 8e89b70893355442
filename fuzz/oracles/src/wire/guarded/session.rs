//! One running guard, with its host, its servers and its model.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{Violation, ensure};
use serde_json::{Value, json};
use tokio::io::split;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use toolsieve_wire::client::Options;
use toolsieve_wire::guard::Guard;

use super::calls::Call;
use super::lock::LockFile;
use super::log::Log;
use super::model::{Model, Offer};
use super::peer::{self, Peer, Seen, meta, settle};
use super::server::{self, INSTRUCTIONS, Server};
use super::setup::{MODERN, SERVERS, Setup};
use super::tools::{Kind, Listing, Name};

pub(super) const CALL_DEADLINE: Duration = Duration::from_secs(60);
pub(super) const LIST_DEADLINE: Duration = Duration::from_secs(5);
pub(super) const FIRST_WAIT: Duration = Duration::from_secs(2);

pub(super) type Tamper = fn(Guard) -> Guard;

pub(super) struct Session {
    pub(super) setup: Setup,
    pub(super) host: Peer,
    pub(super) servers: Vec<Server>,
    pub(super) log: Log,
    pub(super) model: Model,
    pub(super) calls: Vec<Call>,
    /// The list that the host holds, once it has asked for one.
    pub(super) shown: Option<Vec<Offer>>,
    /// Each tool that it has been shown, by its name and kind.
    pub(super) definitions: BTreeMap<(Name, Kind), Value>,
    /// The host has been told of a change since then.
    pub(super) told: Arc<AtomicBool>,
    /// Its list has been out of date at some time since then.
    pub(super) outdated: bool,
    /// The servers whose last list came after the host's.
    pub(super) unseen: Vec<usize>,
    /// The level of log messages that the host has asked for, or null.
    pub(super) log_level: Value,
    pub(super) subscribed: BTreeSet<String>,
    pub(super) last_id: u64,
    serving: JoinHandle<io::Result<()>>,
}

impl Session {
    // The guard's `async` code is compiled where it is spawned. So that it gets edges, that must be
    // in the fuzz target's crate.
    #[inline(always)]
    pub(super) fn start(
        setup: Setup,
        tools: &[Listing],
        lock: &LockFile,
        tamper: Tamper,
    ) -> Session {
        let log = Log::default();
        let mut guard = Guard::new(setup.policy())
            .options(Options::default().deadline(LIST_DEADLINE).call_deadline(CALL_DEADLINE))
            .wait(FIRST_WAIT)
            .observe(setup.flags.observe)
            .on_report(log.writer(setup.flags.observe));
        guard = setup.provider.into_iter().fold(guard, Guard::provider);
        if setup.flags.locked {
            guard = guard.lock(lock.path());
        }
        let mut servers = Vec::new();
        for ((id, own), tools) in SERVERS.iter().zip(&setup.servers).zip(tools) {
            let server;
            (server, guard) = Server::new(id, own, (&setup.pool, tools.clone()), guard);
            servers.push(server);
        }
        let told = Arc::new(AtomicBool::new(false));
        let (flag, modern) = (Arc::clone(&told), setup.is_modern() && !setup.must_fall_back());
        let (host, stream) = Peer::new("host", move |message| {
            let tagged = message["params"]["_meta"][meta("subscriptionId")] == "listen";
            let change =
                message["method"] == "notifications/tools/list_changed" && tagged == modern;
            change.then(|| flag.store(true, Ordering::Relaxed)).map(|()| Vec::new())
        });
        let (reader, writer) = split(stream);
        Session {
            serving: tokio::spawn(tamper(guard).serve(reader, writer, std::future::pending())),
            model: Model::new(&setup),
            calls: Vec::new(),
            shown: None,
            definitions: BTreeMap::new(),
            outdated: false,
            unseen: Vec::new(),
            log_level: Value::Null,
            subscribed: BTreeSet::new(),
            last_id: 0,
            setup,
            host,
            servers,
            log,
            told,
        }
    }

    /// The handshake, and the subscription with which a host of 2026-07-28 follows it.
    pub(super) async fn greet(&mut self) -> Result<(), Violation> {
        let mut greeting = match self.setup.is_modern() {
            true => self.ask("server/discover", "", json!({})).await?,
            false => self.initialize().await?,
        };
        for index in 0..self.servers.len() {
            match self.setup.servers[index].reachable {
                true => self.check_offer(index)?,
                false => self.take_failure(index)?,
            }
        }
        if self.setup.must_fall_back() {
            ensure!(greeting.json["error"].is_object(), "no-fallback", "{}", greeting.line);
            self.setup.revision = "2025-11-25";
            greeting = self.initialize().await?;
        }
        self.check_greeting(&greeting)?;
        if self.setup.is_modern() && self.setup.listens {
            let wishes = r#""notifications":{"toolsListChanged":true,"promptsListChanged":true}"#;
            let params = self.params(wishes, json!({}));
            self.host.send(peer::request(&"listen".into(), "subscriptions/listen", &params));
            settle().await;
            self.host.expect("notifications/subscriptions/acknowledged")?;
        }
        Ok(())
    }

    async fn initialize(&mut self) -> Result<Seen, Violation> {
        let (revision, capabilities) = (self.setup.revision, self.capabilities());
        let members = format!(r#""protocolVersion":"{revision}","capabilities":{capabilities}"#);
        let greeting = self.ask("initialize", &members, json!({})).await?;
        self.host.send(peer::notification("notifications/initialized", &json!({})));
        Ok(greeting)
    }

    fn check_greeting(&self, greeting: &Seen) -> Result<(), Violation> {
        let (setup, result, line) = (&self.setup, &greeting.json["result"], &greeting.line);
        if setup.is_sole() && !setup.servers[0].reachable {
            let cause = greeting.json["error"]["message"].as_str().unwrap_or_default();
            ensure!(cause.contains("not installed"), "greeting-wrong", "no cause in {line}");
            return Ok(());
        }
        let (capabilities, instructions) = match (setup.is_sole(), setup.flags.observe) {
            (true, true) => (server::capabilities(), INSTRUCTIONS.into()),
            (true, false) => (server::capabilities(), INSTRUCTIONS.replace('\u{200b}', "").into()),
            (false, _) => (json!({"tools": {"listChanged": true}}), Value::Null),
        };
        let agreed = result.get("protocolVersion").unwrap_or(&result["supportedVersions"][0]);
        let right =
            result["capabilities"] == capabilities && result["instructions"] == instructions;
        ensure!(right && agreed == setup.revision, "greeting-wrong", "{line}");
        Ok(())
    }

    /// A server is first offered the host's own revision and capabilities.
    fn check_offer(&self, server: usize) -> Result<(), Violation> {
        let first = self.servers[server].state().first_message.clone().unwrap_or_default();
        let (params, fields) = (&first["params"], &first["params"]["_meta"]);
        let (revision, capabilities) = match self.setup.is_modern() {
            true => (&fields[meta("protocolVersion")], &fields[meta("clientCapabilities")]),
            false => (&params["protocolVersion"], &params["capabilities"]),
        };
        let right = revision == self.setup.revision && *capabilities == self.setup.capabilities();
        ensure!(right, "offer-wrong", "{first}");
        Ok(())
    }

    /// The host leaves. The guard must then end, and let go of its servers.
    pub(super) async fn stop(self) -> Result<(), Violation> {
        self.host.hang_up();
        let ended = timeout(Duration::from_secs(10), self.serving).await;
        ensure!(matches!(ended, Ok(Ok(Ok(())))), "no-end", "{ended:?}");
        settle().await;
        let connected = self.servers.iter().position(|server| {
            server.site().map_or_else(|| server.peer.is_connected(), |site| site.is_in_use())
        });
        ensure!(connected.is_none(), "server-kept", "{connected:?}");
        Ok(())
    }

    /// Sends a request of the host's: the `members` of its parameters, and its own `_meta`.
    pub(super) fn send(&mut self, method: &str, members: &str, fields: Value) -> Value {
        self.last_id += 1;
        // Numbers meet the guard's own ids, and strings spell the same numbers.
        let number = self.last_id / 2;
        let id = if self.last_id % 2 == 1 { json!(number) } else { json!(number.to_string()) };
        self.host.send(peer::request(&id, method, &self.params(members, fields)));
        id
    }

    /// [`send`](Self::send), for a request that must be answered at once.
    pub(super) async fn ask(
        &mut self,
        method: &str,
        members: &str,
        fields: Value,
    ) -> Result<Seen, Violation> {
        let id = self.send(method, members, fields);
        settle().await;
        self.response(&id)
    }

    pub(super) fn response(&self, id: &Value) -> Result<Seen, Violation> {
        let response = self.host.response(id)?;
        let typed = response.json.get("result").is_none_or(|it| it["resultType"].is_string());
        ensure!(typed || !self.setup.is_modern(), "result-untyped", "{}", response.line);
        Ok(response)
    }

    /// Takes a request that must have reached `server`, with the `_meta` of the server's era.
    pub(super) fn received(
        &self,
        server: usize,
        method: &str,
        mut fields: Value,
    ) -> Result<Seen, Violation> {
        let request = self.servers[server].peer.expect(method)?;
        let mut got = request.json["params"]["_meta"].as_object().cloned().unwrap_or_default();
        if self.setup.servers[server].is_modern() {
            got.remove(&meta("clientInfo"));
            fields[meta("protocolVersion")] = MODERN.into();
            fields[meta("clientCapabilities")] = self.setup.capabilities();
            if !self.log_level.is_null() {
                fields[meta("logLevel")] = self.log_level.clone();
            }
        }
        ensure!(Value::from(got) == fields, "meta-wrong", "{} for {fields}", request.line);
        if self.setup.is_sole() && !self.setup.servers[0].is_modern() && !self.log_level.is_null() {
            let level = self.servers[0].state().log_level.clone();
            ensure!(level == self.log_level, "level-lost", "{level} for {}", self.log_level);
        }
        Ok(request)
    }

    pub(super) fn params(&self, members: &str, mut fields: Value) -> String {
        if self.setup.is_modern() {
            fields[meta("protocolVersion")] = MODERN.into();
            fields[meta("clientCapabilities")] = self.capabilities();
            if !self.log_level.is_null() {
                fields[meta("logLevel")] = self.log_level.clone();
            }
        }
        match (members, fields == json!({})) {
            (_, true) => format!("{{{members}}}"),
            ("", _) => format!(r#"{{"_meta":{fields}}}"#),
            _ => format!(r#"{{{members},"_meta":{fields}}}"#),
        }
    }

    fn capabilities(&self) -> Value {
        let mut capabilities = self.setup.capabilities();
        capabilities["tasks"] = json!({"list": {}});
        capabilities
    }

    pub(super) fn is_running(&self, server: usize) -> bool {
        self.setup.servers[server].reachable && self.servers[server].peer.is_connected()
    }

    /// Ends a step: whatever it has not accounted for should not have happened.
    pub(super) fn ensure_nothing_else(&mut self, lock: &mut LockFile) -> Result<(), Violation> {
        self.take_lists(lock)?;
        self.log.take(|line| line["event"] == "lock" && lock.has_had_fault);
        self.servers.iter().try_for_each(|server| server.peer.ensure_nothing_else())?;
        self.host.ensure_nothing_else()?;
        self.check_announcements()?;
        self.check_hidden()?;
        self.log.ensure_nothing_else()
    }
}
