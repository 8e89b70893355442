//! A well-behaved server. It greets, lists and subscribes by itself; a history does the rest.

use toolsieve_wire::client;

use super::*;

pub(super) const INSTRUCTIONS: &str = "Be\u{200b} brief.";

pub(super) struct Server {
    pub(super) peer: Peer,
    state: Arc<Mutex<State>>,
    site: Option<Arc<Mutex<Site>>>,
}

#[derive(Default)]
pub(super) struct State {
    revision: &'static str,
    paged: bool,
    pool: Arc<Pool>,
    pub(super) tools: Listing,
    /// It answers `tools/list` with an error, after an empty page if it has pages.
    pub(super) failing: bool,
    /// While it is slow: the `tools/list` requests that wait.
    pub(super) held: Option<Vec<Value>>,
    /// Each list that it has given since the model last looked; `None` for an error.
    pub(super) given: Vec<Option<Listing>>,
    pub(super) first_message: Option<Value>,
    /// The open `subscriptions/listen` requests.
    listens: Vec<Value>,
    subscribed: BTreeSet<String>,
    /// What `logging/setLevel` last asked for.
    pub(super) log_level: Value,
}

impl Server {
    /// Starts it, and adds it to `guard`.
    pub(super) fn new(all: &Setup, index: usize, tools: Listing, guard: Guard) -> (Server, Guard) {
        let (id, setup, Setup { pool, style, .. }) = (SERVERS[index], &all.servers[index], all);
        let (revision, paged, pool) = (setup.revision, setup.paged, Arc::clone(pool));
        let state = State { revision, paged, pool, tools, ..State::default() };
        let state = Arc::new(Mutex::new(state));
        let shared = Arc::clone(&state);
        let routine = move |it: &Value| shared.lock().unwrap().answer(it);
        let (peer, stream) = Peer::new("server", Choices::from_seed(*style), routine);
        let mut server = Server { peer, state, site: None };
        let guard = if !setup.reachable {
            guard.unavailable(id, "it is not installed")
        } else if setup.over_http {
            let (site, responder) = Site::before(stream, setup.is_modern(), *style);
            server.site = Some(site);
            let remote = client::Server::url(id, &setup.credential.url).in_memory(responder);
            let headers = setup.credential.headers.iter();
            guard.server(headers.fold(remote, |it, (name, value)| it.header(*name, value)))
        } else {
            let (reader, writer) = split(stream);
            guard.streams(id, reader, writer)
        };
        (server, guard)
    }

    pub(super) fn site(&self) -> Option<MutexGuard<'_, Site>> {
        self.site.as_ref().map(|site| site.lock().unwrap())
    }

    /// Over HTTP it comes back, and knows nothing of its client.
    pub(super) fn exit(&self, forgotten: u16) {
        let (Some(mut site), mut state) = (self.site(), self.state()) else {
            return self.peer.hang_up();
        };
        site.restart(forgotten);
        (state.listens, state.subscribed, state.log_level) = Default::default();
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Answers the lists that it has held back.
    pub(super) fn catch_up(&self) {
        let mut state = self.state();
        for request in state.held.take().unwrap_or_default() {
            self.peer.send(state.list(&request));
        }
    }

    /// Sends a notification that 2026-07-28 sends only to those who listen for `wish`.
    pub(super) fn announce(&self, method: &str, wish: &str, mut params: Value) {
        let state = self.state();
        if state.revision == MODERN {
            let wishes = |it: &&Value| !it["params"]["notifications"][wish].is_null();
            let Some(listen) = state.listens.iter().find(wishes) else { return };
            params["_meta"] = json!({meta("subscriptionId"): listen["id"]});
        }
        self.peer.send(peer::notification(method, &params));
    }

    pub(super) fn subscriptions(&self) -> BTreeSet<String> {
        let state = self.state();
        let wishes = state.listens.iter().map(|it| &it["params"]["notifications"]);
        let uris =
            wishes.flat_map(|it| inside(&it["resourceSubscriptions"])).flat_map(Value::as_str);
        uris.map(str::to_owned).chain(state.subscribed.clone()).collect()
    }
}

pub(super) fn capabilities() -> Value {
    json!({
        "tools": {"listChanged": true},
        "prompts": {"listChanged": true},
        "resources": {"subscribe": true, "listChanged": true},
        "logging": {},
        "completions": {},
        "extensions": {"a/tasks": {}},
    })
}

/// `capabilities` with what the guard must not pass on.
pub(super) fn with_tasks(mut capabilities: Value) -> Value {
    (capabilities["tasks"], capabilities["extensions"][meta("tasks")]) = (json!({}), json!({}));
    capabilities
}

impl State {
    fn answer(&mut self, message: &Value) -> Option<Vec<String>> {
        self.first_message.get_or_insert_with(|| message.clone());
        let (id, params) = (&message["id"], &message["params"]);
        let line = match (message["method"].as_str()?, self.revision == MODERN) {
            ("initialize", false) => {
                let agreed = params["protocolVersion"].as_str()?.min(self.revision);
                peer::result(id, greeting("protocolVersion", agreed.into()))
            }
            ("server/discover", true) => {
                peer::result(id, greeting("supportedVersions", json!([MODERN])))
            }
            ("initialize" | "server/discover", _) => peer::error(id, -32_601),
            ("notifications/initialized", false) => return Some(Vec::new()),
            ("tools/list", _) => match &mut self.held {
                Some(held) => {
                    held.push(message.clone());
                    return Some(Vec::new());
                }
                None => self.list(message),
            },
            ("subscriptions/listen", true) => {
                self.listens.push(message.clone());
                let tag = json!({meta("subscriptionId"): id});
                let params = json!({"_meta": tag, "notifications": params["notifications"]});
                peer::notification("notifications/subscriptions/acknowledged", &params)
            }
            ("notifications/cancelled", true) => {
                let index = self.listens.iter().position(|it| it["id"] == params["requestId"])?;
                self.listens.remove(index);
                return Some(Vec::new());
            }
            (method @ ("resources/subscribe" | "resources/unsubscribe"), false) => {
                let uri = params["uri"].as_str()?.to_owned();
                self.subscribed.remove(&uri);
                self.subscribed.extend((method == "resources/subscribe").then_some(uri));
                peer::result(id, "{}")
            }
            ("logging/setLevel", false) => {
                self.log_level = params["level"].clone();
                peer::result(id, "{}")
            }
            _ => return None,
        };
        Some(vec![line])
    }

    fn list(&mut self, request: &Value) -> String {
        let choices = &mut Choices::from_seed(self.pool.seed);
        let text = arguments::text(choices);
        let cursor = String::from_iter(text.chars().take(choices.pick(&[40, 40, 0])));
        let mut tools = if self.failing { Vec::new() } else { self.pool.definitions(&self.tools) };
        let second_page = tools.split_off(if self.paged { tools.len() / 2 } else { 0 });
        if self.paged && request["params"]["cursor"] != cursor {
            return peer::result(&request["id"], json!({"tools": tools, "nextCursor": cursor}));
        } else if self.failing {
            self.given.push(None);
            return peer::error(&request["id"], -32_603);
        }
        self.given.push(Some(self.tools.clone()));
        peer::result(&request["id"], json!({"tools": second_page}))
    }
}

fn greeting(key: &str, versions: Value) -> Value {
    let mut capabilities = with_tasks(capabilities());
    // A host would hang up over these.
    (capabilities["prompts"]["a"], capabilities["extensions"]["a"]) = (json!({}), json!(true));
    json!({key: versions, "capabilities": capabilities, "instructions": INSTRUCTIONS})
}
