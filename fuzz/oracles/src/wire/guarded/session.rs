//! One running guard, with its host, its servers and its model.

use tokio::task::JoinHandle;
use tokio::time::timeout;
use toolsieve_wire::client::Options;

use super::*;

pub(super) const CALL_DEADLINE: Duration = Duration::from_secs(60);
pub(super) const LIST_DEADLINE: Duration = Duration::from_secs(5);
pub(super) const FIRST_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Session {
    pub(super) setup: Setup,
    pub(super) host: Peer,
    pub(super) servers: Vec<Server>,
    pub(super) log: Log,
    pub(super) lock: Rc<RefCell<LockFile>>,
    pub(super) model: Model,
    /// Every `hidden` line so far, since a tool that stays hidden is logged once.
    pub(super) hidden: Vec<Value>,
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
    /// The level of log messages that an older host has asked for, or null.
    pub(super) log_level: Value,
    /// The resources of each subscription, by its id. An older host's has one, which is its id.
    pub(super) subscribed: BTreeMap<String, Vec<String>>,
    pub(super) last_id: u64,
    serving: JoinHandle<std::io::Result<()>>,
}

impl Session {
    // The guard's `async` code is compiled where it is spawned. So that it gets edges, that must be
    // in the fuzz target's crate.
    #[inline(always)]
    pub(super) fn start(
        setup: Setup,
        tools: &[Listing],
        lock: &Rc<RefCell<LockFile>>,
        tamper: Tamper,
    ) -> Session {
        let log = Log::default();
        let mut guard = Guard::new(setup.rules.policy())
            .options(Options::default().deadline(LIST_DEADLINE).call_deadline(CALL_DEADLINE))
            .wait(FIRST_WAIT)
            .observe(setup.flags.observe)
            .on_report(log.writer(setup.flags.observe));
        guard = setup.provider.into_iter().fold(guard, Guard::provider);
        if setup.flags.locked {
            guard = guard.lock(lock.borrow().path());
        }
        let mut servers = Vec::new();
        for (index, tools) in tools.iter().enumerate() {
            let server;
            (server, guard) = Server::new(&setup, index, tools.clone(), guard);
            servers.push(server);
        }
        let told = Arc::new(AtomicBool::new(false));
        let (flag, modern) = (Arc::clone(&told), setup.is_modern() && !setup.must_fall_back());
        let (host, stream) = Peer::new("host", Choices::from_seed(!setup.style), move |message| {
            let tagged = message["params"]["_meta"][meta("subscriptionId")] == "listen";
            let change =
                message["method"] == "notifications/tools/list_changed" && tagged == modern;
            change.then(|| flag.store(true, Ordering::Relaxed)).map(|()| Vec::new())
        });
        let (reader, writer) = split(stream);
        let pool = Arc::clone(&setup.pool);
        let intake = move |rules: &Rules, (server, name), kind| {
            pool.tool(name, kind).seen(kind, rules.is_on(server, "trusted"))
        };
        Session {
            serving: tokio::spawn(tamper(guard).serve(reader, writer, std::future::pending())),
            model: Model::new(setup.rules.clone(), setup.flags.locked, Box::new(intake)),
            lock: Rc::clone(lock),
            hidden: Vec::new(),
            calls: Vec::new(),
            shown: None,
            definitions: BTreeMap::new(),
            outdated: false,
            unseen: Vec::new(),
            log_level: Value::Null,
            subscribed: BTreeMap::new(),
            last_id: 0,
            setup,
            host,
            servers,
            log,
            told,
        }
    }

