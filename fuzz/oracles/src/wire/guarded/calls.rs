//! A call on its way from the host to a server: its name, its arguments and its confirmation.

use super::*;

/// A call that has not ended.
#[derive(Clone, Default)]
pub(super) struct Call {
    /// The id of the host's latest request for it.
    pub(super) id: Value,
    /// The name that the host gave.
    name: String,
    /// The tool that this name is the listed name of, if any.
    pub(super) meant: Option<Key>,
    arguments: String,
    /// What the server must get of them, and whether that is altered.
    accepted: (String, bool),
    /// The host's own members of `_meta`.
    pub(super) fields: Value,
    /// The progress token of its latest request, if that is not the one in `fields`.
    pub(super) later_token: Option<Value>,
    /// Members that a lenient server might read in place of the checked ones.
    decoy: &'static str,
    /// `inputResponses` and `requestState`, in a call that answers the server's question.
    pub(super) input: Option<Value>,
    pub(super) stage: Stage,
    /// How often its server has answered with questions.
    pub(super) questions: usize,
    /// The guard has sent it a second time, with other headers.
    pub(super) is_repeated: bool,
}

#[derive(Clone, Default)]
pub(super) enum Stage {
    #[default]
    New,
    Unconfirmed(Offer, Question),
    Sent(Sent),
}

#[derive(Clone)]
pub(super) struct Sent {
    /// Under `--observe`, a tool need not be offered, or even exist.
    pub(super) offer: Option<Offer>,
    pub(super) server: usize,
    /// The id that the server got.
    pub(super) id: Value,
    pub(super) confirmed: bool,
}

