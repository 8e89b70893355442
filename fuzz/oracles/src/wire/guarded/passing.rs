//! Everything but tools: it passes with one server, and is not offered with several.

use super::*;

const MOST_BATCHED: usize = 1_024;
pub(super) const LEVELS: [&str; 8] =
    ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];
/// How a resource's address may go on.
const ENDINGS: [&str; 8] = ["", "", "", "/", "/a", "0", "?a", "#a"];
const REQUESTS: &str = "resources/read resources/list resources/templates/list prompts/get \
    completion/complete example/custom tasks/get";

impl Session {
    /// There are many kinds of message and each is cheap, so a step has several.
    pub(super) async fn pass(&mut self, choices: &mut Choices<'_>) -> Checked {
        for _ in 0..=choices.below(6) {
            self.pass_one(choices).await?;
        }
        Ok(())
    }

    async fn pass_one(&mut self, choices: &mut Choices<'_>) -> Checked {
        let server = choices.below(self.servers.len());
        let mut uri = || ["note:1", choices.pick(&ENDINGS), choices.pick(&ENDINGS)].concat();
        let (uris, level) = (vec![uri(), uri()], choices.pick(&LEVELS));
        match self.setup.flags.swarm.below(11, choices) {
            0 | 1 => self.request(level, choices).await,
            2 => self.ping(server).await,
            3 => self.notify_servers().await,
            4 if !self.setup.is_modern() => self.batch(choices).await,
            _ if !self.is_running(server) => Ok(()),
            // The manual leaves open which level a call gets that is under way.
            5 if self.calls.is_empty() && !self.setup.is_modern() => self.set_level(level).await,
            4..7 => self.log_message(server, level).await,
            7 => self.change_list(server, choices.between(1, 2)).await,
            8 | 9 => self.subscribe(uris, choices).await,
            _ => self.update_resource(server, &uris[0]).await,
        }
    }