    /// The handshake, and the subscription with which a host of 2026-07-28 follows it.
    pub(super) async fn greet(&mut self) -> Checked {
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
            holds(greeting.json["error"].is_object(), "no-fallback")?;
            self.setup.revision = "2025-11-25";
            greeting = self.initialize().await?;
        }
        self.check_greeting(&greeting)?;
        let wishes = LISTS.map(|it| format!("{it}ListChanged")).into_iter().zip(self.setup.listens);
        if self.setup.is_modern() { self.listen("listen", wishes.collect()).await } else { Ok(()) }
    }

    async fn initialize(&mut self) -> Checked<Seen> {
        let (revision, capabilities) = (self.setup.revision, with_tasks(self.setup.capabilities()));
        let members = format!(r#""protocolVersion":"{revision}","capabilities":{capabilities}"#);
        let greeting = self.ask("initialize", &members, json!({})).await?;
        self.host.send(peer::notification("notifications/initialized", &json!({})));
        Ok(greeting)
    }

    fn check_greeting(&self, greeting: &Seen) -> Checked {
        let (setup, result) = (&self.setup, &greeting.json["result"]);
        if setup.is_sole() && !setup.servers[0].reachable {
            let cause = greeting.json["error"]["message"].as_str().unwrap_or_default();
            return holds(cause.contains("not installed"), "greeting-wrong");
        }
        let (capabilities, instructions) = match (setup.is_sole(), setup.flags.observe) {
            (true, true) => (capabilities(), INSTRUCTIONS.into()),
            (true, false) => (capabilities(), INSTRUCTIONS.replace('\u{200b}', "").into()),
            (false, _) => (json!({"tools": {"listChanged": true}}), Value::Null),
        };
        let agreed = result.get("protocolVersion").unwrap_or(&result["supportedVersions"][0]);
        let right =
            result["capabilities"] == capabilities && result["instructions"] == instructions;
        holds(right && agreed == setup.revision, "greeting-wrong")
    }

    /// A server is first offered the host's own revision and capabilities.
    fn check_offer(&self, server: usize) -> Checked {
        let first = self.servers[server].state().first_message.clone().unwrap_or_default();
        let (params, fields) = (&first["params"], &first["params"]["_meta"]);
        let (revision, capabilities) = match self.setup.is_modern() {
            true => (&fields[meta("protocolVersion")], &fields[meta("clientCapabilities")]),
            false => (&params["protocolVersion"], &params["capabilities"]),
        };
        let right = revision == self.setup.revision && *capabilities == self.setup.capabilities();
        holds(right, "offer-wrong")
    }

    /// The host leaves. The guard must then end, and let go of its servers.
    pub(super) async fn stop(self) -> Checked {
        self.host.hang_up();
        let ended = timeout(Duration::from_secs(10), self.serving).await;
        ensure!(matches!(ended, Ok(Ok(Ok(())))), "no-end", "{ended:?}");
        settle().await;
        let is_kept = |it: &Server| it.site().map_or(it.peer.is_connected(), |it| it.is_in_use());
        holds(!self.servers.iter().any(is_kept), "server-kept")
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
    pub(super) async fn ask(&mut self, method: &str, members: &str, own: Value) -> Checked<Seen> {
        let id = self.send(method, members, own);
        settle().await;
        self.response(&id)
    }

    pub(super) fn response(&self, id: &Value) -> Checked<Seen> {
        let response = self.host.response(id)?;
        let typed = response.json.get("result").is_none_or(|it| it["resultType"].is_string());
        holds(typed || !self.setup.is_modern(), "result-untyped")?;
        Ok(response)
    }

    /// Takes a request that must have reached `server`, with the `_meta` of the server's era.
    pub(super) fn received(&self, server: usize, method: &str, mut fields: Value) -> Checked<Seen> {
        let request = self.servers[server].peer.expect(method)?;
        let mut got = request.json["params"]["_meta"].as_object().cloned().unwrap_or_default();
        let level = fields.as_object_mut().and_then(|it| it.remove(&meta("logLevel")));
        let level = level.unwrap_or_else(|| self.log_level.clone());
        if self.setup.servers[server].is_modern() {
            got.remove(&meta("clientInfo"));
            fields[meta("protocolVersion")] = MODERN.into();
            fields[meta("clientCapabilities")] = self.setup.capabilities();
            if !level.is_null() {
                fields[meta("logLevel")] = level;
            }
        } else if self.setup.is_sole() && !level.is_null() {
            // Another open request may ask for more.
            let set = self.servers[0].state().log_level.clone();
            let is_set = set == level
                || self.setup.is_modern() && self.wants_logged(&set) && rank(&set) < rank(&level);
            ensure!(is_set, "level-lost", "{set} for {level}");
        }
        holds(Value::from(got) == fields, "meta-wrong")?;
        Ok(request)
    }

    pub(super) fn params(&self, members: &str, mut fields: Value) -> String {
        if self.setup.is_modern() {
            fields[meta("protocolVersion")] = MODERN.into();
            fields[meta("clientCapabilities")] = with_tasks(self.setup.capabilities());
        }
        match (members, fields == json!({})) {
            (_, true) => format!("{{{members}}}"),
            ("", _) => format!(r#"{{"_meta":{fields}}}"#),
            _ => format!(r#"{{{members},"_meta":{fields}}}"#),
        }
    }

    pub(super) fn is_running(&self, server: usize) -> bool {
        self.setup.servers[server].reachable && self.servers[server].peer.is_connected()
    }

    /// Ends a step: whatever it has not accounted for should not have happened.
    pub(super) fn ensure_nothing_else(&mut self) -> Checked {
        self.take_lists()?;
        self.log.lines("lock", usize::MAX, |_| self.lock.borrow().has_had_fault);
        self.servers.iter().try_for_each(|server| server.peer.ensure_nothing_else())?;
        self.host.ensure_nothing_else()?;
        self.check_announcements()?;
        self.check_hidden()?;
        self.check_wishes()?;
        self.log.ensure_nothing_else()
    }
}