impl Call {
    pub(super) fn draw(session: &Session, choices: &mut Choices) -> Call {
        let setup = &session.setup;
        let view = session.view();
        let (server, tool) = match view.is_empty() || choices.one_in(8) {
            true => (choices.below(setup.servers.len()), tools::name(choices)),
            false => choices.pick(&view).key(),
        };
        let (listed, own) = (setup.listed_name(server, tool), &setup.pool.names[tool]);
        let name = match choices.rarely(16, &[0, 1, 2]) {
            Some(0) => own.clone(),
            Some(1) => format!("{}__{own}", SERVERS[server]),
            Some(_) => choices.nearly(&listed),
            None => listed,
        };
        let mut all = (0..setup.servers.len()).flat_map(|it| (0..4).map(move |name| (it, name)));
        let shown = session.definition((server, tool)).and_then(|offer| setup.shown(offer));
        let mut fields = json!({"progressToken": session.last_id, "example.com/trace": "t"});
        if setup.is_modern() && choices.one_in(3) {
            fields[meta("logLevel")] = choices.pick(&LEVELS).into();
        }
        let decoys = [r#""Arguments":{"q":7},"#, r#""name":"delete_all","#, r#""task":{},"#];
        let decoy = choices.rarely(6, &decoys).filter(|_| !setup.flags.observe).unwrap_or_default();
        let meant = all.find(|it| setup.listed_name(it.0, it.1) == name);
        let arguments = arguments::draw(shown, choices);
        Call { meant, name, arguments, fields, decoy, ..Call::default() }
    }

    pub(super) fn is_at(&self, server: usize) -> bool {
        self.sent().is_some_and(|sent| sent.server == server)
    }

    pub(super) fn sent(&self) -> Option<&Sent> {
        if let Stage::Sent(sent) = &self.stage { Some(sent) } else { None }
    }

    /// The members of the host's parameters, with those of `input`.
    pub(super) fn members(&self, input: Option<&Value>) -> String {
        let Call { decoy, name, arguments, .. } = self;
        let mut members = format!(r#"{decoy}"name":{},"arguments":{arguments}"#, json!(name));
        for (key, value) in input.and_then(Value::as_object).into_iter().flatten() {
            members += &format!(r#","{key}":{value}"#);
        }
        members
    }
}

impl Session {
    pub(super) async fn call(&mut self, mut call: Call) -> Checked {
        (call.later_token, call.is_repeated, call.questions) = (None, false, 0);
        let members = call.members(call.input.as_ref());
        call.id = self.send("tools/call", &members, call.fields.clone());
        settle().await;
        self.expect_judged(call)
    }

    /// The host calls before the first server has answered its first list.
    pub(super) async fn call_early(&mut self, choices: &mut Choices<'_>) -> Checked {
        let mut call = Call::draw(self, choices);
        call.id = self.send("tools/call", &call.members(None), call.fields.clone());
        settle().await;
        self.servers[0].catch_up();
        settle().await;
        self.take_lists()?;
        self.expect_judged(call)
    }

    pub(super) fn expect_judged(&mut self, mut call: Call) -> Checked {
        let judged = call.meant.map_or(Err(Vec::new()), |key| self.judge(key)).and_then(|offer| {
            let accepted = arguments::judge(&call.arguments, &self.setup, offer);
            call.accepted = accepted.ok_or(vec!["arguments"])?;
            Ok(offer)
        });
        let drops = |it: Key| !self.setup.rules.get(it.0, "drop_arguments").is_null();
        // Some may have been dropped before the rest was refused.
        let is_logged = self.log.take("altered");
        let is_right = if judged.is_ok() {
            is_logged == call.accepted.1
        } else {
            !is_logged || call.meant.is_some_and(drops)
        };
        holds(is_right, "altered-not-logged")?;
        match judged {
            _ if self.setup.flags.observe => self.observe(call, judged),
            Err(reasons) => self.expect_refusal(&call, &reasons).map(drop),
            Ok(offer) if !self.model.needs_confirmation(offer.key()) => {
                self.expect_sent(call, offer.server, Some(offer), false)
            }
            Ok(offer) if self.setup.can_confirm() => self.expect_confirmation(call, offer),
            Ok(offer) => {
                let text = self.expect_refusal(&call, &["unconfirmed"])?;
                holds(advises(&self.setup, offer, &text) && text.contains(" --always"), "no-advice")
            }
        }
    }

    fn observe(&mut self, mut call: Call, judged: Result<Offer, Vec<&str>>) -> Checked {
        match &judged {
            Err(reasons) => self.expect_refusal_logged(&call, reasons)?,
            Ok(offer) if self.model.needs_confirmation(offer.key()) => {
                self.expect_refusal_logged(&call, &["unconfirmed"])?;
            }
            Ok(_) => {}
        }
        call.accepted = (call.arguments.clone(), false);
        let listed = self.view().into_iter().find(|it| call.meant == Some(it.key()));
        match listed.map(|offer| offer.server).or(self.setup.is_sole().then_some(0)) {
            Some(server) => self.expect_sent(call, server, None, false),
            None => self.expect_tool_error(&call).map(drop),
        }
    }

    fn expect_confirmation(&mut self, mut call: Call, offer: Offer) -> Checked {
        let question = self.question(&call, "elicitation/create")?;
        let message = question.params["message"].as_str().unwrap_or_default();
        // A person sees all of the arguments, or is told otherwise.
        let (text, name) = (&call.accepted.0, &self.setup.pool.names[offer.name]);
        let is_cut = text.len() > 2_000 && message.ends_with("not shown");
        let is_whole = call.accepted.1 || message.contains(&*inert::terminal(text));
        let is_named = message.contains(SERVERS[offer.server]) && message.contains(name);
        holds((is_whole || is_cut) && is_named, "question-unclear")?;
        call.stage = Stage::Unconfirmed(offer, question);
        self.calls.push(call);
        Ok(())
    }

    /// A person answers, or the host does something else with the question.
    pub(super) async fn confirm(&mut self, mut call: Call, choices: &mut Choices<'_>) -> Checked {
        let Stage::Unconfirmed(offer, question) = take(&mut call.stage) else { unreachable!() };
        // A yes covers one call: not one with other arguments, and not one that was cancelled.
        if self.setup.is_modern() && choices.one_in(8) {
            match choices.one_in(4) {
                true => call.name += "2",
                false => call.arguments = arguments::other(&call.arguments, choices),
            }
            return self.expect_void(&call, &question).await;
        } else if !self.setup.is_modern() && choices.one_in(8) {
            self.host.say(peer::cancellation(&call.id)).await;
            self.host.cancels(&question.id)?;
            self.answer(&mut call, &question, &question.filled(&true.into())).await;
            return Ok(());
        }
        // Some hosts accept a form by themselves, if it asks for nothing or has defaults.
        let action = choices.rarely(6, &["decline", "cancel", "Accept", ""]).unwrap_or("accept");
        let tick = choices.rarely(6, &["false", "null", "1", r#""true""#]).unwrap_or("true");
        let mut answer = question.filled(&tick.parse().unwrap_or_default());
        answer["action"] = action.into();
        self.answer(&mut call, &question, &answer).await;
        if (action, tick) != ("accept", "true") || self.judge(offer.key()) != Ok(offer) {
            return self.expect_refusal(&call, &["unconfirmed"]).map(drop);
        }
        self.log.expect("confirmed", |line| line["tool"] == self.setup.pool.names[offer.name])?;
        if self.setup.is_modern() && choices.one_in(4) {
            self.expect_void(&call, &question).await?;
        }
        self.expect_sent(call, offer.server, Some(offer), true)
    }

    /// A host of 2026-07-28 says yes with a state that no longer counts.
    pub(super) async fn expect_void(&mut self, call: &Call, question: &Question) -> Checked {
        let members = call.members(Some(&question.input(&question.filled(&true.into()))));
        let response = self.ask("tools/call", &members, call.fields.clone()).await?;
        holds(response.json["error"].is_object(), "consent-reused")
    }

    /// The call must have reached `server`, with nothing but what was checked.
    pub(super) fn expect_sent(
        &mut self,
        mut call: Call,
        server: usize,
        offer: Option<Offer>,
        confirmed: bool,
    ) -> Checked {
        let was_refused =
            self.servers[server].site().is_some_and(|mut it| take(&mut it.has_refused));
        if was_refused || !self.is_running(server) {
            return self.expect_failure(&call, server);
        }
        let request = self.received(server, "tools/call", call.fields.clone())?;
        let ((text, is_altered), line) = (&call.accepted, &request.line);
        let is_same = *is_altered || spelling(line, &["params", "arguments"]) == Some(text);
        holds(is_same, "arguments-respelled")?;
        let own = &self.setup.servers[server];
        if let Some(offer) = offer.filter(|_| own.over_http && own.is_modern()) {
            let tool = self.setup.tool(offer).entries[1].definition().map(|it| it.to_value());
            arguments::check_headers(&request, &tool.unwrap_or_default()["inputSchema"])?;
        }
        let (params, mut expected) = (&request.json["params"], json!(call.input));
        expected["name"] = json!(call.meant.map_or(&call.name, |it| &self.setup.pool.names[it.1]));
        expected["arguments"] = text.parse().unwrap_or_default();
        expected["_meta"] = params["_meta"].clone();
        holds(*params == expected, "call-wrong")?;
        let id = request.json["id"].clone();
        call.stage = Stage::Sent(Sent { offer, server, id, confirmed });
        self.calls.push(call);
        Ok(())
    }

    /// The server gave no answer, which the host and the log must both be told.
    pub(super) fn expect_failure(&self, call: &Call, server: usize) -> Checked {
        self.expect_tool_error(call)?;
        let about = |line: &Value| line["server"] == SERVERS[server] && line["tool"].is_string();
        self.log.expect("failed", about)
    }

    fn expect_refusal(&self, call: &Call, reasons: &[&str]) -> Checked<String> {
        let is_sent = |it: &Server| it.peer.find(|it| it["method"] == "tools/call").is_some();
        ensure!(!self.servers.iter().any(is_sent), "refused-call-sent", "despite {reasons:?}");
        let text = self.expect_tool_error(call)?;
        holds(!text.contains(&format!("{PRIVATE}!")), "argument-repeated")?;
        self.expect_refusal_logged(call, reasons)?;
        Ok(text)
    }

    /// Any reason will do for a name that is not listed, or that the registry knows otherwise.
    fn expect_refusal_logged(&self, call: &Call, reasons: &[&str]) -> Checked {
        let is_known = |it: Key| self.setup.respelled(it.1) == self.setup.pool.names[it.1];
        let is_given = |line: &Value| reasons.iter().any(|it| line["reason"] == *it);
        self.log.expect("refused", |line| !call.meant.is_some_and(is_known) || is_given(line))
    }

    fn expect_tool_error(&self, call: &Call) -> Checked<String> {
        let response = self.response(&call.id)?;
        let result = &response.json["result"];
        holds(result["isError"] == true, "no-tool-error")?;
        Ok(result["content"][0]["text"].as_str().unwrap_or_default().to_owned())
    }
}