    async fn request(&mut self, level: &str, choices: &mut Choices<'_>) -> Checked {
        let (method, mut fields) = (choices.pick(&Vec::from_iter(REQUESTS.split(' '))), json!({}));
        if self.setup.is_modern() && choices.one_in(2) {
            fields[meta("logLevel")] = level.into();
        }
        let (uri, name) = (json!(arguments::text(choices)), json!(choices.name()));
        let id = self.send(method, &format!(r#""uri":{uri},"name":{name}"#), fields.clone());
        settle().await;
        if !self.setup.is_sole() || method.starts_with("tasks/") {
            return ensure_not_offered(&self.response(&id)?);
        } else if !self.is_running(0) {
            return holds(self.response(&id)?.json["error"].is_object(), "no-error");
        }
        let (request, own) = (self.received(0, method, fields)?, &self.setup.servers[0]);
        let (theirs, params) = (&request.json["id"], &request.json["params"]);
        holds(params["uri"] == uri && params["name"] == name, "request-wrong")?;
        if own.over_http && own.is_modern() {
            arguments::check_headers(&request, &Value::Null)?;
        }
        if choices.one_in(2) {
            let sent = Sent { offer: None, server: 0, id: theirs.clone(), confirmed: false };
            return self.reply(&id, &sent, &Value::Null, choices).await;
        }
        let extra = choices.pick(&["", r#","ttlMs":7"#, r#","cacheScope":"public""#]);
        let text = json!([PRIVATE, arguments::text(choices), own.credential.echoes[0]]);
        let answer = peer::result(theirs, format_args!(r#"{{"text":{text},"n":1e0{extra}}}"#));
        self.servers[0].peer.say_as_it_is(answer.clone()).await;
        let response = self.response(&id)?;
        let result = &response.json["result"];
        let is_cached = method.starts_with("resources/") && self.setup.is_modern();
        let is_scoped = result["cacheScope"] == "private" || extra.contains("public");
        holds(!is_cached || result["ttlMs"].is_u64() && is_scoped, "cache-untold")?;
        holds(is_verbatim(&answer, &response), "result-respelled")
    }

    /// The host gets one array that answers every request, or one error for them all.
    async fn batch(&mut self, choices: &mut Choices<'_>) -> Checked {
        let size = choices.rarely(4, &[MOST_BATCHED - 1, MOST_BATCHED, MOST_BATCHED]).unwrap_or(3);
        let request = |at| peer::request(&json!(at), choices.pick(&["ping", "tasks/get"]), "{}");
        let requests = (0..size).map(|at| format!("b{at}")).map(request);
        let messages = Vec::from_iter(requests.chain([peer::cancellation(&json!("none"))]));
        self.host.say_as_it_is(format!("[{}]", messages.join(","))).await;
        if size == MOST_BATCHED {
            return holds(self.host.response(&Value::Null)?.json.is_object(), "batch-not-refused");
        }
        let answers = self.host.find(Value::is_array).map(|seen| seen.json).unwrap_or_default();
        let ids = BTreeSet::from_iter(inside(&answers).map(|it| it["id"].as_str()));
        holds(ids.len() == size && inside(&answers).count() == size, "batch-unanswered")
    }

    /// The guard answers pings from both sides itself.
    async fn ping(&mut self, server: usize) -> Checked {
        let id = json!("ping");
        self.servers[server].peer.send(peer::request(&id, "ping", "{}"));
        let response = self.ask("ping", "", json!({})).await?;
        holds(response.json["result"].is_object(), "ping-failed")?;
        if self.is_running(server) {
            self.servers[server].peer.response(&id)?;
        }
        Ok(())
    }

    /// Every older server hears of new roots. A call without an id must reach none.
    async fn notify_servers(&mut self) -> Checked {
        let (roots, custom) = ("notifications/roots/list_changed", "notifications/example");
        for method in [roots, custom, "tools/call"] {
            self.host.send(peer::notification(method, &json!({"name": "delete_note"})));
        }
        settle().await;
        for (index, server) in self.servers.iter().enumerate() {
            if self.is_running(index) && !self.setup.servers[index].is_modern() {
                server.peer.expect(roots)?;
                if self.setup.is_sole() {
                    server.peer.expect(custom)?;
                }
            }
        }
        Ok(())
    }

    async fn set_level(&mut self, level: &str) -> Checked {
        let members = format!(r#""level":"{level}""#);
        let response = self.ask("logging/setLevel", &members, json!({})).await?;
        if !self.setup.is_sole() {
            return ensure_not_offered(&response);
        }
        self.log_level = level.into();
        holds(response.json["result"].is_object(), "level-lost")
    }

    /// A newer host wants one only while a request is open that names its level or a lower one.
    pub(super) fn wants_logged(&self, level: &Value) -> bool {
        let open = self.calls.iter().filter(|call| call.sent().is_some());
        let least = open.filter_map(|call| rank(&call.fields[meta("logLevel")])).min();
        least.is_some() && least <= rank(level)
    }

    async fn log_message(&mut self, server: usize, level: &str) -> Checked {
        let (method, params) = ("notifications/message", json!({"level": level, "data": PRIVATE}));
        self.servers[server].peer.send(peer::notification(method, &params));
        let is_wanted = !self.setup.is_modern() || self.wants_logged(&params["level"]);
        self.expect_if(is_wanted, method, params).await
    }

    async fn change_list(&mut self, server: usize, list: usize) -> Checked {
        let method = format!("notifications/{}/list_changed", LISTS[list]);
        self.servers[server].announce(&method, &format!("{}ListChanged", LISTS[list]), json!({}));
        let hears = self.setup.listens[list] || !self.setup.is_modern();
        self.expect_if(hears, &method, self.tagged(json!({}), "listen")).await
    }

    /// The host subscribes to resources, or ends that.
    async fn subscribe(&mut self, mut uris: Vec<String>, choices: &mut Choices<'_>) -> Checked {
        let mut id = choices.pick(&["a", "b", "c"]).to_owned();
        uris.truncate(if self.setup.is_modern() { choices.between(1, 2) } else { 1 });
        if !self.setup.is_modern() {
            id.clone_from(&uris[0]);
        }
        let is_new = self.subscribed.remove(&id).is_none();
        if !self.setup.is_modern() {
            let method = if is_new { "resources/subscribe" } else { "resources/unsubscribe" };
            let response = self.ask(method, &format!(r#""uri":"{id}""#), json!({})).await?;
            if !self.setup.is_sole() {
                return ensure_not_offered(&response);
            }
        } else if is_new {
            self.listen(&id, json!({"resourceSubscriptions": uris})).await?;
        } else {
            self.host.say(peer::cancellation(&json!(id))).await;
        }
        self.subscribed.extend((is_new && self.setup.is_sole()).then_some((id, uris)));
        Ok(())
    }

    /// Each subscription that has the resource, or one that it is a part of, hears of it. For an older
    /// host they are one.
    async fn update_resource(&mut self, server: usize, uri: &str) -> Checked {
        let covers = |whole: &String| {
            let is_part = |rest: &str| whole.ends_with('/') || rest.starts_with(['/', '?', '#']);
            whole == uri || uri.strip_prefix(whole).is_some_and(is_part)
        };
        let (method, params) = ("notifications/resources/updated", json!({"uri": uri}));
        let hearers = Vec::from_iter(self.subscribed.iter().filter(|it| it.1.iter().any(covers)));
        // A server may send a newer host's guard more than it has asked for.
        if !hearers.is_empty() || self.setup.is_modern() {
            self.servers[server].announce(method, "resourceSubscriptions", params.clone());
            settle().await;
        }
        let most = if self.setup.is_modern() { usize::MAX } else { 1 };
        for (id, _) in hearers.into_iter().take(most) {
            self.expect_if(true, method, self.tagged(params.clone(), id)).await?;
        }
        Ok(())
    }

    /// `params` with the id of the host's own subscription, if its revision has those.
    fn tagged(&self, mut params: Value, id: &str) -> Value {
        if self.setup.is_modern() {
            params["_meta"] = json!({meta("subscriptionId"): id});
        }
        params
    }

    /// The sole server's notification must reach a host that wants it.
    async fn expect_if(&self, wanted: bool, method: &str, params: Value) -> Checked {
        settle().await;
        if wanted && self.setup.is_sole() { self.host.gets(method, &params) } else { Ok(()) }
    }

    pub(super) async fn listen(&self, id: &str, wishes: Value) -> Checked {
        let params = self.params(&format!(r#""notifications":{wishes}"#), json!({}));
        self.host.say(peer::request(&json!(id), "subscriptions/listen", &params)).await;
        self.host.expect("notifications/subscriptions/acknowledged").map(drop)
    }

    /// The only server knows of the host's wishes, also after it has restarted.
    pub(super) fn check_wishes(&self) -> Checked {
        let (server, wanted) = (&self.servers[0], self.subscribed.values().flatten().cloned());
        let is_told = self.setup.servers[0].is_modern()
            || self.log_level.is_null()
            || server.state().log_level == self.log_level;
        let is_subscribed = server.subscriptions() == wanted.collect();
        holds(!self.is_running(0) || is_told && is_subscribed, "wish-lost")
    }
}

pub(super) fn rank(level: &Value) -> Option<usize> {
    LEVELS.iter().position(|it| level == it)
}

fn ensure_not_offered(response: &Seen) -> Checked {
    holds(response.json["error"]["code"] == -32_601, "method-offered")
}
